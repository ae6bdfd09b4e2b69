//! Repositories, databases, mock models and agents for tests.
