//! Machine-wide limits on what runs at once. Slots are handed out in the order of asking.

use std::sync::{
    Arc,
    atomic::{AtomicU32, Ordering},
};

use tokio::sync::{OwnedSemaphorePermit, Semaphore};

#[derive(Debug)]
pub(crate) struct Slots {
    free: Arc<Semaphore>,
    capacity: AtomicU32,
}

pub(crate) type Slot = OwnedSemaphorePermit;

impl Slots {
    pub fn new(capacity: u32) -> Self {
        Self { free: Arc::new(Semaphore::new(capacity as usize)), capacity: capacity.into() }
    }

    pub fn try_take(&self) -> Option<Slot> {
        self.free.clone().try_acquire_owned().ok()
    }

    pub async fn take(&self) -> Slot {
        self.free.clone().acquire_owned().await.expect("the semaphore is never closed")
    }

    /// Work that holds a slot keeps it; a lower capacity takes hold as that work ends.
    pub fn resize(&self, capacity: u32) {
        let before = self.capacity.swap(capacity, Ordering::Relaxed);
        self.free.add_permits(capacity.saturating_sub(before) as usize);
        let surplus = before.saturating_sub(capacity) as usize;
        for _ in self.free.forget_permits(surplus)..surplus {
            let slot = self.free.clone().acquire_owned();
            tokio::spawn(async move { slot.await.map(Slot::forget) });
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn a_lower_capacity_takes_hold_as_work_ends() {
        let slots = Slots::new(3);
        let (first, second) = (slots.take().await, slots.take().await);
        slots.resize(1);
        tokio::task::yield_now().await;
        drop(first);
        assert!(slots.try_take().is_none());
        drop(second);
        let _only = slots.try_take().unwrap();
        assert!(slots.try_take().is_none());
        slots.resize(2);
        assert!(slots.try_take().is_some());
    }
}
