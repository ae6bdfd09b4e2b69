//! Runs checks and judges a change.
