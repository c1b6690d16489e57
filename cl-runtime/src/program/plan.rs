//! What the runtime keeps of a checked kernel.

use super::instance::{Instance, Outline};
use super::sanitized::Sanitizable;
use crate::target::info::DeviceInfo;
use crate::{Error, Result, lock};
use cl_check::{
    Dependence, GuardLevel, GuardStyle, Hidden, HostTest, Input, Kernel, Overwrite, Parameter,
    ParameterKind, Requirements, Scalar, Unsafety,
};
use once_cell::sync::OnceCell;
use std::sync::Mutex;

/// What a generated function was generated from.
pub struct KernelSignature<'a> {
    /// The kernel's name in the source.
    pub name: &'a str,
    /// Its position among the program's kernels.
    pub index: usize,
    /// Each parameter's fingerprint, and whether the function takes it by `&mut`.
    pub parameters: &'a [(u64, bool)],
}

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
    pub style: GuardStyle,
}

impl Safety {
    pub fn new(kernel: Kernel, device: &DeviceInfo) -> Result<Self, Unsafety> {
        let bounds = kernel.bounds()?;
        let needs_lockstep = device.is_pocl_on_cpu() && bounds.bypasses_a_barrier();
        let needs_copy =
            needs_lockstep || device.is_pocl_on_cpu() && bounds.passes_local_to_static();
        let style = if needs_lockstep {
            GuardStyle::InLockstep
        } else {
            device.guard_style
        };
        // The host test takes `size_t` to have 64 bits.
        let least_copy = if device.address_bits != 64 {
            Some(GuardLevel::All)
        } else if bounds.runs_as_written() && !needs_copy {
            None
        } else {
            Some(GuardLevel::Untested)
        };
        Ok(Self {
            test: Mutex::new(bounds.host_test()),
            least_copy,
            style,
        })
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

impl ParameterPlan {
    #[inline]
    pub fn is_constant_buffer(&self) -> bool {
        matches!(self.declared.kind, ParameterKind::Buffer { is_constant, .. } if is_constant)
    }

    #[inline]
    pub fn is_written_buffer(&self) -> bool {
        matches!(self.declared.kind, ParameterKind::Buffer { is_written, .. } if is_written)
    }
}

pub struct KernelPlan {
    /// Its position among the program's kernels.
    pub index: usize,
    pub name: String,
    driver_name: String,
    pub parameters: Vec<ParameterPlan>,
    pub requirements: Requirements,
    /// Why no launch of it can work on this device.
    pub obstacle: Option<Error>,
    pub safety: OnceCell<Result<Safety, Unsafety>>,
    pub dependence: OnceCell<Dependence>,
    pub instances: [OnceCell<Instance>; 5],
    /// `None` if it has no safe launch.
    pub sanitizable: OnceCell<Option<Sanitizable>>,
}

impl KernelPlan {
    pub fn new(kernel: Kernel, index: usize, device: &DeviceInfo) -> Self {
        let mut parameters = Vec::new();
        for (position, declared) in kernel.parameters().into_iter().enumerate() {
            parameters.push(ParameterPlan {
                fingerprint: declared.kind.fingerprint(),
                overwrite: kernel.overwrite(position),
                pixel_types: kernel.pixel_types(position),
                declared,
            });
        }
        let mut plan = Self {
            index,
            name: kernel.name().to_owned(),
            driver_name: kernel.driver_name(),
            parameters,
            requirements: kernel.requirements(),
            obstacle: None,
            safety: OnceCell::new(),
            dependence: OnceCell::new(),
            instances: Default::default(),
            sanitizable: OnceCell::new(),
        };
        plan.obstacle = plan.check_device(device).err();
        plan
    }

    pub fn outline(&self) -> Outline<'_> {
        Outline {
            driver_name: &self.driver_name,
            parameters: self.parameters.len(),
            local_bytes: self.requirements.local_bytes,
            has_required_group: self.requirements.group_size.is_some(),
        }
    }

    #[cold]
    pub fn refusal(&self, reason: impl std::fmt::Display) -> Error {
        Error::Launch(format!("cannot launch `{}`: {reason}", self.name))
    }

    fn check_device(&self, device: &DeviceInfo) -> Result<()> {
        for (feature, place) in &self.requirements.features {
            if !device.profile.offers(*feature) {
                let (used, feature, _) = feature.describe();
                return Err(Error::Unsupported(format!(
                    "`{}` uses {used} at {place}; this device has no {feature} ({})",
                    self.name, device.name
                )));
            }
        }
        let parameters = self.parameters.iter();
        let constants = parameters.filter(|one| one.is_constant_buffer()).count();
        if constants > device.constant_arguments {
            return Err(self.refusal(format_args!(
                "it has {constants} `constant` arguments, but {} allows {}; make some `global const`",
                device.name, device.constant_arguments
            )));
        }
        let bytes = self.argument_bytes(device);
        if bytes > device.parameter_bytes {
            return Err(self.refusal(format_args!(
                "its arguments have {bytes} bytes, but {} allows {}; pass the large ones in a buffer",
                device.name, device.parameter_bytes
            )));
        }
        Ok(())
    }

    fn argument_bytes(&self, device: &DeviceInfo) -> u64 {
        let bytes = |parameter: &ParameterPlan| match &parameter.declared.kind {
            ParameterKind::Value(shape) => shape.size(),
            _ => device.address_bits / 8,
        };
        self.parameters.iter().map(bytes).sum()
    }

    /// Checks that a variant's hidden arguments fit beside the kernel's own.
    pub fn check_hidden_bytes(&self, hidden: &[Hidden], device: &DeviceInfo) -> Result<()> {
        let own = self.argument_bytes(device);
        let added: u64 = hidden.iter().map(|hidden| hidden.bytes()).sum();
        // PoCL reports the least limit that is allowed, but on a CPU it has none.
        if own + added <= device.parameter_bytes || device.is_pocl_on_cpu() {
            return Ok(());
        }
        Err(self.refusal(format_args!(
            "its arguments have {own} bytes, and the bounds that this launch passes with them {added}, \
             but {} allows {} in all; pass the large ones in a buffer, or merge some buffers",
            device.name, device.parameter_bytes
        )))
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
        for (parameter, &(fingerprint, takes_mut)) in
            self.parameters.iter().zip(signature.parameters)
        {
            if parameter.fingerprint != fingerprint {
                return Some(format!(
                    "the type or layout of `{}` has changed",
                    parameter.declared.declaration
                ));
            } else if parameter.is_written_buffer() && !takes_mut {
                return Some(format!(
                    "it now writes to `{}`, which it otherwise only reads",
                    parameter.declared.name
                ));
            }
        }
        None
    }
}
