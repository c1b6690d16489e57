//! The kernel that a launch runs, whether its type names it or a value does.

use super::argument::ArgumentList;
use super::fit::ArgumentType;
use crate::program::plan::KernelSignature;
use crate::{AnyKernel, Program};
use std::mem::MaybeUninit;

#[derive(Clone, Copy)]
pub enum Callee<'a> {
    /// A generated function has checked the arguments' types.
    Function(&'static Program, &'static KernelSignature<'static>),
    /// The launch must check them.
    Named(&'a AnyKernel, &'a [ArgumentType]),
}

impl<'a> Callee<'a> {
    pub fn program(self) -> &'a Program {
        match self {
            Self::Function(program, _) => program,
            Self::Named(kernel, _) => kernel.program(),
        }
    }

    pub fn name(self) -> &'a str {
        match self {
            Self::Function(_, signature) => signature.name,
            Self::Named(kernel, _) => kernel.name(),
        }
    }
}

/// A kernel of a `cl_kernel!` call, or [`AnyKernel`]. Only this library implements it.
pub trait Kernel {
    #[doc(hidden)]
    type Arguments<'a>: ArgumentList<'a>;
    #[doc(hidden)]
    type Values: AsRef<[MaybeUninit<u8>]> + Clone;
    #[doc(hidden)]
    fn callee(values: &Self::Values) -> Callee<'_>;
}

/// A kernel that [`Device::launch`](crate::Device::launch) takes: one whose accesses can all be kept in
/// bounds, or [`AnyKernel`], for which the launch finds that out. Only this library implements it.
pub trait SafeKernel: Kernel {}

/// What the macro says of each kernel.
#[allow(missing_docs)]
pub trait Generated {
    type Arguments<'a>: ArgumentList<'a>;
    type Values: AsRef<[MaybeUninit<u8>]> + Clone;
    const SIGNATURE: &'static KernelSignature<'static>;
    fn program() -> &'static Program;
}

impl<K: Generated> Kernel for K {
    type Arguments<'a> = <K as Generated>::Arguments<'a>;
    type Values = <K as Generated>::Values;

    #[inline]
    fn callee(_: &Self::Values) -> Callee<'_> {
        Callee::Function(K::program(), K::SIGNATURE)
    }
}
