//! One launch, from its checks to its enqueue.

use super::Grid;
use super::argument::{Argument, Kind, number};
use super::checks::{self, refusal};
use super::groups::{self, Groups};
use crate::device::faults::GuardedLaunch;
use crate::device::schedule::Use;
use crate::driver::EventObject;
use crate::memory::allocation::Allocation;
use crate::memory::slice::Region;
use crate::program::KernelSignature;
use crate::program::builds::Specialization;
use crate::program::instance::{Bound, Instance};
use crate::program::plan::{KernelPlan, Variant};
use crate::{Device, Error, Event, Program, Result, lock};
use cl_check::{Access, Guards, Input, ParameterKind, Shape};
use std::ffi::c_void;
use std::mem::MaybeUninit;
use std::ptr::{from_ref, null, null_mut};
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
                    return self.enqueue(plan, instance, variant, groups);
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
            let passes = lock(&safety.test).passes(|input| self.input(input, group));
            if let Some(guards) = if passes {
                safety.guards_after_test
            } else {
                Some(Guards::All)
            } {
                return Ok(Variant::Guarded(guards));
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
    fn input(&self, input: Input, group: [usize; 3]) -> i128 {
        let argument = |index: u16| self.arguments[usize::from(index)].0;
        match input {
            Input::GlobalSize(axis) => self.grid.size.sides[usize::from(axis)] as i128,
            Input::LocalSize(axis) => group[usize::from(axis)] as i128,
            Input::GlobalOffset(axis) => self.grid.start()[usize::from(axis)] as i128,
            Input::Argument(index, ..)
            | Input::Bytes(index)
            | Input::Offset(index)
            | Input::Extent(index, _) => {
                match (input, argument(index)) {
                    // SAFETY: the analysis names only integer fields outside unions, and the fingerprints show that the layouts agree.
                    (Input::Argument(_, offset, scalar), Kind::Value { start, .. }) => unsafe {
                        number(&self.values[start + usize::from(offset)..], scalar)
                    },
                    (Input::Bytes(_), Kind::Buffer(region)) => region.bytes.len() as i128,
                    (Input::Bytes(_), Kind::Local { bytes }) => bytes.into(),
                    (Input::Offset(_), Kind::Buffer(region)) => region.bytes.start as i128,
                    (Input::Extent(_, axis), Kind::Image(image)) => {
                        image.extent[usize::from(axis)] as i128
                    }
                    _ => 0,
                }
            }
        }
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
                    .map(|&limit| self.input(limit, [1; 3]));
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

    fn enqueue(
        &self,
        plan: &KernelPlan,
        instance: &Instance,
        variant: Variant,
        groups: Groups,
    ) -> Result<Event> {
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
        let hidden = self.set_arguments(&mut kernel, plan, variant)?;
        let mut guarded = None;
        if let Some(text) = &instance.guarded {
            let (log, number) = schedule.begin_guarded(&shared.context, device.0.slot)?;
            // SAFETY: a guarded kernel ends in a buffer and a `uint`.
            unsafe {
                kernel.set(
                    hidden,
                    Some(log.id),
                    size_of::<*mut c_void>(),
                    from_ref(&log.memory.raw()).cast(),
                )?;
                kernel.set(hidden + 1, None, 4, from_ref(&(number as u32)).cast())?;
            }
            shared.statistics.guarded_launches.fetch_add(1, Relaxed);
            guarded = Some(GuardedLaunch {
                number,
                slot: device.0.slot,
                guarded: text.clone(),
                dimensions: self.grid.size.dimensions,
            });
        }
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

    /// Sets the kernel's own arguments, and the offsets and sizes after them. Returns how many that makes.
    #[inline]
    fn set_arguments(
        &self,
        kernel: &mut Bound,
        plan: &KernelPlan,
        variant: Variant,
    ) -> Result<usize> {
        let mut hidden = self.arguments.len();
        for (index, (argument, parameter)) in
            self.arguments.iter().zip(&plan.parameters).enumerate()
        {
            let mut handle = |identity, raw: *mut c_void| {
                // SAFETY: the checks matched the argument's kind to the parameter's, and the handle is live.
                unsafe { kernel.set(index, identity, size_of_val(&raw), from_ref(&raw).cast()) }
            };
            let place = match argument.0 {
                Kind::Buffer(region) => {
                    handle(Some(region.allocation.id), region.allocation.memory.raw())
                        .map(|()| Some([region.bytes.start as u64, region.bytes.len() as u64]))
                }
                Kind::Image(image) => {
                    handle(Some(image.allocation.id), image.allocation.memory.raw()).map(|()| None)
                }
                Kind::Sampler(sampler) => handle(None, sampler.object.raw()).map(|()| None),
                Kind::Local { bytes } => {
                    // SAFETY: a local argument is a size without a value. Drivers refuse a size of 0.
                    unsafe { kernel.set(index, Some(bytes), bytes.max(1) as usize, null()) }
                        .map(|()| Some([0, bytes]))
                }
                // SAFETY: the checks matched the size to the parameter's, and a scalar has no padding.
                Kind::Value { start, size } => unsafe {
                    let bytes = &self.values[start..start + size];
                    let identity = if let ParameterKind::Value(Shape::Number(scalar, 1)) =
                        parameter.declared.kind
                    {
                        Some(number(bytes, scalar) as u64)
                    } else {
                        None
                    };
                    kernel
                        .set(index, identity, size, bytes.as_ptr().cast())
                        .map(|()| None)
                },
            };
            let wanted = match variant {
                Variant::Guarded(_) => 2,
                Variant::WithOffsets => usize::from(matches!(argument.0, Kind::Buffer(_))),
                Variant::Plain => 0,
            };
            for value in place?.iter().flat_map(|place| &place[..wanted]) {
                // SAFETY: these variants take such `ulong`s after the kernel's own parameters, in this order.
                unsafe { kernel.set(hidden, Some(*value), 8, from_ref(value).cast()) }?;
                hidden += 1;
            }
        }
        Ok(hidden)
    }
}
