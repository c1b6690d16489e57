//! The parts of OpenCL that a device may lack.

/// An optional part of OpenCL.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Feature {
    /// `double`
    Fp64,
    /// Arithmetic on `half`.
    Fp16,
    /// Atomic functions on `long` and `ulong`.
    Atomics64,
    /// Image types.
    Images,
    /// `write_image` on an `image3d_t`.
    Image3dWrites,
    /// Sub-group functions.
    SubGroups,
    /// A vendor's extension, or one builtin of a vendor's compiler, by its name.
    Vendor(&'static str),
}

impl Feature {
    /// What the kernel uses, what the device lacks, and the macros of which any one shows that a device has it.
    pub fn describe(self) -> (&'static str, &'static str, &'static [&'static str]) {
        match self {
            Self::Fp64 => (
                "double",
                "fp64",
                &["cl_khr_fp64", "cl_amd_fp64", "__opencl_c_fp64"],
            ),
            Self::Fp16 => ("half arithmetic", "fp16", &["cl_khr_fp16"]),
            Self::Atomics64 => (
                "a 64-bit atomic",
                "64-bit atomics",
                &["cl_khr_int64_base_atomics"],
            ),
            Self::Images => ("an image", "images", &["__IMAGE_SUPPORT__"]),
            Self::Image3dWrites => (
                "a write to a 3-D image",
                "3-D image writes",
                &["cl_khr_3d_image_writes", "__opencl_c_3d_image_writes"],
            ),
            Self::SubGroups => (
                "a sub-group function",
                "sub-groups",
                &[
                    "cl_khr_subgroups",
                    "cl_intel_subgroups",
                    "__opencl_c_subgroups",
                ],
            ),
            Self::Vendor(name) => ("a vendor's builtin", name, &[]),
        }
    }
}
