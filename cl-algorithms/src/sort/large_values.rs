//! Values too large to move in every pass follow a sort of their indices.

use super::items::{Items, Layout, Words};
use super::passes::Passes;
use crate::shape::{Shape, Spread};
use cl_runtime::Result;

kernels! { #![cl(file = "src/sort/large_values.cl")] }

const MOST_SHARERS: usize = 64;

pub fn sort(items: Items, layout: Layout) -> Result<()> {
    let device = items.keys.device().clone();
    let len = layout.len as usize;
    let with_indices = Layout {
        value: Words::INDEX,
        ..layout
    };
    let mut indices = device.zeros::<u32>(len)?;
    let mut room = device.zeros::<u8>(items.values.len())?;
    device.launch(len, number_sort_keys(&mut indices))?;

    // A value is larger than a key and an index, so the spares fit the room for the sorted values.
    let index_bytes = len * Words::INDEX.bytes();
    let (mut spare_keys, mut rest) = room.split_at_mut(items.keys.len());
    let padding = items.keys.len().next_multiple_of(Words::INDEX.width) - items.keys.len();
    Spread::fit(&device, |spread| {
        let spare = Items {
            keys: &mut spare_keys,
            values: &mut rest.slice_mut(padding..padding + index_bytes),
        };
        let numbered = Items {
            keys: items.keys,
            values: &mut indices.cast_mut()?,
        };
        Passes::new(&device, spread, with_indices)?.run(numbered, spare)
    })?;

    let sharers = match Shape::of(&device) {
        Shape::Cores => 1,
        Shape::Groups | Shape::Warps => layout.value.count.min(MOST_SHARERS),
    };
    let launch = gather_sorted(&indices, items.values, &mut room).define("SHARERS", sharers);
    device.launch(len * sharers, layout.value.define(launch))?;
    items.values.copy_from(&room)
}
