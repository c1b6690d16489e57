//! A program on one device, with one set of run-time defines.

use super::compile::{Built, compile};
use super::definition::{Defines, Definition};
use super::instance::Instance;
use super::plan::{KernelPlan, KernelSignature, Safety, Variant};
use super::sanitized::Sanitizable;
use crate::faults::findings::give_caveat;
use crate::faults::page::Page;
use crate::target::Target;
use crate::{Error, Result};
use cl_check::{Bounds, CopyRequest, Kernel, KernelText, Unit, Watch};
use once_cell::sync::OnceCell;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

/// A source with errors is remembered too.
#[derive(Default)]
pub struct Specialization(OnceCell<Result<Checked>>);

/// One that has passed the front end.
pub struct Checked {
    unit: Unit,
    /// "on DEVICE with N = 3", for messages.
    circumstances: String,
    build_options: String,
    kernels: Vec<Slot>,
    /// The whole program as written.
    plain: OnceCell<Arc<Built>>,
}

struct Slot {
    name: String,
    plan: OnceCell<KernelPlan>,
}

impl Specialization {
    /// Every call must give the same definition and defines.
    #[inline]
    pub fn checked(
        &self,
        target: &Target,
        definition: &Definition,
        defines: &Defines,
    ) -> Result<&Checked> {
        let checked = self
            .0
            .get_or_init(|| Checked::new(target, definition, defines));
        checked.as_ref().map_err(Error::clone)
    }

    /// Not if a launch may have left values in its program-scope variables.
    pub fn can_be_rebuilt(&self) -> bool {
        let Some(Ok(checked)) = self.0.get() else {
            return true;
        };
        let mut plans = checked.kernels.iter().filter_map(|slot| slot.plan.get());
        !plans.any(|plan| plan.requirements.has_program_state)
    }
}

impl Checked {
    #[cold]
    fn new(target: &Target, definition: &Definition, defines: &Defines) -> Result<Self> {
        target.statistics.checked.fetch_add(1, Relaxed);
        let unit = definition.check(Some(&target.info), defines)?;
        let mut circumstances = format!("on {}", target.info.name);
        for (name, value) in defines {
            circumstances += &format!(" with {name} = {value}");
        }
        let slot = |kernel: Kernel| Slot {
            name: kernel.name().to_owned(),
            plan: OnceCell::new(),
        };
        Ok(Self {
            kernels: unit.kernels().map(slot).collect(),
            unit,
            circumstances,
            build_options: definition.build_options() + target.info.build_options(),
            plain: OnceCell::new(),
        })
    }

    /// Asks the checker about the kernel at a position.
    fn inspect<T: Send>(&self, index: usize, ask: impl FnOnce(Kernel) -> T + Send) -> Result<T> {
        let answer = self.unit.inspect(|unit| unit.kernels().nth(index).map(ask));
        let answer = answer.map_err(Error::Source)?;
        answer.ok_or_else(|| Error::Source("the kernel is not in the program".to_owned()))
    }

    #[inline]
    fn plan_at(&self, target: &Target, index: usize) -> Result<&KernelPlan> {
        let new = || self.inspect(index, |kernel| KernelPlan::new(kernel, index, &target.info));
        self.kernels[index].plan.get_or_try_init(new)
    }

    /// The kernel of this name, which is most likely at this position.
    #[inline]
    pub fn find(&self, target: &Target, name: &str, likely: usize) -> Result<&KernelPlan> {
        let circumstances = &self.circumstances;
        let index = match self.kernels.get(likely) {
            Some(slot) if slot.name == name => Some(likely),
            _ => self.kernels.iter().position(|slot| slot.name == name),
        };
        let index = index.ok_or_else(|| {
            Error::Unsupported(format!(
                "`{name}` does not exist {circumstances}: an `#if` around it is false there"
            ))
        })?;
        self.plan_at(target, index)
    }

    /// The kernel that a generated function stands for, if it still fits that function and the device.
    #[inline]
    pub fn plan(&self, target: &Target, signature: &KernelSignature) -> Result<&KernelPlan> {
        let name = signature.name;
        let circumstances = &self.circumstances;
        let plan = self.find(target, name, signature.index)?;
        if let Some(change) = plan.mismatch(signature) {
            return Err(Error::Source(format!(
                "`{name}` no longer fits its Rust function {circumstances}: {change}"
            )));
        }
        plan.obstacle.clone().map_or(Ok(plan), Err)
    }

