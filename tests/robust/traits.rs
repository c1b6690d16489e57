//! The auto traits that programs rely on.

use cl_kernel::{Buffer, Device, DeviceType, Event, Image2d, Mapped, Pinned, Program, Sampler};
use std::panic::{RefUnwindSafe, UnwindSafe};

fn has_all<T: Send + Sync + Unpin + UnwindSafe + RefUnwindSafe>() {}

fn is_unpin<T: Unpin>() {}

fn for_any_element<T: DeviceType>() {
    is_unpin::<Pinned<T>>();
    is_unpin::<Mapped<T>>();
}

#[test]
fn public_types_keep_their_auto_traits() {
    has_all::<Device>();
    has_all::<Event>();
    has_all::<Program>();
    has_all::<Sampler>();
    has_all::<Buffer<f32>>();
    has_all::<Pinned<f32>>();
    has_all::<Image2d<f32>>();
    for_any_element::<f32>();
}
