//! Chooses the work-items that are worth a run, by solving the index expressions of earlier ones.
//!
//! Most addresses move evenly with the local ids. The first work-item and its neighbours give the
//! slopes, and a division gives the work-item that would touch a given address. That is only a
//! guess, which its run then confirms or not.

use super::launch::{Item, Launch};
use super::trace::{Access, Trace, written_objects};
use super::value::Object;
use crate::base::types::Space;
use std::cmp::Reverse;
use std::collections::BTreeMap;

/// The reads, and the writes, that are followed in one object between two barriers.
const LINES: usize = 4;
/// How far a neighbour's run may be out of step, in accesses.
const DRIFT: usize = 12;
const ITEMS: usize = 6;

/// An access of the first work-item, and the bytes that it moves by for each local id.
struct Line<'a> {
    access: &'a Access,
    slopes: [i64; 3],
}

/// By object, symbol and the barriers before them.
type Lines<'a> = BTreeMap<(Object, u64, u32), Vec<Line<'a>>>;

/// A work-item to run.
#[derive(Clone, Copy)]
pub struct Candidate {
    pub item: Item,
    /// The barriers that it has to pass.
    pub barriers: u32,
    promise: usize,
}

impl Candidate {
    pub fn to_the_end(item: Item) -> Self {
        Self {
            item,
            barriers: u32::MAX,
            promise: 0,
        }
    }

    pub fn is_among(&self, traces: &[Trace]) -> bool {
        let covers =
            |trace: &Trace| trace.item == self.item && trace.barrier_limit >= self.barriers;
        traces.iter().any(covers)
    }
}

/// Work-items that have not run yet, and may touch what those from `first_new` on did.
pub fn aimed_items(
    launch: &Launch,
    traces: &[Trace],
    first_new: usize,
    steps_left: &mut isize,
) -> Vec<Candidate> {
    let written = written_objects(traces);
    let lines = lines(traces, &written, steps_left);
    if lines.is_empty() {
        return Vec::new();
    }
    let mut candidates = Vec::new();
    for trace in &traces[first_new..] {
        for target in &trace.accesses {
            if *steps_left < 0 {
                break;
            }
            if !written.contains(&target.object) {
                continue;
            }
            let start = (target.object, target.symbol, target.clock.of(target.space));
            let mut clocks = start..=start;
            if target.group != 0 {
                if matches!(target.space, Space::Local) {
                    continue;
                }
                clocks = (start.0, start.1, 0)..=(start.0, start.1, u32::MAX);
            }
            *steps_left -= 4;
            for (_, lines) in lines.range(clocks) {
                *steps_left -= lines.len() as isize;
                for line in lines {
                    if (line.access.writes || target.writes)
                        && let Some(item) = line.reaching(target.offset, launch)
                        && item != trace.item
                    {
                        let candidate = Candidate {
                            item,
                            barriers: line.access.clock.all.max(target.clock.all),
                            promise: promise(line.access, target),
                        };
                        propose(&mut candidates, candidate);
                    }
                }
            }
        }
    }
    candidates.retain(|candidate| !candidate.is_among(traces));
    candidates.sort_by_key(|candidate| Reverse(candidate.promise));
    candidates.truncate(ITEMS);
    candidates
}

/// Two writes come first, since they may show that the group's size was guessed wrong. Accesses
/// close together tend to share a condition that keeps the work-items apart.
fn promise(first: &Access, second: &Access) -> usize {
    if first.writes && second.writes {
        usize::MAX
    } else {
        first.moment.abs_diff(second.moment)
    }
}

fn propose(candidates: &mut Vec<Candidate>, new: Candidate) {
    for candidate in candidates.iter_mut() {
        if candidate.item == new.item {
            candidate.barriers = candidate.barriers.max(new.barriers);
            candidate.promise = candidate.promise.max(new.promise);
            return;
        }
    }
    if candidates.len() < 8 * ITEMS {
        candidates.push(new);
    }
}

fn lines<'a>(traces: &'a [Trace], written: &[Object], steps_left: &mut isize) -> Lines<'a> {
    let mut lines = Lines::new();
    let Some(first) = traces.first() else {
        return lines;
    };
    let mut neighbours = [0, 1, 2].map(|dimension| {
        let item = Item::neighbour(dimension);
        let trace = traces.iter().find(|trace| trace.item == item);
        trace.map_or(&[][..], |trace| &trace.accesses)
    });
    for access in &first.accesses {
        if !written.contains(&access.object) {
            continue;
        }
        *steps_left -= 8;
        let mut slopes = [0; 3];
        for dimension in 0..3 {
            if let Some(twin) = take_twin(&mut neighbours[dimension], access)
                && twin.symbol == access.symbol
            {
                slopes[dimension] = twin.offset.saturating_sub(access.offset);
            }
        }
        if slopes == [0; 3] {
            continue;
        }
        let key = (access.object, access.symbol, access.clock.of(access.space));
        let known = lines.entry(key).or_default();
        let alike = |line: &&Line| line.access.writes == access.writes;
        let is_same = |line: &Line| line.access.offset == access.offset && line.slopes == slopes;
        if known.iter().filter(alike).count() < LINES && !known.iter().filter(alike).any(is_same) {
            known.push(Line { access, slopes });
        }
    }
    lines
}

/// Finds a neighbour's run of the same access, and drops all up to it.
fn take_twin<'a>(rest: &mut &'a [Access], access: &Access) -> Option<&'a Access> {
    while let [first, later @ ..] = *rest
        && first.clock.all < access.clock.all
    {
        *rest = later;
    }
    let is_twin = |twin: &Access| {
        twin.site.span.token == access.site.span.token
            && twin.writes == access.writes
            && twin.clock.all == access.clock.all
    };
    let position = rest.iter().take(DRIFT).position(is_twin)?;
    let twin = &rest[position];
    *rest = &rest[position + 1..];
    Some(twin)
}

impl Line<'_> {
    /// A work-item whose access holds this byte. The steepest slope takes all that it can.
    fn reaching(&self, offset: i64, launch: &Launch) -> Option<Item> {
        let mut distance = offset.checked_sub(self.access.offset)?;
        let mut slopes = self.slopes;
        let mut item = Item::FIRST;
        for _ in 0..3 {
            let mut steepest = 0;
            for dimension in 1..3 {
                if slopes[dimension].unsigned_abs() > slopes[steepest].unsigned_abs() {
                    steepest = dimension;
                }
            }
            let Some(id) = distance.checked_div(slopes[steepest]) else {
                break;
            };
            item.local[steepest] = id.clamp(0, launch.size[steepest] - 1);
            distance -= item.local[steepest] * slopes[steepest];
            slopes[steepest] = 0;
        }
        (0..self.access.bytes).contains(&distance).then_some(item)
    }
}
