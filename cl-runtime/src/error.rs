//! What can go wrong at run time.

use std::fmt;

/// The result of anything that involves a device.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// An error, with a message that names its cause. `Debug` prints the same text as `Display`.
#[derive(Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Error {
    /// There is no OpenCL library, no platform, or no device that fits.
    NoDevice(String),
    /// The driver refused to build a program.
    #[non_exhaustive]
    Build {
        /// The device's name.
        device: String,
        /// The driver's log, with its lines mapped to the user's files.
        log: String,
    },
    /// Checked again with the device's macros and the run-time defines, the source has an error or
    /// no longer fits the generated function.
    Source(String),
    /// The device lacks a feature.
    Unsupported(String),
    /// The grid or the arguments of a launch do not fit the kernel or the device.
    Launch(String),
    /// A length, a range or another value does not fit.
    InvalidArgument(String),
    /// A buffer, image or sampler belongs to another device.
    WrongDevice(String),
    /// The device or the host cannot allocate that much.
    OutOfMemory(String),
    /// A guard stopped an invalid access in a kernel, or the sanitizer found a race or an unset value.
    Fault(String),
    /// A driver call failed for a reason that could not be found beforehand.
    #[non_exhaustive]
    Driver {
        /// The OpenCL error code.
        code: i32,
        /// The call, the code's name and its likely cause.
        message: String,
    },
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Build { device, log } => write!(
                f,
                "the driver of {device} could not build the program:\n{log}"
            ),
            Self::NoDevice(message)
            | Self::Source(message)
            | Self::Unsupported(message)
            | Self::Launch(message)
            | Self::InvalidArgument(message)
            | Self::WrongDevice(message)
            | Self::OutOfMemory(message)
            | Self::Fault(message)
            | Self::Driver { message, .. } => f.write_str(message),
        }
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Error {}

impl Error {
    #[cold]
    pub(crate) fn driver(call: &str, code: i32) -> Self {
        let cause = match code {
            -2 => ": the device is in use or switched off",
            -4 | -6 => ": the device or the host is out of memory",
            -61 => ": the device allows no buffer of that size",
            -5 => {
                ": the device ran out of resources, or an unchecked kernel made an invalid access"
            }
            -14 | -36 | -9999 => {
                ": an earlier command failed, or the device was lost; an unchecked kernel may have made an invalid access"
            }
            -2001 => {
                ": the OpenCL library lacks this function; install one for OpenCL 1.2 or later"
            }
            _ => "",
        };
        let name = cl3::error_codes::error_text(code);
        let message = format!("{call} failed with {name} ({code}){cause}");
        match code {
            -4 | -6 | -61 => Self::OutOfMemory(message),
            _ => Self::Driver { code, message },
        }
    }

    /// From a call that only allocates, a lack of resources is a lack of memory.
    #[cold]
    pub(crate) fn in_allocation(self) -> Self {
        match self {
            Self::Driver { code: -5, message } => Self::OutOfMemory(message),
            other => other,
        }
    }

    /// Says what was being done when a driver call failed.
    #[cold]
    pub(crate) fn during(self, action: impl fmt::Display) -> Self {
        match self {
            Self::Driver { code, message } => Self::Driver {
                code,
                message: format!("{action}: {message}"),
            },
            Self::OutOfMemory(message) => Self::OutOfMemory(format!("{action}: {message}")),
            other => other,
        }
    }

    /// Whether freeing memory may help.
    pub(crate) fn is_shortage(&self) -> bool {
        matches!(self, Self::OutOfMemory(_) | Self::Driver { code: -5, .. })
    }
}
