//! Edits the judge's starts: zeros for what may be earlier results, and the user's data elsewhere.

use super::compare::Judge;
use super::numbers::Comparison;
use super::windows::{chunks, read, windows, write};
use crate::Result;
use crate::memory::allocation::host_vector;
use crate::memory::region::Region;
use crate::memory::trial::Trial;
use crate::memory::undo::Place;
use std::ops::Range;

/// Most chunks of an in-place kernel's data have changed in part. Only about this many of a place's
/// are looked at number by number, which takes long in a debug build.
const MIXED_CHUNKS: usize = 64;

/// One lane of some places, or all lanes. The reference wrote them, and no fault had spoiled them.
#[derive(Clone, Copy)]
pub struct Part<'a> {
    pub places: &'a [Place],
    pub lane: Option<usize>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Edit {
    /// Zeroes the numbers that the reference left as they were.
    Clear,
    /// Puts back those that the run which has just ended did not make again.
    Narrow,
    /// Puts them all back.
    Restore,
}

/// Says whether the part may have zeros afterwards.
pub fn edit(judge: &mut Judge, trial: &Trial, part: Part, edit: Edit) -> Result<bool> {
    let mut drafts = Vec::new();
    for &place in part.places {
        let mut draft = Draft {
            place,
            start: judge.starts().get(&place).cloned(),
            is_altered: false,
            has_zeros: false,
        };
        if draft.start.is_some() || edit == Edit::Clear {
            draft.edit(judge, trial, part.lane, edit)?;
            drafts.push(draft);
        }
    }

    // Only now, or the magnitudes would be measured again for each place.
    let mut has_zeros = false;
    for draft in drafts {
        has_zeros |= draft.has_zeros;
        judge.set_start(draft.place, draft.start.filter(|_| draft.is_altered), trial);
    }
    Ok(has_zeros)
}

/// The start of one place.
struct Draft {
    place: Place,
    /// It is made at the first zero.
    start: Option<Region>,
    /// It differs from the original, in any lane.
    is_altered: bool,
    has_zeros: bool,
}

impl Draft {
    fn edit(
        &mut self,
        judge: &Judge,
        trial: &Trial,
        lane: Option<usize>,
        edit: Edit,
    ) -> Result<()> {
        let place = self.place;
        let saved = &trial.undo.saved[&place];
        let comparison = judge.comparison(place, trial)?;
        let current = (edit == Edit::Narrow)
            .then(|| saved.current())
            .transpose()?;
        let len = saved.region.bytes.len();
        let step = (chunks(len, comparison.stride).len() / MIXED_CHUNKS) | 1;

        let mut index = 0usize;
        for bytes in windows(len, comparison.stride) {
            let original = read(&saved.original, &bytes)?;
            let start = match &self.start {
                Some(start) => read(start, &bytes)?,
                None => host_copy(&original)?,
            };
            let mut window = Window {
                comparison: &comparison,
                lane,
                expected: &judge.expected[&place][bytes.clone()],
                original,
                start,
                found: match &current {
                    Some(current) => read(current, &bytes)?,
                    None => zeros(bytes.len())?,
                },
            };
            for chunk in chunks(bytes.len(), comparison.stride) {
                let is_sampled = index.is_multiple_of(step) || bytes.start + chunk.end == len;
                index += 1;
                self.has_zeros |= match edit {
                    Edit::Clear => window.clear(chunk, is_sampled),
                    Edit::Narrow | Edit::Restore => window.narrow(chunk),
                };
            }

            self.is_altered |= window.start != window.original;
            if self.is_altered && self.start.is_none() {
                self.start = Some(saved.copy_of_original()?);
            }
            if let Some(start) = &mut self.start {
                write(start, &bytes, &window.start)?;
            }
        }
        Ok(())
    }
}

/// Unlike `to_vec`, it does not abort for lack of memory.
fn host_copy(bytes: &[u8]) -> Result<Vec<u8>> {
    let mut copy = host_vector(bytes.len())?;
    copy.extend_from_slice(bytes);
    Ok(copy)
}

pub fn zeros(len: usize) -> Result<Vec<u8>> {
    // Pages at a time: a debug build fills a vector byte by byte.
    const PAGE: [u8; 4096] = [0; 4096];
    let mut zeros = host_vector(len)?;
    while zeros.len() < len {
        zeros.extend_from_slice(&PAGE[..PAGE.len().min(len - zeros.len())]);
    }
    Ok(zeros)
}

/// The same bytes at several times. Each edit says whether its chunk may have zeros afterwards.
struct Window<'a> {
    comparison: &'a Comparison,
    lane: Option<usize>,
    expected: &'a [u8],
    original: Vec<u8>,
    start: Vec<u8>,
    /// What a run made from the start. Without a run, zeros.
    found: Vec<u8>,
}

impl Window<'_> {
    fn clear(&mut self, chunk: Range<usize>, is_sampled: bool) -> bool {
        let zeros = &self.found;
        let original = &self.original[chunk.clone()];
        if *original == zeros[chunk.clone()] {
            return false;
        }
        let expected = &self.expected[chunk.clone()];
        let is_mixed = self
            .comparison
            .first_difference(expected, original)
            .is_some();
        if is_mixed && !is_sampled {
            return false;
        }
        if !is_mixed && self.lane.is_none() {
            self.start[chunk.clone()].copy_from_slice(&zeros[chunk]);
            return true;
        }

        let mut has_zeros = false;
        for number in self.comparison.numbers(chunk, self.lane) {
            if self
                .comparison
                .is_right(&number, self.expected, &self.original)
                && self.original[number.bytes.clone()] != zeros[number.bytes.clone()]
            {
                self.start[number.bytes].fill(0);
                has_zeros = true;
            }
        }
        has_zeros
    }

    fn narrow(&mut self, chunk: Range<usize>) -> bool {
        let start = &mut self.start[chunk.clone()];
        let original = &self.original[chunk.clone()];
        let found = &self.found[chunk.clone()];
        if start == original {
            return false;
        }
        if self.lane.is_none() && found == start {
            start.copy_from_slice(original);
            return false;
        }
        if *found == self.expected[chunk.clone()] {
            return true;
        }

        let mut has_zeros = false;
        for number in self.comparison.numbers(chunk, self.lane) {
            let start = &mut self.start[number.bytes.clone()];
            let original = &self.original[number.bytes.clone()];
            // The tolerance could hide that a small number was not written.
            let is_written = *start != self.found[number.bytes.clone()];
            if is_written
                && self
                    .comparison
                    .is_right(&number, self.expected, &self.found)
            {
                has_zeros |= start != original;
            } else {
                start.copy_from_slice(original);
            }
        }
        has_zeros
    }
}
