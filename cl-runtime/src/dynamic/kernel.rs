//! A kernel that is found by its name.

use super::Parameter;
use crate::{Error, Program, Result};
use cl_check::closest;
use std::fmt;
use std::sync::Arc;

/// How many kernels the error for an unknown name lists.
const LISTED_KERNELS: usize = 12;

/// A kernel from [`Program::kernel`], whose arguments are checked when it is launched. It keeps its
/// program alive, and prints as its signature.
///
/// In `Launch<'a, AnyKernel>`, or `Launch<'a>` for short, it stands for any kernel at all.
#[derive(Clone)]
pub struct AnyKernel(Arc<Found>);

struct Found {
    program: Program,
    name: String,
    /// Its position among the program's kernels.
    index: usize,
    parameters: Vec<Parameter>,
}

impl Program {
    /// The kernel of this name.
    pub fn kernel(&self, name: impl AsRef<str>) -> Result<AnyKernel> {
        let name = name.as_ref();
        let kernels = &self.review()?.kernels;
        let names = kernels.iter().map(|kernel| kernel.name.as_str());
        if let Some(index) = names.clone().position(|known| known == name) {
            return self.kernel_at(index);
        }
        let help = match closest(name, names.clone()) {
            Some(meant) => format!("did you mean `{meant}`?"),
            None => {
                let listed: Vec<&str> = names.take(LISTED_KERNELS).collect();
                match kernels.len() - listed.len() {
                    0 => format!("it has `{}`", listed.join("`, `")),
                    more => format!("it has `{}` and {more} more", listed.join("`, `")),
                }
            }
        };
        Err(Error::InvalidArgument(format!(
            "the program has no kernel `{name}`; {help}"
        )))
    }

    /// Its kernels, in the order of the source.
    pub fn kernels(&self) -> Result<Vec<AnyKernel>> {
        let count = self.review()?.kernels.len();
        (0..count).map(|index| self.kernel_at(index)).collect()
    }

    fn kernel_at(&self, index: usize) -> Result<AnyKernel> {
        let declared = &self.review()?.kernels[index];
        Ok(AnyKernel(Arc::new(Found {
            program: self.clone(),
            name: declared.name.clone(),
            index,
            parameters: declared.parameters.iter().map(Parameter::new).collect(),
        })))
    }
}

impl AnyKernel {
    /// Its name in the source.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// Its parameters, with conditionals on the device answered with yes.
    pub fn parameters(&self) -> &[Parameter] {
        &self.0.parameters
    }

    /// The program that it is part of.
    pub fn program(&self) -> &Program {
        &self.0.program
    }

    /// Analyses it without a device. If it has no safe launch, the error says why.
    pub fn check_safe_launch(&self) -> Result<()> {
        self.program().review()?.check_safe_launch(self.index())
    }

    pub(crate) fn index(&self) -> usize {
        self.0.index
    }
}

impl fmt::Display for AnyKernel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parameters = self.parameters().iter().map(Parameter::declaration);
        let parameters: Vec<&str> = parameters.collect();
        write!(f, "kernel void {}({})", self.name(), parameters.join(", "))
    }
}

impl fmt::Debug for AnyKernel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "AnyKernel({self})")
    }
}
