//! What the runtime keeps of a checked kernel.

use super::KernelSignature;
use super::instance::Instance;
use crate::Error;
use crate::device::info::DeviceInfo;
use cl_check::{Guards, HostTest, Overwrite, Parameter, ParameterKind, Requirements, Scalar};
use once_cell::sync::OnceCell;
use std::sync::Mutex;

/// The texts that one kernel can be built from.
#[derive(Clone, Copy, PartialEq)]
pub enum Variant {
    Plain,
    /// For slices that do not start at their buffer's start.
    WithOffsets,
    Guarded(Guards),
}

impl Variant {
    pub fn index(self) -> usize {
        match self {
            Self::Plain => 0,
            Self::WithOffsets => 1,
            Self::Guarded(guards) => 2 + guards as usize,
        }
    }
}

pub struct Safety {
    pub test: Mutex<HostTest>,
    pub guards_after_test: Option<Guards>,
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
    pub instances: [OnceCell<Instance>; 4],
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
            // The proofs take `size_t` to have 64 bits.
            Ok(bounds) if device.address_bits != 64 => Ok(Safety {
                test: bounds.host_test().into(),
                guards_after_test: Some(Guards::All),
            }),
            Ok(bounds) => Ok(Safety {
                test: bounds.host_test().into(),
                guards_after_test: bounds.guards_after_test(),
            }),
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
