//! What the runtime keeps of a checked kernel.

use super::KernelSignature;
use super::instance::Instance;
use crate::device::info::DeviceInfo;
use crate::{Error, lock};
use cl_check::{
    GuardLevel, HostTest, Input, Overwrite, Parameter, ParameterKind, Requirements, Scalar,
};
use once_cell::sync::OnceCell;
use std::sync::Mutex;

/// The texts that one kernel can be built from.
#[derive(Clone, Copy, PartialEq)]
pub enum Variant {
    Plain,
    /// For slices that do not start at their buffer's start.
    WithOffsets,
    /// Rewritten to be safe.
    Copy(GuardLevel),
}

impl Variant {
    pub fn index(self) -> usize {
        match self {
            Self::Plain => 0,
            Self::WithOffsets => 1,
            Self::Copy(level) => 2 + level as usize,
        }
    }
}

pub struct Safety {
    test: Mutex<HostTest>,
    /// The copy that even a launch which passes the host test needs.
    pub least_copy: Option<GuardLevel>,
}

impl Safety {
    fn new(bounds: &cl_check::Bounds, device: &DeviceInfo) -> Self {
        // The host test takes `size_t` to have 64 bits.
        let least_copy = if device.address_bits != 64 {
            Some(GuardLevel::All)
        } else if bounds.runs_as_written() {
            None
        } else {
            Some(GuardLevel::Untested)
        };
        Self {
            test: Mutex::new(bounds.host_test()),
            least_copy,
        }
    }

    /// The copy that the launch whose numbers `input` gives needs, if any.
    #[inline]
    pub fn copy_for(&self, input: impl Fn(Input) -> i128) -> Option<GuardLevel> {
        match lock(&self.test).level(input) {
            GuardLevel::Untested => self.least_copy,
            level => self.least_copy.max(Some(level)),
        }
    }
}

pub struct ParameterPlan {
    pub declared: Parameter,
    fingerprint: u64,
    /// For a buffer: when a launch overwrites all of it without reading it.
    pub overwrite: Option<Overwrite>,
    /// For an image: the types that the kernel reads and writes its pixels as.
    pub pixel_types: Vec<Scalar>,
}

pub struct KernelPlan {
    pub name: String,
    pub driver_name: String,
    pub parameters: Vec<ParameterPlan>,
    pub requirements: Requirements,
    /// Or the reason why there is no safe launch.
    pub safety: Result<Safety, String>,
    pub unsupported: Option<Error>,
    pub instances: [OnceCell<Instance>; 5],
}

impl KernelPlan {
    pub fn new(kernel: cl_check::Kernel, device: &DeviceInfo) -> Self {
        let (name, requirements) = (kernel.name(), kernel.requirements());
        let parameter = |(index, declared): (usize, Parameter)| ParameterPlan {
            fingerprint: declared.kind.fingerprint(),
            overwrite: kernel.overwrite(index),
            pixel_types: kernel.pixel_types(index),
            declared,
        };
        let missing = requirements
            .features
            .iter()
            .find(|(feature, _)| !device.profile.offers(*feature));
        let safety = match kernel.bounds() {
            Ok(bounds) => Ok(Safety::new(&bounds, device)),
            Err(unsafety) => Err(format!(
                "{}, at {}:{}",
                unsafety.reason, unsafety.location.file, unsafety.location.line
            )),
        };
        Self {
            name: name.to_owned(),
            driver_name: kernel.driver_name(),
            parameters: kernel
                .parameters()
                .into_iter()
                .enumerate()
                .map(parameter)
                .collect(),
            unsupported: missing.map(|(feature, place)| {
                let (used, feature, _) = feature.describe();
                Error::Unsupported(format!(
                    "`{name}` uses {used} at {place}; this device has no {feature} ({})",
                    device.name
                ))
            }),
            requirements,
            safety,
            instances: Default::default(),
        }
    }

    /// How the kernel differs from the one that the Rust function was generated for.
    #[inline]
    pub fn mismatch(&self, signature: &KernelSignature) -> Option<String> {
        if self.parameters.len() != signature.parameters.len() {
            return Some(format!(
                "it has {} parameters instead of {}",
                self.parameters.len(),
                signature.parameters.len()
            ));
        }
        self.parameters.iter().zip(signature.parameters).find_map(
            |(parameter, &(fingerprint, takes_mut))| match parameter.declared.kind {
                _ if parameter.fingerprint != fingerprint => Some(format!(
                    "the type or layout of `{}` has changed",
                    parameter.declared.declaration
                )),
                ParameterKind::Buffer {
                    is_written: true, ..
                } if !takes_mut => Some(format!(
                    "it now writes to `{}`, which it otherwise only reads",
                    parameter.declared.name
                )),
                _ => None,
            },
        )
    }
}