    /// Analyses a kernel's accesses. It is an error if it has no safe launch.
    #[inline]
    pub fn safety<'a>(&self, target: &Target, plan: &'a KernelPlan) -> Result<&'a Safety> {
        let analyse = || {
            target.statistics.analysed.fetch_add(1, Relaxed);
            self.inspect(plan.index, |kernel| Safety::new(kernel, &target.info))
        };
        let safety = plan.safety.get_or_try_init(analyse)?;
        safety.as_ref().map_err(|unsafety| {
            Error::Source(format!(
                "`{}` has no safe launch {}: {}, at {}:{}",
                plan.name,
                self.circumstances,
                unsafety.reason,
                unsafety.location.file,
                unsafety.location.line
            ))
        })
    }

    fn plain(&self, target: &Target) -> Result<&Arc<Built>> {
        self.plain.get_or_try_init(|| {
            let text = self.unit.inspect(Unit::driver_text);
            compile(target, &text.map_err(Error::Source)?, &self.build_options).map(Arc::new)
        })
    }

    #[inline]
    pub fn instance<'a>(
        &self,
        target: &Target,
        plan: &'a KernelPlan,
        variant: Variant,
    ) -> Result<&'a Instance> {
        plan.instances[variant.index()].get_or_try_init(|| self.build(target, plan, variant))
    }

    #[cold]
    fn build(&self, target: &Target, plan: &KernelPlan, variant: Variant) -> Result<Instance> {
        // Asked now, while no kernel of ours can be running and the schedule is not locked.
        Page::can_be_shared(target)?;
        let text = match variant {
            Variant::Plain => {
                return Instance::new(target, self.plain(target)?.clone(), plan.outline(), None);
            }
            Variant::WithOffsets => self.inspect(plan.index, |kernel| kernel.with_offsets())?,
            Variant::Copy(level) => {
                let style = self.safety(target, plan)?.style;
                self.copy(plan, |bounds| bounds.copy(CopyRequest { level, style }))?
            }
        };
        self.build_text(target, plan, text)
    }

    fn build_text(&self, target: &Target, plan: &KernelPlan, text: KernelText) -> Result<Instance> {
        plan.check_hidden_bytes(&text.hidden, &target.info)?;
        let built = compile(target, &text.text, &self.build_options)?;
        Instance::new(target, Arc::new(built), plan.outline(), Some(text))
    }

    /// `None` if the kernel has no safe launch. The first call then says that it goes unchecked.
    pub fn sanitizable<'a>(
        &self,
        target: &Target,
        plan: &'a KernelPlan,
    ) -> Result<Option<&'a Sanitizable>> {
        let sanitizable = plan.sanitizable.get_or_try_init(|| {
            if let Err(cause) = self.safety(target, plan) {
                give_caveat(&format!(
                    "`{}` was not checked by the sanitizer, since {cause}",
                    plan.name
                ));
            }
            self.inspect(plan.index, Sanitizable::new)
        });
        sanitizable.map(Option::as_ref)
    }

    #[cold]
    pub fn build_sanitized(
        &self,
        target: &Target,
        plan: &KernelPlan,
        request: CopyRequest,
        watch: &Watch,
    ) -> Result<Instance> {
        Page::can_be_shared(target)?;
        let text = self.copy(plan, |bounds| bounds.sanitized_copy(request, watch))?;
        self.build_text(target, plan, text)
    }

    fn copy(
        &self,
        plan: &KernelPlan,
        rewrite: impl FnOnce(Bounds) -> Result<KernelText, String> + Send,
    ) -> Result<KernelText> {
        let copy = self.inspect(plan.index, |kernel| {
            rewrite(kernel.bounds().map_err(|unsafety| unsafety.reason)?)
        })?;
        copy.map_err(|reason| {
            Error::Source(format!(
                "`{}` cannot be rewritten for this launch: {reason}",
                plan.name
            ))
        })
    }

    /// Builds the program and the copies that safe launches always need, and stores them in the cache.
    pub fn build_all(&self, target: &Target) -> Result<()> {
        self.plain(target)?.save();
        // One thread for all the analyses, rather than two each. The loop below meets their errors again.
        _ = self.unit.inspect(|_| {
            for index in 0..self.kernels.len() {
                _ = self
                    .plan_at(target, index)
                    .map(|plan| self.safety(target, plan));
            }
        });
        for index in 0..self.kernels.len() {
            let plan = self.plan_at(target, index)?;
            if plan.obstacle.is_none()
                && let Ok(safety) = self.safety(target, plan)
                && let Some(level) = safety.least_copy
            {
                match self.instance(target, plan, Variant::Copy(level)) {
                    Ok(instance) => instance.built.save(),
                    // It concerns only those who launch this kernel.
                    Err(Error::Launch(_)) => {}
                    Err(error) => return Err(error),
                }
            }
        }
        Ok(())
    }
}
