//! A launch's arguments without their types.

use crate::memory::image::RawImage;
use crate::memory::region::Region;
use crate::{DeviceType, Image, ImageKind, Sampler, Slice};
use cl_check::Scalar;
use std::marker::PhantomData;
use std::mem::MaybeUninit;

/// The argument for a `local T*` parameter: room that each group gets for itself.
#[derive(Clone, Copy, Debug)]
pub struct Local<T> {
    len: usize,
    element: PhantomData<T>,
}

impl<T> Local<T> {
    /// Room for `len` elements.
    pub const fn new(len: usize) -> Self {
        Self {
            len,
            element: PhantomData,
        }
    }
}

#[derive(Clone, Copy)]
pub(crate) enum Kind<'a> {
    /// A range of the launch's values.
    Value {
        start: usize,
        size: usize,
    },
    Buffer(&'a Region),
    Local {
        bytes: u64,
    },
    Image(&'a RawImage),
    Sampler(&'a Sampler),
}

/// One argument.
#[derive(Clone, Copy)]
pub struct Argument<'a>(pub(crate) Kind<'a>);

#[allow(missing_docs)]
impl<'a> Argument<'a> {
    #[inline]
    pub fn buffer<T: DeviceType>(slice: &'a Slice<T>) -> Self {
        Self(Kind::Buffer(slice.region()))
    }

    #[inline]
    pub fn buffer_mut<T: DeviceType>(slice: &'a mut Slice<T>) -> Self {
        Self::buffer(slice)
    }

    #[inline]
    pub fn local<T: DeviceType>(local: Local<T>) -> Self {
        Self(Kind::Local {
            bytes: (local.len as u64).saturating_mul(size_of::<T>() as u64),
        })
    }

    pub fn image<P, K: ImageKind>(image: &'a Image<P, K>) -> Self {
        Self(Kind::Image(&image.raw))
    }

    pub fn image_mut<P, K: ImageKind>(image: &'a mut Image<P, K>) -> Self {
        Self::image(image)
    }

    pub fn sampler(sampler: &'a Sampler) -> Self {
        Self(Kind::Sampler(sampler))
    }

    /// The same argument, once `bytes` of other values stand before its own.
    pub(crate) fn shifted(mut self, bytes: usize) -> Self {
        if let Kind::Value { start, .. } = &mut self.0 {
            *start += bytes;
        }
        self
    }
}

/// All the arguments of a launch.
pub trait ArgumentList<'a>: AsRef<[Argument<'a>]> {
    /// A copy of another list of its type.
    fn copy_of(arguments: &[Argument<'a>]) -> Self;
}

impl<'a, const N: usize> ArgumentList<'a> for [Argument<'a>; N] {
    #[inline]
    fn copy_of(arguments: &[Argument<'a>]) -> Self {
        std::array::from_fn(|position| arguments[position])
    }
}

impl<'a> ArgumentList<'a> for Vec<Argument<'a>> {
    fn copy_of(arguments: &[Argument<'a>]) -> Self {
        arguments.to_vec()
    }
}

/// The arguments that are passed by value, end to end. A struct's padding stays uninitialised.
#[derive(Clone)]
pub struct Bytes<const N: usize> {
    bytes: [MaybeUninit<u8>; N],
    used: usize,
}

#[allow(missing_docs)]
impl<const N: usize> Bytes<N> {
    #[inline]
    #[allow(clippy::new_without_default)]
    pub fn new() -> Self {
        Self {
            bytes: [MaybeUninit::new(0); N],
            used: 0,
        }
    }

    #[inline]
    pub fn push<'a, T: DeviceType>(&mut self, value: T) -> Argument<'a> {
        let (start, size) = (self.used, size_of::<T>());
        // SAFETY: the slice has the size of a `T`, and the write needs no alignment.
        unsafe {
            self.bytes[start..start + size]
                .as_mut_ptr()
                .cast::<T>()
                .write_unaligned(value)
        };
        self.used += size;
        Argument(Kind::Value { start, size })
    }
}

impl<const N: usize> AsRef<[MaybeUninit<u8>]> for Bytes<N> {
    #[inline]
    fn as_ref(&self) -> &[MaybeUninit<u8>] {
        &self.bytes
    }
}

/// The number of type `scalar` that `bytes` starts with; a float gives its bits.
///
/// # Safety
/// Those bytes are initialised: they are a number, and not padding or part of a union.
#[inline]
pub unsafe fn number(bytes: &[MaybeUninit<u8>], scalar: Scalar) -> i128 {
    let start = bytes[..scalar.size() as usize].as_ptr();
    // SAFETY: the slicing above checked the length, and the caller vouches for the contents.
    unsafe {
        match scalar {
            Scalar::Char => start.cast::<i8>().read().into(),
            Scalar::Bool | Scalar::Uchar => start.cast::<u8>().read().into(),
            Scalar::Short => start.cast::<i16>().read_unaligned().into(),
            Scalar::Ushort | Scalar::Half => start.cast::<u16>().read_unaligned().into(),
            Scalar::Int => start.cast::<i32>().read_unaligned().into(),
            Scalar::Uint | Scalar::Float => start.cast::<u32>().read_unaligned().into(),
            Scalar::Long => start.cast::<i64>().read_unaligned().into(),
            Scalar::Ulong | Scalar::Double => start.cast::<u64>().read_unaligned().into(),
        }
    }
}
