//! Short names for values. They are compared and never stored, so they may differ between builds.

use std::hash::{Hash, Hasher};

use sha2::{Digest, Sha256};

/// Gathers first, since hashing many small pieces is slow.
#[derive(Default)]
struct Gathered(Vec<u8>);

impl Hasher for Gathered {
    fn write(&mut self, bytes: &[u8]) {
        self.0.extend_from_slice(bytes);
    }

    fn finish(&self) -> u64 {
        self.0.len() as u64
    }
}

pub(crate) fn digest(value: &impl Hash) -> String {
    let mut gathered = Gathered::default();
    value.hash(&mut gathered);
    hex::encode(&Sha256::digest(gathered.0)[..12])
}
