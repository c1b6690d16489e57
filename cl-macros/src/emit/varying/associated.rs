//! The name and the bounds of an associated type.

use super::record::namesakes;
use super::{Hint, Varying, VaryingTypes};
use crate::emit::code::RT;
use crate::emit::rust_type::Type;
use crate::emit::traits::{Associated, Member};
use crate::instances::Parameters;
use cl_check::Shape;

impl VaryingTypes<'_> {
    pub(super) fn associated(
        &mut self,
        shapes: &[&Shape],
        changing: Parameters,
        hint: Hint,
    ) -> Varying {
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
