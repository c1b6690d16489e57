//! Finds the accesses of different work-items that meet with nothing to order them.

use super::launch::{Item, Launch};
use super::memory::overlap;
use super::trace::{Access, Site, Trace, written_objects};
use super::value::{CHOSEN, COARSE, GLOBAL_ID, GROUP, GROUP_CHOSEN, ITEM, SIZE, mix};
use crate::base::types::Space;

/// In each dimension, a group of any likely size has the work-items up to this id.
const LOW: [i64; 3] = [2, 1, 1];
/// In a row, it also has those below this id if the kernel names them or their element.
const NAMED: i64 = 16;

const LEAST_STEPS: isize = 200;

/// How much a collision owes to the size that was guessed for the groups.
#[derive(Clone, Copy, PartialEq)]
enum Standing {
    Sure,
    /// The work-items are side by side, but a small group may not have them.
    Near,
    Far,
}

/// Two accesses that race.
#[derive(Clone, Copy)]
pub struct Collision {
    pub earlier: Access,
    pub later: Access,
    pub earlier_item: Item,
    pub later_item: Item,
    /// The barrier before the later access.
    pub last_barrier: Option<Site>,
    standing: Standing,
    /// Any order gives the same result.
    is_harmless: bool,
}

impl Collision {
    pub fn is_in_one_group(&self) -> bool {
        self.earlier.group == self.later.group
    }

    /// Both are the same write in the source.
    pub fn is_one_store(&self) -> bool {
        let Self { earlier, later, .. } = self;
        earlier.writes && later.writes && earlier.site.span.token == later.site.span.token
    }

    /// A barrier stands between them, but fences the other memory.
    pub fn lacks_fence(&self) -> bool {
        self.is_in_one_group() && self.earlier.clock.all != self.later.clock.all
    }
}

struct Search<'a> {
    launch: &'a Launch,
    traces: &'a [Trace],
    named_ids: &'a [i64],
    /// The barriers that all work-items pass alike, if they part ways after that.
    agreed: u32,
    /// An atomic on global memory may tell a group that the others are done.
    counts_groups: bool,
    /// Atomics on local memory gather a group's share of a result.
    gathers_locally: bool,
}

/// Where an access is taken to be.
#[inline(always)]
fn position(access: &Access) -> (u32, u64, i64) {
    let symbol = if access.is_scattered {
        0
    } else {
        access.symbol
    };
    (access.object, symbol, access.offset)
}

pub fn collisions(
    launch: &Launch,
    traces: &[Trace],
    named_ids: &[i64],
    steps_left: &mut isize,
) -> Vec<Collision> {
    let accesses = of_written_objects(traces);
    *steps_left -= 4 * accesses.len() as isize;
    let has_atomic = |space| {
        accesses
            .iter()
            .any(|access| access.is_atomic && access.space == space)
    };
    let search = Search {
        launch,
        traces,
        named_ids,
        agreed: agreed_barriers(traces),
        counts_groups: has_atomic(Space::Global),
        gathers_locally: has_atomic(Space::Local),
    };
    let mut found = Vec::new();
    let mut start = 0;
    while start < accesses.len() && *steps_left >= LEAST_STEPS {
        let (object, symbol, offset) = position(&accesses[start]);
        let mut reach = offset;
        let mut end = start;
        while let Some(access) = accesses.get(end)
            && let (next_object, next_symbol, next) = position(access)
            && (end == start || next_object == object && next_symbol == symbol && next < reach)
        {
            reach = reach.max(next.saturating_add(access.bytes));
            end += 1;
        }
        // One crowded address must leave steps for the others.
        let granted = *steps_left / 4;
        let mut steps = granted;
        search.among(&accesses[start..end], &mut found, &mut steps);
        *steps_left -= granted - steps;
        start = end;
    }

    // The search may have stopped short of what shows a wrong size.
    if *steps_left < LEAST_STEPS {
        found.retain(|found| found.standing != Standing::Far);
    }
    keep_likely(&mut found);
    found
}

fn keep_likely(found: &mut Vec<Collision>) {
    // Work-items that overwrite each other's values, where the first ones do not, show that the
    // size was guessed wrong.
    let shows_wrong_size = |found: &Collision| {
        let is_doubtful = match found.standing {
            Standing::Sure => false,
            Standing::Near => found.later.space == Space::Local,
            Standing::Far => true,
        };
        is_doubtful && found.earlier.writes && found.later.writes
    };
    if found.iter().any(shows_wrong_size) {
        found.retain(|found| found.standing == Standing::Sure);
    }
    found.retain(|found| !found.is_harmless);
    found.retain(|found| {
        let follows_size = (found.earlier.taint | found.later.taint) & SIZE != 0;
        found.standing != Standing::Far || follows_size || found.later.space == Space::Local
    });
}

