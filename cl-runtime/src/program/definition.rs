//! All that the checker needs to read a program, on any device and with any defines.

use super::keepers::Keepers;
use super::review::render_errors;
use super::rust_side::RustSide;
use crate::target::info::DeviceInfo;
use crate::{Error, Result};
use cl_check::{Checked, Files, Level, Lint, Options, Source, Standard, Unit};
use cl_check::{check_macro_head, macro_name};
use std::hash::{Hash, Hasher};

/// Pairs of a macro's head, such as `N` or `F(x)`, and its body, sorted by the macro's name.
pub type Defines = [(String, String)];

/// A source's name, its text, and the marks that map its lines to those of the user's file.
type EmbeddedSource = (&'static str, &'static str, &'static [(u32, u32)]);

/// A definition as the macro writes it.
#[allow(missing_docs)]
#[derive(Clone, Copy)]
pub struct Embedded {
    pub sources: &'static [EmbeddedSource],
    pub included: &'static [(&'static str, &'static str)],
    pub standard: &'static str,
    pub defines: &'static [(&'static str, &'static str)],
    pub include_dirs: &'static [&'static str],
    pub driver_options: &'static [&'static str],
    pub lint_levels: &'static [(Option<Lint>, Level)],
    /// The positions of the sources that are files.
    pub files: &'static [usize],
    /// What their paths, and those of the included files, are relative to.
    pub directory: &'static str,
}

/// Launches share one through an `Arc`. A device keeps its builds for as long as that lives.
pub struct Definition {
    pub sources: Vec<Source>,
    /// The paths and texts of the files that it may include.
    pub included: Vec<(String, String)>,
    options: Options,
    /// For messages: what it has from Rust, as in `, with T = float`.
    pub circumstances: String,
    /// The devices that have builds of it, and the census.
    pub keepers: Keepers,
}

/// What decides the code that it gives, wherever in their files its sources stand.
impl Hash for Definition {
    fn hash<H: Hasher>(&self, state: &mut H) {
        for source in &self.sources {
            source.text.hash(state);
        }
        self.included.hash(state);
        self.options.defines.hash(state);
        self.options.overrides.hash(state);
        self.build_options().hash(state);
    }
}

fn owned(texts: &[&str]) -> Vec<String> {
    texts.iter().map(|&text| text.to_owned()).collect()
}

fn owned_pairs(pairs: &[(&str, &str)]) -> Vec<(String, String)> {
    let own = |&(name, text): &(&str, &str)| (name.to_owned(), text.to_owned());
    pairs.iter().map(own).collect()
}

impl Definition {
    pub fn new(embedded: &Embedded, rust_side: &RustSide, instance: usize) -> Self {
        let mut sources = Vec::new();
        for &(name, text, line_marks) in embedded.sources {
            sources.push(Source {
                line_marks: line_marks.to_vec(),
                ..Source::new(name, text)
            });
        }
        let generics = rust_side.generics();
        let options = Options {
            // The macro wrote the name of a standard.
            standard: Standard::parse(embedded.standard).unwrap_or_default(),
            defines: [owned_pairs(embedded.defines), generics.defines(instance)].concat(),
            overrides: rust_side.constant_macros(),
            include_dirs: owned(embedded.include_dirs),
            driver_options: owned(embedded.driver_options),
            lint_levels: embedded.lint_levels.to_vec(),
            ..Options::default()
        };
        Self {
            included: owned_pairs(embedded.included),
            circumstances: rust_side.circumstances(instance),
            ..Self::from_parts(sources, options)
        }
    }

    /// It has no included files until [`Self::read_includes`].
    pub fn from_parts(sources: Vec<Source>, options: Options) -> Self {
        Self {
            sources,
            included: Vec::new(),
            options,
            circumstances: String::new(),
            keepers: Keepers::default(),
        }
    }

    /// The same options with other sources, and no included files yet.
    pub fn with_sources(&self, sources: Vec<Source>) -> Self {
        Self {
            circumstances: self.circumstances.clone(),
            ..Self::from_parts(sources, self.options.clone())
        }
    }

    /// The name of its first source.
    pub fn name(&self) -> &str {
        self.sources.first().map_or("", |source| &source.name)
    }

    /// Checks it as `cargo build` does, and keeps the files that any device may include.
    pub fn read_includes(&mut self, files: &dyn Files) -> Checked<Unit> {
        let options = Options {
            read_inactive_includes: true,
            ..self.options.clone()
        };
        let mut checked = cl_check::check(self.sources.clone(), &options, files, |unit| unit);
        self.included = std::mem::take(&mut checked.included);
        checked
    }

    /// Checks it as `cargo build` does, with the files that it has kept.
    pub fn review(&self) -> Checked<Unit> {
        self.run_front_end(&self.options)
    }

    fn run_front_end(&self, options: &Options) -> Checked<Unit> {
        let mut included = Vec::new();
        for (path, text) in &self.included {
            included.push((path.as_str(), text.as_str()));
        }
        cl_check::check(self.sources.clone(), options, &&included[..], |unit| unit)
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
        for (head, _) in defines {
            check_macro_head(head).map_err(|why| Error::Source(format!("in `.define`, {why}")))?;
        }
        // A define wins over the Rust constant of its name.
        let is_given = |name: &str| defines.iter().any(|(head, _)| macro_name(head) == name);
        let mut overrides = self.options.overrides.clone();
        overrides.retain(|(name, _)| !is_given(name));
        overrides.extend_from_slice(defines);
        let checked = self.run_front_end(&Options {
            overrides,
            device: device.map(|device| device.profile.clone()),
            lint_levels: Vec::new(),
            skip_lints: true,
            ..self.options.clone()
        });

        if let Some(unit) = checked.output {
            let mut unused = unit.unused_overrides().iter();
            if let Some(name) = unused.find(|head| is_given(macro_name(head))) {
                return Err(Error::Source(format!(
                    "`.define` was given `{name}`, but the source never mentions that name"
                )));
            } else if unit.accepted() {
                return Ok(unit);
            }
        }
        let name = device.map_or("any device", |device| &device.name);
        let mut message = format!("the source has errors on {name}{}", self.circumstances);
        for (name, value) in defines {
            message += &format!(", with {name} = {value}");
        }
        let errors = render_errors(&checked.diagnostics);
        Err(Error::Source(format!("{message}:\n{errors}")))
    }
}
