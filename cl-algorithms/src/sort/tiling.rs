//! The size of a tile, for a device and the types of a sort.

use super::items::{DIGITS, Layout};
use cl_runtime::{Device, DeviceKind, Kernel, Launch};

/// Up to here, many short tiles end sooner than a few long ones.
const LONGEST_SHORT_INPUT: u32 = 1 << 21;
/// More local memory would leave room for too few groups.
const MOST_LOCAL_BYTES: usize = 48 << 10;
/// For the digits' offsets, padding, and what the driver needs.
const RESERVED_LOCAL_BYTES: usize = 4 * DIGITS + 256;

#[derive(Clone, Copy)]
pub struct Tiling {
    pub group: usize,
    /// For each work-item.
    items: usize,
    stage_bytes: usize,
}

impl Tiling {
    pub fn len(self) -> usize {
        self.group * self.items
    }

    pub fn define<'a, K: Kernel>(self, device: &Device, launch: Launch<'a, K>) -> Launch<'a, K> {
        for_groups_of(self.group, device, launch)
            .define("ITEMS", self.items)
            .define("STAGE_BYTES", self.stage_bytes)
    }

    /// For `rank_in_groups.h`.
    pub fn in_groups(device: &Device, group: usize, layout: Layout) -> Self {
        const TAG_AND_DIGIT_BYTES: usize = 5;
        let room = local_bytes(device);
        let tiling = |most: usize| {
            let fitting = room / (group * TAG_AND_DIGIT_BYTES);
            // Runs of odd length start in different banks.
            let items = (most.min(fitting).max(1) - 1) | 1;
            Self {
                group,
                items,
                stage_bytes: room.saturating_sub(group * items),
            }
        };

        // A tag takes one more register.
        let usual = tiling(45 / (item_registers(layout) + 1));
        let single = tiling(17);
        if usual.is_outgrown_within(single, layout) {
            single
        } else {
            usual
        }
    }

    /// For `rank_in_warps.h`. Each size leaves a work-item 64 registers.
    pub fn in_warps(device: &Device, layout: Layout) -> Self {
        let has_values = layout.value.count > 0;
        let tiling = |group: usize, items: usize| {
            let digit_bytes = if has_values { group * items } else { 0 };
            Self {
                group,
                items,
                stage_bytes: local_bytes(device) - digit_bytes,
            }
        };

        let registers = item_registers(layout);
        let short = tiling(512, (35 / registers).min(8));
        // Keys alone gain more from two groups on a compute unit, and pairs from one larger tile.
        let long = if has_values {
            tiling(1024, (35 / registers).min(14))
        } else {
            tiling(512, 44 / registers)
        };

        if short.is_outgrown_within(long, layout) || layout.len > LONGEST_SHORT_INPUT {
            long
        } else {
            short
        }
    }

    /// Whether only the larger tile holds the whole input, which then takes a single launch.
    fn is_outgrown_within(self, larger: Self, layout: Layout) -> bool {
        (self.len() + 1..=larger.len()).contains(&(layout.len as usize))
    }
}

/// Gives `group_scan.h` its macros.
pub fn for_groups_of<'a, K: Kernel>(
    size: usize,
    device: &Device,
    launch: Launch<'a, K>,
) -> Launch<'a, K> {
    let launch = launch.define("GROUP", size);
    if device.kind() == DeviceKind::Cpu {
        launch.define("IS_ON_CPU", 1)
    } else {
        launch
    }
}

fn local_bytes(device: &Device) -> usize {
    let bytes = device.limits().local_memory.min(MOST_LOCAL_BYTES);
    bytes.saturating_sub(RESERVED_LOCAL_BYTES)
}

/// An item takes one register for its place, and holds first its key and then its value.
fn item_registers(layout: Layout) -> usize {
    let key = layout.key.bytes.div_ceil(4);
    let value = layout.value.width.div_ceil(4) * layout.value.count;
    1 + key.max(value)
}
