//! A launch without types, in one pass: look up, check, choose groups, choose a variant, enqueue.

use super::argument::{Argument, Kind};
use super::call::Call;
use super::checks;
use super::enqueue::{Ready, Timing};
use super::grid::Grid;
use super::groups::{self, Groups};
use super::observed::Observation;
use super::shadow::{self, Shadow};
use crate::memory::copying::duplicate;
use crate::memory::region::Region;
use crate::program::definition::{Defines, Definition};
use crate::program::instance::Instance;
use crate::program::plan::{KernelSignature, Variant};
use crate::program::specialization::Checked;
use crate::{Device, Error, Event, Result};
use cl_check::{CopyRequest, GuardLevel, Requirements};
use std::mem::MaybeUninit;
use std::sync::Arc;

/// The group limit to plan with before a kernel is built; few kernels have a lower one.
const ASSUMED_GROUP_LIMIT: usize = 1 << 16;

pub struct Request<'a> {
    pub definition: &'a Arc<Definition>,
    pub defines: &'a Defines,
    pub signature: &'a KernelSignature<'a>,
    pub arguments: &'a [Argument<'a>],
    pub values: &'a [MaybeUninit<u8>],
    pub mode: Mode,
    pub observation: Option<&'a Observation>,
}

#[derive(Clone, Copy)]
pub struct Mode {
    pub is_safe: bool,
    pub wants_event: bool,
}

