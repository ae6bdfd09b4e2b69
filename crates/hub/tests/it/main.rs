//! The hub over real HTTP, on both stores, with a scripted daemon on its link.

mod document;
