//! The spoiled parts of one piece of memory.

use super::fault::{Fault, Mark};
use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

struct Stretch {
    end: usize,
    mark: Mark,
}

#[derive(Default)]
pub struct Marks {
    /// By their starts. They do not overlap.
    stretches: BTreeMap<usize, Stretch>,
    /// Empty slices, which a launch overruns most easily, by their positions.
    points: BTreeMap<usize, Mark>,
}

impl Marks {
    pub fn is_empty(&self) -> bool {
        self.stretches.is_empty() && self.points.is_empty()
    }

    /// The starts of the stretches that share a byte with a range that is not empty.
    fn overlapping(&self, bytes: &Range<usize>) -> impl Iterator<Item = usize> {
        let before = self.stretches.range(..bytes.start).next_back();
        let reaching_in = before.filter(|(_, stretch)| stretch.end > bytes.start);
        let inside = self.stretches.range(bytes.clone());
        reaching_in
            .into_iter()
            .chain(inside)
            .map(|(&start, _)| start)
    }

    /// The fault that spoils the first of these bytes that is spoiled.
    pub fn find(&self, bytes: &Range<usize>) -> Option<Arc<Fault>> {
        let mark = if bytes.is_empty() {
            self.points.get(&bytes.start)?
        } else {
            &self.stretches[&self.overlapping(bytes).next()?].mark
        };
        Some(mark.fault().clone())
    }

    /// The spoiled parts of a range that is not empty, in their order.
    pub fn within(&self, bytes: &Range<usize>) -> Vec<Range<usize>> {
        let part = |start: usize| start.max(bytes.start)..self.stretches[&start].end.min(bytes.end);
        self.overlapping(bytes).map(part).collect()
    }

    /// Notes that these bytes were written, by an operation that this fault spoiled.
    pub fn set(&mut self, bytes: &Range<usize>, fault: Option<&Arc<Fault>>) {
        while let Some((&point, _)) = self.points.range(bytes.start..=bytes.end).next() {
            self.points.remove(&point);
        }
        if bytes.is_empty() {
            self.points
                .extend(fault.map(|fault| (bytes.start, Mark::new(fault))));
            return;
        }

        let starts: Vec<usize> = self.overlapping(bytes).collect();
        for start in starts {
            if let Some(Stretch { end, mark }) = self.stretches.remove(&start) {
                self.add(start..bytes.start, mark.fault());
                self.add(bytes.end..end, mark.fault());
            }
        }
        if let Some(fault) = fault {
            self.add(bytes.clone(), fault);
        }
    }

    fn add(&mut self, bytes: Range<usize>, fault: &Arc<Fault>) {
        if !bytes.is_empty() {
            let stretch = Stretch {
                end: bytes.end,
                mark: Mark::new(fault),
            };
            self.stretches.insert(bytes.start, stretch);
        }
    }
}
