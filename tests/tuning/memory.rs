//! What a tuning needs of the host's memory and of the device's.

use crate::common::device;
use crate::mock::{OUT_OF_RESOURCES, with_mock};
use crate::{accepted, new_name};
use cl_kernel::Device;
use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

thread_local! {
    static HELD: Cell<isize> = const { Cell::new(0) };
    static PEAK: Cell<isize> = const { Cell::new(0) };
}

/// Counts each thread's bytes.
struct Counting;

// SAFETY: the system's allocator does the work, and the counters allocate nothing.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        HELD.set(HELD.get() + layout.size() as isize);
        PEAK.set(PEAK.get().max(HELD.get()));
        // SAFETY: the caller vouches for the layout.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, start: *mut u8, layout: Layout) {
        HELD.set(HELD.get() - layout.size() as isize);
        // SAFETY: the caller vouches that `alloc` gave it, with this layout.
        unsafe { System.dealloc(start, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

#[test]
fn the_host_holds_the_results_only_once() {
    const BYTES: usize = 64 << 20;
    let device = device();
    let mut x = device.zeros::<u32>(BYTES / 4).unwrap();
    x.fill(7).unwrap();

    let before = HELD.get();
    let launch = |&left_out: &usize| x.slice_mut(..BYTES / 4 - left_out).fill(7);
    let tuned = device.tune(&new_name(), [0, 1], launch).unwrap();
    assert_eq!(accepted(&tuned), [0]);
    let peak = (PEAK.get() - before) as usize;
    assert!(peak <= BYTES + (16 << 20), "{peak}");
}

#[test]
fn a_device_with_room_for_only_one_copy_tunes_and_the_table_says_what_was_left_out() {
    with_mock(|mock| {
        let device = Device::best().unwrap();
        let mut x = device.upload(&[7u32; 64]).unwrap();
        // A first read may allocate too.
        x.to_vec().unwrap();
        mock.fail(c"clCreateBuffer", 1, OUT_OF_RESOURCES);
        let tuned = device.tune("tight", [1, 2], |_| x.fill(7)).unwrap();
        assert_eq!(accepted(&tuned), [1, 2]);
        let table = tuned.to_string();
        assert!(table.contains("may cover"), "{table}");
        assert!(table.contains("cannot allocate"), "{table}");
    });
}
