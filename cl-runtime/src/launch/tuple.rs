//! The Rust values that [`AnyKernel::call`](crate::AnyKernel::call) takes.

use super::argument::{Argument, Kind, Local};
use super::fit::{ArgumentType, Class};
use crate::{Buffer, DeviceType, Image, ImageKind, Sampler, Slice, SliceMut, SliceRef};
use std::any::type_name;
use std::mem::MaybeUninit;
use std::rc::Rc;
use std::sync::Arc;

/// An argument with its type, and its bytes if it is passed by value.
pub struct Given<'a, 'bytes> {
    pub(super) argument: Argument<'a>,
    pub(super) ty: ArgumentType,
    pub(super) bytes: &'bytes [MaybeUninit<u8>],
}

type Receiver<'a, 'r> = &'r mut dyn FnMut(Given<'a, '_>);

/// What a kernel can be given: a [`DeviceType`] by value, a [`Local`], or a reference to a buffer, a
/// slice, an image or a sampler.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be a kernel's argument",
    note = "pass fixed-size numbers, vectors and structs by value, and buffers, images and samplers by reference"
)]
pub trait KernelArgument<'a> {
    #[doc(hidden)]
    fn give(self, receiver: Receiver<'a, '_>);
}

/// A tuple of up to 32 [`KernelArgument`]s.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a tuple of a kernel's arguments",
    note = "write `(x,)` for one argument; for more than 32, go on with `.arg(x)`"
)]
pub trait KernelArguments<'a> {
    #[doc(hidden)]
    fn give_each(self, receiver: Receiver<'a, '_>);
}

fn described<T: ?Sized>(class: Class, is_mutable: bool) -> ArgumentType {
    ArgumentType {
        class,
        is_mutable,
        name: type_name::<T>(),
    }
}

fn without_bytes(argument: Argument<'_>, ty: ArgumentType) -> Given<'_, 'static> {
    Given {
        argument,
        ty,
        bytes: &[],
    }
}

#[diagnostic::do_not_recommend]
impl<'a, T: DeviceType> KernelArgument<'a> for T {
    fn give(self, receiver: Receiver<'a, '_>) {
        let size = size_of::<T>();
        // SAFETY: these are the bytes of `self`, which outlives them, and `MaybeUninit` allows padding.
        let bytes = unsafe { std::slice::from_raw_parts((&raw const self).cast(), size) };
        receiver(Given {
            argument: Argument(Kind::Value { start: 0, size }),
            ty: described::<T>(Class::value::<T>(), false),
            bytes,
        });
    }
}

impl<'a, T: DeviceType> KernelArgument<'a> for Local<T> {
    fn give(self, receiver: Receiver<'a, '_>) {
        let ty = described::<Self>(Class::local::<T>(), false);
        receiver(without_bytes(Argument::local(self), ty));
    }
}

impl<'a, 'b: 'a> KernelArgument<'a> for &'b Sampler {
    fn give(self, receiver: Receiver<'a, '_>) {
        let ty = described::<Self>(Class::Sampler, false);
        receiver(without_bytes(Argument::sampler(self), ty));
    }
}

macro_rules! images {
    ($is_mutable:literal: $reference:ty) => {
        impl<'a, 'b: 'a, P, K: ImageKind> KernelArgument<'a> for $reference {
            fn give(self, receiver: Receiver<'a, '_>) {
                let ty = described::<P>(Class::Image(K::KIND), $is_mutable);
                receiver(without_bytes(Argument::image(self), ty));
            }
        }
    };
}

images!(false: &'b Image<P, K>);
images!(true: &'b mut Image<P, K>);

// A tuple's elements are not coerced, so each way to a slice needs an implementation.
macro_rules! buffers {
    ($is_mutable:literal: $($reference:ty),*) => {$(
        impl<'a, 'b: 'a, T: DeviceType> KernelArgument<'a> for $reference {
            fn give(self, receiver: Receiver<'a, '_>) {
                let ty = described::<Self>(Class::buffer::<T>(), $is_mutable);
                receiver(without_bytes(Argument::buffer::<T>(self), ty));
            }
        }
    )*};
}

buffers!(false: &'b Slice<T>, &'b Buffer<T>, &'b SliceRef<'_, T>, &'b SliceMut<'_, T>);
buffers!(false: &'b Arc<Buffer<T>>, &'b Rc<Buffer<T>>, &'b Box<Buffer<T>>);
buffers!(false: &'b &Slice<T>, &'b &Buffer<T>, &'b &mut Slice<T>, &'b &mut Buffer<T>);
buffers!(true: &'b mut Slice<T>, &'b mut Buffer<T>, &'b mut SliceMut<'_, T>);
buffers!(true: &'b mut Box<Buffer<T>>, &'b mut &mut Slice<T>, &'b mut &mut Buffer<T>);

impl<'a> KernelArguments<'a> for () {
    fn give_each(self, _: Receiver<'a, '_>) {}
}

macro_rules! tuples {
    () => {};
    ($first:ident $($rest:ident)*) => {
        impl<'a, $first: KernelArgument<'a>, $($rest: KernelArgument<'a>),*> KernelArguments<'a>
            for ($first, $($rest),*)
        {
            #[allow(non_snake_case)]
            fn give_each(self, receiver: Receiver<'a, '_>) {
                let ($first, $($rest),*) = self;
                $first.give(receiver);
                $($rest.give(receiver);)*
            }
        }
        tuples!($($rest)*);
    };
}

tuples!(A B C D E F G H I J K L M N O P Q R S T U V W X Y Z A2 B2 C2 D2 E2 F2);
