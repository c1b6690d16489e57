//! The specialisations that one device keeps.

use super::definition::{Defines, Definition};
use super::specialization::Specialization;
use crate::lock;
use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, Weak};

/// Past this many with run-time defines, the one that was used longest ago goes.
const MAX_WITH_DEFINES: usize = 256;

#[derive(Default)]
pub struct Builds(Mutex<Table>);

#[derive(Default)]
struct Table {
    /// By the address of the definition, which its `Weak` keeps from being reused.
    programs: BTreeMap<usize, Kept>,
    clock: u64,
}

struct Kept {
    definition: Weak<Definition>,
    by_defines: BTreeMap<Box<Defines>, Entry>,
}

struct Entry {
    specialization: Arc<Specialization>,
    last_use: u64,
}

impl Builds {
    /// A new one is neither checked nor built yet.
    #[inline]
    pub fn get(&self, definition: &Arc<Definition>, defines: &Defines) -> Arc<Specialization> {
        let mut table = lock(&self.0);
        table.clock += 1;
        let now = table.clock;
        if let Some(kept) = table.programs.get_mut(&Arc::as_ptr(definition).addr())
            && let Some(entry) = kept.by_defines.get_mut(defines)
        {
            entry.last_use = now;
            return entry.specialization.clone();
        }

        let new = table.add(definition, defines);
        let orphans = table.take_orphans();
        let oldest = table.take_oldest();
        // Releasing a program may wait for the device.
        drop(table);
        drop((orphans, oldest));
        new
    }
}

impl Table {
    fn add(&mut self, definition: &Arc<Definition>, defines: &Defines) -> Arc<Specialization> {
        let address = Arc::as_ptr(definition).addr();
        let kept = self.programs.entry(address).or_insert_with(|| Kept {
            definition: Arc::downgrade(definition),
            by_defines: BTreeMap::new(),
        });
        let specialization = Arc::new(Specialization::default());
        let entry = Entry {
            specialization: specialization.clone(),
            last_use: self.clock,
        };
        kept.by_defines.insert(defines.into(), entry);
        specialization
    }

    /// Those of the programs that have been dropped.
    fn take_orphans(&mut self) -> Vec<Kept> {
        let mut orphans = Vec::new();
        for (address, kept) in std::mem::take(&mut self.programs) {
            if kept.definition.strong_count() == 0 {
                orphans.push(kept);
            } else {
                self.programs.insert(address, kept);
            }
        }
        orphans
    }

    fn take_oldest(&mut self) -> Option<Entry> {
        let mut candidates = Vec::new();
        for (&address, kept) in &self.programs {
            for (defines, entry) in &kept.by_defines {
                if !defines.is_empty() && entry.specialization.can_be_rebuilt() {
                    candidates.push((entry.last_use, address, defines));
                }
            }
        }
        if candidates.len() <= MAX_WITH_DEFINES {
            return None;
        }
        let (_, address, defines) = candidates.into_iter().min()?;
        let defines = defines.clone();
        self.programs.get_mut(&address)?.by_defines.remove(&defines)
    }
}
