//! What a `cl_kernel!` call takes from Rust: the types of its generic parameters.

use cl_check::{GenericParameter, Generics};

/// As the macro writes it.
pub struct RustSide {
    /// Each parameter's name and types.
    pub generics: &'static [(&'static str, &'static [&'static str])],
}

impl RustSide {
    pub(crate) const NONE: Self = Self { generics: &[] };

    pub(crate) fn generics(&self) -> Generics {
        let parameter = |&(name, types): &(&str, &[&str])| GenericParameter {
            name: name.to_owned(),
            types: types.iter().map(|&ty| ty.to_owned()).collect(),
        };
        Generics(self.generics.iter().map(parameter).collect())
    }
}
