//! Types in a copy. `const` is left out, since the copy sets its variables after declaring them.

use crate::base::feature::Feature;
use crate::base::options::Options;
use crate::base::types::{Kind, Record, Scalar, Space, Type, Types, VOLATILE};
use crate::emit::writer::layout_assertion;
use std::collections::BTreeSet;

pub struct Names<'a> {
    types: &'a Types,
    /// Without fp64, a driver takes the literal `0.5` as a float, and has no `double` to keep it in.
    has_double: bool,
    /// The types that have a typedef, by their ids and alignments.
    defined: BTreeSet<(u32, u8)>,
    definitions: String,
}

/// The attribute for a declaration that asks for an alignment.
pub fn alignment(bytes: u64) -> String {
    if bytes == 0 {
        String::new()
    } else {
        format!(" __attribute__((aligned({bytes})))")
    }
}

impl<'a> Names<'a> {
    pub fn new(types: &'a Types, options: &Options) -> Self {
        let has_double = options
            .device
            .as_ref()
            .is_none_or(|device| device.offers(Feature::Fp64));
        Self {
            types,
            has_double,
            defined: BTreeSet::new(),
            definitions: String::new(),
        }
    }

    /// The typedefs of all that has been named, each after those that it needs.
    pub fn definitions(&self) -> &str {
        &self.definitions
    }

    /// The scalar as the device has it.
    pub fn scalar(&self, scalar: Scalar) -> Scalar {
        if scalar == Scalar::Double && !self.has_double {
            Scalar::Float
        } else {
            scalar
        }
    }

    /// The type of a value.
    pub fn name(&mut self, ty: Type) -> String {
        self.declare(ty.value(), "")
    }

    /// Declares `declarator` as an object. A private one gets no address space.
    pub fn declare(&mut self, ty: Type, declarator: &str) -> String {
        let space = if ty.space == Space::Private {
            Space::Unspecified
        } else {
            ty.space
        };
        self.qualified(ty.in_space(space), declarator)
    }

    /// The type of a pointer to an object of this type.
    pub fn pointer_to(&mut self, target: Type) -> String {
        let binds_tighter = self.types.element(target).is_some();
        self.qualified(target, if binds_tighter { "(*)" } else { "*" })
    }

    pub fn qualified(&mut self, ty: Type, declarator: &str) -> String {
        let space = if ty.space == Space::Generic {
            ""
        } else {
            ty.space.name()
        };
        let volatile = if ty.flags & VOLATILE != 0 {
            "volatile"
        } else {
            ""
        };
        let base = match self.types.kind(ty) {
            _ if ty.align != 0 => self.typedef(ty),
            Kind::Pointer(target) => {
                let pointer = format!("*{volatile} {declarator}");
                let pointer = if self.types.element(target).is_some() {
                    format!("({pointer})")
                } else {
                    pointer
                };
                return self.qualified(target, pointer.trim_end());
            }
            Kind::Array(element, length) => {
                let length = length.map_or(String::new(), |length| length.to_string());
                return self.qualified(element.within(ty), &format!("{declarator}[{length}]"));
            }
            Kind::Record(id) if self.types.records[id as usize].is_complete => self.typedef(ty),
            Kind::Number(scalar, 1) => self.scalar(scalar).name().to_owned(),
            Kind::Number(scalar, lanes) => format!("{}{lanes}", self.scalar(scalar).name()),
            Kind::Image(kind, access) => format!("{} {}", access.name(), kind.name()),
            Kind::Sampler => "sampler_t".to_owned(),
            Kind::Event => "event_t".to_owned(),
            Kind::Atomic(Scalar::Bool) => "atomic_flag".to_owned(),
            Kind::Atomic(scalar) => format!("atomic_{}", scalar.name()),
            Kind::Void | Kind::Record(_) | Kind::Function(_) | Kind::Error => "void".to_owned(),
        };
        let words = [space, volatile, &base, declarator];
        words
            .into_iter()
            .filter(|word| !word.is_empty())
            .collect::<Vec<_>>()
            .join(" ")
    }

    /// The name of a record, or of a type with an alignment of its own.
    fn typedef(&mut self, ty: Type) -> String {
        let name = format!("__clk_type{}_{}", ty.id, ty.align);
        if !self.defined.insert((ty.id, ty.align)) {
            return name;
        }
        let definition = match self.types.record(ty) {
            Some(record) if ty.align == 0 => self.record(record, &name),
            _ => {
                let natural = self.qualified(
                    Type {
                        align: 0,
                        ..ty.value()
                    },
                    &name,
                );
                format!("typedef {natural}{};\n", alignment(self.types.align(ty)))
            }
        };
        self.definitions += &definition;
        name
    }

    fn record(&mut self, record: &Record, name: &str) -> String {
        let mut fields = String::new();
        for (index, field) in record.fields.iter().enumerate() {
            fields += &self.qualified(field.ty, &format!("f{index}"));
            if field.align != self.types.align(field.ty) {
                fields += &format!(" __attribute__((packed, aligned({})))", field.align);
            }
            fields += "; ";
        }
        let keyword = if record.is_union { "union" } else { "struct" };
        let offsets = record
            .fields
            .iter()
            .enumerate()
            .skip(1)
            .take(100)
            .map(|(index, field)| (format!("f{index}"), field.offset));
        let assertion = layout_assertion(self.definitions.len(), name, record.size, offsets);
        format!(
            "typedef {keyword}{} {{ {fields}}} {name};\n{assertion}\n",
            alignment(record.align)
        )
    }
}
