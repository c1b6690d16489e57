//! The types from `types(..)`, and the checks that they fit their structs.

use super::code::{ALLOW, Code, RT};
use super::rust_type::describe;
use crate::field_names;
use crate::input::FIELD_ORDER;
use crate::report::Report;
use cl_check::{Level, RecordShape, Shape, closest};
use proc_macro::Span;
use proc_macro2::{Ident, TokenStream};
use std::collections::BTreeMap;
use std::sync::Arc;

pub struct Given {
    pub c_name: String,
    span: Span,
    /// The hole of its Rust type, and that type as text.
    pub hole: String,
    spelling: String,
    /// The structs that it was found to stand for.
    pub records: Vec<Arc<RecordShape>>,
}

impl Given {
    pub fn new(name: &Ident, ty: &TokenStream, code: &mut Code) -> Self {
        Self {
            c_name: name.to_string(),
            span: name.span().unwrap(),
            hole: code.hole(ty.clone().into()),
            spelling: ty.to_string().replace(" :: ", "::"),
            records: Vec::new(),
        }
    }

    pub fn report_unused<'a>(&self, used: impl Iterator<Item = &'a str>, report: &mut Report) {
        let mut message = format!("no kernel parameter uses a struct `{}`", self.c_name);
        if let Some(meant) = closest(&self.c_name, used) {
            message += &format!("; did you mean `{meant}`?");
        }
        report.error(self.span, &message);
    }

    pub fn write_checks(&self, field_order: Level, code: &mut Code) {
        for record in &self.records {
            let fingerprint = Shape::Record(record.clone()).fingerprint();
            let panic = self.panic(&self.mismatch(record), code);
            code.push(&format!(
                "const _: () = if <{} as {RT}::DeviceType>::LAYOUT != {fingerprint} {{ {panic} }};",
                self.hole
            ));
            if field_order != Level::Allow && !record.is_union && record.fields.len() > 1 {
                self.write_order_check(record, field_order, code);
            }
        }
    }

    fn panic(&self, message: &str, code: &mut Code) -> String {
        code.located(&format!("::core::panic!(\"{{}}\", {message:?})"), self.span)
    }

    fn mismatch(&self, record: &RecordShape) -> String {
        let mut message = format!(
            "`{}` does not match `{}` in OpenCL C, which has {} bytes and these fields:",
            self.spelling, self.c_name, record.size
        );
        for field in &record.fields {
            message += &format!(
                "\n  at byte {}, {}: {}",
                field.offset,
                field.name,
                describe(&field.shape)
            );
        }
        message
    }

    /// Only rustc knows the type's fields, so a constant chooses between two items, of which one is
    /// deprecated.
    fn write_order_check(&self, record: &Arc<RecordShape>, level: Level, code: &mut Code) {
        let names: Vec<&str> = record.fields.iter().map(|field| &*field.name).collect();
        let message = format!(
            "`{}` has fields of the same names as `{}` in OpenCL C, but in another order, so their \
             values are swapped [{FIELD_ORDER}]\nhelp: the order in OpenCL C is {}",
            self.spelling,
            self.c_name,
            names.join(", ")
        );
        let condition = self.is_reordered(record);
        let check = if level == Level::Deny {
            format!("if {condition} {{ {} }}", self.panic(&message, code))
        } else {
            format!(
                "struct __Types<const IS_REORDERED: bool>; \
                 impl __Types<false> {{ const {FIELD_ORDER}: () = (); }} \
                 impl __Types<true> {{ #[deprecated(note = {message:?})] const {FIELD_ORDER}: () = (); }} \
                 const __IS_REORDERED: bool = {condition}; {}",
                code.located(
                    &format!("__Types::<__IS_REORDERED>::{FIELD_ORDER}"),
                    self.span
                )
            )
        };
        code.push(&format!("{ALLOW} const _: () = {{ {check} }};"));
    }

    /// The expression for whether the layouts agree, and yet a name is at two different places.
    fn is_reordered(&self, record: &Arc<RecordShape>) -> String {
        let mut places: BTreeMap<u64, Vec<usize>> = BTreeMap::new();
        for (place, field) in record.fields.iter().enumerate() {
            let name = field_names::number(&field.name);
            places.entry(name).or_default().push(place);
        }
        let mut arms = String::new();
        for (name, places) in places {
            // `m` and `M` have one number, and so have all anonymous members.
            if let [place] = places[..] {
                arms += &format!("{name} => __found |= __place != {place},");
            }
        }
        format!(
            "{{ let __names = <{ty} as {RT}::DeviceType>::FIELD_NAMES; \
                let mut __place = 0; let mut __found = false; \
                while __place < __names.len() {{ \
                    match __names[__place] {{ {arms} _ => __found |= false }} __place += 1; \
                }} \
                __found && <{ty} as {RT}::DeviceType>::LAYOUT == {fingerprint} }}",
            ty = self.hole,
            fingerprint = Shape::Record(record.clone()).fingerprint(),
        )
    }
}
