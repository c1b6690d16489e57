//! One launch, from its checks to its enqueue.

use super::Grid;
use super::argument::{Argument, Kind};
use super::checks::{self, refusal};
use super::groups::{self, Groups};
use crate::device::faults::GuardedLaunch;
use crate::device::schedule::Use;
use crate::driver::EventObject;
use crate::memory::allocation::Allocation;
use crate::memory::slice::Region;
use crate::program::KernelSignature;
use crate::program::builds::Specialization;
use crate::program::instance::Instance;
use crate::program::plan::{KernelPlan, Variant};
use crate::{Device, Error, Event, Program, Result, lock};
use cl_check::{Access, ParameterKind};
use std::mem::MaybeUninit;
use std::ptr::{null, null_mut};
use std::sync::atomic::Ordering::Relaxed;

#[derive(Clone, Copy)]
pub struct Request<'a> {
    pub device: &'a Device,
    pub grid: Grid,
    pub arguments: &'a [Argument<'a>],
    pub values: &'a [MaybeUninit<u8>],
    pub is_safe: bool,
    pub wants_event: bool,
}

/// The group limit to plan with before a kernel is built; few kernels have a lower one.
const ASSUMED_GROUP_LIMIT: usize = 1 << 16;

impl Request<'_> {
    pub fn run(
        &self,
        program: &'static Program,
        signature: &KernelSignature,
        defines: &[(String, String)],
    ) -> Result<Event> {
        let specialization = self.device.0.shared.builds.specialization(program, defines);
        let plan = specialization.plan(self.device, signature)?;
        checks::arguments(self.device, plan, self.arguments)?;
        self.run_checked(&specialization, plan).map_err(|error| {
            error.during(format_args!(
                "launching `{}` on {}",
                plan.name,
                self.device.name()
            ))
        })
    }

    fn run_checked(&self, specialization: &Specialization, plan: &KernelPlan) -> Result<Event> {
        let (device, info) = (self.device, self.device.info());
        let fixed = groups::fixed(&self.grid, &plan.requirements, info)
            .map_err(|reason| refusal(plan, reason))?;
        checks::local_memory(device, plan, None, self.arguments)?;
        if self.grid.size.sides.contains(&0) {
            return Ok(Event::default());
        }
        if let Some((index, region)) = self.oversized_constant(plan) {
            let copy = Region {
                allocation: Allocation::zeroed::<u8>(device, region.bytes.len())?,
                bytes: 0..region.bytes.len(),
                ..region.clone()
            };
            device.issue(
                &[region.operand(Use::Read), copy.operand(Use::Overwrite)],
                |queue| {
                    if copy.bytes.is_empty() {
                        Ok(())
                    } else {
                        queue.copy(
                            &region.allocation.memory,
                            region.bytes.start,
                            &copy.allocation.memory,
                            copy.bytes.clone(),
                        )
                    }
                },
            )?;
            let mut arguments = self.arguments.to_vec();
            arguments[index] = Argument(Kind::Buffer(&copy));
            return Request {
                arguments: &arguments,
                ..*self
            }
            .run_checked(specialization, plan);
        }
        // The variant depends on the group size, and the limit on that size depends on the variant.
        let mut max_items = ASSUMED_GROUP_LIMIT;
        loop {
            let groups = Groups::new(&self.grid, fixed, &plan.requirements, max_items, info);
            let variant = groups.as_ref().map_or(Ok(Variant::Plain), |groups| {
                self.variant(specialization, plan, groups.size)
            })?;
            let instance = specialization.instance(device, plan, variant)?;
            match groups {
                Ok(groups) if groups.size.iter().product::<usize>() <= instance.max_group_items => {
                    checks::local_memory(device, plan, Some(instance), self.arguments)?;
                    return self.enqueue(plan, instance, groups);
                }
                Err(reason) if max_items <= instance.max_group_items => {
                    return Err(refusal(plan, reason));
                }
                _ => max_items = instance.max_group_items,
            }
        }
    }

    /// A `constant` argument that fits, but is part of a buffer that does not; drivers judge the whole buffer.
    #[inline]
    fn oversized_constant(&self, plan: &KernelPlan) -> Option<(usize, &Region)> {
        plan.parameters
            .iter()
            .zip(self.arguments)
            .enumerate()
            .find_map(|(index, (parameter, argument))| {
                match (argument.0, &parameter.declared.kind) {
                    (
                        Kind::Buffer(region),
                        ParameterKind::Buffer {
                            is_constant: true, ..
                        },
                    ) if region.allocation.bytes as u64 > self.device.info().constant_bytes => {
                        Some((index, region))
                    }
                    _ => None,
                }
            })
    }

    #[inline]
    fn variant(
        &self,
        specialization: &Specialization,
        plan: &KernelPlan,
        group: [usize; 3],
    ) -> Result<Variant> {
        if self.is_safe {
            let safety = plan.safety.as_ref().map_err(|reason| {
                Error::Source(format!(
                    "`{}` has no safe launch {}: {reason}",
                    plan.name,
                    specialization.circumstances(self.device)
                ))
            })?;
            if let Some(level) = safety.copy_for(|input| self.input(plan, input, group)) {
                return Ok(Variant::Copy(level));
            }
        }
        let has_offset = self
            .arguments
            .iter()
            .any(|argument| matches!(argument.0, Kind::Buffer(region) if region.bytes.start != 0));
        Ok(if has_offset {
            Variant::WithOffsets
        } else {
            Variant::Plain
        })
    }

    #[inline]
    fn usage(&self, plan: &KernelPlan, index: usize) -> Use {
        let parameter = &plan.parameters[index];
        match (
            &parameter.declared.kind,
            self.arguments[index].0,
            &parameter.overwrite,
        ) {
            (_, Kind::Buffer(region), Some(overwrite)) if self.grid.start() == [0; 3] => {
                let limits = overwrite
                    .limits
                    .iter()
                    .map(|&limit| self.input(plan, limit, [1; 3]));
                let is_aliased = self
                    .arguments
                    .iter()
                    .filter(
                        |other| matches!(other.0, Kind::Buffer(other) if other.allocation.id == region.allocation.id),
                    )
                    .count()
                    > 1;
                let written = limits.fold(
                    self.grid.size.sides[0].min(i32::MAX as usize) as i128,
                    i128::min,
                );
                if !is_aliased
                    && written * i128::from(overwrite.element_bytes) >= region.bytes.len() as i128
                {
                    Use::Overwrite
                } else {
                    Use::Update
                }
            }
            (
                ParameterKind::Buffer {
                    is_written: true, ..
                }
                | ParameterKind::Image(_, Access::Write | Access::ReadWrite),
                ..,
            ) => Use::Update,
            _ => Use::Read,
        }
    }

    fn enqueue(&self, plan: &KernelPlan, instance: &Instance, groups: Groups) -> Result<Event> {
        let (device, shared) = (self.device, &self.device.0.shared);
        let operands = self
            .arguments
            .iter()
            .enumerate()
            .filter_map(|(index, argument)| {
                argument.operand(Use::Read).map(|operand| (index, operand))
            });
        let operands = operands.map(|(index, operand)| crate::device::schedule::Operand {
            usage: self.usage(plan, index),
            ..operand
        });
        let (mut kernel, mut schedule, mut events) =
            (lock(&instance.kernel), lock(&shared.schedule), Vec::new());
        self.bind_own(&mut kernel, plan)?;
        let mut log = None;
        let mut guarded = None;
        if let Some(faults) = &instance.faults {
            let (block, number) = schedule.begin_guarded(&shared.context, device.0.slot)?;
            shared.statistics.guarded_launches.fetch_add(1, Relaxed);
            log = Some((block, number));
            guarded = Some(GuardedLaunch {
                number,
                slot: device.0.slot,
                faults: faults.clone(),
                dimensions: self.grid.size.dimensions,
            });
        }
        self.bind_hidden(&mut kernel, &instance.hidden, log)?;
        device.with_memory(|| {
            operands
                .clone()
                .try_for_each(|operand| schedule.prepare(device, &operand))
        })?;
        for piece in groups.pieces(&self.grid) {
            let offset = if piece.offset == [0; 3] {
                null()
            } else {
                piece.offset.as_ptr()
            };
            // SAFETY: every argument is set and checked, and the arrays have three sides. What the kernel itself does
            // is kept in bounds by the analysis, or vouched for by the caller of `launch_unchecked`.
            let enqueue = |event| unsafe {
                call!(clEnqueueNDRangeKernel(
                    device.0.queue.raw(),
                    kernel.object.raw(),
                    self.grid.size.dimensions as u32,
                    offset,
                    piece.size.as_ptr(),
                    piece.group.as_ptr(),
                    0,
                    null(),
                    event
                ))
            };
            device.with_memory(|| {
                if self.wants_event {
                    EventObject::from_call(enqueue).map(|event| events.push(event))
                } else {
                    enqueue(null_mut())
                }
            })?;
        }
        event!(
            trace,
            "launched `{}` on {}: grid {}, groups of {:?}, guarded: {}",
            plan.name,
            device.name(),
            self.grid.size,
            groups.size,
            guarded.is_some()
        );
        let number = guarded.as_ref().map(|launch| launch.number);
        schedule.record(guarded, operands);
        drop(schedule);
        if self.wants_event {
            Event::of_launch(device, events, number)
        } else {
            Ok(Event::default())
        }
    }
}
