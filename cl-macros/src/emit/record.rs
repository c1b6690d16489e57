//! The Rust definition of a struct or union.

use super::code::{ALLOW, Code, RT};
use super::docs;
use super::layout::Plan;
use super::names::Names;
use super::rust_type::Type;
use crate::field_names;
use cl_check::{RecordShape, Shape};
use std::sync::Arc;

pub struct Field {
    pub name: String,
    pub ty: Type,
}

pub struct Record {
    pub shape: Arc<RecordShape>,
    pub name: String,
    pub fields: Vec<Field>,
    pub field_names: Names,
    pub plan: Plan,
    pub generic: Option<Generic>,
}

/// What a record has whose fields' types change with generic parameters.
pub struct Generic {
    /// `<T: Real>`
    pub parameters: String,
    /// `<T>`
    pub arguments: String,
    /// The expression for its fingerprint.
    pub fingerprint: String,
    /// Its shape for each list of arguments, such as `<f32>`.
    pub instances: Vec<(String, Arc<RecordShape>)>,
}

/// The names of a record, before the types of its fields are known.
pub struct Draft {
    /// The name that it asks for.
    pub name: String,
    pub fields: Vec<String>,
    pub field_names: Names,
}

impl Draft {
    /// The name for a field's type that has none.
    pub fn fallback_for(&self, field: &str) -> String {
        let [owner, field] = [&self.name, field].map(|name| name.trim_start_matches("r#"));
        format!("{owner}_{field}")
    }
}

impl Record {
    /// A record without a name gets `fallback`.
    pub fn draft(shape: &RecordShape, fallback: &str) -> Draft {
        let mut field_names = Names::default();
        let mut anonymous = 0..;
        let c_names = shape.fields.iter().map(|field| match field.name.as_str() {
            "" => format!("anonymous{}", anonymous.next().unwrap_or(0)),
            name => name.to_owned(),
        });
        Draft {
            name: if shape.name.is_empty() {
                fallback
            } else {
                &shape.name
            }
            .to_owned(),
            fields: field_names.distinct(c_names),
            field_names,
        }
    }

    pub fn ty(&self) -> Type {
        let align = if self.generic.is_some() {
            1
        } else {
            self.plan.align
        };
        Type {
            is_pod: self.is_pod(),
            has_eq: self.has_eq(),
            is_foreign: self.fields.iter().any(|field| field.ty.is_foreign),
            ..Type::of_record(&self.path(), align)
        }
    }

    /// Its name, with any generic arguments.
    pub fn path(&self) -> String {
        let arguments = self.generic.as_ref().map_or("", |one| &one.arguments);
        format!("{}{arguments}", self.name)
    }

    fn parameters(&self) -> &str {
        self.generic.as_ref().map_or("", |one| &one.parameters)
    }

    /// Its shape for each list of generic arguments.
    fn instances(&self) -> Vec<(&str, &RecordShape)> {
        match &self.generic {
            Some(generic) => generic
                .instances
                .iter()
                .map(|(list, shape)| (&**list, &**shape))
                .collect(),
            None => vec![("", &self.shape)],
        }
    }

    /// Rust has no empty unions.
    fn is_union(&self) -> bool {
        self.shape.is_union && !self.fields.is_empty()
    }

    fn is_pod(&self) -> bool {
        let is_full = |(_, shape): (&str, &RecordShape)| {
            let mut sizes = shape.fields.iter().map(|field| field.shape.size());
            if self.is_union() {
                return sizes.all(|size| size == shape.size);
            }
            let with_padding = sizes.chain(self.plan.padding.iter().copied());
            with_padding.fold(0, u64::saturating_add) == shape.size
        };
        self.fields.iter().all(|field| field.ty.is_pod) && self.instances().into_iter().all(is_full)
    }

    fn has_eq(&self) -> bool {
        !self.is_union() && self.fields.iter().all(|field| field.ty.has_eq)
    }

    pub fn write(&mut self, assert_layout: bool, code: &mut Code) {
        code.push(&self.definition());
        let name = self.path();
        let parameters = self.parameters();
        let fingerprint = match &self.generic {
            Some(generic) => generic.fingerprint.clone(),
            None => Shape::Record(self.shape.clone()).fingerprint().to_string(),
        };
        let names = self.field_names();
        let mut items = format!(
            "unsafe impl{parameters} {RT}::DeviceType for {name} {{ \
                const LAYOUT: u64 = {fingerprint}; \
                const FIELD_NAMES: {RT}::__private::FieldNames = {names}; \
             }} \
             unsafe impl{parameters} {RT}::bytemuck::Zeroable for {name} {{}} \
             impl{parameters} ::core::default::Default for {name} {{ \
                #[inline] fn default() -> Self {{ {RT}::__private::zeroed() }} }}"
        );
        if self.is_pod() {
            items += &format!("unsafe impl{parameters} {RT}::bytemuck::Pod for {name} {{}}");
        }
        items += &self.debug();
        if self.has_eq() {
            items += &self.partial_eq();
        }
        if assert_layout {
            for (arguments, shape) in self.instances() {
                items += &self.assertion(arguments, shape);
            }
        }
        code.push(&format!("{ALLOW} const _: () = {{ {items} }};"));
    }

