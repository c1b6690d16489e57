//! What code generation needs to know of a checked program, as data that can leave the checker's
//! thread.

use cl_check::{CheckedAccess, Coverage, Generics, KernelConstant, Location, Parameter};
use cl_check::{Shape, Unit, Unsafety, parse_type_name};

/// Accesses listed in the docs of one function.
const LISTED_ACCESSES: usize = 24;

#[derive(Default)]
pub struct Interface {
    pub kernels: Vec<Kernel>,
    /// The last function that is not a kernel.
    pub last_helper: Option<(String, Location)>,
    pub is_accepted: bool,
    /// The Rust constants that the source never mentions.
    pub unused_constants: Vec<String>,
    /// The type of each generic parameter, or `None` if the source has no struct of that name.
    pub choices: Vec<Option<Shape>>,
}

pub struct Kernel {
    pub name: String,
    pub location: Location,
    pub docs: String,
    pub parameters: Vec<Parameter>,
    pub constants: Vec<KernelConstant>,
    pub safety: Safety,
    /// In a generic program: a number that differs between the instances in which the kernel does.
    pub digest: u64,
    /// In a generic program: the word that each parameter's type is written with.
    pub type_words: Vec<String>,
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
    /// It has a safe launch, and the docs list the accesses of another instance.
    Screened,
    Unsafe(Unsafety),
}

impl Interface {
    pub fn of(program: Unit) -> Self {
        Self::new(&program, safety)
    }

    pub fn of_instance(program: Unit, generics: &Generics, instance: usize) -> Self {
        let mut interface = Self::new(&program, if instance == 0 { safety } else { screened });
        let sources = program.kernels().zip(program.digests());
        for (kernel, (source, digest)) in interface.kernels.iter_mut().zip(sources) {
            kernel.digest = digest;
            kernel.type_words = source.type_words().map(String::from).collect();
        }
        for name in generics.types(instance) {
            interface.choices.push(match parse_type_name(name) {
                Some((scalar, lanes)) => Some(Shape::Number(scalar, lanes)),
                None => program.record(name),
            });
        }
        interface
    }

    fn new(program: &Unit, safety: fn(cl_check::Kernel) -> Safety) -> Self {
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
            digest: 0,
            type_words: Vec::new(),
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
            is_accepted: program.accepted(),
            unused_constants: program.unused_overrides().to_vec(),
            choices: Vec::new(),
        }
    }
}

fn screened(kernel: cl_check::Kernel) -> Safety {
    kernel
        .screen()
        .map_or_else(Safety::Unsafe, |()| Safety::Screened)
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
