//! The OpenCL library of the process.

use crate::{Error, Result};
use cl3::OpenClRuntime;
use std::path::PathBuf;
use std::sync::LazyLock;

pub const INSTALL_ADVICE: &str = "Install your GPU vendor's driver, or PoCL to run on the CPU: \
    `apt install pocl-opencl-icd` (Debian, Ubuntu), `dnf install pocl` (Fedora) or `pacman -S pocl` (Arch).";

/// The library that `oclgrind PROGRAM` preloads, in place of the one that a program links with.
static OCLGRIND: LazyLock<Option<PathBuf>> = LazyLock::new(|| {
    let preloaded = std::env::var_os("LD_PRELOAD")?;
    let is_oclgrind = |path: &PathBuf| {
        path.file_stem()
            .is_some_and(|name| name == "liboclgrind-rt")
    };
    let is_chosen = std::env::var_os("OPENCL_DYLIB_PATH").is_some();
    std::env::split_paths(&preloaded)
        .find(is_oclgrind)
        .filter(|_| !is_chosen)
});

static LIBRARY: LazyLock<Result<&OpenClRuntime, String>> = LazyLock::new(|| match &*OCLGRIND {
    // SAFETY: the library is loaded already, and has OpenCL's functions under their names.
    Some(path) => match unsafe { OpenClRuntime::load(path) } {
        Ok(library) => Ok(Box::leak(Box::new(library))),
        Err(cause) => Err(cause.to_string()),
    },
    None => cl3::load_library().as_ref().map_err(ToString::to_string),
});

#[inline]
pub fn library() -> Result<&'static OpenClRuntime> {
    LIBRARY.as_ref().copied().map_err(|cause| {
        Error::NoDevice(format!(
            "no OpenCL library could be loaded ({cause}). {INSTALL_ADVICE}"
        ))
    })
}

/// Fails if opencl3 would call another library with our handles.
pub fn share_library() -> Result<()> {
    match &*OCLGRIND {
        Some(path) => Err(Error::Unsupported(format!(
            "opencl3 does not find Oclgrind by itself; set OPENCL_DYLIB_PATH={}",
            path.display()
        ))),
        None => Ok(()),
    }
}
