//! Finds the devices, and picks one.

use super::DeviceKind;
use super::info::DeviceInfo;
use crate::driver::{INSTALL_ADVICE, Raw, library};
use crate::{Error, Result, lock};
use std::ffi::c_void;
use std::ptr::null_mut;
use std::sync::Mutex;

const PLATFORM_NOT_FOUND: i32 = -1001;
const DEVICE_NOT_FOUND: i32 = -1;

pub struct Platform {
    pub name: String,
    /// One platform's failure does not hide the devices of the others.
    pub devices: Result<Vec<DeviceInfo>>,
}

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

/// A path that does not load is an error here; cl3 would silently take the system's library.
fn check_library_override() -> Result<()> {
    match std::env::var("OPENCL_DYLIB_PATH") {
        Ok(paths)
            if paths.split(';').all(|path| {
                path.contains(['/', '\\']) && !std::path::Path::new(path).is_file()
            }) =>
        {
            Err(Error::NoDevice(format!(
                "OPENCL_DYLIB_PATH is `{paths}`, but there is no OpenCL library there. Correct or unset it. {INSTALL_ADVICE}"
            )))
        }
        _ => Ok(()),
    }
}

pub fn platforms() -> Result<Vec<Platform>> {
    // Several drivers initialise themselves in these calls, and not safely from two threads at once.
    static FIRST_USE: Mutex<()> = Mutex::new(());
    let _one_at_a_time = lock(&FIRST_USE);
    check_library_override()?;
    library()?;
    // SAFETY: `list` passes room for as many ids as it asks for.
    let ids = list(PLATFORM_NOT_FOUND, |room, ids, count| unsafe {
        call!(clGetPlatformIDs(room, ids, count))
    });
    let ids = ids.map_err(|error| {
        Error::NoDevice(format!(
            "the OpenCL library does not work: {error}. {INSTALL_ADVICE}"
        ))
    })?;
    let describe = |platform: Raw| {
        // SAFETY: the id came from the driver.
        let name = unsafe {
            info!(clGetPlatformInfo(
                platform.0,
                cl3::platform::CL_PLATFORM_NAME
            ))
        }
        .unwrap_or_default()
        .text();
        // SAFETY: as for the platforms.
        let ids = list(DEVICE_NOT_FOUND, |room, ids, count| unsafe {
            call!(clGetDeviceIDs(
                platform.0,
                cl3::device::CL_DEVICE_TYPE_ALL,
                room,
                ids,
                count
            ))
        });
        Platform {
            name,
            devices: ids.and_then(|ids| {
                ids.into_iter()
                    // SAFETY: the ids came from the driver.
                    .map(|id| unsafe { DeviceInfo::query(id) })
                    .collect()
            }),
        }
    };
    Ok(ids.into_iter().map(describe).collect())
}

/// Every device that can build kernels, in the driver's order. There is at least one.
pub fn devices() -> Result<Vec<DeviceInfo>> {
    let (mut devices, mut problems) = (Vec::new(), Vec::new());
    for Platform {
        name,
        devices: found,
    } in platforms()?
    {
        match found.map(|found| {
            found
                .into_iter()
                .filter(|device| device.is_usable)
                .collect::<Vec<_>>()
        }) {
            Ok(usable) if usable.is_empty() => {
                problems.push(format!("platform {name} has no usable device"))
            }
            Ok(usable) => devices.extend(usable),
            Err(error) => problems.push(format!("platform {name}: {error}")),
        }
    }
    if devices.is_empty() {
        let cause = if problems.is_empty() {
            "the OpenCL library lists no platform".to_owned()
        } else {
            problems.join("; ")
        };
        return Err(Error::NoDevice(format!(
            "no OpenCL device was found: {cause}. {INSTALL_ADVICE}"
        )));
    }
    Ok(devices)
}

/// The devices that `choice`, the value of `CL_KERNEL_DEVICE`, allows, best first.
pub fn ranked(devices: Vec<DeviceInfo>, choice: &str) -> Result<Vec<DeviceInfo>> {
    let listing: String = devices
        .iter()
        .enumerate()
        .map(|(index, device)| format!("\n  {index}: {}", device.name))
        .collect();
    let wanted = choice.trim().to_lowercase();
    let index = wanted.parse::<usize>().ok().filter(|&index| index < 100);
    let fits = |(position, device): &(usize, DeviceInfo)| match (index, wanted.as_str()) {
        (Some(index), _) => index == *position,
        (_, "gpu") => device.kind == DeviceKind::Gpu,
        (_, "cpu") => device.kind == DeviceKind::Cpu,
        (_, part) => device.name.to_lowercase().contains(part),
    };
    let mut chosen: Vec<DeviceInfo> = devices
        .into_iter()
        .enumerate()
        .filter(fits)
        .map(|entry| entry.1)
        .collect();
    if chosen.is_empty() {
        return Err(Error::NoDevice(format!(
            "CL_KERNEL_DEVICE is `{choice}`, which matches no device. Set it to `gpu`, `cpu`, part of a name, or an index:{listing}"
        )));
    }
    chosen.sort_by_key(|device| {
        (
            device.kind as u8,
            device.shares_host_memory,
            std::cmp::Reverse(device.compute_units),
        )
    });
    Ok(chosen)
}
