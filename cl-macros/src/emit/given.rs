//! The types from `types(..)`, and the checks that they fit their structs.

use super::code::{ALLOW, Code, RT};
use super::rust_type::{Type, describe};
use crate::field_names;
use crate::input::FIELD_ORDER;
use crate::report::Report;
use cl_check::{Level, RecordShape, Shape, closest};
use proc_macro::Span;
use proc_macro2::{Ident, TokenStream};
use std::collections::{HashMap, HashSet};
use std::sync::Arc;

pub struct Given {
    pub c_name: String,
    span: Span,
    /// The hole of its Rust type, and that type as text.
    hole: String,
    spelling: String,
    uses: Vec<Use>,
    /// A generic parameter that the struct changes with, and that the Rust type does not name.
    pub unmentioned: Option<String>,
}

/// A struct that it was found to stand for.
struct Use {
    record: Arc<RecordShape>,
    /// For one instance of a generic struct: the items that give the parameters their types, and
    /// the words for that.
    aliases: String,
    label: String,
}

/// A struct whose fields' order is checked: the given one, or one inside it.
struct Part<'a> {
    record: &'a RecordShape,
    /// The calls that lead from the given type's field names to this one's.
    steps: String,
    /// The same way in OpenCL C, as in `centre.offset`.
    path: String,
}

/// Each distinct struct once, but for those that have a check of their own.
fn parts<'a>(whole: &'a RecordShape, all: &[Given]) -> Vec<Part<'a>> {
    let mut parts = Vec::new();
    let mut seen = HashSet::new();
    let mut pending = vec![Part {
        record: whole,
        steps: String::new(),
        path: String::new(),
    }];
    while let Some(part) = pending.pop() {
        for (position, field) in part.record.fields.iter().enumerate() {
            if let Shape::Record(inner) = field.shape.innermost()
                && !all.iter().any(|given| given.is_for(inner))
                && seen.insert(inner.id)
            {
                let path = format!("{}.{}", part.path, field.name);
                pending.push(Part {
                    record: inner,
                    steps: format!("{}.inside({position})", part.steps),
                    path: path.trim_matches('.').to_owned(),
                });
            }
        }
        if !part.record.is_union && part.record.fields.len() > 1 {
            parts.push(part);
        }
    }
    parts
}

/// Without the spaces that stand between all tokens.
fn tidy(ty: &TokenStream) -> String {
    let mut text = ty.to_string().replace(" :: ", "::").replace("< ", "<");
    for mark in ["<", ">", ","] {
        text = text.replace(&format!(" {mark}"), mark);
    }
    text
}

impl Given {
    pub fn new(name: &Ident, ty: &TokenStream, code: &mut Code) -> Self {
        Self {
            c_name: name.to_string(),
            span: name.span().unwrap(),
            hole: code.hole(ty.clone().into()),
            spelling: tidy(ty),
            uses: Vec::new(),
            unmentioned: None,
        }
    }

    pub fn ty(&self, align: u64) -> Type {
        Type {
            is_pod: false,
            is_foreign: true,
            ..Type::of_record(&self.hole, align)
        }
    }

    pub fn is_for(&self, record: &RecordShape) -> bool {
        self.c_name == record.name || self.c_name == record.tag
    }

    pub fn mentions(&self, name: &str) -> bool {
        let mut words = self
            .spelling
            .split(|c: char| !c.is_alphanumeric() && c != '_');
        words.any(|word| word == name)
    }

    pub fn stand_for(&mut self, record: &Arc<RecordShape>) {
        self.stand_for_instance(record, String::new(), String::new());
    }

    pub fn stand_for_instance(
        &mut self,
        record: &Arc<RecordShape>,
        aliases: String,
        label: String,
    ) {
        self.uses.push(Use {
            record: record.clone(),
            aliases,
            label,
        });
    }

    pub fn is_unused(&self) -> bool {
        self.uses.is_empty()
    }

