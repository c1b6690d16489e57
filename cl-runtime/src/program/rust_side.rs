//! What a `cl_kernel!` call takes from Rust: the types of its generic parameters, and constants.

use super::define;
use cl_check::{GenericParameter, Generics};

/// As the macro writes it.
pub struct RustSide {
    /// Each parameter's name and types.
    pub generics: &'static [(&'static str, &'static [&'static str])],
    /// Those of `consts(..)`.
    pub constants: &'static [Constant],
}

/// A Rust constant.
pub struct Constant {
    /// The name of its macro.
    pub name: &'static str,
    /// The body of that macro, with a `?` for each number.
    pub template: &'static str,
    /// Appends the text of each number.
    pub numbers: fn(&mut Vec<String>),
}

impl Constant {
    fn numbers(&self) -> Vec<String> {
        let mut numbers = Vec::new();
        (self.numbers)(&mut numbers);
        numbers
    }
}

impl RustSide {
    pub(crate) const NONE: Self = Self {
        generics: &[],
        constants: &[],
    };

    pub(crate) fn generics(&self) -> Generics {
        let parameter = |&(name, types): &(&str, &[&str])| GenericParameter {
            name: name.to_owned(),
            types: types.iter().map(|&ty| ty.to_owned()).collect(),
        };
        Generics(self.generics.iter().map(parameter).collect())
    }

    /// The macros that stand for the constants.
    pub(crate) fn constant_macros(&self) -> Vec<(String, String)> {
        let mut macros = Vec::new();
        for constant in self.constants {
            let mut numbers = constant.numbers().into_iter();
            let mut body = String::new();
            for piece in constant.template.split('?') {
                body += piece;
                body.extend(numbers.next());
            }
            macros.push((constant.name.to_owned(), body));
        }
        macros
    }

    /// For messages: `, with T = float, with N = 3`. Vectors and arrays are left out.
    pub(crate) fn circumstances(&self, instance: usize) -> String {
        let mut text = String::new();
        if !self.generics.is_empty() {
            text += &format!(", with {}", self.generics().label(instance));
        }
        for constant in self.constants {
            if let [number] = &constant.numbers()[..] {
                text += &format!(", with {} = {number}", constant.name);
            }
        }
        text
    }
}

/// A scalar in a constant.
pub trait Number {
    /// As the operand of a cast in OpenCL C.
    fn text(self) -> String;
}

/// C has no negative literals, and no signed type for a decimal one above `LONG_MAX`.
fn integer(value: i128) -> String {
    match i64::try_from(value) {
        Ok(i64::MIN) => format!("(-{} - 1)", i64::MAX),
        Ok(_) => value.to_string(),
        Err(_) => format!("{value}u"),
    }
}

macro_rules! numbers {
    ($text:expr; $($ty:ty),*) => {$(
        impl Number for $ty {
            #[inline]
            fn text(self) -> String {
                $text(self)
            }
        }
    )*};
}

numbers!(|value| integer(value as i128); bool, i8, i16, i32, i64, isize, u8, u16, u32, u64, usize);
numbers!(define::text; f32, f64);
#[cfg(feature = "half")]
numbers!(define::text; half::f16);
