//! The specialisations that one device keeps.

use super::definition::{Defines, Definition};
use super::keepers::Keeper;
use super::specialization::Specialization;
use crate::lock;
use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

/// Past this many with run-time defines, the one that was used longest ago goes.
const MAX_WITH_DEFINES: usize = 256;

#[derive(Default)]
pub struct Builds(Arc<Mutex<Table>>);

#[derive(Default)]
struct Table {
    /// By the address of the definition, which removes its entry before it is freed.
    programs: BTreeMap<usize, Kept>,
    clock: u64,
}

#[derive(Default)]
struct Kept {
    /// Without run-time defines, as most launches are.
    plain: Arc<Specialization>,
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
        let address = Arc::as_ptr(definition).addr();
        let mut table = lock(&self.0);
        if let Some(known) = table.find(address, defines) {
            return known;
        }

        if !table.programs.contains_key(&address) {
            let keeper = Arc::downgrade(&self.0);
            definition.keepers.add(keeper, address);
        }
        let new = table.add(address, defines);
        let oldest = (!defines.is_empty()).then(|| table.take_oldest());
        // Releasing a program may wait for the device.
        drop(table);
        drop(oldest);
        new
    }
}

impl Keeper for Mutex<Table> {
    fn forget(&self, address: usize) {
        let kept = lock(self).programs.remove(&address);
        // Outside the lock, as above.
        drop(kept);
    }
}

impl Table {
    #[inline]
    fn find(&mut self, address: usize, defines: &Defines) -> Option<Arc<Specialization>> {
        let kept = self.programs.get_mut(&address)?;
        if defines.is_empty() {
            return Some(kept.plain.clone());
        }
        self.clock += 1;
        let entry = kept.by_defines.get_mut(defines)?;
        entry.last_use = self.clock;
        Some(entry.specialization.clone())
    }

    fn add(&mut self, address: usize, defines: &Defines) -> Arc<Specialization> {
        let kept = self.programs.entry(address).or_default();
        if defines.is_empty() {
            return kept.plain.clone();
        }
        let specialization = Arc::new(Specialization::default());
        let entry = Entry {
            specialization: specialization.clone(),
            last_use: self.clock,
        };
        kept.by_defines.insert(defines.into(), entry);
        specialization
    }

    fn take_oldest(&mut self) -> Option<Entry> {
        let mut candidates = Vec::new();
        for (&address, kept) in &self.programs {
            for (defines, entry) in &kept.by_defines {
                if entry.specialization.can_be_rebuilt() {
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
