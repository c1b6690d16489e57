//! OpenCL C names as Rust identifiers.

use std::collections::HashSet;

#[rustfmt::skip]
const KEYWORDS: &[&str] = &[
    "abstract", "as", "async", "await", "become", "box", "break", "const", "continue", "do", "dyn", "else", "enum",
    "extern", "false", "final", "fn", "for", "gen", "if", "impl", "in", "let", "loop", "macro", "match", "mod", "move",
    "mut", "override", "priv", "pub", "ref", "return", "static", "struct", "trait", "true", "try", "type", "typeof",
    "unsafe", "unsized", "use", "virtual", "where", "while", "yield",
];
const WITHOUT_RAW_FORM: &[&str] = &["self", "Self", "super", "crate", "_", ""];

fn identifier(name: &str) -> String {
    if KEYWORDS.contains(&name) {
        format!("r#{name}")
    } else if WITHOUT_RAW_FORM.contains(&name) {
        format!("{name:_>1}_")
    } else if name.is_ascii() {
        name.replace('$', "_")
    } else if syn::parse_str::<syn::Ident>(name).is_ok() {
        name.to_owned()
    } else {
        name.replace(|c: char| !c.is_ascii_alphanumeric(), "_") + "_"
    }
}

/// The identifiers of one namespace.
#[derive(Default)]
pub struct Names(HashSet<String>);

impl Names {
    /// An identifier for `name`, with as many `_` after it as make it new.
    pub fn fresh(&mut self, name: &str) -> String {
        let mut identifier = identifier(name);
        while !self.0.insert(identifier.clone()) {
            identifier = format!("{}_", identifier.trim_start_matches("r#"));
        }
        identifier
    }

    /// An identifier for each name. Those that need no change are served first, so that they keep
    /// their spelling.
    pub fn distinct(&mut self, names: impl Iterator<Item = String>) -> Vec<String> {
        let kept: Vec<_> = names
            .map(|name| {
                (
                    identifier(&name) == name && self.0.insert(name.clone()),
                    name,
                )
            })
            .collect();
        kept.into_iter()
            .map(|(is_kept, name)| if is_kept { name } else { self.fresh(&name) })
            .collect()
    }

    /// Keeps these from being given out.
    pub fn reserve(&mut self, names: &[&str]) {
        self.0.extend(names.iter().map(|&name| name.to_owned()));
    }
}

#[cfg(test)]
mod tests {
    use super::Names;

    #[test]
    fn keywords_and_clashes_get_new_spellings() {
        let names = ["self", "self_", "type", "x", "x", "a$b", "_"].map(String::from);
        assert_eq!(
            Names::default().distinct(names.into_iter()),
            ["self__", "self_", "r#type", "x", "x_", "a_b", "__"]
        );
    }
}
