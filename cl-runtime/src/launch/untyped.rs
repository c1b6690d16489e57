//! Finds the definition and the signature that a launch's request needs.

use super::argument::Argument;
use super::callee::Callee;
use super::fit::{self, ArgumentType};
use super::grid::Grid;
use super::observed::{self, Observation};
use super::request::{Mode, Request};
use crate::program::definition::{Defines, Definition};
use crate::program::plan::KernelSignature;
use crate::{AnyKernel, Device, Event, Result};
use std::mem::MaybeUninit;
use std::sync::Arc;

/// A launch, but for its kernel and its grid.
pub struct Untyped<'a> {
    pub defines: &'a Defines,
    pub arguments: &'a [Argument<'a>],
    pub values: &'a [MaybeUninit<u8>],
    pub device: &'a Device,
    pub mode: Mode,
    pub observation: Option<Observation>,
}

impl Untyped<'_> {
    /// # Safety
    /// As for [`Request::run`].
    #[inline]
    pub unsafe fn run(&self, callee: Callee, grid: Grid) -> Result<Event> {
        if let Some(observation) = &self.observation {
            // SAFETY: the caller vouches for it.
            return unsafe { self.run_observed(callee, grid, observation) };
        }
        // SAFETY: the caller vouches for it.
        self.with_request(callee, |request| unsafe { request.run(self.device, grid) })
    }

    /// # Safety
    /// As for [`Request::run`].
    #[inline(never)]
    unsafe fn run_observed(
        &self,
        callee: Callee,
        grid: Grid,
        observation: &Observation,
    ) -> Result<Event> {
        observed::note_kernel(self.device, callee, self.defines)?;
        // SAFETY: the caller vouches for it.
        let launched =
            self.with_request(callee, |request| unsafe { request.run(self.device, grid) });
        // A launch that is refused, or is empty, may have built its kernel too.
        observation.end_build(self.device, callee.name());
        launched
    }

    /// `act` may be called again, with an earlier text of a program that is being reloaded.
    #[inline]
    pub fn with_request<T>(
        &self,
        callee: Callee,
        act: impl Fn(&Request) -> Result<T>,
    ) -> Result<T> {
        match callee {
            Callee::Function(program, signature) => {
                program.with_current(|definition| act(&self.request(definition, signature)))
            }
            Callee::Named(kernel, types) => self.with_named(kernel, types, act),
        }
    }

    fn with_named<T>(
        &self,
        kernel: &AnyKernel,
        types: &[ArgumentType],
        act: impl Fn(&Request) -> Result<T>,
    ) -> Result<T> {
        kernel.program().with_current(|definition| {
            // The device's macros and the defines may decide the parameters' types.
            let target = self.device.target();
            let specialization = self.device.shared().builds.get(definition, self.defines);
            let plan = specialization.first(target, definition, self.defines, |checked| {
                checked.find(kernel.name(), kernel.index())
            })?;
            let signature = KernelSignature {
                name: &plan.name,
                index: plan.index,
                parameters: &fit::signature(plan, types)?,
            };
            act(&self.request(definition, &signature))
        })
    }

    #[inline]
    fn request<'a>(
        &'a self,
        definition: &'a Arc<Definition>,
        signature: &'a KernelSignature,
    ) -> Request<'a> {
        Request {
            definition,
            defines: self.defines,
            signature,
            arguments: self.arguments,
            values: self.values,
            mode: self.mode,
            observation: self.observation.as_ref(),
        }
    }
}