    fn field_names(&self) -> String {
        let mut entries = String::new();
        for (field, shape) in self.fields.iter().zip(&self.shape.fields) {
            let inner = match shape.shape.innermost() {
                Shape::Record(_) => format!("<{} as {RT}::DeviceType>::FIELD_NAMES", field.ty.name),
                _ => format!("{RT}::__private::FieldNames::NONE"),
            };
            entries += &format!("({}, {inner}),", field_names::number(&shape.name));
        }
        format!("{RT}::__private::FieldNames(&[{entries}])")
    }

    fn definition(&mut self) -> String {
        let mut body = String::new();
        for (index, &bytes) in self.plan.padding.iter().enumerate() {
            if bytes > 0 {
                let name = self.field_names.fresh(&format!("_padding{index}"));
                body += &format!(
                    "#[doc = \"Padding; fill it with `..Default::default()`.\"] pub {name}: [u8; {bytes}],"
                );
            }
            if let (Some(field), Some(shape)) =
                (self.fields.get(index), self.shape.fields.get(index))
            {
                let fallback = match self.generic {
                    Some(_) => format!("`{}` in OpenCL C.", shape.name),
                    None => format!("At byte {}.", shape.offset),
                };
                let docs = docs::attribute(&shape.docs, &fallback);
                let ty = if self.plan.is_packed {
                    &field.ty.packed_name
                } else {
                    &field.ty.name
                };
                body += &format!("{docs} pub {}: {ty},", field.name);
            }
        }
        let (name, align, keyword) = (
            &self.name,
            self.plan.align,
            if self.is_union() { "union" } else { "struct" },
        );
        let repr = if self.plan.is_packed {
            format!("C, packed({align})")
        } else if self
            .fields
            .iter()
            .any(|field| field.ty.align.natural == align && !field.ty.is_foreign)
        {
            "C".to_owned()
        } else {
            format!("C, align({align})")
        };
        let fallback = match self.generic {
            Some(_) => format!("A generic OpenCL C {keyword}."),
            None => format!("An OpenCL C {keyword} of {} bytes.", self.shape.size),
        };
        let docs = docs::attribute(&self.shape.docs, &fallback);
        let parameters = self.parameters();
        format!(
            "{docs} {ALLOW} #[derive(::core::clone::Clone, ::core::marker::Copy)] #[repr({repr})] \
             pub {keyword} {name}{parameters} {{ {body} }}"
        )
    }

    /// A field of `owner`; in a packed record a copy, since it cannot be borrowed.
    fn read(&self, owner: &str, field: &Field) -> String {
        if self.plan.is_packed {
            format!("&{{ {owner}.{} }}", field.name)
        } else {
            format!("&{owner}.{}", field.name)
        }
    }

    /// Makes an implementation depend on the user's own types having the trait. The binder keeps
    /// that from being an error where they do not.
    fn bounds(&self, name: &str) -> String {
        let foreign = self
            .fields
            .iter()
            .filter(|field| field.ty.is_foreign && !self.is_union());
        foreign
            .map(|field| format!("for<'x> {}: {name},", field.ty.name))
            .collect()
    }

    fn debug(&self) -> String {
        let entry = |field: &Field| {
            format!(
                ".field({:?}, {})",
                field.name.trim_start_matches("r#"),
                self.read("self", field)
            )
        };
        let rest = if self.is_union() {
            ".finish_non_exhaustive()".to_owned()
        } else {
            self.fields.iter().map(entry).collect::<String>() + ".finish()"
        };
        format!(
            "impl{} ::core::fmt::Debug for {} where {} {{ \
                fn fmt(&self, __f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {{ \
                __f.debug_struct({:?}){rest} }} \
            }}",
            self.parameters(),
            self.path(),
            self.bounds("::core::fmt::Debug"),
            self.name.trim_start_matches("r#"),
        )
    }

    fn partial_eq(&self) -> String {
        let equal = |field| {
            format!(
                "&& {} == {}",
                self.read("self", field),
                self.read("__other", field)
            )
        };
        format!(
            "impl{} ::core::cmp::PartialEq for {} where {} {{ \
                #[inline] fn eq(&self, __other: &Self) -> bool {{ true {} }} }}",
            self.parameters(),
            self.path(),
            self.bounds("::core::cmp::PartialEq"),
            self.fields.iter().map(equal).collect::<String>(),
        )
    }

    fn assertion(&self, arguments: &str, shape: &RecordShape) -> String {
        let name = &self.name;
        let mut condition = format!(
            "::core::mem::size_of::<{name}{arguments}>() == {}",
            shape.size
        );
        for (field, shape) in self.fields.iter().zip(&shape.fields) {
            condition += &format!(
                "&& ::core::mem::offset_of!({name}{arguments}, {}) == {}",
                field.name, shape.offset
            );
        }
        format!(
            "::core::assert!({condition}, \"Rust lays `{name}` out differently from OpenCL C\");"
        )
    }
}
