//! A cache that forgets what was used longest ago once its values weigh too much.

use std::hash::Hash;

use hashlink::LruCache;
use parking_lot::Mutex;

pub(crate) struct Cache<K, V> {
    most_bytes: usize,
    held: Mutex<Held<K, V>>,
}

struct Held<K, V> {
    values: LruCache<K, (V, usize)>,
    bytes: usize,
}

impl<K: Eq + Hash, V: Clone> Cache<K, V> {
    pub fn new(most_bytes: usize) -> Self {
        Self { most_bytes, held: Mutex::new(Held { values: LruCache::new_unbounded(), bytes: 0 }) }
    }

    pub fn get(&self, key: &K) -> Option<V> {
        self.held.lock().values.get(key).map(|(value, _)| value.clone())
    }

    pub fn forget(&self, is_unwanted: impl Fn(&V) -> bool) {
        let held = &mut *self.held.lock();
        held.values.retain(|_, (value, _)| !is_unwanted(value));
        held.bytes = held.values.iter().map(|(_, (_, bytes))| bytes).sum();
    }

    /// The newest value stays, however much it weighs.
    pub fn put(&self, key: K, value: V, bytes: usize) {
        let bytes = bytes + size_of::<(K, V)>() + 128;
        let mut held = self.held.lock();
        let replaced = held.values.insert(key, (value, bytes)).map_or(0, |(_, bytes)| bytes);
        held.bytes = held.bytes + bytes - replaced;
        while held.bytes > self.most_bytes && held.values.len() > 1 {
            held.bytes -= held.values.remove_lru().map_or(0, |(_, (_, bytes))| bytes);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Cache;

    #[test]
    fn the_least_used_value_goes_first_and_the_newest_always_stays() {
        let cache = Cache::new(25_000);
        cache.put('a', 1, 10_000);
        cache.put('b', 2, 10_000);
        cache.put('a', 3, 10_000);
        cache.put('c', 4, 10_000);
        assert_eq!(['a', 'b', 'c'].map(|key| cache.get(&key)), [Some(3), None, Some(4)]);
        cache.put('d', 5, 99_000);
        assert_eq!(['a', 'c', 'd'].map(|key| cache.get(&key)), [None, None, Some(5)]);
    }
}
