//! Checks a group size, or chooses one. Left alone, drivers run a grid with an awkward side in groups of one.

use super::grid::{Extent, Grid};
use crate::driver::Piece;
use crate::target::info::{DeviceInfo, DeviceKind};
use cl_check::Requirements;

const PREFERRED_ITEMS: usize = 256;
/// Up to this many groups, a poor group size costs less than a second launch.
const FEW_GROUPS: usize = 512;
/// Drivers count groups in 32 bits, and PoCL dies past that.
const MAX_GROUPS: usize = u32::MAX as usize;

/// A group size. Where it does not divide the grid, the rest is launched apart.
#[derive(Clone, Copy)]
pub struct Groups {
    pub size: [usize; 3],
    /// PoCL compiles a kernel again for each group size, so there the rest of a row runs in groups of one.
    rest_singly: bool,
}

fn items(sides: [usize; 3]) -> usize {
    sides[0].saturating_mul(sides[1]).saturating_mul(sides[2])
}

/// Checks what does not depend on the built kernel, and returns the group size if one is fixed.
#[inline]
pub fn fixed(
    grid: &Grid,
    requirements: &Requirements,
    device: &DeviceInfo,
) -> Result<Option<[usize; 3]>, String> {
    let size = grid.size;
    for (what, given) in [("group size", grid.local), ("offset", grid.offset)] {
        if let Some(given) = given.filter(|given| given.dimensions != size.dimensions) {
            return Err(format!(
                "the grid {size} has {} dimensions, but its {what} {given} has {}",
                size.dimensions, given.dimensions
            ));
        }
    }
    let most = if device.address_bits == 64 {
        i64::MAX as u64
    } else {
        u32::MAX.into()
    };
    if items(size.sides) as u64 > most
        || size
            .sides
            .iter()
            .zip(grid.start())
            .any(|(side, start)| side.saturating_add(start) as u64 > most)
    {
        return Err(format!(
            "the grid {size}, with its offset, is beyond the limit of {most} work-items"
        ));
    }
    let required = requirements
        .group_size
        .map(|required| required.map(|side| side as usize));
    let Some(group) = grid.local.map(|local| local.sides).or(required) else {
        return Ok(None);
    };
    let shown = Extent {
        sides: group,
        dimensions: size.dimensions.max(
            group
                .iter()
                .rposition(|&side| side != 1)
                .map_or(1, |axis| axis + 1),
        ),
    };
    let is_empty = size.sides.contains(&0);
    match required {
        Some(required) if required != group => Err(format!(
            "the group size {shown} differs from the kernel's reqd_work_group_size {required:?}"
        )),
        _ if group.contains(&0) => Err(format!("the group size {shown} is empty")),
        _ if !is_empty && (0..3).any(|axis| !size.sides[axis].is_multiple_of(group[axis])) => {
            let rounded = Extent {
                sides: std::array::from_fn(|axis| {
                    size.sides[axis]
                        .div_ceil(group[axis])
                        .saturating_mul(group[axis])
                }),
                ..shown
            };
            Err(format!(
                "the group size {shown} does not divide the grid {size}; round the grid up to {rounded}, and let the kernel skip the extra work-items"
            ))
        }
        _ => Ok(Some(group)),
    }
}

/// Why a group of so many work-items does not fit, if each has `private` bytes.
#[inline]
pub fn lack_of_private_memory(items: u64, private: u64, device: &DeviceInfo) -> Option<String> {
    let room = device.group_private_bytes();
    (private.saturating_mul(items) > room).then(|| {
        format!(
            "needs {private} bytes of private memory for each work-item, but {} has {room} bytes for the whole group",
            device.name
        )
    })
}

