//! A program that is compiled once for each combination of types, and the macros that tell each
//! *instance* which types it has.

use crate::base::feature::Feature;
use crate::base::options::macro_name;
use crate::base::types::{Scalar, parse_type_name};

/// A macro that stands for one of several types.
#[derive(Clone, Debug)]
pub struct GenericParameter {
    /// The macro's name.
    pub name: String,
    /// Names of scalars, vectors and structs; at least one.
    pub types: Vec<String>,
}

/// The parameters of a program. Instances are numbered with the last one changing fastest, and a
/// program without any has one instance.
#[derive(Clone, Debug, Default)]
pub struct Generics(pub Vec<GenericParameter>);

impl Generics {
    /// The number of instances.
    pub fn count(&self) -> usize {
        combinations(&self.0)
    }

    /// How far apart two instances are that differ only by one step of this parameter.
    pub fn stride(&self, parameter: usize) -> usize {
        combinations(&self.0[parameter + 1..])
    }

    /// The position of an instance's type in a parameter's list.
    pub fn choice(&self, instance: usize, parameter: usize) -> usize {
        instance / self.stride(parameter) % self.0[parameter].types.len()
    }

    /// An instance's type for each parameter.
    pub fn types(&self, instance: usize) -> Vec<&str> {
        let mut types = Vec::new();
        for (index, parameter) in self.0.iter().enumerate() {
            types.push(parameter.types[self.choice(instance, index)].as_str());
        }
        types
    }

    /// Names an instance in a message: `In = uchar, Out = float`.
    pub fn label(&self, instance: usize) -> String {
        let pairs = self.0.iter().zip(self.types(instance));
        let pairs = pairs.map(|(parameter, ty)| format!("{} = {ty}", parameter.name));
        pairs.collect::<Vec<_>>().join(", ")
    }

    /// What a device must have to compute with a type.
    pub fn feature_of(ty: &str) -> Option<Feature> {
        match parse_type_name(ty)? {
            (Scalar::Double, _) => Some(Feature::Fp64),
            (Scalar::Half, _) => Some(Feature::Fp16),
            _ => None,
        }
    }

    /// Whether `name` is one of the macros that describe a parameter's type.
    pub fn describes(&self, name: &str) -> bool {
        self.0.iter().any(|parameter| {
            let question = name
                .strip_prefix(&parameter.name)
                .and_then(|rest| rest.strip_prefix('_'));
            let is_asked = |question| {
                let mut heads = answers("float")
                    .into_iter()
                    .map(|(head, _)| macro_name(head));
                question == "IS" || heads.any(|known| known == question)
            };
            name.starts_with("__cl_") || question.is_some_and(is_asked)
        })
    }

    /// The macros of an instance, as heads and bodies. `docs/generics.md` lists them.
    pub fn defines(&self, instance: usize) -> Vec<(String, String)> {
        let mut defines = Vec::new();
        for (parameter, ty) in self.0.iter().zip(self.types(instance)) {
            let name = &parameter.name;
            defines.push((name.clone(), ty.to_owned()));
            for (question, answer) in answers(ty) {
                defines.push((format!("{name}_{question}"), answer));
            }
            // The second macro lets the argument expand before it is pasted.
            defines.push((format!("{name}_IS(x)"), format!("__cl_{name}_is(x)")));
            defines.push((format!("__cl_{name}_is(x)"), format!("__cl_{name}_is_##x")));
            for other in &parameter.types {
                let answer = u8::from(other == ty).to_string();
                let word = other.rsplit(' ').next().unwrap_or(other);
                defines.push((format!("__cl_{name}_is_{word}"), answer));
            }
        }
        if !self.0.is_empty() {
            defines.push(("__cl_join(a, b)".to_owned(), "a##b".to_owned()));
        }
        defines
    }
}

fn combinations(parameters: &[GenericParameter]) -> usize {
    let lengths = parameters.iter().map(|parameter| parameter.types.len());
    lengths.fold(1, usize::saturating_mul)
}

/// The macros that describe a type, without the parameter's name in front.
fn answers(ty: &str) -> Vec<(&'static str, String)> {
    let number = parse_type_name(ty);
    let is = |test: fn(Scalar) -> bool| {
        u8::from(number.is_some_and(|(scalar, _)| test(scalar))).to_string()
    };
    let mut answers = vec![
        ("IS_FLOAT", is(Scalar::is_float)),
        ("IS_INTEGER", is(|scalar| !scalar.is_float())),
        (
            "IS_SIGNED",
            is(|scalar| scalar.is_signed() || scalar.is_float()),
        ),
    ];
    let Some((scalar, lanes)) = number else {
        return answers;
    };
    let element = scalar.name();
    let width = &ty[element.len()..];
    let unsigned = format!("{}{width}", scalar.unsigned().name());
    let family = limits_family(scalar);
    let least = match scalar {
        _ if scalar.is_float() => format!("-{family}_MAX"),
        _ if scalar.is_signed() => format!("{family}_MIN"),
        _ => "0".to_owned(),
    };
    let literal = match scalar {
        Scalar::Float => "__cl_join(x, f)".to_owned(),
        Scalar::Half => "__cl_join(x, h)".to_owned(),
        _ => format!("(({element})(x))"),
    };
    answers.extend([
        ("BITS", (scalar.size() * 8).to_string()),
        ("LANES", lanes.to_string()),
        ("MIN", format!("(({ty})({least}))")),
        ("MAX", format!("(({ty})({family}_MAX))")),
        ("LITERAL(x)", literal),
        ("SCALAR", element.to_owned()),
        ("VECTOR(n)", format!("__cl_join({element}, n)")),
        ("SIGNED", format!("{}{width}", scalar.signed().name())),
        ("CONVERT(x)", format!("convert_{ty}(x)")),
        ("AS(x)", format!("as_{ty}(x)")),
        ("AS_UNSIGNED(x)", format!("as_{unsigned}(x)")),
        ("UNSIGNED", unsigned),
    ]);
    if scalar.is_float() {
        answers.push(("EPSILON", format!("(({ty})({family}_EPSILON))")));
    }
    answers
}

/// What stands before `_MAX` in the name of the type's limit.
fn limits_family(scalar: Scalar) -> String {
    match scalar {
        Scalar::Short => "SHRT".to_owned(),
        Scalar::Ushort => "USHRT".to_owned(),
        Scalar::Float => "FLT".to_owned(),
        Scalar::Double => "DBL".to_owned(),
        _ => scalar.name().to_uppercase(),
    }
}
