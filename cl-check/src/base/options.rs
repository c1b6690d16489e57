//! What the checker is told besides the source.

use crate::base::feature::Feature;
use crate::base::lint::{Level, Lint};
use crate::base::suggest::closest;
use std::io;
use std::path::PathBuf;

/// A version of OpenCL C.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Standard {
    /// OpenCL C 1.2, which drivers assume when told nothing.
    #[default]
    Cl12,
    /// OpenCL C 2.0.
    Cl20,
    /// OpenCL C 3.0.
    Cl30,
}

impl Standard {
    /// Reads a value of `-cl-std`. Versions before 1.2 are checked as 1.2.
    pub fn parse(text: &str) -> Result<Self, String> {
        match text.to_ascii_uppercase().as_str() {
            "CL1.0" | "CL1.1" | "CL1.2" => Ok(Self::Cl12),
            "CL2.0" => Ok(Self::Cl20),
            "CL3.0" => Ok(Self::Cl30),
            _ => Err(format!(
                "unknown OpenCL C version `{text}`: use CL1.2, CL2.0 or CL3.0"
            )),
        }
    }

    /// The spelling that `-cl-std` takes.
    pub fn name(self) -> &'static str {
        ["CL1.2", "CL2.0", "CL3.0"][self as usize]
    }

    /// The value of `__OPENCL_C_VERSION__`.
    pub fn number(self) -> u32 {
        [120, 200, 300][self as usize]
    }
}

/// A device's answers to `#ifdef cl_khr_fp64` and the like.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct DeviceProfile {
    /// The value of `__OPENCL_VERSION__`.
    pub version: u32,
    /// The macros that it defines, as `NAME` for 1 or as `NAME=VALUE`: extensions, features,
    /// `__IMAGE_SUPPORT__` and its vendor's. A `__builtin_` name says that its compiler has that
    /// builtin.
    pub macros: Vec<String>,
}

impl DeviceProfile {
    /// Whether the device defines one of the macros that stand for `feature`.
    pub fn offers(&self, feature: Feature) -> bool {
        match feature {
            Feature::Vendor(name) => self.has(name),
            _ => feature.describe().2.iter().any(|name| self.has(name)),
        }
    }

    /// Whether the device defines `name`.
    pub fn has(&self, name: &str) -> bool {
        self.macros
            .iter()
            .any(|known| known.split('=').next() == Some(name))
    }
}

/// The settings of one check.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// The language version.
    pub standard: Standard,
    /// Names and values, as `-D` gives them.
    pub defines: Vec<(String, String)>,
    /// Names and values that also win over a `#define` in the source.
    pub overrides: Vec<(String, String)>,
    /// Where `#include` searches.
    pub include_dirs: Vec<String>,
    /// The names of the sources that may include only what is inside those directories.
    pub confined_sources: Vec<String>,
    /// Options that only the driver acts on.
    pub driver_options: Vec<String>,
    /// Lint levels; a later entry wins, and `None` names every lint that warns.
    pub lint_levels: Vec<(Option<Lint>, Level)>,
    /// The device to check for. Without one, every Khronos extension counts as present.
    pub device: Option<DeviceProfile>,
    /// Skip the lints that need analysis.
    pub skip_lints: bool,
    /// Also read the files that inactive `#include` lines name, since another device may want them.
    pub read_inactive_includes: bool,
}

const STANDARD_DRIVER_OPTIONS: &[&str] = &[
    "-cl-single-precision-constant",
    "-cl-denorms-are-zero",
    "-cl-fp32-correctly-rounded-divide-sqrt",
    "-cl-opt-disable",
    "-cl-strict-aliasing",
    "-cl-uniform-work-group-size",
    "-cl-no-subgroup-ifp",
    "-cl-mad-enable",
    "-cl-no-signed-zeros",
    "-cl-unsafe-math-optimizations",
    "-cl-finite-math-only",
    "-cl-fast-relaxed-math",
    "-cl-kernel-arg-info",
    "-w",
    "-Werror",
    "-g",
];
const VENDOR_PREFIXES: &[&str] = &[
    "-cl-nv-",
    "-cl-intel-",
    "-cl-amd-",
    "-cl-arm-",
    "-cl-qcom-",
    "-cl-ext=",
];

/// The name in the head of a macro's definition, which is `NAME` or `NAME(PARAMETERS)`.
pub fn macro_name(head: &str) -> &str {
    head.split('(').next().unwrap_or_default()
}

/// Checks that `head` is the head of a macro's definition, and holds no part of its body.
pub fn check_macro_head(head: &str) -> Result<(), String> {
    let is_letter = |c: char| c.is_alphanumeric() || c == '_';
    let is_in_list = |c: char| is_letter(c) || matches!(c, ',' | '.' | ' ' | '\t');
    let name = macro_name(head);
    let list = head[name.len()..].strip_prefix('(');
    let is_list = |list: &str| {
        list.strip_suffix(')')
            .is_some_and(|inside| inside.chars().all(is_in_list))
    };
    if name.is_empty() || !name.chars().all(is_letter) || !list.is_none_or(is_list) {
        return Err(format!(
            "`{head}` is not a valid macro name; write `NAME` or `NAME(a, b)`"
        ));
    }
    Ok(())
}

