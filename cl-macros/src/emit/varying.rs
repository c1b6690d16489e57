//! One Rust type for what a parameter or a field is in all the instances of a call.
//!
//! The checker knows nothing of generic types; it sees each instance alone. So this compares them. A
//! type that is always the parameter's own is `T`, arrays and structs are compared part by part, and any
//! other difference becomes an associated type.

use super::generics::Spelling;
use super::layout::{self, FieldAlign};
use super::record::{Field, Generic, Record};
use super::rust_type::Type;
use super::traits::{Associated, Member, Traits};
use super::types::Types;
use super::{Call, code::RT};
use crate::instances::Parameters;
use crate::report::Report;
use cl_check::{RecordShape, Shape};
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

#[derive(Clone)]
pub struct Varying {
    pub ty: Type,
    /// Its alignment in Rust in each instance; empty if it is `ty`'s in all.
    aligns: Vec<u64>,
    /// The parameters that its name holds.
    pub mentions: Parameters,
    /// Those that rustc infers from a value of it.
    pub infers: Parameters,
    /// Its position among the associated types, if it is one.
    associated: Option<usize>,
}

/// What to call a type that has no name in Rust yet.
#[derive(Clone, Copy)]
pub struct Hint<'a> {
    /// The word that the source writes it with, or nothing.
    pub word: &'a str,
    /// Made from the names of the kernel and the parameter, or of the struct and the field.
    pub fallback: &'a str,
}

pub struct VaryingTypes<'a> {
    spelling: &'a Spelling<'a>,
    pub types: Types,
    pub traits: Traits<'a>,
    /// For each parameter, the key of its type in each instance.
    own_keys: Vec<Vec<u64>>,
    /// By the key in each instance.
    known: BTreeMap<Vec<u64>, Varying>,
}

impl Varying {
    pub fn fixed(ty: Type) -> Self {
        Self {
            ty,
            aligns: Vec::new(),
            mentions: Parameters::default(),
            infers: Parameters::default(),
            associated: None,
        }
    }

    /// A type of this name that is each of `types` in turn.
    fn one_of(name: String, types: &[&Type], mentions: Parameters) -> Self {
        Self {
            aligns: types.iter().map(|ty| ty.align.natural).collect(),
            mentions,
            ..Self::fixed(Type {
                is_pod: types.iter().all(|ty| ty.is_pod),
                has_eq: types.iter().all(|ty| ty.has_eq),
                is_foreign: types.iter().any(|ty| ty.is_foreign),
                ..Type::plain(name, 1)
            })
        }
    }

    fn align(&self, instance: usize) -> FieldAlign {
        self.aligns
            .get(instance)
            .map_or(self.ty.align, |&align| FieldAlign {
                natural: align,
                as_arrays: align,
            })
    }
}

impl<'a> VaryingTypes<'a> {
    pub fn new(call: &Call, spelling: &'a Spelling, mut types: Types, report: &mut Report) -> Self {
        let mut members = Vec::new();
        for parameter in 0..spelling.declared.len() {
            members.push(members_of(call, parameter, &mut types, report));
        }
        let traits = Traits::new(spelling, members);
        let mut own_keys = Vec::new();
        for parameter in 0..spelling.declared.len() {
            let key = |instance| types.key(&traits.member(parameter, instance).shape);
            own_keys.push((0..call.interfaces.len()).map(key).collect());
        }
        Self {
            spelling,
            types,
            traits,
            own_keys,
            known: BTreeMap::new(),
        }
    }

    /// The type that has these shapes, one in each instance.
    pub fn of(&mut self, shapes: &[&Shape], hint: Hint) -> Varying {
        if self.own_keys.is_empty() {
            return Varying::fixed(self.types.of(shapes[0], hint.fallback));
        }
        let keys: Vec<u64> = shapes.iter().map(|shape| self.types.key(shape)).collect();
        if let Some(known) = self.known.get(&keys) {
            return known.clone();
        }
        let changing = Parameters::changing(self.spelling.generics, &keys);
        let varying = if let Some(parameter) = self.own_keys.iter().position(|own| *own == keys) {
            self.parameter(parameter)
        } else if changing.is_empty() {
            Varying::fixed(self.types.of(shapes[0], hint.fallback))
        } else if let Some(array) = self.array(shapes, hint) {
            array
        } else if let Some(record) = self.record(shapes, changing, hint) {
            record
        } else {
            self.associated(shapes, changing, hint)
        };
        self.known.insert(keys, varying.clone());
        varying
    }

