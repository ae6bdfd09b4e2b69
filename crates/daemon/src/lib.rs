//! Answers the link on one machine.
