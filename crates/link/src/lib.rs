//! Requests both ways between a hub and a daemon.