    /// A type for an argument from which rustc infers the parameter, where it cannot from `varying` itself.
    pub fn inverted(&mut self, varying: &Varying) -> Option<String> {
        let index = varying.associated?;
        let associated = &self.traits.associated[index];
        let (parameter, rest) = associated.changing.split_first();
        let distinct: BTreeSet<&String> = associated.types.iter().collect();
        if !rest.is_empty() || distinct.len() != self.traits.members[parameter].len() {
            return None;
        }
        let inverse = self.traits.inverse(associated);
        self.traits.associated[index].is_inverted = true;
        Some(format!("impl {inverse}<{}>", self.spelling.name(parameter)))
    }

    fn parameter(&self, parameter: usize) -> Varying {
        let instances = 0..self.spelling.generics.count();
        let types: Vec<&Type> = instances
            .map(|one| &self.traits.member(parameter, one).ty)
            .collect();
        let only = Parameters::only(parameter);
        Varying {
            infers: only,
            ..Varying::one_of(self.spelling.name(parameter), &types, only)
        }
    }

    fn array(&mut self, shapes: &[&Shape], hint: Hint) -> Option<Varying> {
        let &Shape::Array(_, length) = shapes[0] else {
            return None;
        };
        let mut elements = Vec::new();
        for shape in shapes {
            match shape {
                Shape::Array(element, own) if *own == length => elements.push(&**element),
                _ => return None,
            }
        }
        let element = self.of(&elements, hint);
        Some(Varying {
            ty: element.ty.clone().array(length),
            associated: None,
            ..element
        })
    }

    /// A generic struct, if the instances differ only in the types of its fields.
    fn record(&mut self, shapes: &[&Shape], changing: Parameters, hint: Hint) -> Option<Varying> {
        let records = namesakes(shapes)?;
        if let Some(given) = self.given(&records, changing) {
            return Some(given);
        }
        let first = records[0];
        let has_first_fields = |record: &&Arc<RecordShape>| {
            let names = record.fields.iter().map(|field| &field.name);
            names.eq(first.fields.iter().map(|field| &field.name))
        };
        if !records.iter().all(has_first_fields) {
            return None;
        }
        let mut draft = Record::draft(first, hint.fallback);
        let mut parts = Vec::new();
        for (index, field) in draft.fields.iter().enumerate() {
            let shapes: Vec<&Shape> = records.iter().map(|one| &one.fields[index].shape).collect();
            let fallback = &draft.fallback_for(field);
            parts.push(self.of(&shapes, Hint { word: "", fallback }));
        }
        let mut mentions = Parameters::default();
        for part in &parts {
            mentions |= part.mentions;
        }
        let aligns_in = |instance| parts.iter().map(|part| part.align(instance)).collect();
        let aligns: Vec<Vec<FieldAlign>> = (0..records.len()).map(aligns_in).collect();
        let (plan, aligns) = layout::common_plan(&records, &aligns)?;
        if !mentions.includes(changing) {
            return None;
        }

        let field = |(name, part): (String, Varying)| Field { name, ty: part.ty };
        let names = std::mem::take(&mut draft.fields).into_iter();
        let record = Record {
            shape: first.clone(),
            name: self.types.fresh_name(&draft.name),
            fields: names.zip(parts).map(field).collect(),
            field_names: draft.field_names,
            plan,
            generic: Some(self.generic(&records, mentions)),
        };
        let name = record.name.clone();
        let ty = self.types.add(record);
        for instance in changing.instances(self.spelling.generics) {
            let path = name.clone() + &self.traits.arguments_of(mentions, instance);
            let own = Type {
                has_eq: ty.has_eq,
                is_pod: ty.is_pod,
                is_foreign: ty.is_foreign,
                ..Type::of_record(&path, aligns[instance])
            };
            self.types.remember(records[instance], own);
        }
        Some(Varying {
            aligns,
            mentions,
            infers: mentions,
            ..Varying::fixed(ty)
        })
    }