    pub fn report_unused<'a>(&self, used: impl Iterator<Item = &'a str>, report: &mut Report) {
        let mut message = format!("no kernel parameter uses a struct `{}`", self.c_name);
        if let Some(meant) = closest(&self.c_name, used) {
            message += &format!("; did you mean `{meant}`?");
        }
        report.error(self.span, &message);
    }

    pub fn write_checks(
        &self,
        field_order: Level,
        all: &[Self],
        code: &mut Code,
        report: &mut Report,
    ) {
        if let Some(parameter) = &self.unmentioned {
            let message = format!(
                "`{}` changes with `{parameter}`, but `{}` does not\n\
                 help: give a generic type, and write it with `<{parameter}>`",
                self.c_name, self.spelling
            );
            return report.error(self.span, &message);
        }
        // In one constant, so that the first instance that does not fit is the only error.
        let mut checks = String::new();
        for used in &self.uses {
            checks += &format!(
                "{{ {} if <{} as {RT}::DeviceType>::LAYOUT != {} {{ {} }} }}",
                used.aliases,
                self.hole,
                Shape::Record(used.record.clone()).fingerprint(),
                self.panic(&self.mismatch(used), code),
            );
        }
        code.push(&format!("const _: () = {{ {checks} }};"));
        if let Some(used) = self.uses.first()
            && field_order != Level::Allow
        {
            for part in parts(&used.record, all) {
                self.write_order_check(used, &part, field_order, code);
            }
        }
    }

    fn panic(&self, message: &str, code: &mut Code) -> String {
        code.located(&format!("::core::panic!(\"{{}}\", {message:?})"), self.span)
    }

    fn mismatch(&self, Use { record, label, .. }: &Use) -> String {
        let instance = if label.is_empty() {
            String::new()
        } else {
            format!(" with {label}")
        };
        let mut message = format!(
            "`{}` does not match `{}` in OpenCL C{instance}, which has {} bytes and these fields:",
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
    fn write_order_check(&self, used: &Use, part: &Part, level: Level, code: &mut Code) {
        let aliases = &used.aliases;
        let fields = part.record.fields.iter();
        let names: Vec<&str> = fields.map(|field| &*field.name).collect();
        let inside = match part.path.as_str() {
            "" => String::new(),
            path => format!(" inside `{path}`"),
        };
        let message = format!(
            "`{}` has fields of the same names as `{}` in OpenCL C{inside}, but in another order, \
             so their values are swapped [{FIELD_ORDER}]\nhelp: the order in OpenCL C is {}",
            self.spelling,
            self.c_name,
            names.join(", ")
        );
        let condition = self.is_reordered(&used.record, part);
        let check = if level == Level::Deny {
            format!("if {condition} {{ {} }}", self.panic(&message, code))
        } else {
            format!(
                "struct __Types<const IS_REORDERED: bool>; \
                 impl __Types<false> {{ const {FIELD_ORDER}: () = (); }} \
                 impl __Types<true> {{ #[deprecated(note = {message:?})] const {FIELD_ORDER}: \
                 () = (); }} \
                 const __IS_REORDERED: bool = {condition}; {}",
                code.located(
                    &format!("__Types::<__IS_REORDERED>::{FIELD_ORDER}"),
                    self.span
                )
            )
        };
        code.push(&format!("{ALLOW} const _: () = {{ {aliases} {check} }};"));
    }

    /// The expression for whether the layouts agree, and yet a name is at two different places.
    fn is_reordered(&self, whole: &Arc<RecordShape>, part: &Part) -> String {
        let names = part.record.fields.iter();
        let names: Vec<u64> = names
            .map(|field| field_names::number(&field.name))
            .collect();
        let mut counts: HashMap<u64, usize> = HashMap::new();
        for &name in &names {
            *counts.entry(name).or_default() += 1;
        }
        let mut arms = String::new();
        for (place, name) in names.iter().enumerate() {
            // `m` and `M` have one number, and so have all anonymous members.
            if counts[name] == 1 {
                arms += &format!("{name} => __found |= __place != {place},");
            }
        }
        format!(
            "{{ let __names = <{ty} as {RT}::DeviceType>::FIELD_NAMES{steps}.0; \
                let mut __place = 0; let mut __found = false; \
                while __place < __names.len() {{ \
                    match __names[__place].0 {{ {arms} _ => __found |= false }} __place += 1; \
                }} \
                __found && <{ty} as {RT}::DeviceType>::LAYOUT == {fingerprint} }}",
            ty = self.hole,
            steps = part.steps,
            fingerprint = Shape::Record(whole.clone()).fingerprint(),
        )
    }
}
