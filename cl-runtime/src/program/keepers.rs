//! Tells those who keep something for a program when that is dropped.

use crate::lock;
use std::sync::{Mutex, Weak};

pub trait Keeper: Send + Sync {
    /// Drops what it keeps under this key.
    fn forget(&self, key: usize);
}

/// Has each of them forget its key when it is dropped.
#[derive(Default)]
pub struct Keepers(Mutex<Vec<(Weak<dyn Keeper>, usize)>>);

impl Keepers {
    pub fn add(&self, keeper: Weak<dyn Keeper>, key: usize) {
        let mut keepers = lock(&self.0);
        keepers.retain(|(keeper, _)| keeper.strong_count() > 0);
        keepers.push((keeper, key));
    }
}

impl Drop for Keepers {
    fn drop(&mut self) {
        for (keeper, key) in lock(&self.0).drain(..) {
            if let Some(keeper) = keeper.upgrade() {
                keeper.forget(key);
            }
        }
    }
}
