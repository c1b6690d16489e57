//! The sizes with which `tiles.h` is built.

use crate::shape::usable_local_bytes;
use cl_runtime::Device;

const MOST_ITEMS: usize = 15;
const SMALLEST_GROUP: usize = 8;
/// More would leave room for too few groups on a compute unit.
const MOST_LOCAL_BYTES: usize = 20 << 10;

#[derive(Clone, Copy)]
pub struct Tiling {
    pub group: usize,
    pub items: usize,
}

impl Tiling {
    /// The largest that fits the local memory, if one does.
    pub fn new(device: &Device, largest_group: usize, total_bytes: usize) -> Option<Self> {
        let room = usable_local_bytes(device).min(MOST_LOCAL_BYTES) / total_bytes.max(1);
        // Each work-item has its items, and two places for its row's total.
        let group = largest_group.min(1 << (room / 3).checked_ilog2()?);
        let items = (room / group - 2).min(MOST_ITEMS);
        (group >= SMALLEST_GROUP).then_some(Self {
            group,
            // An odd number spreads the rows over the memory's banks.
            items: (items - 1) | 1,
        })
    }

    pub fn tile(self) -> usize {
        self.group * self.items
    }
}
