//! Starts, bounds and reaps programs.
