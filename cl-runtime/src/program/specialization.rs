//! A program on one device, with one set of run-time defines.

use super::compile::{Built, compile};
use super::definition::{Defines, Definition};
use super::instance::Instance;
use super::plan::{KernelPlan, KernelSignature, Safety, Variant};
use super::reload::report_skipped_path;
use super::sanitized::Sanitizable;
use super::vendor::guises;
use crate::faults::findings::give_caveat;
use crate::faults::page::Page;
use crate::target::Target;
use crate::target::info::DeviceInfo;
use crate::target::statistics::count_build_step;
use crate::{Error, Result};
use cl_check::{Bounds, CopyRequest, Kernel, KernelText, Unit, Watch};
use once_cell::sync::OnceCell;
use std::sync::{Arc, Once};

/// Most programs have one reading. One with a vendor's paths has more, from the most tuned to the
/// most portable, and a launch takes the first that it can.
#[derive(Default)]
pub struct Specialization(OnceCell<Vec<Reading>>);

struct Reading {
    device: Arc<DeviceInfo>,
    /// A source with errors is remembered too.
    checked: OnceCell<Result<Checked>>,
    reported: Once,
}

/// One that has passed the front end.
pub struct Checked {
    unit: Unit,
    /// With the macros that it was read with.
    device: Arc<DeviceInfo>,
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
    /// Tries `accept` on each reading that passes the front end. If all fail, the error is the
    /// first one's. Every call must give the same definition and defines.
    #[inline]
    pub fn first<'a, T>(
        &'a self,
        target: &Target,
        definition: &Definition,
        defines: &Defines,
        mut accept: impl FnMut(&'a Checked) -> Result<T>,
    ) -> Result<T> {
        let readings = self
            .0
            .get_or_try_init(|| Reading::all(target, definition))?;
        let mut attempt = |reading: &'a Reading| {
            let new = || Checked::new(target, &reading.device, definition, defines);
            accept(
                reading
                    .checked
                    .get_or_init(new)
                    .as_ref()
                    .map_err(Error::clone)?,
            )
        };
        attempt(&readings[0]).or_else(|error| {
            let fallback = readings[1..]
                .iter()
                .find_map(|reading| attempt(reading).ok());
            if fallback.is_some() {
                event!(
                    debug,
                    "took more portable code than the vendor's, since {error}"
                );
                readings[0].report_errors();
            }
            fallback.ok_or(error)
        })
    }

    /// The kernel for a launch, in the first reading that can run it.
    #[inline]
    pub fn plan(
        &self,
        target: &Target,
        definition: &Definition,
        defines: &Defines,
        signature: &KernelSignature,
        is_safe: bool,
    ) -> Result<(&Checked, &KernelPlan)> {
        self.first(target, definition, defines, |checked| {
            let plan = checked.plan(signature)?;
            if is_safe && self.has_fallback() {
                checked.safety(target, plan)?;
            }
            Ok((checked, plan))
        })
    }

    fn has_fallback(&self) -> bool {
        self.0.get().is_some_and(|readings| readings.len() > 1)
    }

    /// Builds readings until one has a safe launch for every kernel. The outcome is the first
    /// one's.
    pub fn build_all(&self, target: &Target, definition: &Definition) -> Result<()> {
        let mut outcome = None;
        let complete = self.first(target, definition, &[], |checked| {
            outcome.get_or_insert(checked.build_all(target));
            checked.is_all_safe(target)
        });
        outcome.unwrap_or(complete)
    }

    /// Not if a launch may have left values in its program-scope variables.
    pub fn can_be_rebuilt(&self) -> bool {
        let readings = self.0.get().into_iter().flatten();
        let checked = readings.filter_map(|reading| reading.checked.get()?.as_ref().ok());
        let slots = checked.flat_map(|checked| &checked.kernels);
        let mut plans = slots.filter_map(|slot| slot.plan.get());
        !plans.any(|plan| plan.requirements.has_program_state)
    }
}

impl Reading {
    #[cold]
    fn all(target: &Target, definition: &Definition) -> Result<Vec<Self>> {
        let reading = |device| Self {
            device: Arc::new(device),
            checked: OnceCell::new(),
            reported: Once::new(),
        };
        Ok(guises(target, definition)?
            .into_iter()
            .map(reading)
            .collect())
    }

    /// For one that was passed over.
    fn report_errors(&self) {
        if let Some(Err(error)) = self.checked.get() {
            self.reported.call_once(|| report_skipped_path(error));
        }
    }
}

impl Checked {
    #[cold]
    fn new(
        target: &Target,
        device: &Arc<DeviceInfo>,
        definition: &Definition,
        defines: &Defines,
    ) -> Result<Self> {
        count_build_step(&target.statistics.checked);
        let unit = definition.check(Some(device), defines)?;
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
            device: device.clone(),
            circumstances,
            build_options: definition.build_options() + target.info.build_options(),
            plain: OnceCell::new(),
        })
    }

    /// Asks the checker about the kernel at a position.
    pub(super) fn inspect<T: Send>(
        &self,
        index: usize,
        ask: impl FnOnce(Kernel) -> T + Send,
    ) -> Result<T> {
        let answer = self.unit.inspect(|unit| unit.kernels().nth(index).map(ask));
        let answer = answer.map_err(Error::Source)?;
        answer.ok_or_else(|| Error::Source("the kernel is not in the program".to_owned()))
    }

    #[inline]
    fn plan_at(&self, index: usize) -> Result<&KernelPlan> {
        let new = || self.inspect(index, |kernel| KernelPlan::new(kernel, index, &self.device));
        self.kernels[index].plan.get_or_try_init(new)
    }

    /// The kernel of this name, which is most likely at this position.
    #[inline]
    pub fn find(&self, name: &str, likely: usize) -> Result<&KernelPlan> {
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
        self.plan_at(index)
    }

    /// The kernel that a generated function stands for, if it still fits that function and the device.
    #[inline]
    fn plan(&self, signature: &KernelSignature) -> Result<&KernelPlan> {
        let name = signature.name;
        let circumstances = &self.circumstances;
        let plan = self.find(name, signature.index)?;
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
            count_build_step(&target.statistics.analysed);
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

    fn is_all_safe(&self, target: &Target) -> Result<()> {
        for index in 0..self.kernels.len() {
            self.safety(target, self.plan_at(index)?)?;
        }
        Ok(())
    }

    /// Builds the program and the copies that safe launches always need, and stores them in the cache.
    fn build_all(&self, target: &Target) -> Result<()> {
        self.plain(target)?.save();
        // One thread for all the analyses, rather than two each. The loop below meets their errors again.
        _ = self.unit.inspect(|_| {
            for index in 0..self.kernels.len() {
                _ = self.plan_at(index).map(|plan| self.safety(target, plan));
            }
        });
        for index in 0..self.kernels.len() {
            let plan = self.plan_at(index)?;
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
