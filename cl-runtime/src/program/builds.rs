//! The programs of one device. Each is checked and built once, on first use, however many threads ask.

use super::cache::Entry;
use super::compile::{Built, compile};
use super::instance::Instance;
use super::plan::{KernelPlan, Variant};
use super::{Defines, KernelSignature, Program};
use crate::driver::ProgramObject;
use crate::{Device, Error, Result, lock};
use cl_check::{CopyRequest, DriverText, KernelText, Unit};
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
    checked: OnceCell<Checked>,
    plain: OnceCell<Arc<ProgramObject>>,
}

struct Checked {
    /// Kept for the texts that only some launches need.
    unit: Unit,
    text: DriverText,
    plans: Vec<KernelPlan>,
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
    #[inline]
    fn checked(&self, device: &Device) -> Result<&Checked> {
        self.checked.get_or_try_init(|| {
            let info = device.info();
            let target = Some((device.name(), &info.profile));
            self.program.check(target, &self.defines, |unit| {
                let plan = |kernel| KernelPlan::new(kernel, info);
                Ok(Checked {
                    text: unit.driver_text(),
                    plans: unit.kernels().map(plan).collect(),
                    unit,
                })
            })
        })
    }

    /// The kernel that a generated function stands for, if it still fits that function.
    #[inline]
    pub fn plan(&self, device: &Device, signature: &KernelSignature) -> Result<&KernelPlan> {
        let (plans, name) = (&self.checked(device)?.plans, signature.name);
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

    fn build(&self, device: &Device, text: &DriverText, extra: &str) -> Result<Arc<ProgramObject>> {
        // The checker has given its warnings already, and PoCL would print a count of its own to stderr.
        let options = self.program.options() + " -w" + extra;
        let Built { program, unsaved } = compile(device, text, &options)?;
        let program = Arc::new(program);
        lock(&device.0.shared.builds.unsaved).extend(unsaved.map(|entry| (entry, program.clone())));
        Ok(program)
    }

    fn plain(&self, device: &Device) -> Result<&Arc<ProgramObject>> {
        self.plain
            .get_or_try_init(|| self.build(device, &self.checked(device)?.text, ""))
    }

    #[inline]
    pub fn instance<'a>(
        &self,
        device: &Device,
        plan: &'a KernelPlan,
        variant: Variant,
    ) -> Result<&'a Instance> {
        plan.instances[variant.index()].get_or_try_init(|| {
            let extra_options = match variant {
                Variant::Plain => {
                    return Instance::new(device, self.plain(device)?.clone(), plan, None);
                }
                Variant::WithOffsets => "",
                Variant::Copy(_) => device.info().copy_options(),
            };
            let text = self.kernel_text(device, plan, variant)?;
            let program = self.build(device, &text.text, extra_options)?;
            Instance::new(device, program, plan, Some(text))
        })
    }

    #[cold]
    fn kernel_text(
        &self,
        device: &Device,
        plan: &KernelPlan,
        variant: Variant,
    ) -> Result<KernelText> {
        let style = device.info().guard_style;
        let write = |unit: &Unit| {
            let kernel = unit.kernels().find(|kernel| kernel.name() == plan.name);
            let kernel = kernel.ok_or("it is not in the program")?;
            match variant {
                Variant::Plain | Variant::WithOffsets => Ok(kernel.with_offsets()),
                Variant::Copy(level) => {
                    let bounds = kernel.bounds().map_err(|unsafety| unsafety.reason)?;
                    bounds.copy(CopyRequest { level, style })
                }
            }
        };
        let written = self.checked(device)?.unit.inspect(write);
        written.and_then(|text| text).map_err(|reason| {
            Error::Source(format!(
                "`{}` cannot be rewritten for this launch: {reason}",
                plan.name
            ))
        })
    }

    pub fn build_all(&self, device: &Device) -> Result<()> {
        self.plain(device)?;
        for plan in &self.checked(device)?.plans {
            if plan.unsupported.is_none()
                && let Ok(safety) = &plan.safety
                && let Some(level) = safety.least_copy
            {
                self.instance(device, plan, Variant::Copy(level))?;
            }
        }
        Ok(())
    }
}
