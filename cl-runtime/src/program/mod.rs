//! A program as `cl_kernel!` embeds it, and the way from there to a kernel on a device.

pub mod builds;
mod cache;
mod compile;
pub mod instance;
pub mod plan;

use crate::{Device, Error, Result};
use cl_check::{DeviceProfile, Options, Severity, Source, Standard, Unit};
use std::sync::OnceLock;

/// Pairs of a name and a value.
pub type Defines = Vec<(String, String)>;

/// A source's name, its text, and the marks that map its lines to those of the user's file.
type EmbeddedSource = (&'static str, &'static str, &'static [(u32, u32)]);

/// All that the macro gave the checker, so that it can run again for each device.
#[allow(missing_docs)]
pub struct Embedded {
    pub sources: &'static [EmbeddedSource],
    pub included: &'static [(&'static str, &'static str)],
    pub standard: &'static str,
    pub defines: &'static [(&'static str, &'static str)],
    pub include_dirs: &'static [&'static str],
    pub driver_options: &'static [&'static str],
}

/// What a generated function was generated from.
pub struct KernelSignature {
    /// The kernel's name in the source.
    pub name: &'static str,
    /// Its position among the program's kernels.
    pub index: usize,
    /// Each parameter's fingerprint, and whether the function takes it by `&mut`.
    pub parameters: &'static [(u64, bool)],
}

/// The program of one `cl_kernel!` call, which the option `program = NAME` gives a name.
pub struct Program {
    embedded: Embedded,
    source: OnceLock<String>,
}

impl Program {
    #[doc(hidden)]
    pub const fn __new(embedded: Embedded) -> Self {
        Self {
            embedded,
            source: OnceLock::new(),
        }
    }

    /// The preprocessed text, which any OpenCL host can build with [`Program::options`].
    ///
    /// Conditionals on the device, such as `#ifdef cl_khr_fp64`, are answered with yes.
    pub fn source(&self) -> &str {
        self.source.get_or_init(|| {
            self.check(None, &[], |unit| Ok(unit.driver_text().text))
                .unwrap_or_else(|error| format!("#error {:?}\n", error.to_string()))
        })
    }

    /// The build options that go with [`Program::source`].
    pub fn options(&self) -> String {
        // 1.2 is every driver's default, and when it is named, PoCL 5 cannot link `wait_group_events`.
        let standard = (self.embedded.standard != "CL1.2")
            .then(|| format!("-cl-std={}", self.embedded.standard));
        standard
            .as_deref()
            .iter()
            .chain(self.embedded.driver_options)
            .copied()
            .collect::<Vec<_>>()
            .join(" ")
    }

    /// Builds it now rather than at the first launch, with the guarded copies that safe launches
    /// always need, and stores the result in the binary cache.
    pub fn build(&'static self, device: &Device) -> Result<()> {
        let builds = &device.0.shared.builds;
        builds.specialization(self, &[]).build_all(device)?;
        builds.save();
        Ok(())
    }

    /// Runs the front end, for a device and with run-time defines, and hands the result to `then`.
    pub(crate) fn check<T: Send>(
        &self,
        device: Option<(&str, &DeviceProfile)>,
        overrides: &[(String, String)],
        then: impl FnOnce(Unit) -> Result<T> + Send,
    ) -> Result<T> {
        let embedded = &self.embedded;
        let owned = |texts: &[&str]| texts.iter().map(|&text| text.to_owned()).collect();
        let options = Options {
            standard: Standard::parse(embedded.standard).map_err(Error::Source)?,
            defines: embedded
                .defines
                .iter()
                .map(|&(name, value)| (name.to_owned(), value.to_owned()))
                .collect(),
            overrides: overrides.to_vec(),
            include_dirs: owned(embedded.include_dirs),
            driver_options: owned(embedded.driver_options),
            device: device.map(|device| device.1.clone()),
            skip_lints: true,
            ..Options::default()
        };
        if let Some((name, _)) = overrides.iter().find(|(name, _)| {
            name.is_empty() || !name.chars().all(|c| c.is_alphanumeric() || c == '_')
        }) {
            return Err(Error::Source(format!(
                "`.define` was given `{name}`, which is not a valid macro name"
            )));
        }
        let sources = embedded
            .sources
            .iter()
            .map(|&(name, text, marks)| Source {
                line_marks: marks.to_vec(),
                ..Source::new(name, text)
            })
            .collect();
        let checked = cl_check::check(sources, &options, &embedded.included, |unit| {
            match unit.unused_overrides() {
                [name, ..] => Some(Err(Error::Source(format!(
                    "`.define` was given `{name}`, but the source never mentions that name"
                )))),
                [] => unit.accepted().then(|| then(unit)),
            }
        });
        checked.output.flatten().unwrap_or_else(|| {
            let errors: String = checked
                .diagnostics
                .iter()
                .filter(|diagnostic| diagnostic.severity == Severity::Error)
                .map(|error| error.human(false))
                .collect();
            let defines: String = overrides
                .iter()
                .map(|(name, value)| format!(", with {name} = {value}"))
                .collect();
            Err(Error::Source(format!(
                "the source has errors on {}{defines}:\n{}",
                device.map_or("any device", |device| device.0),
                errors.trim_end()
            )))
        })
    }
}

impl std::fmt::Debug for Program {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Program")
            .field(&self.embedded.sources.first().map_or("", |source| source.0))
            .finish()
    }
}
