//! What a built kernel needs, and the groups that it can run in.

use super::call::Call;
use super::groups::lack_of_private_memory;
use super::request::{Mode, Request};
use super::{Grid, Kernel, Launch};
use crate::program::plan::{KernelPlan, Variant};
use crate::target::info::DeviceInfo;
use crate::target::limits::addressable;
use crate::{Device, DeviceKind, Result, lock};

/// What one kernel needs and allows on one device. Memory is in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct KernelLimits {
    /// The most work-items in one of its groups.
    pub max_group_size: usize,
    /// Groups run best when their size is a multiple of this, such as the width of a warp.
    pub preferred_group_multiple: usize,
    /// The local memory of one group: its variables, and its `Local` arguments.
    pub local_memory: usize,
    /// The private memory of one work-item. On a GPU, that is what does not fit in registers.
    pub private_memory: usize,
}

impl Device {
    /// The limits of a launch's kernel, with its defines. It builds the kernel, and does not run
    /// it.
    ///
    /// They hold for a launch that passes its host test. One that fails it, or is sanitized, runs a
    /// copy with more guards, which may allow less. It is an error if no group fits the device.
    pub fn kernel_limits<K: Kernel>(&self, launch: &Launch<'_, K>) -> Result<KernelLimits> {
        let mode = Mode {
            is_safe: true,
            wants_event: false,
        };
        let untyped = launch.untyped(self, mode);
        let callee = K::callee(&launch.values);
        let limits = || untyped.with_request(callee, |request| request.limits(self));
        self.shared().profiles.building(callee.name(), limits)
    }
}

impl Request<'_> {
    fn limits(&self, device: &Device) -> Result<KernelLimits> {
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
        let (checked, plan) = find(true).or_else(|_| find(false))?;
        let call = Call {
            device,
            plan,
            grid: Grid::new(1),
            arguments: self.arguments,
            values: self.values,
        };

        let safety = checked.safety(target, plan).ok();
        let variant = match safety.and_then(|safety| safety.least_copy) {
            Some(level) => Variant::Copy(level),
            None => call.variant_as_written(),
        };
        let instance = checked.instance(target, plan, variant)?;
        let kernel = lock(&instance.kernel);

        let mut private_bytes = kernel.object().private_bytes(target.info.id)?;
        // PoCL reports the same figure for every kernel.
        if target.info.kind == DeviceKind::Cpu {
            private_bytes = private_bytes.max(plan.requirements.private_bytes);
        }
        Ok(KernelLimits {
            max_group_size: largest_group(plan, instance.max_group_items, &target.info)?,
            preferred_group_multiple: kernel.object().group_multiple(target.info.id)?,
            local_memory: addressable(call.local_bytes(instance.local_bytes)),
            private_memory: addressable(private_bytes),
        })
    }
}

/// `max_items` is the driver's limit for the built kernel.
fn largest_group(plan: &KernelPlan, max_items: usize, device: &DeviceInfo) -> Result<usize> {
    let private = plan.requirements.private_bytes.max(1);
    let room = device.group_private_bytes();
    let required = plan.requirements.group_size;
    let least = required.into_iter().flatten().fold(1, u64::saturating_mul);

    if let Some(lack) = lack_of_private_memory(least, private, device) {
        return Err(plan.refusal(format_args!("even a group of {least} {lack}")));
    }
    match required {
        Some(sides) if addressable(least) > max_items => Err(plan.refusal(format_args!(
            "its reqd_work_group_size {sides:?} exceeds its limit of {max_items} work-items on {}",
            device.name
        ))),
        Some(_) => Ok(addressable(least)),
        None => Ok(max_items.min(addressable(room / private))),
    }
}
