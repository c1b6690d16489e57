//! Platforms and devices.

use super::call::{Info, Raw};
use crate::{Error, Result};
use std::ffi::{CStr, c_void};
use std::ptr::null_mut;

const PLATFORM_NOT_FOUND: i32 = -1001;
const DEVICE_NOT_FOUND: i32 = -1;

/// A platform, which lasts as long as the process.
#[derive(Clone, Copy)]
pub struct PlatformId(pub(super) Raw);

/// A device, which lasts as long as the process, or as the context that it was adopted with.
#[derive(Clone, Copy, PartialEq)]
pub struct DeviceId(Raw);

/// Runs a `clGet*IDs` call twice: for the count, then for the list.
fn list(
    none_found: i32,
    get: impl Fn(u32, *mut *mut c_void, *mut u32) -> Result<()>,
) -> Result<Vec<Raw>> {
    let mut count = 0;
    match get(0, null_mut(), &mut count) {
        Err(Error::Driver { code, .. }) if code == none_found => return Ok(Vec::new()),
        result => result?,
    }
    let mut ids = vec![null_mut(); count as usize];
    if count > 0 {
        get(count, ids.as_mut_ptr(), null_mut())?;
    }
    Ok(ids.into_iter().map(Raw).collect())
}

impl PlatformId {
    pub fn all() -> Result<Vec<Self>> {
        // SAFETY: `list` passes room for as many ids as it asks for.
        let ids = list(PLATFORM_NOT_FOUND, |room, ids, count| unsafe {
            call!(clGetPlatformIDs(room, ids, count))
        })?;
        Ok(ids.into_iter().map(Self).collect())
    }

    pub fn devices(self) -> Result<Vec<DeviceId>> {
        let kinds = cl3::device::CL_DEVICE_TYPE_ALL;
        // SAFETY: the platform is live, and `list` passes room for as many ids as it asks for.
        let ids = list(DEVICE_NOT_FOUND, |room, ids, count| unsafe {
            call!(clGetDeviceIDs(self.0.0, kinds, room, ids, count))
        })?;
        Ok(ids.into_iter().map(DeviceId).collect())
    }

    pub fn get(self, name: u32) -> Result<Info> {
        // SAFETY: the platform is live.
        unsafe { info!(clGetPlatformInfo(self.0.0, name)) }
    }

    /// The address of a vendor's function, or null.
    pub(super) fn extension(self, name: &CStr) -> Result<*mut c_void> {
        let library = super::library()?;
        let address = library.clGetExtensionFunctionAddressForPlatform(self.0.0, name.as_ptr());
        Ok(address.unwrap_or(null_mut()))
    }
}

impl DeviceId {
    /// # Safety
    /// `raw` is a device that outlives the id and its copies.
    pub unsafe fn new(raw: *mut c_void) -> Self {
        Self(Raw(raw))
    }

    pub fn raw(self) -> *mut c_void {
        self.0.0
    }

    pub fn get(self, name: u32) -> Result<Info> {
        // SAFETY: the device is live.
        unsafe { info!(clGetDeviceInfo(self.raw(), name)) }
    }

    pub fn number(self, name: u32) -> Result<u64> {
        Ok(self.get(name)?.number())
    }

    pub fn platform(self) -> Result<PlatformId> {
        let platform = self.get(cl3::device::CL_DEVICE_PLATFORM)?;
        Ok(PlatformId(Raw(platform.handle())))
    }
}
