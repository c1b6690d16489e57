//! All that the checker needs to read a program, on any device and with any defines.

use crate::target::info::DeviceInfo;
use crate::{Error, Result};
use cl_check::{Options, Severity, Source, Standard, Unit};

/// Pairs of a name and a value, sorted by name.
pub type Defines = [(String, String)];

/// A source's name, its text, and the marks that map its lines to those of the user's file.
type EmbeddedSource = (&'static str, &'static str, &'static [(u32, u32)]);

/// A definition as the macro writes it.
#[allow(missing_docs)]
pub struct Embedded {
    pub sources: &'static [EmbeddedSource],
    pub included: &'static [(&'static str, &'static str)],
    pub standard: &'static str,
    pub defines: &'static [(&'static str, &'static str)],
    pub include_dirs: &'static [&'static str],
    pub driver_options: &'static [&'static str],
}

/// Launches share one through an `Arc`. A device keeps its builds for as long as that lives.
pub struct Definition {
    pub sources: Vec<Source>,
    /// The paths and texts of the files that it may include.
    included: Vec<(String, String)>,
    options: Options,
}

fn owned(texts: &[&str]) -> Vec<String> {
    texts.iter().map(|&text| text.to_owned()).collect()
}

fn owned_pairs(pairs: &[(&str, &str)]) -> Vec<(String, String)> {
    let own = |&(name, text): &(&str, &str)| (name.to_owned(), text.to_owned());
    pairs.iter().map(own).collect()
}

impl Definition {
    pub fn new(embedded: &Embedded) -> Self {
        let mut sources = Vec::new();
        for &(name, text, line_marks) in embedded.sources {
            sources.push(Source {
                line_marks: line_marks.to_vec(),
                ..Source::new(name, text)
            });
        }
        Self {
            sources,
            included: owned_pairs(embedded.included),
            options: Options {
                // The macro wrote the name of a standard.
                standard: Standard::parse(embedded.standard).unwrap_or_default(),
                defines: owned_pairs(embedded.defines),
                include_dirs: owned(embedded.include_dirs),
                driver_options: owned(embedded.driver_options),
                skip_lints: true,
                ..Options::default()
            },
        }
    }

    pub fn build_options(&self) -> String {
        let mut options = self.options.driver_options.clone();
        // 1.2 is every driver's default, and when it is named, PoCL 5 cannot link `wait_group_events`.
        if self.options.standard != Standard::Cl12 {
            options.insert(0, format!("-cl-std={}", self.options.standard.name()));
        }
        options.join(" ")
    }

    /// Runs the front end, for one device or for one that has everything.
    pub fn check(&self, device: Option<&DeviceInfo>, defines: &Defines) -> Result<Unit> {
        let is_letter = |c: char| c.is_alphanumeric() || c == '_';
        for (name, _) in defines {
            if name.is_empty() || !name.chars().all(is_letter) {
                return Err(Error::Source(format!(
                    "`.define` was given `{name}`, which is not a valid macro name"
                )));
            }
        }
        let options = Options {
            overrides: defines.to_vec(),
            device: device.map(|device| device.profile.clone()),
            ..self.options.clone()
        };
        let mut included = Vec::new();
        for (path, text) in &self.included {
            included.push((path.as_str(), text.as_str()));
        }
        let checked = cl_check::check(self.sources.clone(), &options, &&included[..], |unit| unit);

        if let Some(unit) = checked.output {
            if let [name, ..] = unit.unused_overrides() {
                return Err(Error::Source(format!(
                    "`.define` was given `{name}`, but the source never mentions that name"
                )));
            } else if unit.accepted() {
                return Ok(unit);
            }
        }
        let name = device.map_or("any device", |device| &device.name);
        let mut message = format!("the source has errors on {name}");
        for (name, value) in defines {
            message += &format!(", with {name} = {value}");
        }
        message += ":\n";
        for diagnostic in &checked.diagnostics {
            if diagnostic.severity == Severity::Error {
                message += &diagnostic.human(false);
            }
        }
        Err(Error::Source(message.trim_end().to_owned()))
    }
}
