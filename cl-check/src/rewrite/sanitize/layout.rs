//! What one launch watches, and where in its shadow memory.

use super::format::{GRAIN_SHIFT, HEADER_WORDS, MOST_PENDING, MOST_SITE_BITS, PLANES, WHAT_BITS};
use super::items::Items;
use crate::facts::coverage::Assessment;
use crate::facts::origins::Object;
use crate::facts::ranges::Input;
use crate::facts::sharing::{Ordering, Sharing, Usage};
use std::ops::Range;

/// The numbers that come before the starts of the watched arguments.
pub const FIXED_NUMBERS: usize = 9;

/// Generously, what a work-item's state takes without its marks.
const STATE_BYTES: u64 = 256;
const PENDING_COPY_BYTES: u64 = 128;

/// The cells of one address space.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cells {
    pub levels: u8,
    pub site_bits: u32,
}

#[derive(Clone, Debug, PartialEq)]
pub struct WatchedObject {
    pub object: Object,
    pub is_local: bool,
    pub grain: u64,
    pub finds_races: bool,
    /// Its first cell. That of an argument is passed with each launch.
    pub start: Option<u64>,
}

/// Which sanitized copy a launch needs.
#[derive(Clone, Debug, PartialEq)]
pub struct Watch {
    pub(crate) objects: Vec<WatchedObject>,
    pub(crate) global: Cells,
    pub(crate) local: Cells,
    pub(crate) sees_groups: bool,
    pub(crate) has_sub_groups: bool,
    pub(crate) has_async_copies: bool,
    /// The cells of local memory are in local memory too.
    pub(crate) is_local_at_home: bool,
}

/// What the sanitizer needs to know of a launch.
pub struct SanitizedLaunch<'a> {
    /// Its numbers.
    pub input: &'a dyn Fn(Input) -> i128,
    /// A number for the memory that the buffer argument at a position is a part of.
    pub memory: &'a dyn Fn(usize) -> u64,
    /// The dimensions of its grid.
    pub dimensions: usize,
    /// The bytes of local memory that the kernel leaves free.
    pub local_room: u64,
}

/// The shadow memory of one launch.
pub struct ShadowLayout {
    /// The copy to run.
    pub watch: Watch,
    /// What must be allocated, and zeroed.
    pub bytes: u128,
    /// What must be passed as local memory.
    pub local_bytes: u64,
    /// The hidden arguments that are numbers.
    pub numbers: Vec<u64>,
    /// How its findings name work-items.
    pub items: Items,
}

/// What all sanitized launches of a kernel have in common.
pub struct ShadowPlan {
    objects: Vec<PlannedObject>,
    global: Ordering,
    local: Ordering,
    has_async_copies: bool,
    sees_groups: bool,
}

struct PlannedObject {
    object: Object,
    usage: Usage,
    /// Of a variable.
    bytes: u64,
}

/// A buffer argument that the kernel accesses.
struct Buffer<'a> {
    planned: &'a PlannedObject,
    memory: u64,
    bytes: Range<u64>,
}

/// The objects of one address space, as they are given their cells.
#[derive(Default)]
struct Plane {
    objects: Vec<WatchedObject>,
    /// Of those that are arguments.
    starts: Vec<u64>,
    cells: u64,
    accesses: usize,
}

impl Plane {
    fn add(&mut self, planned: &PlannedObject, grain: u64, start: u64, finds_races: bool) {
        let is_argument = matches!(planned.object, Object::Argument(_));
        if is_argument {
            self.starts.push(start);
        }
        self.objects.push(WatchedObject {
            object: planned.object,
            is_local: planned.usage.is_local,
            grain,
            finds_races,
            start: (!is_argument).then_some(start),
        });
        self.accesses += planned.usage.accesses;
    }

    fn site_bits(&self) -> u32 {
        (usize::BITS - self.accesses.leading_zeros()).clamp(1, MOST_SITE_BITS)
    }

    fn bytes(&self, levels: u8) -> u128 {
        u128::from(self.cells) * u128::from(4 * PLANES * u64::from(levels))
    }
}

impl ShadowPlan {
    pub(crate) fn new(assessment: &Assessment, sees_groups: bool) -> Self {
        let Assessment {
            syntax,
            reach,
            origins,
            ..
        } = assessment;
        let sharing = Sharing::new(syntax, reach, origins);
        let mut objects = Vec::new();
        for (object, usage) in sharing.objects {
            objects.push(PlannedObject {
                object,
                usage,
                bytes: reach.types.stride(origins.type_of(reach, object)),
            });
        }
        Self {
            objects,
            global: sharing.global,
            local: sharing.local,
            has_async_copies: sharing.has_async_copies,
            sees_groups,
        }
    }

    /// The most private memory that a work-item needs, given what it needs without the sanitizer.
    pub fn private_bytes(&self, own: u64) -> u64 {
        let copies = u64::from(self.has_async_copies) * MOST_PENDING * PENDING_COPY_BYTES;
        own.saturating_add(own / 4 + STATE_BYTES + copies)
    }

