//! The programs of one device. Each is checked and built once, on first use, however many threads ask.

use super::cache::Entry;
use super::compile::{Built, compile};
use super::instance::Instance;
use super::plan::{KernelPlan, Variant};
use super::{Defines, KernelSignature, Program};
use crate::driver::ProgramObject;
use crate::{Device, Error, Result, lock};
use cl_check::{DriverText, Guards};
use once_cell::sync::OnceCell;
use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

#[derive(Default)]
pub struct Builds {
    /// By the address of the program's static.
    programs: Mutex<BTreeMap<usize, Vec<Arc<Specialization>>>>,
    /// Asking a driver for a binary is slow, and gives more after a launch, so it waits until the device is dropped.
    unsaved: Mutex<Vec<(Entry, Arc<ProgramObject>)>>,
}

/// A program with one set of run-time defines.
pub struct Specialization {
    program: &'static Program,
    defines: Defines,
    checked: OnceCell<(DriverText, Vec<KernelPlan>)>,
    plain: OnceCell<Arc<ProgramObject>>,
}

impl Builds {
    /// The entry for these defines, which is neither checked nor built when it is new.
    #[inline]
    pub fn specialization(
        &self,
        program: &'static Program,
        defines: &[(String, String)],
    ) -> Arc<Specialization> {
        let mut programs = lock(&self.programs);
        let known = programs
            .entry(std::ptr::from_ref(program).addr())
            .or_default();
        known
            .iter()
            .find(|known| known.defines == defines)
            .cloned()
            .unwrap_or_else(|| {
                let new = Arc::new(Specialization {
                    program,
                    defines: defines.to_vec(),
                    checked: OnceCell::new(),
                    plain: OnceCell::new(),
                });
                known.push(new.clone());
                new
            })
    }

    /// Writes the programs that were built from source to the binary cache.
    pub fn save(&self) {
        let unsaved = std::mem::take(&mut *lock(&self.unsaved));
        for (entry, program) in unsaved {
            super::compile::binary(&program)
                .into_iter()
                .for_each(|binary| entry.store(&binary));
        }
    }
}

impl Specialization {
    fn check<T: Send>(
        &self,
        device: &Device,
        then: impl FnOnce(&cl_check::Program) -> Result<T> + Send,
    ) -> Result<T> {
        self.program.check(
            Some((device.name(), &device.info().profile)),
            &self.defines,
            then,
        )
    }

    #[inline]
    fn checked(&self, device: &Device) -> Result<&(DriverText, Vec<KernelPlan>)> {
        self.checked.get_or_try_init(|| {
            self.check(device, |program| {
                Ok((
                    program.driver_text(),
                    program
                        .kernels()
                        .map(|kernel| KernelPlan::new(kernel, device.info()))
                        .collect(),
                ))
            })
        })
    }

    /// The kernel that a generated function stands for, if it still fits that function.
    #[inline]
    pub fn plan(&self, device: &Device, signature: &KernelSignature) -> Result<&KernelPlan> {
        let (plans, name) = (&self.checked(device)?.1, signature.name);
        let plan = plans
            .get(signature.index)
            .into_iter()
            .chain(plans)
            .find(|plan| plan.name == name);
        let plan = plan.ok_or_else(|| {
            Error::Unsupported(format!(
                "`{name}` does not exist {}: an `#if` around it is false there",
                self.circumstances(device)
            ))
        })?;
        match plan.mismatch(signature) {
            Some(change) => Err(Error::Source(format!(
                "`{name}` no longer fits its Rust function {}: {change}",
                self.circumstances(device)
            ))),
            None => plan.unsupported.clone().map_or(Ok(plan), Err),
        }
    }

    #[cold]
    pub fn circumstances(&self, device: &Device) -> String {
        format!(
            "on {}{}",
            device.name(),
            self.defines
                .iter()
                .map(|(name, value)| format!(" with {name} = {value}"))
                .collect::<String>()
        )
    }

    fn build(&self, device: &Device, text: &DriverText) -> Result<Arc<ProgramObject>> {
        // The checker has given its warnings already, and PoCL would print a count of its own to stderr.
        let Built { program, unsaved } = compile(device, text, &(self.program.options() + " -w"))?;
        let program = Arc::new(program);
        lock(&device.0.shared.builds.unsaved).extend(unsaved.map(|entry| (entry, program.clone())));
        Ok(program)
    }

    fn plain(&self, device: &Device) -> Result<&Arc<ProgramObject>> {
        self.plain
            .get_or_try_init(|| self.build(device, &self.checked(device)?.0))
    }

    #[inline]
    pub fn instance<'a>(
        &self,
        device: &Device,
        plan: &'a KernelPlan,
        variant: Variant,
    ) -> Result<&'a Instance> {
        plan.instances[variant.index()].get_or_try_init(|| {
            if variant == Variant::Plain {
                return Instance::new(device, self.plain(device)?.clone(), plan, None);
            }
            let (text, guarded) = self.check(device, |program| {
                let kernel = program.kernels().find(|kernel| kernel.name() == plan.name);
                match (kernel, variant) {
                    (Some(kernel), Variant::Guarded(guards)) => kernel
                        .bounds()
                        .ok()
                        .map(|bounds| bounds.guarded(guards))
                        .map(|guarded| (guarded.text.clone(), Some(guarded))),
                    _ => kernel.map(|kernel| (kernel.text_with_offsets(), None)),
                }
                .ok_or_else(|| {
                    Error::Source(format!(
                        "`{}` changed between two checks of the same source",
                        plan.name
                    ))
                })
            })?;
            Instance::new(device, self.build(device, &text)?, plan, guarded)
        })
    }

    pub fn build_all(&self, device: &Device) -> Result<()> {
        self.plain(device)?;
        for plan in self
            .checked(device)?
            .1
            .iter()
            .filter(|plan| plan.unsupported.is_none())
        {
            let guards: Option<Guards> = plan
                .safety
                .as_ref()
                .ok()
                .and_then(|safety| safety.guards_after_test);
            guards
                .map(|guards| self.instance(device, plan, Variant::Guarded(guards)))
                .transpose()?;
        }
        Ok(())
    }
}
