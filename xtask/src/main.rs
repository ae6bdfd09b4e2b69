//! Builds, tests, packages and measures the project.

fn main() {}
