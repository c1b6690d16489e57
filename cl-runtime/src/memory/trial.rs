//! What a tuner learns of its closure's operations.

use super::allocation::Allocation;
use super::exposure::{Exposure, Reader};
use super::saved::{Saved, Write};
use super::undo::{Place, Undo};
use crate::profile::commands::Commands;
use crate::program::definition::{Defines, Definition};
use crate::{Device, Error, Event, Program, Result};
use cl_check::{Scalar, Shape};
use std::collections::{BTreeMap, BTreeSet};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};
use std::sync::Arc;

/// What lasts from one run of the closure to the next.
#[derive(Default)]
pub struct Trial {
    /// The memory from this number on is the closure's own, which candidates may use differently.
    first_serial: u64,
    pub undo: Undo,
    /// The floats, and the types that its kernels have for their buffers' elements, by their
    /// fingerprints.
    pub shapes: BTreeMap<u64, Shape>,
    pub sources: Sources,
    /// A thread that is no part of it has used the device during a run.
    pub has_had_company: bool,
    pub run: Run,
}

/// The programs that the runs have tried to launch.
#[derive(Default)]
pub struct Sources {
    /// The hashes of their texts.
    pub texts: BTreeSet<u64>,
    /// Those of their kernels, as in a run.
    pub kernels: BTreeSet<u64>,
    /// Only of those that are in the census.
    pub kernel_names: BTreeSet<String>,
    pub files: BTreeSet<String>,
}

#[derive(Default)]
pub struct Run {
    /// The memory from this number on is the run's own, and has nothing to go back to.
    first_serial: u64,
    pub commands: Vec<Commands>,
    /// Those that the commands are on.
    pub devices: Vec<Device>,
    /// Of the launches that it has not waited for, for their faults.
    pub events: Vec<Event>,
    /// The first among the others.
    failure: Option<Error>,
    /// A hash of the text, the name and the defines of each kernel that it launched.
    pub kernels: BTreeSet<u64>,
    pub exposure: Exposure,
    /// One of its operations was refused, to keep the tuner's zeros from it.
    pub was_stopped: bool,
    /// The hashes of the texts, by addresses that holding them keeps unique.
    texts: BTreeMap<usize, (Arc<Definition>, u64)>,
}

/// The same in every process.
pub fn hash(value: impl Hash) -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(value)
}

impl Trial {
    pub fn new() -> Self {
        let mut trial = Self {
            first_serial: Allocation::next_serial(),
            ..Self::default()
        };
        // The closure may write or copy floats of a type that none of its kernels has.
        for scalar in [Scalar::Half, Scalar::Float, Scalar::Double] {
            for width in [1, 2, 3, 4, 8, 16] {
                trial.learn(&Shape::Number(scalar, width));
            }
        }
        trial
    }

    /// The user's memory that the runs have written.
    pub fn results(&self) -> impl Iterator<Item = (&Place, &Saved)> {
        let all = self.undo.saved.iter();
        all.filter(|(_, saved)| saved.region.allocation.serial < self.first_serial)
    }

    pub fn start_run(&mut self) {
        self.run = Run {
            first_serial: Allocation::next_serial(),
            ..Run::default()
        };
    }

    /// Puts back what the run wrote.
    pub fn end_run(&mut self) -> Result<()> {
        let restored = self.undo.restore(self.run.wait().is_err());
        // A closure may replace a buffer in every run.
        self.undo.forget_from(self.first_serial);
        restored
    }

    /// Sees to it that a write can be undone.
    pub fn prepare(&mut self, write: &Write) -> Result<()> {
        let allocation = write.allocation;
        self.run.exposure.add_write(allocation.block());
        // Whoever else has its handle may read it.
        if write.pixels.is_none() && !allocation.is_private() {
            self.add_read(allocation, Reader::Fragile)?;
        }
        if allocation.serial >= self.run.first_serial {
            return self.undo.add_scratch(write);
        }
        let waiting = self.undo.starts.len();
        let prepared = self.undo.prepare(write);
        if self.undo.starts.len() < waiting {
            self.run.exposure.add_alteration(allocation.block());
        }
        prepared.and_then(|()| self.check_exposure())
    }

    pub fn add_read(&mut self, allocation: &Allocation, reader: Reader) -> Result<()> {
        self.run.exposure.add_read(allocation.block(), reader);
        self.check_exposure()
    }

    pub fn add_unknown_reads(&mut self) -> Result<()> {
        self.run.exposure.add_unknown_reads();
        self.check_exposure()
    }

    /// What the closure has made and kept is not put back, so anything may read it later.
    pub fn add_later_reads(&mut self) {
        for allocation in self.undo.kept() {
            self.run
                .exposure
                .add_read(allocation.block(), Reader::Fragile);
        }
    }

    /// A run gets other data only where the one before it could have had any.
    fn check_exposure(&mut self) -> Result<()> {
        if !self.run.exposure.is_harmful() {
            return Ok(());
        }
        self.run.was_stopped = true;
        let reason = "a tuner has zeroed earlier results for this run, which reads what the run \
                      before it did not; return this error from the closure";
        Err(Error::Launch(reason.to_owned()))
    }

    /// Returns its fingerprint.
    pub fn learn(&mut self, shape: &Shape) -> u64 {
        let layout = shape.fingerprint();
        self.shapes.entry(layout).or_insert_with(|| shape.clone());
        layout
    }

    /// `definition` is the program's current one.
    pub fn add_kernel(
        &mut self,
        program: &Program,
        definition: &Arc<Definition>,
        name: &str,
        defines: &Defines,
    ) {
        let known = self.run.texts.entry(Arc::as_ptr(definition).addr());
        let (_, text) = known.or_insert_with(|| (definition.clone(), hash(&**definition)));
        let kernel = hash((*text, name, defines));
        if self.run.kernels.insert(kernel) {
            self.sources.kernels.insert(kernel);
            self.sources.texts.insert(*text);
            if program.is_in_census() {
                self.sources.kernel_names.insert(name.to_owned());
            }
            self.sources.files.extend(program.files().iter().cloned());
        }
    }
}

impl Run {
    pub fn add_commands(&mut self, device: &Device, commands: Option<Commands>) {
        if commands.is_some() && !self.devices.contains(device) {
            self.devices.push(device.clone());
        }
        self.commands.extend(commands);
    }

    /// Waits for its launches. Every fault is taken here, so that no later `finish` reports it.
    pub fn wait(&mut self) -> Result<()> {
        for event in self.events.drain(..) {
            if let Err(error) = event.wait() {
                self.failure.get_or_insert(error);
            }
        }
        self.failure.clone().map_or(Ok(()), Err)
    }

    /// A fault that may come from the tuner's zeros is for the tuner alone to hear of.
    pub fn hides_faults(&self) -> bool {
        self.exposure.is_altered()
    }

    /// The closure's own wait.
    pub fn finish(&mut self) -> Result<()> {
        match self.wait() {
            Err(Error::Fault(_)) if self.hides_faults() => Ok(()),
            result => result,
        }
    }

    /// The hashes of its programs' texts.
    pub fn texts(&self) -> BTreeSet<u64> {
        self.texts.values().map(|&(_, text)| text).collect()
    }
}
