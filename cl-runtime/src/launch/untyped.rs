//! Finds the definition and the signature that a launch's request needs.

use super::argument::Argument;
use super::callee::Callee;
use super::fit::{self, ArgumentType};
use super::grid::Grid;
use super::request::{Mode, Request};
use crate::program::definition::{Defines, Definition};
use crate::program::plan::KernelSignature;
use crate::{AnyKernel, Device, Event, Result};
use std::mem::MaybeUninit;
use std::sync::Arc;

/// A launch, but for its kernel.
pub struct Untyped<'a> {
    pub defines: &'a Defines,
    pub arguments: &'a [Argument<'a>],
    pub values: &'a [MaybeUninit<u8>],
    pub device: &'a Device,
    pub grid: Grid,
    pub mode: Mode,
}

impl Untyped<'_> {
    /// # Safety
    /// As for [`Request::run`].
    #[inline]
    pub unsafe fn run(&self, callee: Callee) -> Result<Event> {
        match callee {
            Callee::Function(program, signature) => program.with_current(|definition| {
                // SAFETY: the caller vouches for it.
                unsafe { self.request(definition, signature) }
            }),
            // SAFETY: the caller vouches for it.
            Callee::Named(kernel, types) => unsafe { self.run_named(kernel, types) },
        }
    }

    /// # Safety
    /// As for [`Request::run`].
    unsafe fn run_named(&self, kernel: &AnyKernel, types: &[ArgumentType]) -> Result<Event> {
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
            // SAFETY: the caller vouches for it.
            unsafe { self.request(definition, &signature) }
        })
    }

    /// # Safety
    /// As for [`Request::run`].
    #[inline]
    unsafe fn request(
        &self,
        definition: &Arc<Definition>,
        signature: &KernelSignature,
    ) -> Result<Event> {
        let request = Request {
            definition,
            defines: self.defines,
            signature,
            arguments: self.arguments,
            values: self.values,
            mode: self.mode,
        };
        // SAFETY: the caller vouches for it.
        unsafe { request.run(self.device, self.grid) }
    }
}