impl Options {
    /// Adds `NAME` or `NAME=VALUE`, as `-D` does.
    pub fn define(&mut self, definition: &str) -> Result<(), String> {
        let (name, value) = definition.split_once('=').unwrap_or((definition, "1"));
        let identifier = macro_name(name);
        if !identifier.starts_with(|c: char| c.is_alphabetic() || c == '_')
            || !identifier.chars().all(|c| c.is_alphanumeric() || c == '_')
        {
            return Err(format!("`{name}` is not a valid macro name"));
        }
        self.defines.push((name.to_owned(), value.to_owned()));
        Ok(())
    }

    /// Takes one compiler option, and its value from `rest` where that stands apart.
    pub fn apply(
        &mut self,
        option: &str,
        rest: &mut dyn Iterator<Item = String>,
    ) -> Result<(), String> {
        let mut value = |attached: &str| match attached {
            "" => rest
                .next()
                .ok_or_else(|| format!("`{option}` needs a value")),
            _ => Ok(attached.to_owned()),
        };
        if option.contains('\0') {
            return Err("an option holds a NUL character".to_owned());
        } else if let Some(attached) = option.strip_prefix("-D") {
            self.define(&value(attached)?)?;
        } else if let Some(attached) = option.strip_prefix("-I") {
            self.include_dirs.push(value(attached)?);
        } else if let Some(version) = option.strip_prefix("-cl-std=") {
            self.standard = Standard::parse(version)?;
        } else if STANDARD_DRIVER_OPTIONS.contains(&option)
            || VENDOR_PREFIXES.iter().any(|p| option.starts_with(p))
        {
            self.driver_options.push(option.to_owned());
        } else {
            let known = STANDARD_DRIVER_OPTIONS
                .iter()
                .copied()
                .filter(|known| known.len() > 2);
            return Err(match closest(option, known) {
                Some(meant) => format!("unknown option `{option}`; did you mean `{meant}`?"),
                None => format!("unknown option `{option}`"),
            });
        }
        Ok(())
    }

    /// Takes a string of options as `clBuildProgram` does. Options outside the standard's `-cl-`
    /// family go to the driver unread.
    pub fn apply_all(&mut self, options: &str) -> Result<(), String> {
        let mut quoted = false;
        let words = options.split(|c: char| {
            quoted ^= c == '"';
            c.is_whitespace() && !quoted
        });
        let mut words = words
            .filter(|word| !word.is_empty())
            .map(|word| word.replace('"', ""));
        while let Some(word) = words.next() {
            let standard_family = ["-cl", "--cl", "-D", "-I"]
                .iter()
                .any(|prefix| word.starts_with(prefix));
            match self.apply(&word, &mut words) {
                Err(error) if !standard_family && word.starts_with('-') && error.ends_with('`') => {
                    self.driver_options.push(word)
                }
                result => result?,
            }
        }
        Ok(())
    }

    /// Whether `option` is among the driver options.
    pub fn has_driver_option(&self, option: &str) -> bool {
        self.driver_options.iter().any(|given| given == option)
    }

    /// Without a device, everything is on offer.
    pub(crate) fn offers(&self, feature: Feature) -> bool {
        self.device
            .as_ref()
            .is_none_or(|device| device.offers(feature))
    }

    /// Whether pointers without an address space are generic rather than private.
    pub(crate) fn has_generic_space(&self) -> bool {
        self.has_feature("__opencl_c_generic_address_space")
    }

    /// Whether a part of OpenCL C 2.0 that 3.0 made optional is present.
    pub(crate) fn has_feature(&self, feature: &str) -> bool {
        match self.standard {
            Standard::Cl12 => false,
            Standard::Cl20 => true,
            Standard::Cl30 => self
                .device
                .as_ref()
                .is_none_or(|device| device.has(feature)),
        }
    }

    pub(crate) fn level(&self, lint: Lint) -> Level {
        let named = self
            .lint_levels
            .iter()
            .rev()
            .find(|(named, _)| *named == Some(lint));
        let all = self
            .lint_levels
            .iter()
            .rev()
            .find(|(named, _)| named.is_none());
        named.or(all).map_or(Level::Warn, |&(_, level)| level)
    }
}

/// Where `#include` gets files.
pub trait Files: Sync {
    /// The text of the file at `path`.
    fn read(&self, path: &str) -> io::Result<String>;
}

/// Files on disk, with relative paths taken from a directory.
#[derive(Clone, Debug, Default)]
pub struct Disk(pub PathBuf);

impl Files for Disk {
    fn read(&self, path: &str) -> io::Result<String> {
        use io::Read;
        let file = std::fs::File::open(self.0.join(path))?;
        let limit = crate::base::limits::SOURCE_BYTES as u64;
        let mut bytes = Vec::with_capacity(file.metadata()?.len().min(limit) as usize + 1);
        if file.take(limit + 1).read_to_end(&mut bytes)? as u64 > limit {
            return Err(io::Error::other(format!(
                "it is larger than the limit of {} MiB",
                limit >> 20
            )));
        }
        Ok(crate::base::text::encoding::decode(&bytes))
    }
}

/// Paths and texts held in memory.
impl Files for &[(&str, &str)] {
    fn read(&self, path: &str) -> io::Result<String> {
        let found = self.iter().find(|(name, _)| *name == path);
        found
            .map(|(_, text)| (*text).to_owned())
            .ok_or_else(|| io::ErrorKind::NotFound.into())
    }
}
