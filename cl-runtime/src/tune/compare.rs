//! Compares what a candidate wrote with what the reference did, by the reference's types.

use super::magnitudes::{self, Piece};
use super::numbers::{Comparison, Tolerance};
use super::runner::Verdict;
use super::windows::{read, windows};
use crate::Result;
use crate::memory::region::Region;
use crate::memory::saved::Saved;
use crate::memory::trial::Trial;
use crate::memory::undo::{Place, Starts};
use cl_check::{Scalar, Shape};
use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

const BYTE: Shape = Shape::Number(Scalar::Uchar, 1);

/// The elements of one type in one block.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Elements {
    block: u64,
    layout: u64,
}

/// It holds the reference's results.
pub struct Judge {
    pub reference: usize,
    label: String,
    tolerance: Tolerance,
    pub expected: BTreeMap<Place, Vec<u8>>,
    /// With zeros for the results that were in place already.
    starts: Starts,
    /// Each is made when it is first needed, since that takes a pass over its buffer.
    comparisons: RefCell<BTreeMap<Elements, Rc<Comparison>>>,
}

impl Judge {
    /// Takes the results of the run that has just ended as the right ones.
    pub fn new(reference: usize, label: &str, tolerance: Tolerance, trial: &Trial) -> Result<Self> {
        let mut expected = BTreeMap::new();
        for (&place, saved) in trial.results() {
            let all = 0..saved.region.bytes.len();
            expected.insert(place, read(&saved.current()?, &all)?);
        }
        Ok(Self {
            reference,
            label: label.to_owned(),
            tolerance,
            expected,
            starts: Starts::new(),
            comparisons: RefCell::default(),
        })
    }

    pub fn starts(&self) -> &Starts {
        &self.starts
    }

    /// It shows which numbers the reference writes, and so decides the magnitudes.
    pub fn set_start(&mut self, place: Place, start: Option<Region>, trial: &Trial) {
        match start {
            Some(start) => self.starts.insert(place, start),
            None => self.starts.remove(&place),
        };
        let elements = self.elements(place, trial);
        self.comparisons.get_mut().remove(&elements);
    }

    pub fn forget_starts(&mut self) {
        self.starts.clear();
        self.comparisons.get_mut().clear();
    }

    fn elements(&self, place: Place, trial: &Trial) -> Elements {
        Elements {
            block: place.block,
            layout: self.shape(place, trial).fingerprint(),
        }
    }

    pub fn comparison(&self, place: Place, trial: &Trial) -> Result<Rc<Comparison>> {
        let elements = self.elements(place, trial);
        if let Some(known) = self.comparisons.borrow().get(&elements) {
            return Ok(known.clone());
        }

        let mut pieces = Vec::new();
        for (&other, expected) in self.expected.range(place.whole_block()) {
            if self.elements(other, trial) == elements {
                let original = trial.undo.saved[&other].sound_original()?;
                let start = self.starts.get(&other).or(original);
                pieces.push(Piece { expected, start });
            }
        }
        let mut comparison = Comparison::new(self.shape(place, trial), self.tolerance);
        magnitudes::measure(&mut comparison, &pieces)?;

        let comparison = Rc::new(comparison);
        self.comparisons
            .borrow_mut()
            .insert(elements, comparison.clone());
        Ok(comparison)
    }

    /// Judges the run that has just ended.
    pub fn check(&self, trial: &Trial) -> Verdict<()> {
        for (&place, saved) in trial.results() {
            let difference = self.difference(place, saved, trial);
            if let Some(difference) = difference.map_err(|error| error.to_string())? {
                let label = &self.label;
                return Err(format!(
                    "its results differ from those of {label}: {difference}"
                ));
            }
        }
        Ok(())
    }

    fn difference(&self, place: Place, saved: &Saved, trial: &Trial) -> Result<Option<String>> {
        // There is nothing to compare with, and it cannot be read.
        if !self.expected.contains_key(&place) && saved.sound_original()?.is_none() {
            return Ok(None);
        }

        let stride = self.shape(place, trial).size() as usize;
        let current = saved.current()?;
        for window in windows(current.bytes.len(), stride) {
            let found = read(&current, &window)?;
            let expected = match self.expected.get(&place) {
                Some(results) => &results[window.clone()],
                // The reference left it alone.
                None => &read(&saved.original, &window)?,
            };
            if found == expected {
                continue;
            }
            if let Some(number) = self
                .comparison(place, trial)?
                .first_difference(expected, &found)
            {
                let byte = saved.region.bytes.start + window.start + number.bytes.start;
                let unit = if stride == 1 { "byte" } else { "element" };
                return Ok(Some(format!(
                    "{unit} {} of {} has {} instead of {}",
                    byte.saturating_sub(saved.origin) / stride,
                    saved.label,
                    number.show(&found),
                    number.show(expected)
                )));
            }
        }
        Ok(None)
    }

    /// Bytes, if the reference did not write it, if no kernel has the type, or if a cast has cut an
    /// element in two.
    pub fn shape<'a>(&self, place: Place, trial: &'a Trial) -> &'a Shape {
        let saved = &trial.undo.saved[&place];
        let bytes = &saved.region.bytes;
        let fits = |shape: &&Shape| {
            let size = shape.size() as usize;
            self.expected.contains_key(&place)
                && size > 0
                && bytes.len().is_multiple_of(size)
                && bytes.start.abs_diff(saved.origin).is_multiple_of(size)
        };
        trial
            .shapes
            .get(&saved.layout)
            .filter(fits)
            .unwrap_or(&BYTE)
    }
}
