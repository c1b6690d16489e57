//! Structs that are generic in Rust.

use super::{Hint, Varying, VaryingTypes};
use crate::emit::layout::{self, FieldAlign};
use crate::emit::record::{Field, Generic, Record};
use crate::emit::rust_type::Type;
use crate::instances::Parameters;
use cl_check::{RecordShape, Shape};
use std::sync::Arc;

impl VaryingTypes<'_> {
    /// A generic struct, if the instances differ only in the types of its fields.
    pub(super) fn record(
        &mut self,
        shapes: &[&Shape],
        changing: Parameters,
        hint: Hint,
    ) -> Option<Varying> {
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

    /// Makes the structs generic that all of these records hold, before each record is generated
    /// alone.
    pub(super) fn inner_records(&mut self, records: &[&Arc<RecordShape>], hint: Hint) {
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
}

/// The records, if all the shapes are records of one name and kind.
pub(super) fn namesakes<'s>(shapes: &[&'s Shape]) -> Option<Vec<&'s Arc<RecordShape>>> {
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
