//! The traits of a call's generic parameters, and their associated types.

use super::code::{ALLOW, Code, RT};
use super::generics::Spelling;
use super::names::Names;
use super::rust_type::{Type, describe};
use crate::instances::{Parameters, alternatives};
use cl_check::Shape;

/// One of a parameter's types.
pub struct Member {
    pub shape: Shape,
    pub ty: Type,
}

/// A type that follows from the parameters, but that Rust cannot write in terms of them.
pub struct Associated {
    pub name: String,
    pub docs: String,
    pub changing: Parameters,
    /// Its Rust type in each instance.
    pub types: Vec<String>,
    /// The traits that all of those have, each after a `+`.
    pub bounds: String,
    /// Whether a function infers the parameter from it.
    pub is_inverted: bool,
}

/// The text inside one trait, its implementations and its private module.
#[derive(Clone, Default)]
struct Bodies {
    definition: String,
    implementations: Vec<String>,
    module: String,
    beside: String,
}

pub struct Traits<'a> {
    spelling: &'a Spelling<'a>,
    /// For each parameter.
    pub members: Vec<Vec<Member>>,
    pub associated: Vec<Associated>,
    pub names: Names,
    /// For each parameter, the trait of another call whose structs stand in for this one's.
    pub borrowed: Vec<Option<String>>,
}

impl<'a> Traits<'a> {
    pub fn new(spelling: &'a Spelling<'a>, members: Vec<Vec<Member>>) -> Self {
        Self {
            spelling,
            borrowed: vec![None; members.len()],
            members,
            associated: Vec::new(),
            names: Names::default(),
        }
    }

    /// `<f32, i32>`, or nothing.
    pub fn arguments_of(&self, used: Parameters, instance: usize) -> String {
        let types = used.positions().into_iter();
        let types = types.map(|one| format!("{},", self.member(one, instance).ty.name));
        super::generics::angled(&types.collect::<String>())
    }

    pub fn member(&self, parameter: usize, instance: usize) -> &Member {
        &self.members[parameter][self.spelling.generics.choice(instance, parameter)]
    }

    /// The type of that name, which is generic in all the parameters but the first.
    pub fn projection(&self, name: &str, changing: Parameters) -> String {
        let (first, rest) = changing.split_first();
        let spelling = self.spelling;
        let arguments = spelling.arguments(rest);
        let bound = &spelling.bounds[first];
        format!("<{} as {bound}>::{name}{arguments}", spelling.name(first))
    }

    /// The trait that leads from an associated type back to its parameter.
    pub fn inverse(&self, associated: &Associated) -> String {
        let (parameter, _) = associated.changing.split_first();
        let name = associated.name.trim_start_matches("r#");
        format!("{}::{name}Of", self.spelling.module(parameter))
    }

    /// Of the parameters that share this one's trait, the first.
    fn owner(&self, parameter: usize) -> usize {
        let bounds = &self.spelling.bounds;
        let first = bounds.iter().position(|bound| *bound == bounds[parameter]);
        first.unwrap_or(parameter)
    }

    pub fn write(&self, code: &mut Code) {
        let empty = |members: &Vec<Member>| Bodies {
            implementations: vec![String::new(); members.len()],
            ..Bodies::default()
        };
        let mut bodies: Vec<Bodies> = self.members.iter().map(empty).collect();
        for associated in &self.associated {
            let step = Step {
                name: associated.name.clone(),
                open: associated.changing,
                instance: 0,
            };
            self.add(associated, &step, &mut bodies);
            if associated.is_inverted {
                self.add_inverse(associated, &mut bodies);
            }
        }
        for (parameter, bodies) in bodies.iter().enumerate() {
            if self.owner(parameter) == parameter {
                self.write_trait(parameter, bodies, code);
            }
        }
    }