/// The accesses of objects that some work-item writes, in the order of their positions.
fn of_written_objects(traces: &[Trace]) -> Vec<Access> {
    let written = written_objects(traces);
    let mut accesses = Vec::new();
    for (item, trace) in traces.iter().enumerate() {
        for access in &trace.accesses {
            if access.writes || written.contains(&access.object) {
                accesses.push(Access { item, ..*access });
            }
        }
    }
    accesses.sort_by_cached_key(|access| {
        let (object, symbol, offset) = position(access);
        i128::from(mix(object.into(), symbol) as i64 >> 1) << 64
            | i128::from(offset as u64 ^ 1 << 63)
    });
    accesses
}

fn agreed_barriers(traces: &[Trace]) -> u32 {
    let mut agreed = usize::MAX;
    let in_group = traces.iter().filter(|trace| trace.item.group == [0; 3]);
    let Some(longest) = in_group.clone().max_by_key(|trace| trace.barriers.len()) else {
        return 0;
    };
    for trace in in_group {
        let pairs = trace.barriers.iter().zip(&longest.barriers);
        let shared = pairs
            .take_while(|(a, b)| a.span.token == b.span.token)
            .count();
        let ends_early = shared < longest.barriers.len() && !trace.is_cut_short;
        if shared < trace.barriers.len() || ends_early {
            agreed = agreed.min(shared);
        }
    }
    agreed.try_into().unwrap_or(u32::MAX)
}

