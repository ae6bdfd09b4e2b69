//! Puts coding agents to work on a repository and checks what they make.

fn main() {}
