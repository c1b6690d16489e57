//! The numbers that the sanitizer knows a launch's work-items by.

use super::layout::SanitizedLaunch;
use crate::facts::ranges::Input;

/// A kernel that cannot tell its groups gets groups of at most this many bits from the sanitizer.
const MOST_INNER_BITS: u32 = 16;

/// A work-item's number is that of its group, above its number in the group.
#[derive(Clone, Copy, Debug)]
pub struct Items {
    pub(super) grid: [u64; 3],
    pub(super) first: [u64; 3],
    /// `None` if the kernel cannot tell. Its work-items are then numbered row by row.
    group: Option<[u64; 3]>,
    pub(super) inner_bits: u32,
    dimensions: usize,
}

fn bits_to_count(count: u64) -> u32 {
    u64::BITS - (count - 1).leading_zeros()
}

fn coordinates(number: u64, sides: [u64; 3]) -> [u64; 3] {
    let row = number / sides[0];
    [number % sides[0], row % sides[1], row / sides[1]]
}

impl Items {
    /// A cell has `who_bits` for a work-item's number.
    pub(super) fn new(launch: &SanitizedLaunch, sees_groups: bool, who_bits: u32) -> Self {
        let sides =
            |input: fn(u8) -> Input| [0, 1, 2].map(|axis| (launch.input)(input(axis)) as u64);
        let grid = sides(Input::GlobalSize);
        let group = sees_groups.then(|| sides(Input::LocalSize));
        let inner_bits = match group {
            Some(group) => bits_to_count(group.iter().product()),
            None => bits_to_count(grid.iter().product())
                .saturating_sub(who_bits)
                .min(MOST_INNER_BITS),
        };
        Self {
            grid,
            first: sides(Input::GlobalOffset),
            group,
            inner_bits,
            dimensions: launch.dimensions,
        }
    }

    pub(super) fn groups(&self) -> u64 {
        let items: u64 = self.grid.iter().product();
        let group_items = self.group.map(|group| group.iter().product());
        items.div_ceil(group_items.unwrap_or(1 << self.inner_bits))
    }

    /// Of the greatest number.
    pub(super) fn bits(&self) -> u32 {
        bits_to_count(self.groups()) + self.inner_bits
    }

    /// Whether a barrier could order the two.
    pub(super) fn may_share_a_group(&self, one: u64, other: u64) -> bool {
        self.group.is_none() || one >> self.inner_bits == other >> self.inner_bits
    }

    pub(super) fn knows_groups(&self) -> bool {
        self.group.is_some()
    }

    /// The work-item's global id.
    pub(super) fn name(&self, number: u64) -> String {
        let mut id = coordinates(number, self.grid);
        if let Some(group) = self.group {
            let counts = [0, 1, 2].map(|axis| self.grid[axis] / group[axis]);
            let group_id = coordinates(number >> self.inner_bits, counts);
            let local_id = coordinates(number % (1 << self.inner_bits), group);
            id = [0, 1, 2].map(|axis| group_id[axis] * group[axis] + local_id[axis]);
        }
        let id = [0, 1, 2].map(|axis| self.first[axis] + id[axis]);
        crate::rewrite::fault::work_item(id, self.dimensions)
    }
}