    /// Makes the structs generic that all of these records hold, before each record is generated alone.
    fn inner_records(&mut self, records: &[&Arc<RecordShape>], hint: Hint) {
        let draft = Record::draft(records[0], hint.fallback);
        for (field, name) in records[0].fields.iter().zip(&draft.fields) {
            let mut shapes = Vec::new();
            for record in records {
                let namesake = record.fields.iter().find(|one| one.name == field.name);
                shapes.extend(namesake.map(|one| one.shape.innermost()));
            }
            if shapes.len() == records.len() && namesakes(&shapes).is_some() {
                let fallback = &draft.fallback_for(name);
                self.of(&shapes, Hint { word: "", fallback });
            }
        }
    }

    fn generic(&self, records: &[&Arc<RecordShape>], mentions: Parameters) -> Generic {
        let fingerprint =
            |record: &&Arc<_>| Shape::Record(Arc::clone(record)).fingerprint().to_string();
        let fingerprints: Vec<String> = records.iter().map(fingerprint).collect();
        let instances = mentions.instances(self.spelling.generics).into_iter();
        let instance = |one| {
            (
                self.traits.arguments_of(mentions, one),
                records[one].clone(),
            )
        };
        Generic {
            parameters: self.spelling.parameters(mentions),
            arguments: self.spelling.arguments(mentions),
            fingerprint: self.spelling.select(&fingerprints),
            instances: instances.map(instance).collect(),
        }
    }

    /// A type from `types(..)`, which names the parameters itself.
    fn given(&mut self, records: &[&Arc<RecordShape>], changing: Parameters) -> Option<Varying> {
        let given = self.types.given_for(records[0])?;
        let mut mentions = changing;
        for parameter in 0..self.spelling.declared.len() {
            let name = self.spelling.name(parameter);
            if given.mentions(&name) {
                mentions |= Parameters::only(parameter);
            } else if changing.includes(Parameters::only(parameter)) {
                given.unmentioned = Some(name);
            }
        }
        for instance in mentions.instances(self.spelling.generics) {
            let mut aliases = String::new();
            for parameter in mentions.positions() {
                let ty = &self.traits.member(parameter, instance).ty.name;
                aliases += &format!("type {} = {ty};", self.spelling.name(parameter));
            }
            let label = self.spelling.generics.label(instance);
            given.stand_for_instance(records[instance], aliases, label);
        }
        Some(Varying {
            aligns: records.iter().map(|record| record.align).collect(),
            mentions,
            infers: mentions,
            ..Varying::fixed(given.ty(1))
        })
    }

    fn associated(&mut self, shapes: &[&Shape], changing: Parameters, hint: Hint) -> Varying {
        let generics = self.spelling.generics;
        let namesakes = namesakes(shapes);
        let is_one_name = namesakes.is_some();
        if let Some(records) = namesakes {
            self.inner_records(&records, hint);
        }
        let mut types = Vec::new();
        for (instance, shape) in shapes.iter().enumerate() {
            let all = generics.types(instance);
            let own = changing
                .positions()
                .into_iter()
                .map(|one| all[one].replace(' ', "_"));
            let suffix = own.collect::<Vec<_>>().join("_");
            types.push(match shape {
                Shape::Record(record) if is_one_name => {
                    self.types.variant(record, hint.fallback, &suffix)
                }
                _ => self.types.of(shape, hint.fallback),
            });
        }
        let lanes = self.lanes(shapes, changing);
        let name = match (lanes, shapes[0]) {
            (Some(1), _) => "Scalar".to_owned(),
            (Some(lanes), _) => format!("Vector{lanes}"),
            (None, Shape::Record(record)) if is_one_name && !record.name.is_empty() => {
                record.name.clone()
            }
            _ => self.name_from(hint),
        };
        let name = self.traits.names.fresh(&name);
        let projection = self.traits.projection(&name, changing);
        let mut varying = Varying::one_of(projection, &types.iter().collect::<Vec<_>>(), changing);
        varying.associated = Some(self.traits.associated.len());

        let mut bounds = common_traits(&varying.ty, shapes);
        let (first, _) = changing.split_first();
        let is_scalar = |member: &Member| matches!(member.shape, Shape::Number(_, 1));
        if let Some(lanes @ 2..) = lanes
            && self.traits.members[first].iter().all(is_scalar)
        {
            bounds += &format!(
                "+ ::core::convert::From<[Self; {lanes}]> + ::core::convert::Into<[Self; {lanes}]> \
                 + {RT}::bytemuck::Pod"
            );
        }
        self.traits.associated.push(Associated {
            name,
            docs: format!("The type of `{}` in OpenCL C.", hint.fallback),
            changing,
            types: types.into_iter().map(|ty| ty.name).collect(),
            bounds,
            is_inverted: false,
        });
        varying
    }