    /// An implementation knows only its own parameter's type, so it asks the next parameter's
    /// trait.
    fn add(&self, associated: &Associated, step: &Step, bodies: &mut [Bodies]) {
        let (parameter, rest) = step.open.split_first();
        let owner = self.owner(parameter);
        let head = format!("type {}{}", step.name, self.spelling.parameters(rest));
        let docs = if step.open == associated.changing {
            format!("#[doc = {:?}]", associated.docs)
        } else {
            "#[doc(hidden)]".to_owned()
        };
        let mut bounds = associated.bounds.clone();
        if associated.is_inverted {
            bounds += &format!("+ {}<Self>", self.inverse(associated));
        }
        bodies[owner].definition += &format!("{docs} {head}: {RT}::DeviceType {bounds};");
        for choice in 0..self.members[parameter].len() {
            let instance = step.instance + choice * self.spelling.generics.stride(parameter);
            let value = if rest.is_empty() {
                associated.types[instance].clone()
            } else {
                let next = Step {
                    name: format!("__{}_{choice}", step.name.trim_start_matches("r#")),
                    open: rest,
                    instance,
                };
                self.add(associated, &next, bodies);
                self.projection(&next.name, rest)
            };
            bodies[owner].implementations[choice] += &format!("{head} = {value};");
        }
    }

    fn add_inverse(&self, associated: &Associated, bodies: &mut [Bodies]) {
        let (parameter, _) = associated.changing.split_first();
        let bodies = &mut bodies[self.owner(parameter)];
        let name = associated.name.trim_start_matches("r#");
        let message = format!(
            "`{{Self}}` is not `{}::{name}` for any type of `{}`",
            self.spelling.name(parameter),
            self.spelling.bounds[parameter]
        );
        bodies.module += &format!(
            "#[diagnostic::on_unimplemented(message = {message:?})] \
             pub trait {name}Of<T>: {RT}::DeviceType {{}}"
        );
        for instance in associated.changing.instances(self.spelling.generics) {
            bodies.beside += &format!(
                "impl {}<{}> for {} {{}}",
                self.inverse(associated),
                self.member(parameter, instance).ty.name,
                associated.types[instance]
            );
        }
    }

    /// Those of all the parameters that share a trait, each after a `+`.
    fn supertraits(&self, owner: usize, code: &mut Code) -> String {
        let mut text = String::new();
        for (parameter, declared) in self.spelling.declared.iter().enumerate() {
            if self.owner(parameter) == owner {
                text += &format!(" {} ", code.hole(declared.supertraits.clone().into()));
                if let Some(borrowed) = &self.borrowed[parameter] {
                    text += &format!("+ {borrowed}");
                }
            }
        }
        text
    }

    fn write_trait(&self, parameter: usize, bodies: &Bodies, code: &mut Code) {
        let declared = &self.spelling.declared[parameter];
        let bound = &self.spelling.bounds[parameter];
        let module = self.spelling.module(parameter);
        let members = &self.members[parameter];
        let listed = members
            .iter()
            .map(|member| format!("`{}`", describe(&member.shape)));
        let listed = alternatives(&listed.collect::<Vec<_>>());
        let docs = format!(
            "A type that the kernels' `{}` can be: {listed}.",
            declared.name
        );
        let message = format!("`{{Self}}` is not one of the types of `{bound}`");
        let label = format!("expected {listed}");
        let note = format!(
            "its types are those in `generic({}: {bound} = [..])`",
            declared.name
        );
        let refusal = format!(
            "#[diagnostic::on_unimplemented(message = {message:?}, label = {label:?}, note \
             = {note:?})]"
        );
        let name = code.name_at(bound, declared.bound.span().unwrap());
        let supertraits = self.supertraits(parameter, code);
        code.push(&format!(
            "#[doc = {docs:?}] {ALLOW} {refusal} pub trait {name}: {RT}::DeviceType \
                + ::core::default::Default + ::core::fmt::Debug + ::core::cmp::PartialEq \
                + {module}::Sealed {supertraits} {{ {} }} \
             {ALLOW} mod {module} {{ {refusal} pub trait Sealed {{ const __POSITION: \
             usize; }} {} }}",
            bodies.definition, bodies.module
        ));
        let mut items = bodies.beside.clone();
        for (position, member) in members.iter().enumerate() {
            if member.shape != Shape::Unknown {
                items += &format!(
                    "#[diagnostic::do_not_recommend] impl {bound} for {ty} {{ {} }} \
                     #[diagnostic::do_not_recommend] impl {module}::Sealed for {ty} {{ \
                        const __POSITION: usize = {position}; \
                     }}",
                    bodies.implementations[position],
                    ty = member.ty.name,
                );
            }
        }
        code.push(&format!("{ALLOW} const _: () = {{ {items} }};"));
    }
}

/// An associated type with some of its parameters settled.
struct Step {
    name: String,
    open: Parameters,
    /// The instance that has the settled types, and the first type of each other parameter.
    instance: usize,
}
