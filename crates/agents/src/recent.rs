//! A map that forgets its oldest entry, so that a CLI's ids cannot fill memory.

use std::{
    collections::VecDeque,
    hash::{BuildHasher, RandomState},
};

const CAPACITY: usize = 128;

#[derive(Debug)]
pub(crate) struct Recent<V> {
    /// An id can be of any length, so only its hash is kept.
    entries: VecDeque<(u64, V)>,
    hasher: RandomState,
}

impl<V> Default for Recent<V> {
    fn default() -> Self {
        Self { entries: VecDeque::new(), hasher: RandomState::new() }
    }
}

impl<V: Default> Recent<V> {
    pub fn get(&self, id: &str) -> Option<&V> {
        self.position(id).map(|index| &self.entries[index].1)
    }

    /// The value for `id`, which starts as the default.
    pub fn entry(&mut self, id: &str) -> &mut V {
        let index = self.position(id).unwrap_or_else(|| {
            if self.entries.len() == CAPACITY {
                self.entries.pop_front();
            }
            self.entries.push_back((self.hasher.hash_one(id), V::default()));
            self.entries.len() - 1
        });
        &mut self.entries[index].1
    }

    fn position(&self, id: &str) -> Option<usize> {
        let key = self.hasher.hash_one(id);
        self.entries.iter().rposition(|(other, _)| *other == key)
    }
}