impl Groups {
    /// Checks a fixed size against the limits, or chooses one within them.
    #[inline]
    pub fn new(
        grid: &Grid,
        fixed: Option<[usize; 3]>,
        requirements: &Requirements,
        max_items: usize,
        device: &DeviceInfo,
    ) -> Result<Self, String> {
        let (private, room) = (
            requirements.private_bytes.max(1),
            device.group_private_bytes(),
        );
        let size = fixed.unwrap_or_else(|| {
            choose(
                grid.size.sides,
                max_items.min((room / 4 / private).clamp(1, 1 << 20) as usize),
                !requirements.sees_groups,
                device,
            )
        });
        let shown = Extent {
            sides: size,
            ..grid.size
        };
        if items(size) > max_items {
            return Err(format!(
                "the group size {shown} exceeds this kernel's limit of {max_items} work-items on {}",
                device.name
            ));
        } else if (0..3).any(|axis| size[axis] > device.max_group[axis]) {
            return Err(format!(
                "the group size {shown} exceeds the limits {:?} of {}",
                device.max_group, device.name
            ));
        } else if let Some(lack) = lack_of_private_memory(items(size) as u64, private, device) {
            return Err(format!("a group of {shown} {lack}"));
        }
        let count = items(grid.size.sides) / items(size);
        if count > MAX_GROUPS {
            return Err(format!(
                "the grid {} has {count} groups of {shown}, but the limit is {MAX_GROUPS}; make the groups larger, or launch it in parts",
                grid.size
            ));
        }
        Ok(Self {
            size,
            rest_singly: device.kind == DeviceKind::Cpu && grid.size.dimensions == 1,
        })
    }

    #[inline]
    pub fn items(self) -> usize {
        items(self.size)
    }

    /// The whole groups, then what is left over in each of the first two dimensions.
    #[inline]
    pub fn pieces(self, grid: &Grid) -> impl Iterator<Item = Piece> + use<> {
        let Extent { sides, dimensions } = grid.size;
        let start = grid.start();
        let rest = [sides[0] % self.size[0], sides[1] % self.size[1]];
        (0..if rest == [0, 0] { 1 } else { 4 }).filter_map(move |corner: usize| {
            let mut piece = Piece {
                dimensions,
                offset: start,
                size: sides,
                group: self.size,
            };
            for (axis, &rest) in rest.iter().enumerate() {
                piece.size[axis] -= rest;
                if corner >> axis & 1 == 1 {
                    piece.offset[axis] += piece.size[axis];
                    (piece.size[axis], piece.group[axis]) =
                        (rest, if self.rest_singly { 1 } else { rest });
                }
            }
            (items(piece.size) > 0).then_some(piece)
        })
    }
}

fn choose(sides: [usize; 3], max_items: usize, can_split: bool, device: &DeviceInfo) -> [usize; 3] {
    // Small grids get small groups, so that every compute unit has work.
    let spread = (items(sides) / (2 * device.compute_units))
        .clamp(64, PREFERRED_ITEMS)
        .min(max_items);
    let wanted = 1 << spread.ilog2();
    let fill = |widest: usize, side: fn(usize, usize) -> usize| {
        let x = side(sides[0], widest.min(wanted).min(device.max_group[0]));
        let y = side(sides[1], (wanted / x).min(device.max_group[1]));
        [
            x,
            y,
            largest_divisor(sides[2], (wanted / x / y).min(device.max_group[2])),
        ]
    };
    let widest = if sides[1] == 1 || device.kind == DeviceKind::Cpu {
        wanted
    } else {
        32
    };
    let power_of_two = fill(widest, |side, most| {
        1 << side.trailing_zeros().min(most.ilog2())
    });
    if items(power_of_two) * 2 >= wanted && power_of_two[0] >= widest.min(32) {
        return power_of_two;
    }
    let dividing = if device.kind == DeviceKind::Cpu && can_split {
        power_of_two
    } else {
        fill(wanted, largest_divisor)
    };
    let few = if device.kind == DeviceKind::Cpu {
        FEW_GROUPS / 8
    } else {
        FEW_GROUPS
    };
    if !can_split || items(sides) / items(dividing) <= few {
        return dividing;
    }
    // Wide rows get a height that divides the grid's, which leaves one remainder instead of three.
    let height = if device.kind == DeviceKind::Cpu {
        1
    } else {
        1 << sides[1].trailing_zeros().min(3)
    };
    if sides[0] >= wanted && height <= wanted.min(device.max_group[1]) {
        return [(wanted / height).min(device.max_group[0]), height, 1];
    }
    fill(wanted, usize::min)
}

fn largest_divisor(side: usize, most: usize) -> usize {
    (1..=most.min(side))
        .rev()
        .find(|&divisor| side.is_multiple_of(divisor))
        .unwrap_or(1)
}
