//! One module per workflow.
