//! The builtin functions. A name's overloads are expanded when a program first calls it.

#[cfg(test)]
mod against_clang;
mod behaviour;
mod computed;
pub mod constants;
mod pattern;
pub mod portable;
mod table;
pub mod vendors;

pub use behaviour::{Behaviour, Group, Memory, PURE, Role, Varies};

use crate::base::options::{Options, Standard};
use crate::base::types::{Type, Types};
use pattern::Expander;
use std::sync::OnceLock;
use table::Family;

/// A builtin that the program names.
pub struct Builtin {
    pub name: String,
    pub behaviour: Behaviour,
    pub overloads: Box<[Overload]>,
}

#[derive(Clone, Copy)]
pub struct Overload {
    /// The result, then the parameters.
    pub types: [Type; 7],
    pub len: u8,
    /// A bit for each of `types` whose argument must be a constant.
    pub constants: u8,
}

impl Default for Overload {
    fn default() -> Self {
        Self {
            types: [Type::ERROR; 7],
            len: 0,
            constants: 0,
        }
    }
}

impl Overload {
    fn new(types: &[Type]) -> Self {
        let mut overload = Self::default();
        types.iter().for_each(|&ty| overload.push(ty));
        overload
    }

    #[inline(always)]
    fn push(&mut self, ty: Type) {
        self.types[self.len as usize] = ty;
        self.len += 1;
    }

    pub fn result(&self) -> Type {
        self.types[0]
    }

    pub fn parameters(&self) -> &[Type] {
        &self.types[1..self.len as usize]
    }
}

/// A name, its family, and whether it needs OpenCL C 2.0.
type Entry = (&'static str, &'static Family, bool);

/// The table's names by first letter.
fn index() -> &'static [Vec<Entry>; 32] {
    static INDEX: OnceLock<[Vec<Entry>; 32]> = OnceLock::new();
    INDEX.get_or_init(|| {
        let mut index = [const { Vec::new() }; 32];
        for (families, from_2_0) in [
            (table::FROM_1_2, false),
            (table::FROM_2_0, true),
            (table::SUB_GROUPS, false),
        ] {
            for family in families {
                for name in family.names.split(' ') {
                    index[name.as_bytes()[0] as usize % 32].push((name, family, from_2_0));
                }
            }
        }
        index
    })
}

/// A later version's entry replaces an earlier one's.
fn family(name: &str, standard: Standard) -> Option<&'static Family> {
    let mut entries = index()[*name.as_bytes().first()? as usize % 32].iter();
    entries
        .rfind(|entry| entry.0 == name && (!entry.2 || standard != Standard::Cl12))
        .map(|entry| entry.1)
}

/// The behaviour and overloads of the builtin `name`. Those that are checked by rule have no overloads.
pub fn find(
    name: &str,
    options: &Options,
    types: &mut Types,
) -> Option<(Behaviour, Vec<Overload>)> {
    let mut expander = Expander {
        types,
        has_generic_space: options.has_generic_space(),
        only_width: None,
        overloads: Vec::new(),
    };
    let behaviour = match family(name, options.standard) {
        Some(family) => {
            family
                .patterns
                .iter()
                .for_each(|pattern| expander.expand(pattern));
            family.behaviour
        }
        None if vendors::has_prefix(name) => expander.vendor(name, options.standard)?,
        None if name.starts_with(portable::PREFIX) => {
            expander.portable(&name[portable::PREFIX.len()..])?
        }
        None if name == "printf" => table::PRINT,
        None if matches!(name, "to_global" | "to_local" | "to_private")
            && options.has_generic_space() =>
        {
            behaviour::UNSTATED
        }
        None if reinterpretation(name, expander.types).is_some() => PURE.role(Role::Reinterpret),
        None => expander.computed(name, options.standard)?,
    };
    Some((behaviour, expander.overloads))
}

/// The type that `as_type` gives.
pub fn reinterpretation(name: &str, types: &mut Types) -> Option<Type> {
    let target = name.strip_prefix("as_")?;
    constants::find_type(target, Standard::Cl12, types)
        .filter(|ty| ty.as_number().is_some() && target != "cl_mem_fence_flags")
}

/// Whether `name` is a builtin in this or a later version, without expanding its overloads where that can be helped.
pub fn exists(name: &str, standard: Standard) -> bool {
    let may_be_computed = [
        "convert_", "as_", "vload", "vstore", "shuffle", "printf", "read_", "write_", "get_", "to_",
    ]
    .iter()
    .any(|prefix| name.starts_with(prefix));
    family(name, standard).is_some()
        || (may_be_computed || vendors::has_prefix(name))
            && find(
                name,
                &Options {
                    standard,
                    ..Options::default()
                },
                &mut Types::new(),
            )
            .is_some()
}

/// The answer to `__has_builtin`. It is no for one that would cost a kernel its safe launch.
pub fn is_offered(name: &str, options: &Options) -> bool {
    let Some((behaviour, _)) = find(name, options, &mut Types::new()) else {
        return false;
    };
    if name.starts_with(vendors::GCN_PREFIX) {
        return options
            .device
            .as_ref()
            .is_some_and(|device| device.has(name));
    }
    name.starts_with(portable::PREFIX)
        && behaviour.memory != Memory::Unstated
        && behaviour.needs.is_none()
}

pub fn is_unsupported(name: &str) -> bool {
    table::UNSUPPORTED.split(' ').any(|known| known == name)
}

/// The names of the builtins, with the commonest conversions, loads and stores.
pub fn names() -> Vec<String> {
    let listed = index()
        .iter()
        .flatten()
        .map(|entry| entry.0)
        .chain(table::COMPUTED_NAMES.split(' '))
        .chain(vendors::names())
        .map(str::to_owned)
        .chain(portable::names());
    let widths = ["2", "3", "4", "8", "16"].into_iter();
    let transfers = widths.flat_map(|lanes| {
        [
            "vload",
            "vstore",
            "vload_half",
            "vstore_half",
            "vloada_half",
            "vstorea_half",
        ]
        .map(|verb| format!("{verb}{lanes}"))
    });
    let types = constants::type_names()
        .into_iter()
        .filter(|name| crate::base::types::parse_type_name(name).is_some());
    let conversions = types.flat_map(|ty| {
        [
            format!("convert_{ty}"),
            format!("convert_{ty}_sat"),
            format!("as_{ty}"),
        ]
    });
    listed.chain(transfers).chain(conversions).collect()
}