impl Search<'_> {
    /// Tries each pair of a run of overlapping accesses.
    fn among(&self, accesses: &[Access], found: &mut Vec<Collision>, steps_left: &mut isize) {
        let Some(first) = accesses.first() else {
            return;
        };
        if accesses.iter().all(|access| access.item == first.item) {
            return;
        }
        for write in accesses {
            if !write.writes || *steps_left < 0 {
                continue;
            }
            *steps_left -= accesses.len() as isize / 4;
            for other in accesses {
                let are_atomic = write.is_atomic && other.is_atomic;
                if other.item == write.item || are_atomic || self.is_ordered(write, other) {
                    continue;
                }
                *steps_left -= 2 + accesses.len() as isize / 8;
                if *steps_left < 0 {
                    return;
                }
                if !self.can_meet(write, other) {
                    continue;
                }
                let is_harmless = is_harmless(write, other, accesses);
                if !is_harmless || are_own_elements(write, other) {
                    found.push(self.collision(write, other, is_harmless));
                }
            }
        }
    }

    #[inline(always)]
    fn is_ordered(&self, a: &Access, b: &Access) -> bool {
        if a.group != b.group {
            return matches!(a.space, Space::Local);
        }
        if a.is_copy || b.is_copy || a.clock.of(a.space) != b.clock.of(a.space) {
            return true;
        }
        a.clock.sub_group != b.clock.sub_group && self.may_share_sub_group(a, b)
    }

    fn may_share_sub_group(&self, a: &Access, b: &Access) -> bool {
        let id = |access: &Access| self.launch.linear_id(&self.traces[access.item].item);
        let size = self.launch.sub_group_size;
        size.is_none_or(|size| id(a) / size == id(b) / size)
    }

    /// Whether a launch that the kernel is meant for has both accesses, at one address.
    fn can_meet(&self, write: &Access, other: &Access) -> bool {
        let are_alike = match (write.around_lane, other.around_lane) {
            (Some(first), Some(second)) => first != second,
            (first, second) => first == second,
        };
        if !overlap(write.offset, write.bytes, other.offset, other.bytes) || !are_alike {
            return false;
        }
        let first = &self.traces[write.item];
        let second = &self.traces[other.item];
        let is_one_group = write.group == other.group;
        let both_update = write.updates && other.updates;
        if first.work == second.work && !(is_one_group && self.launch.is_required) {
            return false;
        }

        let guards = if is_one_group {
            CHOSEN
        } else {
            CHOSEN | GROUP_CHOSEN
        };
        if write.taint & guards != 0 && other.taint & guards != 0 && !both_update {
            return false;
        }
        if is_one_group && write.clock.all.max(other.clock.all) >= self.agreed {
            return false;
        }
        if !is_one_group && !self.groups_can_meet(write, other) {
            return false;
        }

        match (write.is_scattered, other.is_scattered) {
            (false, false) => true,
            _ if !is_one_group => false,
            // The indices of a scatter may all differ. Those of a histogram do not.
            (true, true) => {
                both_update
                    && (write.taint & COARSE != 0 || write.is_count && write.taint & CHOSEN == 0)
            }
            _ => write.space == Space::Local || write.is_atomic && other.writes,
        }
    }

    fn groups_can_meet(&self, write: &Access, other: &Access) -> bool {
        let taint = write.taint | other.taint;
        if self.counts_groups && taint & GROUP_CHOSEN != 0 {
            return false;
        }
        // Code for one group mixes local and global ids freely, but does not add its result to
        // another's.
        let first = &self.traces[write.item].item;
        let second = &self.traces[other.item].item;
        let may_be_one = |dimension: usize| {
            first.group[dimension] != second.group[dimension]
                && self.launch.may_be_one_group >> dimension & 1 != 0
        };
        let adds_up = write.updates && other.updates && (taint & ITEM == 0 || self.gathers_locally);
        if (0..3).any(may_be_one) && !adds_up && write.taint & other.taint & GLOBAL_ID == 0 {
            return false;
        }
        // A result that has an element for each group along one axis is meant for one across it.
        let is_one_statement = write.site.span.token == other.site.span.token;
        !(is_one_statement && taint & (GROUP | ITEM) == GROUP && !write.updates && other.writes)
    }

    fn standing(&self, a: &Access, b: &Access) -> Standing {
        let launch = self.launch;
        let first = &self.traces[a.item].item;
        let second = &self.traces[b.item].item;
        let highest = [0, 1, 2].map(|axis| first.local[axis].max(second.local[axis]));
        let is_by_last = (a.taint | b.taint) & ITEM == 0 && highest[0] == launch.size[0] - 1;
        let is_named = a.taint & b.taint & ITEM == 0 || self.named_ids.contains(&highest[0]);
        let is_low = (0..3).all(|dimension| highest[dimension] <= LOW[dimension]);
        let is_in_row = a.group == b.group && launch.dimensions() == 1;
        let is_named_in_row = is_in_row && (is_by_last || is_named && highest[0] < NAMED);
        if launch.is_required || is_low || is_named_in_row {
            return Standing::Sure;
        }
        let is_near = |dimension: usize| {
            let distance = launch.global_id(first, dimension) - launch.global_id(second, dimension);
            distance.abs() <= LOW[dimension]
        };
        if (0..3).all(is_near) {
            Standing::Near
        } else {
            Standing::Far
        }
    }

    fn collision(&self, a: &Access, b: &Access, is_harmless: bool) -> Collision {
        let time = |access: &Access| (access.clock.all, access.moment);
        let (earlier, later) = if time(a) <= time(b) {
            (*a, *b)
        } else {
            (*b, *a)
        };
        let earlier_item = self.traces[earlier.item].item;
        let later_trace = &self.traces[later.item];
        Collision {
            earlier,
            later,
            earlier_item,
            later_item: later_trace.item,
            last_barrier: later_trace.barriers[..later.clock.all as usize]
                .last()
                .copied(),
            standing: self.standing(a, b),
            is_harmless,
        }
    }
}

/// Whether both work-items mean to write an element of local memory that is theirs alone.
fn are_own_elements(a: &Access, b: &Access) -> bool {
    let is_own = |access: &Access| access.writes && !access.is_atomic && access.taint & ITEM != 0;
    a.space == Space::Local && is_own(a) && is_own(b)
}

/// Whether the race leaves the same result in any order, as code means it to.
fn is_harmless(write: &Access, other: &Access, all: &[Access]) -> bool {
    if write.is_atomic && !other.writes {
        // A peek before an atomic of one's own, or OpenCL 1.2's way to write an atomic load.
        return other.updates && write.updates || other.is_volatile && other.space == Space::Global;
    }
    let twin = |write: &Access, item: usize| {
        all.iter().find(|twin| {
            twin.item == item
                && twin.writes
                && twin.value == write.value
                && twin.offset == write.offset
                && twin.clock.of(twin.space) == write.clock.of(write.space)
        })
    };
    if other.writes {
        return write.value == other.value
            || twin(write, other.item).is_some() && twin(other, write.item).is_some();
    }
    twin(write, other.item).is_some_and(|twin| {
        let sets_flag = write.is_constant && write.space == Space::Global;
        sets_flag || twin.order < other.order && !write.updates
    })
}
