//! Makes a program at run time, from the macro's options.

use crate::program::define;
use crate::program::definition::Definition;
use crate::program::review::Review;
use crate::{Error, Program, Result};
use cl_check::{Disk, Files, Level, Lint, Options, Source, Standard, check_macro_head};
use std::fmt::Display;
use std::path::Path;

/// The options of `cl_kernel!`, for a program that is made at run time. Paths are relative to the
/// current directory. A wrong option is an error of [`build`](Self::build).
#[derive(Clone, Debug, Default)]
#[must_use = "`build` makes the program"]
pub struct ProgramBuilder {
    sources: Vec<Source>,
    /// The positions of the sources that are files, which have no text yet.
    files: Vec<usize>,
    options: Options,
    /// What was wrong with the first option that was.
    mistake: Option<String>,
}

impl Program {
    /// Checks OpenCL C as `cl_kernel!` does. It needs no device, and reads no file.
    pub fn from_source(text: impl AsRef<str>) -> Result<Self> {
        Self::builder().source(text).build()
    }

    /// Starts a program that has options, files or several sources.
    pub fn builder() -> ProgramBuilder {
        ProgramBuilder::default()
    }
}

fn unicode(path: &Path) -> Result<String, String> {
    let text = path.to_str().map(str::to_owned);
    text.ok_or_else(|| format!("the path `{}` is not Unicode", path.display()))
}

impl ProgramBuilder {
    fn with(mut self, option: impl FnOnce(&mut Self) -> Result<(), String>) -> Self {
        let mistake = option(&mut self).err();
        self.mistake = self.mistake.or(mistake);
        self
    }

    /// Adds code from a string, which messages call `<source>`. It can include only files inside the
    /// directories given to [`include`](Self::include).
    pub fn source(self, text: impl AsRef<str>) -> Self {
        let name = match self.options.confined_sources.len() {
            0 => "<source>".to_owned(),
            earlier => format!("<source {}>", earlier + 1),
        };
        self.named_source(&name, text)
    }

    /// Like [`source`](Self::source), with a name for messages.
    pub fn named_source(mut self, name: &str, text: impl AsRef<str>) -> Self {
        self.sources.push(Source::new(name, text.as_ref()));
        self.options.confined_sources.push(name.to_owned());
        self
    }

    /// Adds code from a file.
    pub fn file(self, path: impl AsRef<Path>) -> Self {
        self.with(|builder| {
            let source = Source::new(unicode(path.as_ref())?, "");
            builder.files.push(builder.sources.len());
            builder.sources.push(source);
            Ok(())
        })
    }

    /// Sets the language version: `CL1.2`, which is the default, `CL2.0` or `CL3.0`.
    pub fn std(self, version: &str) -> Self {
        self.with(|builder| {
            builder.options.standard = Standard::parse(version)?;
            Ok(())
        })
    }

    /// Adds a directory that `#include` searches.
    pub fn include(self, directory: impl AsRef<Path>) -> Self {
        self.with(|builder| {
            let directory = unicode(directory.as_ref())?;
            builder.options.include_dirs.push(directory);
            Ok(())
        })
    }

    /// Defines a macro, as `-D` does. The name and the value are as for
    /// [`Launch::define`](crate::Launch::define).
    pub fn define<V: Display>(self, name: &str, value: V) -> Self {
        self.with(|builder| {
            check_macro_head(name)?;
            let define = (name.to_owned(), define::text(value));
            builder.options.defines.push(define);
            Ok(())
        })
    }

    /// Adds options as `clBuildProgram` takes them.
    pub fn options(self, options: &str) -> Self {
        self.with(|builder| builder.options.apply_all(options))
    }

    fn level(self, lint: &str, level: Level) -> Self {
        self.with(|builder| {
            let lint = Lint::parse(lint)?;
            builder.options.lint_levels.push((lint, level));
            Ok(())
        })
    }

    /// Silences a lint; `warnings` names them all.
    pub fn allow(self, lint: &str) -> Self {
        self.level(lint, Level::Allow)
    }

    /// Makes a lint a warning.
    pub fn warn(self, lint: &str) -> Self {
        self.level(lint, Level::Warn)
    }

    /// Makes a lint an error.
    pub fn deny(self, lint: &str) -> Self {
        self.level(lint, Level::Deny)
    }

    /// Reads the files and checks the program. A device builds it at its first launch.
    pub fn build(mut self) -> Result<Program> {
        if let Some(mistake) = self.mistake {
            return Err(Error::InvalidArgument(mistake));
        }
        let disk = Disk::default();
        for &index in &self.files {
            let Source { name, text, .. } = &mut self.sources[index];
            *text = disk.read(name).map_err(|error| {
                Error::InvalidArgument(format!("cannot read `{name}`: {error}"))
            })?;
        }

        let mut definition = Definition::from_parts(self.sources, self.options);
        let review = Review::new(definition.read_includes(&disk))?;
        if review.kernels.is_empty() {
            return Err(no_kernel(&review));
        }
        Ok(Program::reviewed(definition, &self.files, review))
    }
}

fn no_kernel(review: &Review) -> Error {
    let help = match review.last_helper() {
        Some(name) => format!("to launch `{name}`, write `kernel void {name}(..)`"),
        None => "a kernel is a function such as `kernel void name(global float* x) { .. }`".into(),
    };
    Error::Source(format!(
        "error: this program has no kernel\n  = help: {help}"
    ))
}
