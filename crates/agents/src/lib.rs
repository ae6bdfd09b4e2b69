//! One adapter per provider, to one event type.
