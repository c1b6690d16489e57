//! What code generation needs to know of a checked program, as data that can leave the checker's thread.

use cl_check::{CheckedAccess, Coverage, KernelConstant, Location, Parameter, Unit, Unsafety};

/// Accesses listed in the docs of one function.
const LISTED_ACCESSES: usize = 24;

#[derive(Default)]
pub struct Interface {
    pub kernels: Vec<Kernel>,
    /// The last function that is not a kernel.
    pub last_helper: Option<(String, Location)>,
}

pub struct Kernel {
    pub name: String,
    pub location: Location,
    pub docs: String,
    pub parameters: Vec<Parameter>,
    pub constants: Vec<KernelConstant>,
    pub safety: Safety,
}

pub enum Safety {
    /// The program has errors.
    Unknown,
    /// It has a safe launch. The costliest accesses come first, and `unlisted` more are left out.
    Safe {
        summary: String,
        accesses: Vec<CheckedAccess>,
        unlisted: usize,
    },
    Unsafe(Unsafety),
}

impl Interface {
    pub fn of(program: Unit) -> Self {
        let kernel = |kernel: cl_check::Kernel| Kernel {
            name: kernel.name().to_owned(),
            location: kernel.location(),
            docs: kernel.docs(),
            parameters: kernel.parameters(),
            constants: kernel.constants(),
            safety: if program.accepted() {
                safety(kernel)
            } else {
                Safety::Unknown
            },
        };
        let kernels: Vec<Kernel> = program.kernels().map(kernel).collect();
        let last_helper = if kernels.is_empty() {
            program.helpers().last()
        } else {
            None
        };
        Self {
            kernels,
            last_helper: last_helper.map(|(name, location)| (name.to_owned(), location)),
        }
    }
}

fn safety(kernel: cl_check::Kernel) -> Safety {
    match kernel.bounds() {
        Err(unsafety) => Safety::Unsafe(unsafety),
        Ok(bounds) => {
            let mut accesses: Vec<CheckedAccess> = bounds.accesses().collect();
            accesses.sort_by_key(|access| std::cmp::Reverse::<Coverage>(access.coverage));
            let unlisted = accesses.len().saturating_sub(LISTED_ACCESSES);
            accesses.truncate(LISTED_ACCESSES);
            Safety::Safe {
                summary: bounds.summary(),
                accesses,
                unlisted,
            }
        }
    }
}
