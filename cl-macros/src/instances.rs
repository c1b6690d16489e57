//! Sets of a generic program's instances, and the parameters that a thing changes with.

use crate::input::MAX_PARAMETERS;
use cl_check::Generics;

/// Instances named one by one in a message.
const LISTED_INSTANCES: usize = 3;

/// Some of a call's generic parameters, by their positions.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Parameters(u8);

const _: () = assert!(MAX_PARAMETERS <= u8::BITS as usize);

impl Parameters {
    pub fn only(parameter: usize) -> Self {
        Self(1 << parameter)
    }

    /// Those that the values change with, given one value for each instance.
    pub fn changing<T: PartialEq>(generics: &Generics, values: &[T]) -> Self {
        let mut found = Self::default();
        for parameter in 0..generics.0.len() {
            let stride = generics.stride(parameter);
            for (instance, value) in values.iter().enumerate() {
                if generics.choice(instance, parameter) > 0 && *value != values[instance - stride] {
                    found |= Self::only(parameter);
                    break;
                }
            }
        }
        found
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub fn includes(self, other: Self) -> bool {
        other.0 & !self.0 == 0
    }

    pub fn positions(self) -> Vec<usize> {
        let all = 0..(u8::BITS - self.0.leading_zeros()) as usize;
        all.filter(|&one| self.includes(Self::only(one))).collect()
    }

    /// The first of a set that is not empty, and the others.
    pub fn split_first(self) -> (usize, Self) {
        (
            self.0.trailing_zeros() as usize,
            Self(self.0 & (self.0 - 1)),
        )
    }

    /// One instance for each combination of their types.
    pub fn instances(self, generics: &Generics) -> Vec<usize> {
        let mut instances = vec![0];
        for parameter in self.positions() {
            let steps = 0..generics.0[parameter].types.len();
            let stride = generics.stride(parameter);
            let with_each = |base: usize| steps.clone().map(move |step| base + step * stride);
            instances = instances.into_iter().flat_map(with_each).collect();
        }
        instances
    }
}

impl std::ops::BitOrAssign for Parameters {
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

/// Names some instances, which are in ascending order: `T = float or double`.
pub fn describe(generics: &Generics, instances: &[usize]) -> String {
    let mut clauses = Vec::new();
    let mut combinations = 1;
    for (index, parameter) in generics.0.iter().enumerate() {
        let mut types = Vec::new();
        for (choice, ty) in parameter.types.iter().enumerate() {
            if instances
                .iter()
                .any(|&one| generics.choice(one, index) == choice)
            {
                types.push(ty.as_str());
            }
        }
        combinations *= types.len();
        // A parameter that makes no difference is left out, unless none does.
        if types.len() < parameter.types.len() || instances.len() == generics.count() {
            clauses.push(format!("{} = {}", parameter.name, alternatives(&types)));
        }
    }
    if combinations == instances.len() {
        return clauses.join(", and ");
    }
    let listed = instances.iter().take(LISTED_INSTANCES);
    let listed: Vec<String> = listed.map(|&one| generics.label(one)).collect();
    match instances.len() - listed.len() {
        0 => listed.join("; "),
        more => format!("{}; and {more} more", listed.join("; ")),
    }
}

/// `a, b or c`
pub fn alternatives(names: &[impl AsRef<str>]) -> String {
    let names: Vec<&str> = names.iter().map(AsRef::as_ref).collect();
    match names.split_last() {
        Some((last, others @ [_, ..])) => format!("{} or {last}", others.join(", ")),
        _ => names.concat(),
    }
}

#[cfg(test)]
mod tests {
    use super::{Parameters, describe};
    use cl_check::{GenericParameter, Generics};

    fn generics() -> Generics {
        let parameter = |name: &str, types: &str| GenericParameter {
            name: name.to_owned(),
            types: types.split(' ').map(String::from).collect(),
        };
        Generics(vec![
            parameter("A", "char int long"),
            parameter("B", "float double"),
        ])
    }

    #[test]
    fn a_value_changes_with_the_parameters_that_make_a_difference() {
        let changing = |values: [u8; 6]| Parameters::changing(&generics(), &values).positions();
        assert_eq!(changing([1, 1, 1, 1, 1, 1]), [0usize; 0]);
        assert_eq!(changing([1, 1, 1, 1, 2, 2]), [0]);
        assert_eq!(changing([1, 2, 1, 2, 1, 2]), [1]);
        assert_eq!(changing([1, 1, 1, 1, 1, 2]), [0, 1]);
        assert_eq!(Parameters::only(0).instances(&generics()), [0, 2, 4]);
    }

    #[test]
    fn a_set_of_instances_is_named_by_what_they_share() {
        let describe = |instances: &[usize]| describe(&generics(), instances);
        assert_eq!(describe(&[1, 3, 5]), "B = double");
        assert_eq!(describe(&[0, 4]), "A = char or long, and B = float");
        assert_eq!(
            describe(&[0, 3]),
            "A = char, B = float; A = int, B = double"
        );
        assert!(describe(&[0, 1, 2, 3, 4]).ends_with("; and 2 more"));
    }
}
