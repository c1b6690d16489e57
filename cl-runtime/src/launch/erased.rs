//! Launches whose type does not name their kernel.

use super::Launch;
use super::argument::Argument;
use super::callee::{Callee, Kernel, SafeKernel};
use super::fit::ArgumentType;
use super::tuple::{Given, KernelArgument, KernelArguments};
use crate::program::plan::KernelSignature;
use crate::{AnyKernel, Program};
use std::mem::MaybeUninit;

/// What such a launch holds besides its arguments.
#[derive(Clone)]
pub struct Erased {
    callee: OwnedCallee,
    values: Vec<MaybeUninit<u8>>,
}

#[derive(Clone)]
enum OwnedCallee {
    Function(&'static Program, &'static KernelSignature<'static>),
    Named(AnyKernel, Vec<ArgumentType>),
}

impl AsRef<[MaybeUninit<u8>]> for Erased {
    fn as_ref(&self) -> &[MaybeUninit<u8>] {
        &self.values
    }
}

impl Kernel for AnyKernel {
    type Arguments<'a> = Vec<Argument<'a>>;
    type Values = Erased;

    fn callee(erased: &Erased) -> Callee<'_> {
        match &erased.callee {
            OwnedCallee::Function(program, signature) => Callee::Function(program, signature),
            OwnedCallee::Named(kernel, types) => Callee::Named(kernel, types),
        }
    }
}

// A safe launch always analyses its kernel, and fails if that cannot be made safe.
impl SafeKernel for AnyKernel {}

impl<'a, K: Kernel> Launch<'a, K> {
    /// The same launch, as the one type that launches of all kernels can have: for the branches of an
    /// `if`, or the elements of a `Vec`.
    ///
    /// If the kernel has no safe launch, [`Device::launch`](crate::Device::launch) then returns an
    /// error, where it would not have compiled.
    pub fn erase<'b>(self) -> Launch<'b>
    where
        'a: 'b,
    {
        let callee = match K::callee(&self.values) {
            Callee::Function(program, signature) => OwnedCallee::Function(program, signature),
            Callee::Named(kernel, types) => OwnedCallee::Named(kernel.clone(), types.to_vec()),
        };
        let values = self.values.as_ref().to_vec();
        Launch {
            arguments: self.arguments.as_ref().to_vec(),
            values: Erased { callee, values },
            defines: self.defines,
        }
    }
}

impl AnyKernel {
    /// A launch with a tuple of arguments, each as a generated function would take it. The launch
    /// checks their number, types, layouts and mutability.
    pub fn call<'a>(&self, arguments: impl KernelArguments<'a>) -> Launch<'a> {
        let count = self.parameters().len();
        let erased = Erased {
            callee: OwnedCallee::Named(self.clone(), Vec::with_capacity(count)),
            values: Vec::new(),
        };
        let mut launch = Launch::__new(Vec::with_capacity(count), erased);
        arguments.give_each(&mut |given| launch.push(given));
        launch
    }
}

impl<'a> Launch<'a> {
    /// Adds one more argument, for lists whose length is known only at run time:
    /// `kernel.call(()).arg(2.0f32).arg(&mut x)`.
    pub fn arg(mut self, argument: impl KernelArgument<'a>) -> Self {
        argument.give(&mut |given| self.push(given));
        self
    }

    fn push(&mut self, given: Given<'a, '_>) {
        let Erased { callee, values } = &mut self.values;
        self.arguments.push(given.argument.shifted(values.len()));
        values.extend_from_slice(given.bytes);
        if let OwnedCallee::Named(_, types) = callee {
            types.push(given.ty);
        }
    }
}
