//! How generated code spells a call's generic parameters, and finds the instance that they select.
//!
//! Each trait has a sealed supertrait that gives a type's position in its list. All that differs
//! between instances is looked up by those positions, in constants.

use super::names::Names;
use crate::input::Generic;
use crate::instances::Parameters;
use crate::neighbours::Neighbours;
use cl_check::Generics;

pub struct Spelling<'a> {
    pub generics: &'a Generics,
    pub declared: &'a [Generic],
    /// The name of each parameter's trait.
    pub bounds: Vec<String>,
}

impl<'a> Spelling<'a> {
    pub fn new(
        generics: &'a Generics,
        declared: &'a [Generic],
        names: &mut Names,
        neighbours: &mut Neighbours,
    ) -> Self {
        let mut bounds: Vec<String> = Vec::new();
        for parameter in declared {
            names.reserve(&[&parameter.name.to_string()]);
            let twin = declared.iter().position(|one| one.bound == parameter.bound);
            let written = parameter.bound.to_string();
            bounds.push(match twin.and_then(|twin| bounds.get(twin)) {
                Some(shared) => shared.clone(),
                None if neighbours.claim(&written) => names.fresh(&written),
                None => names.fresh(&format!("{}_", written.trim_start_matches("r#"))),
            });
        }
        for (parameter, bound) in declared.iter().zip(&bounds) {
            neighbours.declare(&parameter.name.to_string(), bound);
        }
        Self {
            generics,
            declared,
            bounds,
        }
    }

    pub fn name(&self, parameter: usize) -> String {
        self.declared[parameter].name.to_string()
    }

    /// The private module beside a parameter's trait.
    pub fn module(&self, parameter: usize) -> String {
        format!("__{}", self.bounds[parameter].trim_start_matches("r#"))
    }

    /// `T: Real, U: Wide,`
    pub fn with_bounds(&self, used: Parameters) -> String {
        let bounded = |one: usize| format!("{}: {},", self.name(one), self.bounds[one]);
        used.positions().into_iter().map(bounded).collect()
    }

    /// `<T: Real, U: Wide>`, or nothing.
    pub fn parameters(&self, used: Parameters) -> String {
        angled(&self.with_bounds(used))
    }

    /// `<T, U>`, or nothing.
    pub fn arguments(&self, used: Parameters) -> String {
        let names = used.positions().into_iter().map(|one| self.name(one) + ",");
        angled(&names.collect::<String>())
    }

    fn position(&self, parameter: usize) -> String {
        let module = self.module(parameter);
        format!("<{} as {module}::Sealed>::__POSITION", self.name(parameter))
    }

    /// A constant expression for the value of the selected instance, given one for each.
    pub fn select(&self, values: &[String]) -> String {
        let changing = Parameters::changing(self.generics, values);
        if changing.is_empty() {
            return values[0].clone();
        }
        let instances = changing.instances(self.generics).into_iter();
        let table: Vec<&str> = instances.map(|one| values[one].as_str()).collect();
        let mut index = "0".to_owned();
        for parameter in changing.positions() {
            let length = self.generics.0[parameter].types.len();
            index = format!("({index}) * {length} + {}", self.position(parameter));
        }
        format!("[{}][{index}]", table.join(","))
    }

    /// The expression for the selected instance. Each parameter that makes no difference gets a
    /// type that all devices have, if its list has one.
    pub fn instance(&self, used: Parameters) -> String {
        let mut terms = Vec::new();
        for (parameter, declared) in self.declared.iter().enumerate() {
            let stride = self.generics.stride(parameter);
            if used.includes(Parameters::only(parameter)) {
                terms.push(format!("{} * {stride}", self.position(parameter)));
            } else {
                let mut names = declared.choices.iter().map(|choice| &choice.name);
                let portable = names.position(|name| Generics::feature_of(name).is_none());
                terms.push((portable.unwrap_or(0) * stride).to_string());
            }
        }
        terms.join(" + ")
    }
}

pub fn angled(list: &str) -> String {
    if list.is_empty() {
        String::new()
    } else {
        format!("<{list}>")
    }
}
