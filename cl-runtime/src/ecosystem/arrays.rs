//! ndarray.

use crate::{Buffer, Device, DeviceType, Error, Result, Slice};
use ndarray::{Array, ArrayBase, Data, Dimension, IntoDimension};

impl Device {
    /// A new buffer with the array's elements in row-major order, whatever its own layout. Needs the feature `ndarray`.
    pub fn upload_array<T: DeviceType, D: Dimension>(
        &self,
        array: &ArrayBase<impl Data<Elem = T>, D>,
    ) -> Result<Buffer<T>> {
        array.as_slice().map_or_else(
            || self.upload(&array.iter().copied().collect::<Vec<_>>()),
            |elements| self.upload(elements),
        )
    }
}

impl<T: DeviceType> Slice<T> {
    /// The elements as a row-major array of this shape. Needs the feature `ndarray`.
    pub fn to_array<S: IntoDimension>(&self, shape: S) -> Result<Array<T, S::Dim>> {
        let shape = shape.into_dimension();
        Array::from_shape_vec(shape.clone(), self.to_vec()?).map_err(|_| {
            Error::InvalidArgument(format!(
                "the shape {:?} does not fit {} elements",
                shape.slice(),
                self.len()
            ))
        })
    }
}
