//! Evidence from real test runners.

mod runners;
