//! `#pragma cl_kernel allow_races`, with or without a list of names.

use crate::facts::reach::Reach;
use crate::front::syntax::Syntax;
use crate::ir::Function;

/// The objects of one kernel on which races are intended.
#[derive(Default)]
pub struct Allowed<'a> {
    includes_all: bool,
    names: Vec<&'a str>,
}

impl<'a> Allowed<'a> {
    /// A pragma in a function counts for the kernels that reach that function; any other, for all.
    pub fn new(syntax: &'a Syntax, reach: &Reach) -> Self {
        let mut allowed = Self::default();
        for pragma in &syntax.preprocessed.pragmas {
            let is_separator = |c: char| c.is_whitespace() || "(),;".contains(c);
            let words = pragma.text.split(is_separator);
            let words: Vec<&str> = words.filter(|word| !word.is_empty()).collect();
            let ["cl_kernel", "allow_races", names @ ..] = &words[..] else {
                continue;
            };
            let holds_it = |function: &Function| {
                function.is_defined && (function.token + 1..=function.end).contains(&pragma.before)
            };
            let mut reached = reach.all().into_iter().map(|member| reach.function(member));
            if reached.any(holds_it) || !reach.module.functions.items().iter().any(holds_it) {
                allowed.includes_all |= names.is_empty();
                allowed.names.extend(names);
            }
        }
        allowed
    }

    pub fn includes(&self, name: &str) -> bool {
        self.includes_all || self.names.contains(&name)
    }
}