    /// Its number of lanes, if it is made of one parameter's scalar.
    fn lanes(&self, shapes: &[&Shape], changing: Parameters) -> Option<u8> {
        let (parameter, _) = changing.split_first();
        let &Shape::Number(_, lanes) = shapes[0] else {
            return None;
        };
        for (instance, &shape) in shapes.iter().enumerate() {
            match self.traits.member(parameter, instance).shape {
                Shape::Number(scalar, _) if *shape == Shape::Number(scalar, lanes) => {}
                _ => return None,
            }
        }
        Some(lanes)
    }

    /// A typedef's or a macro's name as it is; `T_UNSIGNED` becomes `Unsigned`.
    fn name_from(&self, hint: Hint) -> String {
        for parameter in &self.spelling.generics.0 {
            if let Some(question) = hint.word.strip_prefix(&format!("{}_", parameter.name)) {
                return camel_case(&question.to_lowercase());
            }
        }
        let is_name = hint
            .word
            .starts_with(|c: char| c.is_alphabetic() || c == '_');
        if is_name && cl_check::parse_type_name(hint.word).is_none() {
            hint.word.to_owned()
        } else {
            camel_case(hint.fallback)
        }
    }
}

/// The types in a parameter's list.
fn members_of(
    call: &Call,
    parameter: usize,
    types: &mut Types,
    report: &mut Report,
) -> Vec<Member> {
    let declared = &call.input.settings.generic.parameters[parameter];
    let mut members = Vec::new();
    for (position, choice) in declared.choices.iter().enumerate() {
        let mut shapes = Vec::new();
        for (instance, interface) in call.interfaces.iter().enumerate() {
            if call.generics.choice(instance, parameter) == position {
                shapes.extend(interface.choices.get(parameter).into_iter().flatten());
            }
        }
        let shape = shapes
            .first()
            .map_or(Shape::Unknown, |&shape| shape.clone());
        let key = types.key(&shape);
        let ty = types.of(&shape, &choice.name);
        let name = &choice.name;
        if shapes.iter().any(|other| types.key(other) != key) {
            let message =
                format!("`{name}` changes with another parameter, so it cannot be in a list");
            report.error(choice.span.unwrap(), &message);
        } else if !ty.has_eq {
            let message = format!(
                "`{name}` is or holds a union, so it lacks the `PartialEq` that `{}` promises\n\
                 help: give a type of your own for it with `types(..)`",
                declared.bound
            );
            report.error(choice.span.unwrap(), &message);
        }
        let shape = if ty.has_eq { shape } else { Shape::Unknown };
        members.push(Member { shape, ty });
    }
    members
}

/// The records, if all the shapes are records of one name and kind.
fn namesakes<'s>(shapes: &[&'s Shape]) -> Option<Vec<&'s Arc<RecordShape>>> {
    let mut records: Vec<&Arc<RecordShape>> = Vec::new();
    for shape in shapes {
        let Shape::Record(record) = shape else {
            return None;
        };
        records.push(record);
        if record.name != records[0].name || record.is_union != records[0].is_union {
            return None;
        }
    }
    Some(records)
}

fn common_traits(ty: &Type, shapes: &[&Shape]) -> String {
    let mut bounds = String::new();
    if !ty.is_foreign {
        bounds += "+ ::core::fmt::Debug";
        if ty.has_eq {
            bounds += "+ ::core::cmp::PartialEq";
        }
        // Long arrays have none.
        if !shapes.iter().any(|shape| matches!(shape, Shape::Array(..))) {
            bounds += "+ ::core::default::Default";
        }
    }
    bounds
}

fn camel_case(name: &str) -> String {
    let mut joined = String::new();
    for word in name.split('_') {
        let mut letters = word.chars();
        joined.extend(letters.next().into_iter().flat_map(char::to_uppercase));
        joined.extend(letters);
    }
    if joined.starts_with(char::is_alphabetic) {
        joined
    } else {
        format!("Type{joined}")
    }
}
