//! Compares what a candidate wrote with what the reference did, by the kernels' own types.

use super::numbers::Comparison;
use super::runner::Verdict;
use crate::memory::trial::Trial;
use crate::memory::undo::{Place, Saved};
use cl_check::{Scalar, Shape};
use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

const BYTE: Shape = Shape::Number(Scalar::Uchar, 1);

/// It holds the reference's results.
pub struct Judge {
    pub reference: usize,
    label: String,
    tolerance: Option<f64>,
    expected: BTreeMap<Place, Vec<u8>>,
}

impl Judge {
    /// Takes the results of the run that has just ended as the right ones.
    pub fn new(
        reference: usize,
        label: &str,
        tolerance: Option<f64>,
        trial: &Trial,
    ) -> Verdict<Self> {
        let mut expected = BTreeMap::new();
        for (&place, saved) in trial.results() {
            expected.insert(place, saved.current().map_err(text)?);
        }
        Ok(Self {
            reference,
            label: label.to_owned(),
            tolerance,
            expected,
        })
    }

    pub fn has_nothing_to_compare(&self) -> bool {
        self.expected.is_empty()
    }

    /// Of a place that the reference or a checked run has written.
    pub fn comparison(&self, place: Place, trial: &Trial) -> Comparison<'_> {
        let shape = element_shape(&trial.undo.saved[&place], trial);
        Comparison::new(shape, &self.expected[&place], self.tolerance)
    }

    /// Judges the run that has just ended.
    pub fn check(&mut self, trial: &Trial) -> Verdict<()> {
        for (&place, saved) in trial.results() {
            // The reference left it alone.
            if let Entry::Vacant(new) = self.expected.entry(place) {
                new.insert(saved.original().map_err(text)?);
            }
            let found = saved.current().map_err(text)?;
            if found == self.expected[&place] {
                continue;
            }
            let comparison = self.comparison(place, trial);
            let difference = |chunk| comparison.first_difference(chunk, &found);
            if let Some(number) = comparison.chunks().find_map(difference) {
                let shape = element_shape(saved, trial);
                let at =
                    (saved.region.bytes.start + number.bytes.start).saturating_sub(saved.origin);
                let unit = if shape.size() == 1 { "byte" } else { "element" };
                return Err(format!(
                    "its results differ from those of {}: {unit} {} of {} has {} instead of {}",
                    self.label,
                    at / shape.size() as usize,
                    saved.label,
                    number.show(&found),
                    number.show(comparison.expected)
                ));
            }
        }
        Ok(())
    }
}

fn text(error: crate::Error) -> String {
    error.to_string()
}

/// Bytes, if no kernel has the type, or if a cast has cut an element in two.
fn element_shape<'a>(saved: &Saved, trial: &'a Trial) -> &'a Shape {
    let bytes = &saved.region.bytes;
    let fits = |shape: &&Shape| {
        let size = shape.size() as usize;
        size > 0
            && bytes.len().is_multiple_of(size)
            && bytes.start.abs_diff(saved.origin).is_multiple_of(size)
    };
    trial
        .shapes
        .get(&saved.layout)
        .filter(fits)
        .unwrap_or(&BYTE)
}
