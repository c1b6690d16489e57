//! Finds the devices, and picks one.

use super::info::{DeviceInfo, DeviceKind};
use crate::driver::{INSTALL_ADVICE, PlatformId, library};
use crate::{Error, Result, lock};
use std::sync::Mutex;

pub struct Platform {
    pub name: String,
    /// One platform's failure does not hide the devices of the others.
    pub devices: Result<Vec<DeviceInfo>>,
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
    let ids = PlatformId::all().map_err(|error| {
        Error::NoDevice(format!(
            "the OpenCL library does not work: {error}. {INSTALL_ADVICE}"
        ))
    })?;
    Ok(ids.into_iter().map(describe).collect())
}

fn describe(platform: PlatformId) -> Platform {
    let name = platform.get(cl3::platform::CL_PLATFORM_NAME);
    let query_all = |ids: Vec<_>| ids.into_iter().map(DeviceInfo::query).collect();
    Platform {
        name: name.unwrap_or_default().text(),
        devices: platform.devices().and_then(query_all),
    }
}

/// Every device that can build kernels, in the driver's order. There is at least one.
pub fn devices() -> Result<Vec<DeviceInfo>> {
    let mut devices = Vec::new();
    let mut problems = Vec::new();
    for platform in platforms()? {
        let name = platform.name;
        match &platform.devices {
            Ok(found) if found.is_empty() => {
                problems.push(format!("platform {name} has no device"))
            }
            Ok(_) => {}
            Err(error) => problems.push(format!("platform {name}: {error}")),
        }
        for device in platform.devices.unwrap_or_default() {
            match &device.defect {
                Some(defect) => problems.push(format!("{} {defect}", device.name)),
                None => devices.push(device),
            }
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
