//! Runs a test in a process of its own, with `mock.c` in front of the driver.
#![allow(dead_code, reason = "each test program uses a part of it")]

use crate::common::{is_child, passes, rerun};
use cl_kernel::{Device, DeviceKind};
use std::cell::Cell;
use std::ffi::{CStr, CString, c_char, c_int, c_long, c_void};
use std::process::Command;

pub const PLATFORM_NAME: u32 = 0x0902;
pub const HOST_UNIFIED_MEMORY: u32 = 0x1035;
pub const OUT_OF_RESOURCES: c_long = -5;
pub const OUT_OF_HOST_MEMORY: c_long = -6;

/// The struct in `mock.c`.
#[repr(C)]
pub struct Mock {
    pub calls: Cell<c_long>,
    pub failing_call: Cell<c_long>,
    failing: Cell<*const c_char>,
    spared: Cell<c_long>,
    pub code: Cell<c_long>,
    failed: Cell<*const c_char>,
    pub live_objects: Cell<c_long>,
    pub uses_while_mapped: Cell<c_long>,
    pub binaries_asked: Cell<c_long>,
    pub late_answers: Cell<c_long>,
    changed_query: Cell<c_long>,
    answer: Cell<*const u8>,
    answer_bytes: Cell<usize>,
    prelude: Cell<*const c_char>,
    pub unknown_query: Cell<c_long>,
    pub command_time: Cell<c_long>,
    pub kernel_group: Cell<c_long>,
}

impl Mock {
    /// Fails every call of a function after the next `spared`.
    pub fn fail(&self, function: &'static CStr, spared: c_long, code: c_long) {
        self.failing.set(function.as_ptr());
        self.spared.set(spared);
        self.code.set(code);
    }

    pub fn recover(&self) {
        self.failing.set(std::ptr::null());
        self.failing_call.set(0);
    }

    /// The function that has failed since this was last asked.
    pub fn take_failed(&self) -> Option<&'static str> {
        let name = self.failed.replace(std::ptr::null());
        // SAFETY: it is a string literal of a library that stays loaded.
        (!name.is_null()).then(|| unsafe { CStr::from_ptr(name) }.to_str().unwrap())
    }

    /// Gives the compiler this text before each program, as if it were part of the compiler.
    pub fn predefine(&self, text: &'static CStr) {
        self.prelude.set(text.as_ptr());
    }

    /// Changes what the platforms or the devices say to one query.
    pub fn answer(&self, query: u32, bytes: &[u8]) {
        self.changed_query.set(query.into());
        self.answer.set(bytes.to_vec().leak().as_ptr());
        self.answer_bytes.set(bytes.len());
    }

    /// The devices that are opened from now on lack fp64, among others.
    pub fn hide_extensions(&self) {
        const EXTENSIONS: u32 = 0x1030;
        const OPENCL_C_FEATURES: c_long = 0x106F;
        self.answer(EXTENSIONS, b"cl_khr_byte_addressable_store\0");
        self.unknown_query.set(OPENCL_C_FEATURES);
    }

    /// Opens a device that says it is a GPU.
    pub fn gpu(&self) -> Device {
        const DEVICE_TYPE: u32 = 0x1000;
        self.answer(DEVICE_TYPE, &4u64.to_ne_bytes());
        let device = Device::best().unwrap();
        assert_eq!(device.kind(), DeviceKind::Gpu);
        device
    }
}

const LIBRARY: &str = "OPENCL_DYLIB_PATH";

/// The process has a binary cache of its own.
pub fn with_mock(body: impl FnOnce(&Mock)) {
    if is_child() {
        return body(load());
    }
    let directory = tempfile::tempdir().unwrap();
    let source = directory.path().join("mock.c");
    let library = directory.path().join("mock.so");
    std::fs::write(&source, include_str!("mock.c")).unwrap();
    let mut compiler = Command::new("cc");
    compiler.arg(&source).arg("-o").arg(&library);
    compiler.args([
        "-O1",
        "-shared",
        "-fPIC",
        "-Wl,--no-as-needed",
        "-l:libOpenCL.so.1",
    ]);
    assert!(compiler.status().expect("it needs `cc`").success());

    let cache = directory.path().join("cache");
    passes(
        rerun(None)
            .env(LIBRARY, library)
            .env("CL_KERNEL_CACHE", cache),
    );
}

fn load() -> &'static Mock {
    unsafe extern "C" {
        fn dlopen(path: *const c_char, flags: c_int) -> *mut c_void;
        fn dlsym(library: *mut c_void, name: *const c_char) -> *mut c_void;
    }
    const NOW: c_int = 2;
    let path = CString::new(std::env::var(LIBRARY).unwrap()).unwrap();
    // SAFETY: the library stays loaded, and its struct has this layout. Both sides change it on one thread.
    let mock = unsafe {
        let symbol = dlsym(dlopen(path.as_ptr(), NOW), c"mock".as_ptr());
        symbol.cast::<Mock>().as_ref()
    };
    mock.expect("the mock should load")
}
