//! The hub's SQL and migrations.