impl Request<'_> {
    /// # Safety
    /// Unless the mode is safe, the kernel has no undefined behaviour in this launch.
    pub unsafe fn run(&self, device: &Device, grid: Grid) -> Result<Event> {
        let target = device.target();
        let specialization = device.shared().builds.get(self.definition, self.defines);
        let find = |is_safe| {
            specialization.plan(
                target,
                self.definition,
                self.defines,
                self.signature,
                is_safe,
            )
        };
        // The sanitizer can check only what has a safe launch.
        let sanitizable = device.is_sanitized().then(|| find(true).ok()).flatten();
        let (checked, plan) = match sanitizable {
            Some(found) => found,
            None => find(self.mode.is_safe)?,
        };

        let mut call = Call {
            device,
            plan,
            grid,
            arguments: self.arguments,
            values: self.values,
        };
        checks::arguments(&call)?;
        let fixed = groups::fixed(&grid, &plan.requirements, &target.info)
            .map_err(|reason| plan.refusal(reason))?;
        checks::local_memory(&call, plan.requirements.local_bytes)?;
        if grid.size.sides.contains(&0) {
            return Ok(Event::default());
        }

        let stand_ins = stand_ins(&call).map_err(|error| checks::explain(&call, error))?;
        let mut arguments;
        if !stand_ins.is_empty() {
            arguments = self.arguments.to_vec();
            for (position, region) in &stand_ins {
                arguments[*position] = Argument(Kind::Buffer(region));
            }
            call.arguments = &arguments;
        }

        let mut shadow = None;
        let ready = if device.is_sanitized() {
            self.choose_sanitized(checked, &call, fixed, &mut shadow)
        } else {
            self.choose_plainly(checked, &call, fixed)
        };
        let launched = ready.and_then(|ready| {
            checks::local_memory(&call, ready.instance.local_bytes)?;
            if !ready.instance.can_fault() && ready.shadow.is_none() {
                checks::lone_buffer_image(&call)?;
            }
            event!(
                trace,
                "launched `{}` on {}: grid {}, groups of {:?}, guarded: {}",
                plan.name,
                device.name(),
                grid.size,
                ready.groups.size,
                ready.instance.can_fault()
            );
            // SAFETY: the arguments are checked. In a safe launch the analysis chose the variant;
            // otherwise the caller vouches for the kernel.
            unsafe {
                match self.observation {
                    None => ready.enqueue(),
                    Some(observation) => observation.enqueue(self, checked, ready),
                }
            }
        });
        launched.map_err(|error| checks::explain(&call, error))
    }

    #[inline]
    fn choose_plainly<'a>(
        &self,
        checked: &Checked,
        call: &Call<'a>,
        fixed: Option<[usize; 3]>,
    ) -> Result<Ready<'a>> {
        let plan = call.plan;
        self.choose(checked, call, fixed, &plan.requirements, |group| {
            let variant = self.variant(checked, call, group)?;
            checked.instance(call.device.target(), plan, variant)
        })
    }

    /// Even an unchecked launch gets a guarded copy here, if there is one.
    #[cold]
    fn choose_sanitized<'a>(
        &self,
        checked: &Checked,
        call: &Call<'a>,
        fixed: Option<[usize; 3]>,
        shadow: &'a mut Option<Shadow>,
    ) -> Result<Ready<'a>> {
        let plan = call.plan;
        let target = call.device.target();
        if self.mode.is_safe {
            checked.safety(target, plan)?;
        }
        let Some(kernel) = checked.sanitizable(target, plan)? else {
            return self.choose_plainly(checked, call, fixed);
        };
        let safety = checked.safety(target, plan)?;
        let ready = self.choose(checked, call, fixed, &kernel.requirements, |group| {
            let level = safety.copy_for(|input| call.input(input, group));
            let request = CopyRequest {
                level: level.unwrap_or(GuardLevel::Untested),
                style: safety.style,
            };
            let watch = shadow::layout(call, kernel, group)?.watch;
            kernel.instance(request.level, &watch, || {
                checked.build_sanitized(target, plan, request, &watch)
            })
        });
        let mut ready = ready.map_err(|error| match error {
            Error::Launch(refusal) => Error::Launch(format!("{refusal} (with the sanitizer on)")),
            other => other,
        })?;
        let layout = shadow::layout(call, kernel, ready.groups.size)?;
        ready.shadow = Some(shadow.insert(Shadow::new(call, layout)?));
        Ok(ready)
    }

    /// The kernel object depends on the group size, and the limit on that size depends on the object.
    #[inline]
    fn choose<'a>(
        &self,
        checked: &Checked,
        call: &Call<'a>,
        fixed: Option<[usize; 3]>,
        requirements: &Requirements,
        instance_for: impl Fn([usize; 3]) -> Result<&'a Instance>,
    ) -> Result<Ready<'a>> {
        let plan = call.plan;
        let target = call.device.target();
        let mut max_items = ASSUMED_GROUP_LIMIT;
        loop {
            let groups = Groups::new(&call.grid, fixed, requirements, max_items, &target.info);
            // Even a refusal needs a kernel, to name its limit.
            let instance = match &groups {
                Ok(groups) => instance_for(groups.size)?,
                Err(_) => checked.instance(target, plan, Variant::Plain)?,
            };
            match groups {
                Ok(groups) if groups.items() <= instance.max_group_items => {
                    return Ok(Ready {
                        call: *call,
                        instance,
                        groups,
                        shadow: None,
                        timing: Timing::of(self.mode.wants_event),
                    });
                }
                Err(reason) if max_items <= instance.max_group_items => {
                    return Err(plan.refusal(reason));
                }
                _ => max_items = instance.max_group_items,
            }
        }
    }

    #[inline]
    fn variant(&self, checked: &Checked, call: &Call, group: [usize; 3]) -> Result<Variant> {
        if self.mode.is_safe {
            let safety = checked.safety(call.device.target(), call.plan)?;
            if let Some(level) = safety.copy_for(|input| call.input(input, group)) {
                return Ok(Variant::Copy(level));
            }
        }
        Ok(call.variant_as_written())
    }
}

/// Copies of the `constant` arguments that fit, but are part of a buffer that does not. Drivers judge
/// the whole buffer.
#[inline]
fn stand_ins(call: &Call) -> Result<Vec<(usize, Region)>> {
    let limit = call.device.info().constant_bytes;
    let mut copies = Vec::new();
    for (position, region) in call.buffers() {
        let is_constant = call.plan.parameters[position].is_constant_buffer();
        if is_constant && region.allocation.block().bytes as u64 > limit {
            copies.push((position, duplicate(region, None)?));
        }
    }
    Ok(copies)
}
