//! What a built kernel needs, and the groups that it can run in.

use super::call::Call;
use super::request::{Mode, Request};
use super::{Grid, Kernel, Launch};
use crate::program::plan::Variant;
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
    /// copy with more guards, which may allow less.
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

        let counted_bytes = plan.requirements.private_bytes;
        let mut private_bytes = kernel.object().private_bytes(target.info.id)?;
        // PoCL reports the same figure for every kernel.
        if target.info.kind == DeviceKind::Cpu {
            private_bytes = private_bytes.max(counted_bytes);
        }
        let mut most = target.info.group_private_bytes() / counted_bytes.max(1);
        if let Some(sides) = plan.requirements.group_size {
            most = most.min(sides.into_iter().fold(1, u64::saturating_mul));
        }
        Ok(KernelLimits {
            max_group_size: instance.max_group_items.min(addressable(most)),
            preferred_group_multiple: kernel.object().group_multiple(target.info.id)?,
            local_memory: addressable(call.local_bytes(instance.local_bytes)),
            private_memory: addressable(private_bytes),
        })
    }
}
