//! What is checked before anything is written.

use cl_runtime::{DeviceType, Error, Result, Slice, SliceRef};

/// A slice's bytes. It is an error if the slice is out of its buffer's range.
pub fn bytes_of<T: DeviceType>(slice: &Slice<T>) -> Result<SliceRef<'_, u8>> {
    slice.cast()
}

/// Fails unless two slices, each given with its parameter's name, have one length and one device.
pub fn check_pair<A: DeviceType, B: DeviceType>(
    function: &str,
    (first_name, first): (&str, &Slice<A>),
    (second_name, second): (&str, &Slice<B>),
) -> Result<()> {
    bytes_of(first)?;
    bytes_of(second)?;
    if first.len() != second.len() {
        return Err(Error::InvalidArgument(format!(
            "`{function}` needs equal lengths, but `{first_name}` has {} elements and `{second_name}` has {}",
            first.len(),
            second.len()
        )));
    }
    if first.device() != second.device() {
        return Err(Error::WrongDevice(format!(
            "`{function}` needs one device, but `{first_name}` is on {} and `{second_name}` on another, {}",
            first.device().name(),
            second.device().name()
        )));
    }
    Ok(())
}
