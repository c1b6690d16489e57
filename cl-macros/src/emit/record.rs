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
}

impl Record {
    /// Rust has no empty unions.
    fn is_union(&self) -> bool {
        self.shape.is_union && !self.fields.is_empty()
    }

    pub fn is_pod(&self) -> bool {
        let mut sizes = self.shape.fields.iter().map(|field| field.shape.size());
        let is_full = if self.is_union() {
            sizes.all(|size| size == self.shape.size)
        } else {
            sizes
                .chain(self.plan.padding.iter().copied())
                .fold(0, u64::saturating_add)
                == self.shape.size
        };
        is_full && self.fields.iter().all(|field| field.ty.is_pod)
    }

    pub fn has_eq(&self) -> bool {
        !self.is_union() && self.fields.iter().all(|field| field.ty.has_eq)
    }

    pub fn write(&mut self, assert_layout: bool, code: &mut Code) {
        code.push(&self.definition());
        let (name, fingerprint) = (&self.name, Shape::Record(self.shape.clone()).fingerprint());
        let names = self.shape.fields.iter();
        let names: Vec<u64> = names
            .map(|field| field_names::number(&field.name))
            .collect();
        let mut items = format!(
            "unsafe impl {RT}::DeviceType for {name} {{ \
                const LAYOUT: u64 = {fingerprint}; const FIELD_NAMES: &'static [u64] = &{names:?}; \
             }} \
             unsafe impl {RT}::bytemuck::Zeroable for {name} {{}} \
             impl ::core::default::Default for {name} {{ #[inline] fn default() -> Self {{ {RT}::__private::zeroed() }} }}"
        );
        if self.is_pod() {
            items += &format!("unsafe impl {RT}::bytemuck::Pod for {name} {{}}");
        }
        items += &self.debug();
        if self.has_eq() {
            items += &self.partial_eq();
        }
        if assert_layout {
            items += &self.assertion();
        }
        code.push(&format!("{ALLOW} const _: () = {{ {items} }};"));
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
                let docs = docs::attribute(&shape.docs, &format!("At byte {}.", shape.offset));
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
        let docs = docs::attribute(
            &self.shape.docs,
            &format!("An OpenCL C {keyword} of {} bytes.", self.shape.size),
        );
        format!(
            "{docs} {ALLOW} #[derive(::core::clone::Clone, ::core::marker::Copy)] #[repr({repr})] \
             pub {keyword} {name} {{ {body} }}"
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

    /// Makes an implementation depend on the user's own types having the trait. The binder keeps that from being
    /// an error where they do not.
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
            "impl ::core::fmt::Debug for {} where {} {{ \
                fn fmt(&self, __f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {{ __f.debug_struct({:?}){rest} }} \
            }}",
            self.name,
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
            "impl ::core::cmp::PartialEq for {} where {} {{ #[inline] fn eq(&self, __other: &Self) -> bool {{ true {} }} }}",
            self.name,
            self.bounds("::core::cmp::PartialEq"),
            self.fields.iter().map(equal).collect::<String>(),
        )
    }

    fn assertion(&self) -> String {
        let name = &self.name;
        let mut condition = format!("::core::mem::size_of::<{name}>() == {}", self.shape.size);
        for (field, shape) in self.fields.iter().zip(&self.shape.fields) {
            condition += &format!(
                "&& ::core::mem::offset_of!({name}, {}) == {}",
                field.name, shape.offset
            );
        }
        format!(
            "::core::assert!({condition}, \"Rust lays `{name}` out differently from OpenCL C\");"
        )
    }
}
