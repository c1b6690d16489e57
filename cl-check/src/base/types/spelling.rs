//! Types written as OpenCL C.

use super::{CONST, DEVICE_SIZED, Kind, RESTRICT, Scalar, Space, Type, Types, VOLATILE};
use crate::base::text::symbol::{Interner, sym};

impl Types {
    /// The type as a message names it.
    pub fn spell(&self, ty: Type, names: &Interner) -> String {
        let record_name = |ty| {
            let record = self.record(ty)?;
            let keyword = if record.is_union { "union" } else { "struct" };
            Some(match (record.alias, record.tag) {
                (sym::NONE, sym::NONE) => format!("{keyword} {{...}}"),
                (sym::NONE, tag) => format!("{keyword} {}", names.text(tag)),
                (alias, _) => names.text(alias).to_owned(),
            })
        };
        self.declare(ty, String::new(), &record_name)
            .replace(" *", "*")
    }

    /// A declaration of `declarator` with this type. `rename` gives the names of records, and of any
    /// other type that it wants spelled its own way.
    pub fn declare(
        &self,
        ty: Type,
        declarator: String,
        rename: &dyn Fn(Type) -> Option<String>,
    ) -> String {
        let mut qualifiers = String::new();
        if !matches!(
            ty.space,
            Space::Unspecified | Space::Private | Space::Generic
        ) {
            qualifiers = format!("{} ", ty.space.name());
        }
        for (flag, keyword) in [
            (CONST, "const "),
            (VOLATILE, "volatile "),
            (RESTRICT, "restrict "),
        ] {
            if ty.flags & flag != 0 {
                qualifiers += keyword;
            }
        }
        let base = match (rename(ty), self.kind(ty)) {
            (Some(name), _) => name,
            (_, Kind::Pointer(target)) => {
                let pointer = if qualifiers.is_empty() {
                    format!("*{declarator}")
                } else {
                    format!("* {qualifiers}{declarator}")
                };
                let binds_tighter =
                    matches!(self.kind(target), Kind::Array(..) | Kind::Function(_));
                return self.declare(
                    target,
                    if binds_tighter {
                        format!("({})", pointer.trim_end())
                    } else {
                        pointer
                    },
                    rename,
                );
            }
            (_, Kind::Array(element, length)) => {
                let length = length.map_or(String::new(), |length| length.to_string());
                return self.declare(
                    element.within(ty),
                    format!("{declarator}[{length}]"),
                    rename,
                );
            }
            (_, Kind::Function(_)) => "function".to_owned(),
            (_, Kind::Error | Kind::Record(_)) => "_".to_owned(),
            (_, Kind::Void) => "void".to_owned(),
            (_, Kind::Number(Scalar::Ulong, 1)) if ty.flags & DEVICE_SIZED != 0 => {
                "size_t".to_owned()
            }
            (_, Kind::Number(scalar, 1)) => scalar.name().to_owned(),
            (_, Kind::Number(scalar, lanes)) => format!("{}{lanes}", scalar.name()),
            (_, Kind::Image(kind, access)) => format!("{} {}", access.name(), kind.name()),
            (_, Kind::Sampler) => "sampler_t".to_owned(),
            (_, Kind::Event) => "event_t".to_owned(),
            (_, Kind::Atomic(Scalar::Bool)) => "atomic_flag".to_owned(),
            (_, Kind::Atomic(scalar)) => format!("atomic_{}", scalar.name()),
        };
        let space = if declarator.is_empty() || declarator.starts_with('[') {
            ""
        } else {
            " "
        };
        format!("{qualifiers}{base}{space}{declarator}")
            .trim_end()
            .to_owned()
    }
}
