//! One Rust type for what a parameter or a field is in all the instances of a call.
//!
//! The checker knows nothing of generic types; it sees each instance alone. So this compares them.
//! A type that is always the parameter's own is `T`, arrays and structs are compared part by part,
//! and any other difference becomes an associated type.

mod associated;
mod record;

use super::Call;
use super::generics::Spelling;
use super::layout::FieldAlign;
use super::rust_type::Type;
use super::traits::{Member, Traits};
use super::types::Types;
use crate::instances::Parameters;
use crate::report::Report;
use cl_check::Shape;
use std::collections::{HashMap, HashSet};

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
    known: HashMap<Vec<u64>, Varying>,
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
            known: HashMap::new(),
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

    /// A type for an argument from which rustc infers the parameter, where it cannot from `varying`
    /// itself.
    pub fn inverted(&mut self, varying: &Varying) -> Option<String> {
        let index = varying.associated?;
        let associated = &self.traits.associated[index];
        let (parameter, rest) = associated.changing.split_first();
        let distinct: HashSet<&String> = associated.types.iter().collect();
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
