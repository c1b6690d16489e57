//! Stable radix sorts.

// Each uses only those above it.
mod items;

mod runs;
mod tiling;

mod counts;

mod tiles;

mod passes;

mod large_values;

use crate::arguments::check_pair;
use crate::element::{Element, Format};
use crate::shape::Spread;
use cl_runtime::{DeviceType, Error, Result, Slice};
use items::{Items, LARGEST_MOVED_VALUE, Layout, Words};
use passes::Passes;

/// Sorts in ascending order. Floats follow `total_cmp`, and keep their bits.
///
/// It takes scratch memory of about the keys' size. More than `u32::MAX` keys are an error.
pub fn sort<K: Element>(keys: &mut Slice<K>) -> Result<()> {
    sort_keys(&mut keys.cast_mut()?, Format::of::<K>())
}

/// Sorts the keys as [`sort`] does, and moves each value with its key. The values of equal keys
/// keep their order.
///
/// It takes scratch memory of about the size of the keys and the values.
pub fn sort_by_key<K: Element, V: DeviceType>(
    keys: &mut Slice<K>,
    values: &mut Slice<V>,
) -> Result<()> {
    check_pair("sort_by_key", ("keys", keys), ("values", values))?;
    let items = Items {
        keys: &mut keys.cast_mut()?,
        values: &mut values.cast_mut()?,
    };
    sort_items(items, Format::of::<K>(), size_of::<V>())
}

fn sort_keys(keys: &mut Slice<u8>, key: Format) -> Result<()> {
    // The kernels always take values. Any empty slice will do.
    let (values, keys) = &mut keys.split_at_mut(0);
    sort_items(Items { keys, values }, key, 0)
}

fn sort_items(items: Items, key: Format, value_bytes: usize) -> Result<()> {
    let len = items.keys.len() / key.bytes;
    let Ok(len) = u32::try_from(len) else {
        return Err(Error::InvalidArgument(format!(
            "cannot sort {len} keys: the limit is {}",
            u32::MAX
        )));
    };
    if len == 0 {
        return Ok(());
    }

    let value = Words::of(items.values, value_bytes);
    let layout = Layout { len, key, value };
    if value_bytes > LARGEST_MOVED_VALUE {
        return large_values::sort(items, layout);
    }

    let device = items.keys.device().clone();
    Spread::fit(&device, |spread| {
        let passes = Passes::new(&device, spread, layout)?;
        let spare_len = if passes.is_in_place() {
            0
        } else {
            len as usize
        };
        let spare = Items {
            keys: &mut device.zeros(spare_len * key.bytes)?,
            values: &mut device.zeros(spare_len * value_bytes)?,
        };
        let items = Items {
            keys: items.keys,
            values: items.values,
        };
        passes.run(items, spare)
    })
}
