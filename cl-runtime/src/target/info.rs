//! What a device says about itself, and what is known of its driver.

use super::limits::Description;
use crate::driver::DeviceId;
use crate::{Error, Result};
use cl_check::{DeviceProfile, GuardStyle};
use cl3::device::*;
use cl3::platform::{CL_PLATFORM_NAME, CL_PLATFORM_VERSION};
use std::sync::Arc;

const OPENCL_C_FEATURES: u32 = 0x106F;
/// The size of a `cl_name_version`, whose name follows four bytes of version.
const NAME_VERSION_BYTES: usize = 68;
const OLDEST_VERSION: u32 = 120;

/// What sort of processor a device is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum DeviceKind {
    /// A graphics processor.
    Gpu,
    /// An accelerator or a custom device.
    Other,
    /// A general-purpose processor.
    Cpu,
}

#[derive(Clone)]
pub struct DeviceInfo {
    pub id: DeviceId,
    pub name: String,
    /// The platform's and the driver's versions.
    pub driver: String,
    pub description: Arc<Description>,
    pub is_pocl: bool,
    /// Two queues must not run one kernel with different grids at once.
    pub confuses_grids: bool,
    /// It crashes on a launch whose only memory is a 1-D buffer image.
    pub crashes_on_lone_buffer_image: bool,
    /// Its `get_image_width` and the like are missing for a 1-D buffer image, and a call aborts.
    lacks_buffer_image_queries: bool,
    /// It reports a limit of 256 work-items even for a kernel that it has built for a larger
    /// `reqd_work_group_size`, and runs with that.
    pub understates_groups: bool,
    pub kind: DeviceKind,
    pub profile: DeviceProfile,
    /// Why it cannot be used, in words that follow its name.
    pub defect: Option<String>,
    pub shares_host_memory: bool,
    pub compute_units: usize,
    pub max_group: [usize; 3],
    pub memory_bytes: u64,
    pub max_allocation: u64,
    pub local_bytes: u64,
    pub constant_bytes: u64,
    pub constant_arguments: usize,
    pub parameter_bytes: u64,
    pub address_bits: u64,
    pub guard_style: GuardStyle,
}

/// 120 for "OpenCL 1.2 ...".
fn version(id: DeviceId) -> Result<u32> {
    let text = id.get(CL_DEVICE_VERSION)?.text();
    let number = text.split(' ').nth(1).unwrap_or_default();
    let digits: String = number.matches(char::is_numeric).take(2).collect();
    Ok(digits.parse().map_or(OLDEST_VERSION, |tens: u32| tens * 10))
}

fn profile(id: DeviceId) -> Result<DeviceProfile> {
    let version = version(id)?;
    let extensions = id.get(CL_DEVICE_EXTENSIONS)?.text();
    let mut macros: Vec<String> = extensions.split_whitespace().map(str::to_owned).collect();
    if version >= 300 {
        let features = match id.get(OPENCL_C_FEATURES) {
            // Some drivers of 3.0 do not know this query.
            Err(Error::Driver { code: -30, .. }) => Default::default(),
            features => features?,
        };
        for entry in features.0.chunks_exact(NAME_VERSION_BYTES) {
            let name = entry[4..].split(|&byte| byte == 0).next();
            macros.push(String::from_utf8_lossy(name.unwrap_or_default()).into_owned());
        }
    }
    for (query, name) in [
        (CL_DEVICE_IMAGE_SUPPORT, "__IMAGE_SUPPORT__"),
        (CL_DEVICE_ENDIAN_LITTLE, "__ENDIAN_LITTLE__"),
    ] {
        if id.number(query)? != 0 {
            macros.push(name.to_owned());
        }
    }
    Ok(DeviceProfile { version, macros })
}

fn defect(id: DeviceId, profile: &DeviceProfile) -> Result<Option<String>> {
    let version = profile.version;
    Ok(if version < OLDEST_VERSION {
        let major = version / 100;
        let minor = version / 10 % 10;
        Some(format!("has OpenCL {major}.{minor}, but 1.2 is needed"))
    } else if id.number(CL_DEVICE_AVAILABLE)? == 0 {
        Some("is not available".to_owned())
    } else if id.number(CL_DEVICE_COMPILER_AVAILABLE)? == 0 {
        Some("has no compiler".to_owned())
    } else if profile.has("__ENDIAN_LITTLE__") != cfg!(target_endian = "little") {
        Some("has another byte order than the host".to_owned())
    } else {
        None
    })
}

