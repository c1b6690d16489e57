//! What the lints say of a program.

use crate::{Program, Result};
use cl_check::{Diagnostic, Lint};
use std::fmt;

/// A warning about a program's source. It prints as the compiler's would, with the line at fault.
#[derive(Clone, PartialEq)]
pub struct Warning(Diagnostic);

impl Program {
    /// The warnings that `cargo build` gives for such a program.
    pub fn warnings(&self) -> Result<Vec<Warning>> {
        let warnings = self.review()?.warnings.iter();
        Ok(warnings.cloned().map(Warning).collect())
    }
}

impl Warning {
    /// The name that `allow` and `deny` take, if it has one.
    pub fn lint(&self) -> Option<&'static str> {
        self.0.lint.map(Lint::name)
    }

    /// What is wrong, in one line.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// The path of the file, or the name of the source.
    pub fn file(&self) -> &str {
        &self.0.location.file
    }

    /// The line, from 1.
    pub fn line(&self) -> u32 {
        self.0.location.line
    }

    /// The column in characters, from 1.
    pub fn column(&self) -> u32 {
        self.0.location.column
    }
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.0.human(false).trim_end())
    }
}

impl fmt::Debug for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