    /// Lays a launch's shadow memory out, or says why it cannot be.
    pub fn layout(&self, launch: &SanitizedLaunch) -> Result<ShadowLayout, String> {
        let global = self.global_plane(launch);
        let local = self.local_plane(launch);
        let who_bits = u32::BITS - WHAT_BITS - global.site_bits();
        let items = Items::new(launch, self.sees_groups, who_bits);
        let dropped_bits = items.bits().saturating_sub(who_bits);
        let is_watched = !global.objects.is_empty();
        if is_watched && dropped_bits > items.inner_bits || global.cells >> GRAIN_SHIFT != 0 {
            return Err(format!(
                "the sanitizer can tell at most {} groups of this kernel apart; use a smaller grid",
                1u64 << who_bits
            ));
        }

        let global_levels = match self.global {
            _ if !is_watched => 1,
            Ordering { by_sub_group, .. } if by_sub_group => 3,
            Ordering { by_group, .. } if by_group || dropped_bits > 0 => 2,
            _ => 1,
        };
        let local_levels = 1 + u8::from(self.local.by_sub_group);
        let local_bytes = local.bytes(local_levels);
        let is_local_at_home = local_bytes <= launch.local_room.into();
        let mut bytes = 8 * HEADER_WORDS as u128 + global.bytes(global_levels);
        if !is_local_at_home {
            bytes += local_bytes * u128::from(items.groups());
        }

        let fixed: [u64; FIXED_NUMBERS] = [
            global.cells,
            local.cells,
            items.inner_bits.into(),
            dropped_bits.into(),
            items.first[0],
            items.first[1],
            items.first[2],
            items.grid[0],
            items.grid[1],
        ];
        Ok(ShadowLayout {
            bytes,
            local_bytes: if is_local_at_home {
                local_bytes as u64
            } else {
                0
            },
            numbers: [&fixed[..], &global.starts, &local.starts].concat(),
            items,
            watch: Watch {
                global: Cells {
                    levels: global_levels,
                    site_bits: global.site_bits(),
                },
                local: Cells {
                    levels: local_levels,
                    site_bits: local.site_bits(),
                },
                objects: [global.objects, local.objects].concat(),
                sees_groups: self.sees_groups,
                has_sub_groups: self.local.by_sub_group,
                has_async_copies: self.has_async_copies,
                is_local_at_home,
            },
        })
    }

    /// All of local memory is watched, if only for what is unset. Variables come first.
    fn local_plane(&self, launch: &SanitizedLaunch) -> Plane {
        let mut plane = Plane::default();
        for planned in self.objects.iter().rev() {
            let usage = &planned.usage;
            let bytes = match planned.object {
                _ if !usage.is_local => continue,
                Object::Argument(position) => (launch.input)(Input::Bytes(position as u16)) as u64,
                _ => planned.bytes,
            };
            plane.add(planned, usage.grain, plane.cells, usage.has_conflicts());
            plane.cells += bytes.div_ceil(usage.grain);
        }
        plane
    }

    fn global_plane(&self, launch: &SanitizedLaunch) -> Plane {
        let mut buffers = Vec::new();
        for planned in &self.objects {
            if let Object::Argument(position) = planned.object
                && !planned.usage.is_local
                && !planned.usage.allows_races
            {
                let start = (launch.input)(Input::Offset(position as u16)) as u64;
                let len = (launch.input)(Input::Bytes(position as u16)) as u64;
                buffers.push(Buffer {
                    planned,
                    memory: (launch.memory)(position),
                    bytes: start..start + len,
                });
            }
        }

        let mut plane = Plane::default();
        for cluster in overlapping(buffers) {
            if !may_race(&cluster, launch) {
                continue;
            }
            let first = cluster[0].bytes.start;
            let mut multiples = 0;
            let mut end = first;
            for buffer in &cluster {
                multiples |= buffer.planned.usage.grain | (buffer.bytes.start - first);
                end = end.max(buffer.bytes.end);
            }
            let grain = 1 << multiples.trailing_zeros();
            for buffer in &cluster {
                let start = plane.cells + (buffer.bytes.start - first) / grain;
                plane.add(buffer.planned, grain, start, true);
            }
            plane.cells += (end - first).div_ceil(grain);
        }
        plane.in_order_of_arguments()
    }
}

impl Plane {
    /// So that the copy does not depend on where the buffers happen to lie.
    fn in_order_of_arguments(mut self) -> Self {
        let mut pairs: Vec<_> = self.objects.into_iter().zip(self.starts).collect();
        pairs.sort_by_key(|(watched, _)| watched.object);
        (self.objects, self.starts) = pairs.into_iter().unzip();
        self
    }
}

/// The buffers in sets that have no byte in common with each other, each in the order of its starts.
fn overlapping(mut buffers: Vec<Buffer>) -> Vec<Vec<Buffer>> {
    buffers.sort_by_key(|buffer| (buffer.memory, buffer.bytes.start));
    let mut clusters: Vec<Vec<Buffer>> = Vec::new();
    for buffer in buffers {
        let reaches_it =
            |other: &Buffer| other.memory == buffer.memory && other.bytes.end > buffer.bytes.start;
        match clusters.last_mut() {
            Some(cluster) if cluster.iter().any(reaches_it) => cluster.push(buffer),
            _ => clusters.push(vec![buffer]),
        }
    }
    clusters
}

fn may_race(cluster: &[Buffer], launch: &SanitizedLaunch) -> bool {
    let [only] = cluster else {
        return cluster.iter().any(|buffer| buffer.planned.usage.changes());
    };
    let usage = &only.planned.usage;
    let own_elements = usage.own_elements.as_ref();
    usage.has_conflicts() && !own_elements.is_some_and(|own| own.are_apart(launch.input))
}
