//! Views of a buffer.

use super::region::Region;
use crate::Device;
use std::marker::PhantomData;
use std::ops::{Bound, Deref, DerefMut, RangeBounds};

/// Some elements of a [`Buffer`](crate::Buffer), or all of them. Kernels take `&Slice<T>` and
/// `&mut Slice<T>`, which references to buffers coerce to.
#[repr(transparent)]
pub struct Slice<T> {
    element: PhantomData<T>,
    /// Always one. Being unsized keeps `mem::swap` from exchanging what two views refer to.
    region: [Region],
}

impl<T> Slice<T> {
    #[inline]
    pub(crate) fn of(region: &Region) -> &Self {
        // SAFETY: `Slice` is a transparent wrapper of `[Region]`.
        unsafe { &*(std::ptr::from_ref(std::slice::from_ref(region)) as *const Self) }
    }

    #[inline]
    pub(crate) fn of_mut(region: &mut Region) -> &mut Self {
        // SAFETY: as above.
        unsafe { &mut *(std::ptr::from_mut(std::slice::from_mut(region)) as *mut Self) }
    }

    #[inline]
    pub(crate) fn region(&self) -> &Region {
        &self.region[0]
    }

    /// The number of elements.
    #[inline]
    pub fn len(&self) -> usize {
        self.region().len
    }

    /// Whether there are no elements.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The handle that the buffer was made through. Its transfers use that handle's queue.
    pub fn device(&self) -> &Device {
        &self.region().allocation.device
    }

    /// Whether the two may have a byte in common, as the views from [`in_place`](Self::in_place) do.
    pub fn overlaps<U>(&self, other: &Slice<U>) -> bool {
        let has_bytes = !self.region().bytes.is_empty() && !other.region().bytes.is_empty();
        has_bytes && self.region().overlaps(other.region())
    }

    fn part(&self, range: impl RangeBounds<usize>) -> Region {
        let whole = self.region();
        let start = match range.start_bound() {
            Bound::Included(&start) => start,
            Bound::Excluded(&before) => before.saturating_add(1),
            Bound::Unbounded => 0,
        };
        let end = match range.end_bound() {
            Bound::Included(&last) => last.saturating_add(1),
            Bound::Excluded(&end) => end,
            Bound::Unbounded => whole.len,
        };
        if start > end || end > whole.len {
            let reason = format!(
                "the slice {start}..{end} is out of range for {} elements",
                whole.len
            );
            return Region {
                bytes: 0..0,
                len: 0,
                invalid: whole.invalid.clone().or(Some(reason.into())),
                ..whole.clone()
            };
        }
        let byte = |index: usize| whole.bytes.start + index * size_of::<T>();
        Region {
            bytes: byte(start)..byte(end),
            len: end - start,
            ..whole.clone()
        }
    }

    fn sibling(&self, range: impl RangeBounds<usize>) -> Region {
        Region {
            has_sibling: true,
            ..self.part(range)
        }
    }

    /// A view of some elements, starting at any of them. If the range is out of bounds, using the view is an error.
    pub fn slice(&self, range: impl RangeBounds<usize>) -> SliceRef<'_, T> {
        SliceRef(self.part(range), PhantomData)
    }

    /// Like [`slice`](Self::slice), for writing.
    pub fn slice_mut(&mut self, range: impl RangeBounds<usize>) -> SliceMut<'_, T> {
        SliceMut(self.part(range), PhantomData)
    }

    /// Writable views of the elements before `middle`, and of the rest.
    pub fn split_at_mut(&mut self, middle: usize) -> (SliceMut<'_, T>, SliceMut<'_, T>) {
        (
            SliceMut(self.sibling(..middle), PhantomData),
            SliceMut(self.sibling(middle..), PhantomData),
        )
    }

    /// Two views of the same elements, to pass as a kernel's input and its output. The result is
    /// right when no work-item reads what another writes.
    pub fn in_place(&mut self) -> (SliceRef<'_, T>, SliceMut<'_, T>) {
        (
            SliceRef(self.sibling(..), PhantomData),
            SliceMut(self.sibling(..), PhantomData),
        )
    }
}

impl<T> std::fmt::Debug for Slice<T> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(
            f,
            "[{}; {}] on {}",
            std::any::type_name::<T>(),
            self.len(),
            self.device().name()
        )
    }
}

/// A borrowed part of a buffer; it dereferences to [`Slice`].
pub struct SliceRef<'a, T>(Region, PhantomData<&'a Slice<T>>);

/// A mutably borrowed part of a buffer; it dereferences to [`Slice`].
pub struct SliceMut<'a, T>(Region, PhantomData<&'a mut Slice<T>>);

macro_rules! view {
    ($($name:ident),*) => {$(
        impl<T> $name<'_, T> {
            pub(super) fn new(region: Region) -> Self {
                Self(region, PhantomData)
            }
        }

        impl<T> Deref for $name<'_, T> {
            type Target = Slice<T>;

            #[inline]
            fn deref(&self) -> &Slice<T> {
                Slice::of(&self.0)
            }
        }

        impl<T> std::fmt::Debug for $name<'_, T> {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                (**self).fmt(f)
            }
        }
    )*};
}

view!(SliceRef, SliceMut);

impl<T> DerefMut for SliceMut<'_, T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Slice<T> {
        Slice::of_mut(&mut self.0)
    }
}
