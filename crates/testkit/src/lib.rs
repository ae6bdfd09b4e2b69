//! Repositories, databases, mock models and agents for tests.

mod repo;

pub use repo::TestRepo;
