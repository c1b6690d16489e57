//! What this thread does while it runs a tuner's closure.
//!
//! Other threads may be using the device for work of their own, which must be neither undone nor
//! timed. So a trial belongs to a thread, and not to a device.

use super::allocation::Allocation;
use super::undo::{Undo, Write};
use crate::profile::recorder::Commands;
use crate::program::definition::{Defines, Definition};
use crate::{Event, Result};
use cl_check::Shape;
use std::cell::Cell;
use std::collections::{BTreeMap, BTreeSet};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};
use std::sync::Arc;

thread_local! {
    /// Apart from the trial, since a variable without a destructor is quicker to read.
    static IS_ON: Cell<bool> = const { Cell::new(false) };
    static CURRENT: Cell<Option<Trial>> = const { Cell::new(None) };
}

/// What lasts from one run of the closure to the next.
#[derive(Default)]
pub struct Trial {
    pub undo: Undo,
    /// The types that its kernels have for their buffers' elements, by their fingerprints.
    pub shapes: BTreeMap<u64, Shape>,
    pub run: Run,
}

#[derive(Default)]
pub struct Run {
    /// The memory from this number on is the run's own, and has nothing to go back to.
    first_serial: u64,
    pub commands: Vec<Commands>,
    /// Of its launches, for their faults.
    pub events: Vec<Event>,
    /// A hash of the text, the name and the defines of each kernel that it launched.
    pub kernels: BTreeSet<u64>,
    /// The caller vouched for a launch, but only with the data that it had.
    pub is_unchecked: bool,
    /// The hashes of the texts, by addresses that holding them keeps unique.
    texts: BTreeMap<usize, (Arc<Definition>, u64)>,
}

/// The same in every process.
pub fn hash(value: impl Hash) -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(value)
}

#[inline]
pub fn is_on() -> bool {
    IS_ON.get()
}

/// Makes a trial this thread's, and returns the one that was.
pub fn replace(trial: Option<Trial>) -> Option<Trial> {
    IS_ON.set(trial.is_some());
    CURRENT.replace(trial)
}

/// Lends this thread's trial, if it has one. What `act` itself does is no part of it.
#[inline]
pub fn with(act: impl FnOnce(&mut Trial) -> Result<()>) -> Result<()> {
    if !is_on() {
        return Ok(());
    }
    let mut trial = replace(None);
    let result = trial.as_mut().map_or(Ok(()), act);
    replace(trial);
    result
}

impl Trial {
    pub fn start_run(&mut self) {
        self.run = Run {
            first_serial: Allocation::next_serial(),
            ..Run::default()
        };
    }

    /// Sees to it that a write can be undone.
    pub fn prepare(&mut self, write: &Write) -> Result<()> {
        if write.allocation.serial >= self.run.first_serial {
            return Ok(());
        }
        self.undo.prepare(write)
    }

    /// Returns its fingerprint.
    pub fn learn(&mut self, shape: &Shape) -> u64 {
        let layout = shape.fingerprint();
        self.shapes.entry(layout).or_insert_with(|| shape.clone());
        layout
    }
}

impl Run {
    /// Waits for its launches. Every fault is taken here, so that no later `finish` reports it.
    pub fn wait(&self) -> Result<()> {
        let mut result = Ok(());
        for event in &self.events {
            result = result.and(event.wait());
        }
        result
    }

    pub fn add_kernel(&mut self, definition: &Arc<Definition>, name: &str, defines: &Defines) {
        let known = self.texts.entry(Arc::as_ptr(definition).addr());
        let (_, text) = known.or_insert_with(|| (definition.clone(), hash(&**definition)));
        self.kernels.insert(hash((text, name, defines)));
    }
}