impl DeviceInfo {
    pub fn query(id: DeviceId) -> Result<Self> {
        let platform = id.platform()?;
        let platform_version = platform.get(CL_PLATFORM_VERSION)?.text();
        let driver_version = id.get(CL_DRIVER_VERSION)?.text();
        let is_pocl = platform.get(CL_PLATFORM_NAME)?.text() == "Portable Computing Language";
        let major: Option<u32> = driver_version
            .split('.')
            .next()
            .and_then(|text| text.parse().ok());
        let profile = profile(id)?;
        let sizes = id.get(CL_DEVICE_MAX_WORK_ITEM_SIZES)?.sizes();

        // Oclgrind is of every type at once.
        let types = id.number(CL_DEVICE_TYPE)?;
        let kind = if types & CL_DEVICE_TYPE_CPU != 0 {
            DeviceKind::Cpu
        } else if types & CL_DEVICE_TYPE_GPU != 0 {
            DeviceKind::Gpu
        } else {
            DeviceKind::Other
        };
        let guard_style = if types & CL_DEVICE_TYPE_GPU == 0 {
            GuardStyle::Leave
        } else if profile.has("cl_nv_compiler_options") {
            GuardStyle::Exit
        } else {
            GuardStyle::GoOn
        };

        Ok(Self {
            id,
            name: id.get(CL_DEVICE_NAME)?.text(),
            driver: format!("{platform_version}, driver {driver_version}"),
            description: Arc::new(Description::query(id)?),
            is_pocl,
            confuses_grids: is_pocl && kind == DeviceKind::Cpu && matches!(major, Some(4 | 5)),
            crashes_on_lone_buffer_image: is_pocl && matches!(major, Some(..=6)),
            lacks_buffer_image_queries: is_pocl
                && kind == DeviceKind::Cpu
                && matches!(major, Some(..=5)),
            understates_groups: profile.has("cl_nv_compiler_options"),
            kind,
            defect: defect(id, &profile)?,
            profile,
            // OpenCL 1.0 lacks this query, and 2.0 deprecates it.
            shares_host_memory: id.number(CL_DEVICE_HOST_UNIFIED_MEMORY).unwrap_or(0) != 0,
            compute_units: id.number(CL_DEVICE_MAX_COMPUTE_UNITS)?.max(1) as usize,
            max_group: std::array::from_fn(|axis| sizes.get(axis).copied().unwrap_or(1).max(1)),
            memory_bytes: id.number(CL_DEVICE_GLOBAL_MEM_SIZE)?,
            max_allocation: id.number(CL_DEVICE_MAX_MEM_ALLOC_SIZE)?,
            local_bytes: id.number(CL_DEVICE_LOCAL_MEM_SIZE)?,
            constant_bytes: id.number(CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE)?,
            constant_arguments: id.number(CL_DEVICE_MAX_CONSTANT_ARGS)? as usize,
            parameter_bytes: id.number(CL_DEVICE_MAX_PARAMETER_SIZE)?,
            address_bits: id.number(CL_DEVICE_ADDRESS_BITS)?,
            guard_style,
        })
    }

    pub fn is_pocl_on_cpu(&self) -> bool {
        self.is_pocl && self.kind == DeviceKind::Cpu
    }

    pub fn is_discrete_gpu(&self) -> bool {
        self.kind == DeviceKind::Gpu && !self.shares_host_memory
    }

    /// What to add to a program's own.
    pub fn build_options(&self) -> &'static str {
        // The checker has given its warnings, and PoCL would print a count of its own to stderr.
        if self.name.starts_with("Oclgrind") {
            // It cannot interpret all that its optimiser makes, such as integers of odd widths.
            " -w -cl-opt-disable"
        } else if self.lacks_buffer_image_queries {
            // To its kernels both kinds are the same struct.
            " -w -Dimage1d_buffer_t=image1d_t"
        } else {
            " -w"
        }
    }

    /// Whether it is PoCL's single-threaded device, which runs each command in the call that
    /// enqueues it.
    pub fn runs_in_caller(&self) -> bool {
        self.name.starts_with("basic") || self.name.starts_with("cpu-minimal")
    }

    /// The private bytes that a whole group may have. CPU drivers keep them on one thread's stack, and
    /// overflow it without a word: PoCL's workers have 8 MiB, and its single-threaded device uses the caller's.
    pub fn group_private_bytes(&self) -> u64 {
        match self.kind {
            DeviceKind::Cpu if self.runs_in_caller() => 3 << 19,
            DeviceKind::Cpu => 6 << 20,
            _ => u64::MAX,
        }
    }
}
