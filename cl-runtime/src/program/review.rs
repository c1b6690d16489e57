//! What `cargo build` would learn of a program: its errors, its warnings and its kernels.

use crate::{Error, Result};
use cl_check::{Checked, Diagnostic, Parameter, Severity, Unit, Unsafety};

/// A program without errors, as a device that has everything sees it.
pub struct Review {
    unit: Unit,
    pub warnings: Vec<Diagnostic>,
    pub kernels: Vec<Declaration>,
}

pub struct Declaration {
    pub name: String,
    pub parameters: Vec<Parameter>,
}

/// The errors among them, as the compiler prints them.
pub fn render_errors(diagnostics: &[Diagnostic]) -> String {
    let mut text = String::new();
    for diagnostic in diagnostics {
        if diagnostic.severity == Severity::Error {
            text += &diagnostic.human(false);
        }
    }
    text.trim_end().to_owned()
}

impl Review {
    pub fn new(checked: Checked<Unit>) -> Result<Self> {
        let Some(unit) = checked.output.filter(Unit::accepted) else {
            return Err(Error::Source(render_errors(&checked.diagnostics)));
        };
        let declare = |kernel: cl_check::Kernel| Declaration {
            name: kernel.name().to_owned(),
            parameters: kernel.parameters(),
        };
        let kernels = unit.inspect(|unit| unit.kernels().map(declare).collect());
        Ok(Self {
            kernels: kernels.map_err(Error::Source)?,
            warnings: checked.diagnostics,
            unit,
        })
    }

    /// The name of the last function that is not a kernel.
    pub fn last_helper(&self) -> Option<&str> {
        self.unit.helpers().last().map(|(name, _)| name)
    }

    /// Analyses the kernel at a position. It is an error if that has no safe launch.
    pub fn check_safe_launch(&self, index: usize) -> Result<()> {
        let analyse = |unit: &Unit| unit.kernels().nth(index)?.bounds().err();
        match self.unit.inspect(analyse).map_err(Error::Source)? {
            None => Ok(()),
            Some(Unsafety { location, reason }) => Err(Error::Source(format!(
                "`{}` has no safe launch: {reason}, at {}:{}",
                self.kernels[index].name, location.file, location.line
            ))),
        }
    }
}
