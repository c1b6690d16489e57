//! What a device says about itself.

use super::DeviceKind;
use crate::Result;
use crate::driver::{Info, Raw};
use cl_check::{DeviceProfile, GuardStyle};
use cl3::device::*;

const OPENCL_C_FEATURES: u32 = 0x106F;
/// The size of a `cl_name_version`, whose name follows four bytes of version.
const NAME_VERSION_BYTES: usize = 68;

#[derive(Clone)]
pub struct DeviceInfo {
    pub id: Raw,
    pub platform: Raw,
    pub name: String,
    /// The platform's and the driver's versions.
    pub driver: String,
    pub kind: DeviceKind,
    pub profile: DeviceProfile,
    /// It is available, has a compiler, and lays data out as the checker assumes.
    pub is_usable: bool,
    pub shares_host_memory: bool,
    pub compute_units: usize,
    pub max_group: [usize; 3],
    pub memory_bytes: u64,
    pub max_allocation: u64,
    pub local_bytes: u64,
    pub constant_bytes: u64,
    pub constant_arguments: usize,
    pub parameter_bytes: usize,
    pub address_bits: u64,
    pub guard_style: GuardStyle,
}

impl DeviceInfo {
    /// # Safety
    /// `id` is a live device.
    pub unsafe fn query(id: Raw) -> Result<Self> {
        // SAFETY: the caller vouches for `id`.
        let get = |name| unsafe { info!(clGetDeviceInfo(id.0, name)) };
        let number = |name| get(name).map(|value| value.number());
        let platform = Raw(number(CL_DEVICE_PLATFORM)? as usize as *mut _);
        // SAFETY: the id came from the driver.
        let platform_version = unsafe {
            info!(clGetPlatformInfo(
                platform.0,
                cl3::platform::CL_PLATFORM_VERSION
            ))
        }?
        .text();
        let digits: String = get(CL_DEVICE_VERSION)?
            .text()
            .split(' ')
            .nth(1)
            .unwrap_or("1.2")
            .chars()
            .filter(char::is_ascii_digit)
            .take(2)
            .collect();
        let version = digits.parse::<u32>().unwrap_or(12) * 10;

        let mut macros: Vec<String> = get(CL_DEVICE_EXTENSIONS)?
            .text()
            .split_whitespace()
            .map(str::to_owned)
            .collect();
        let features = if version >= 300 {
            get(OPENCL_C_FEATURES).unwrap_or_default()
        } else {
            Info::default()
        };
        macros.extend(features.0.chunks_exact(NAME_VERSION_BYTES).map(|entry| {
            Info(
                entry[4..]
                    .iter()
                    .copied()
                    .take_while(|&byte| byte != 0)
                    .collect(),
            )
            .text()
        }));
        for (query, name) in [
            (CL_DEVICE_IMAGE_SUPPORT, "__IMAGE_SUPPORT__"),
            (CL_DEVICE_ENDIAN_LITTLE, "__ENDIAN_LITTLE__"),
        ] {
            macros.extend((number(query)? != 0).then(|| name.to_owned()));
        }
        let (kind, sizes) = (
            number(CL_DEVICE_TYPE)?,
            get(CL_DEVICE_MAX_WORK_ITEM_SIZES)?.sizes(),
        );
        let has_host_byte_order =
            (number(CL_DEVICE_ENDIAN_LITTLE)? != 0) == cfg!(target_endian = "little");
        Ok(Self {
            id,
            platform,
            name: get(CL_DEVICE_NAME)?.text(),
            driver: format!(
                "{platform_version}, driver {}",
                get(CL_DRIVER_VERSION)?.text()
            ),
            kind: [
                (CL_DEVICE_TYPE_CPU, DeviceKind::Cpu),
                (CL_DEVICE_TYPE_GPU, DeviceKind::Gpu),
            ]
            .iter()
            .find(|known| kind & known.0 != 0)
            .map_or(DeviceKind::Other, |known| known.1),
            profile: DeviceProfile { version, macros },
            is_usable: number(CL_DEVICE_AVAILABLE)? != 0
                && number(CL_DEVICE_COMPILER_AVAILABLE)? != 0
                && has_host_byte_order,
            shares_host_memory: number(CL_DEVICE_HOST_UNIFIED_MEMORY).unwrap_or(0) != 0,
            compute_units: number(CL_DEVICE_MAX_COMPUTE_UNITS)?.max(1) as usize,
            max_group: std::array::from_fn(|axis| sizes.get(axis).copied().unwrap_or(1).max(1)),
            memory_bytes: number(CL_DEVICE_GLOBAL_MEM_SIZE)?,
            max_allocation: number(CL_DEVICE_MAX_MEM_ALLOC_SIZE)?,
            local_bytes: number(CL_DEVICE_LOCAL_MEM_SIZE)?,
            constant_bytes: number(CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE)?,
            constant_arguments: number(CL_DEVICE_MAX_CONSTANT_ARGS)? as usize,
            parameter_bytes: number(CL_DEVICE_MAX_PARAMETER_SIZE)? as usize,
            address_bits: number(CL_DEVICE_ADDRESS_BITS)?,
            guard_style: if kind & CL_DEVICE_TYPE_GPU == 0 {
                GuardStyle::Leave
            } else {
                GuardStyle::GoOn
            },
        })
    }

    /// A limit that is needed too seldom to be kept.
    pub fn limit(&self, name: u32) -> Result<u64> {
        // SAFETY: the device was live when `self` was made, and root devices are never released.
        unsafe { info!(clGetDeviceInfo(self.id.0, name)) }.map(|value| value.number())
    }

    /// The build options that a rewritten copy needs beyond the program's. Oclgrind cannot interpret all
    /// that its optimiser makes of guards, such as integers of odd widths.
    pub fn copy_options(&self) -> &'static str {
        if self.name.starts_with("Oclgrind") {
            " -cl-opt-disable"
        } else {
            ""
        }
    }

    /// The private bytes that a whole group may have. CPU drivers keep them on one thread's stack, and
    /// overflow it without a word: PoCL's workers have 8 MiB, and its single-threaded device uses the caller's.
    pub fn group_private_bytes(&self) -> u64 {
        match self.kind {
            DeviceKind::Cpu
                if self.name.starts_with("basic") || self.name.starts_with("cpu-minimal") =>
            {
                3 << 19
            }
            DeviceKind::Cpu => 6 << 20,
            _ => u64::MAX,
        }
    }
}
