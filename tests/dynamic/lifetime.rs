//! A dropped program leaves nothing behind.

use crate::common::{device, with_environment};
use cl_kernel::{Device, Program};
use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::{AtomicIsize, Ordering::Relaxed};

static LIVE_BYTES: AtomicIsize = AtomicIsize::new(0);

struct Counting;

// SAFETY: it passes each call on to the system's allocator.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        LIVE_BYTES.fetch_add(layout.size() as isize, Relaxed);
        // SAFETY: the caller's promise is the same.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        LIVE_BYTES.fetch_sub(layout.size() as isize, Relaxed);
        // SAFETY: the caller's promise is the same.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

/// With no work-item, the device checks the program and keeps it, but the driver builds nothing.
fn make_and_launch(device: &Device, number: i32, items: usize) -> Program {
    let text = format!("kernel void put(global int* x) {{ x[0] = {number}; }}");
    let program = Program::from_source(text).unwrap();
    let mut x = device.zeros::<i32>(1).unwrap();
    let launch = program.kernel("put").unwrap().call((&mut x,));
    device.launch(items, launch).unwrap();
    if items > 0 {
        assert_eq!(x.to_vec().unwrap(), [number]);
    }
    program
}

/// The bytes that `work` leaves allocated.
fn growth(work: impl FnOnce()) -> isize {
    let before = LIVE_BYTES.load(Relaxed);
    work();
    LIVE_BYTES.load(Relaxed) - before
}

#[test]
fn ten_thousand_programs_leave_memory_flat() {
    // In a process of its own, so that no other test allocates.
    with_environment(&[], || {
        let device = device();
        make_and_launch(&device, 0, 1);
        let grown = growth(|| {
            for number in 1..=10_000 {
                make_and_launch(&device, number, usize::from(number % 2500 == 0));
            }
        });
        assert!(grown < 4096, "{grown} bytes are left");
    });
}

#[test]
fn a_device_lets_go_as_soon_as_the_programs_are_dropped() {
    with_environment(&[], || {
        let device = device();
        make_and_launch(&device, 0, 1);
        let mut programs = Vec::with_capacity(100);
        let held = growth(|| programs.extend((0..100).map(|n| make_and_launch(&device, n, 0))));
        let left = held + growth(|| programs.clear());
        assert!(left < 4096, "{left} of {held} bytes are left");
    });
}

#[test]
fn a_program_can_be_dropped_while_its_launch_is_queued() {
    let device = device();
    let mut x = device.zeros::<i32>(1 << 16).unwrap();
    let text = "kernel void count(global int* x) { x[get_global_id(0)] += 1; }";
    for _ in 0..5 {
        let count = Program::from_source(text).unwrap().kernel("count").unwrap();
        let launch = count.call((&mut x,));
        drop(count);
        device.launch(1 << 16, launch).unwrap();
    }
    assert_eq!(x.to_vec().unwrap(), vec![5; 1 << 16]);
}
