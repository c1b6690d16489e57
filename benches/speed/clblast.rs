//! CLBlast's SGEMM. It is loaded at run time, so that nothing else needs the library.

use crate::Outcome;
use crate::matmul::Product;
use cl_kernel::Device;
use dlopen2::raw::Library;
use std::ffi::{c_int, c_void};

const LIBRARY: &str = "libclblast.so.1";
const ROW_MAJOR: c_int = 101;
const NOT_TRANSPOSED: c_int = 111;

/// Each matrix is a buffer, an offset and the length of a row.
#[rustfmt::skip]
type Sgemm = unsafe extern "C" fn(
    layout: c_int, a_transpose: c_int, b_transpose: c_int, m: usize, n: usize, k: usize,
    alpha: f32, *mut c_void, usize, usize, *mut c_void, usize, usize,
    beta: f32, *mut c_void, usize, usize,
    queue: *mut *mut c_void, event: *mut *mut c_void,
) -> c_int;

pub struct Clblast(Sgemm);

impl Clblast {
    pub fn load() -> Outcome<Self> {
        let library = Library::open(LIBRARY)
            .map_err(|cause| format!("{cause}; Debian has it as `libclblast1`"))?;
        // SAFETY: `clblast_c.h` gives it this signature, and the library is never unloaded.
        let sgemm = unsafe { Box::leak(Box::new(library)).symbol("CLBlastSgemm") }?;
        Ok(Self(sgemm))
    }

    pub fn multiply(&self, device: &Device, product: &Product) -> Outcome {
        let n = product.n;
        let a = product.a.raw()?;
        let b = product.b.raw()?;
        let c = product.c.raw()?;
        let mut queue = device.raw_queue()?;
        // SAFETY: the handles are live and of one context, and each buffer has `n * n` floats.
        #[rustfmt::skip]
        let status = unsafe {
            self.0(
                ROW_MAJOR, NOT_TRANSPOSED, NOT_TRANSPOSED, n, n, n,
                1.0, a, 0, n, b, 0, n,
                0.0, c, 0, n,
                &mut queue, std::ptr::null_mut(),
            )
        };
        match status {
            0 => Ok(()),
            _ => Err(format!("CLBlastSgemm failed with {status}").into()),
        }
    }
}
