//! The pragmas that change what the code after them means.

use super::Parser;
use crate::base::text::symbol::{canonical, is_keyword, sym};
use crate::base::text::token::TokenId;
use crate::base::unknown::UnknownConstant;
use crate::front::literal::{self, Number};
use crate::front::preprocess::Pragma;
use crate::front::sema::scope::Meaning;
use crate::front::tree::{FloatMode, Rewording};

/// The state of `#pragma pack`, which follows clang's rules.
#[derive(Default)]
pub struct Packing {
    /// The greatest alignment of a field, or 0 for no limit.
    pub limit: u64,
    pushed: Vec<Pushed>,
}

struct Pushed {
    label: Option<String>,
    limit: u64,
}

impl Packing {
    /// Takes what follows `pack`. A malformed pragma changes nothing.
    fn apply(&mut self, arguments: &str) -> Option<()> {
        let inside = arguments.trim().strip_prefix('(')?.strip_suffix(')')?;
        let mut words: Vec<&str> = inside.split(',').map(str::trim).collect();
        let mut limit = None;
        if words.last()?.starts_with(|c: char| c.is_ascii_digit()) {
            let Ok(Number::Integer(value @ (0 | 1 | 2 | 4 | 8 | 16), _)) =
                literal::number(words.pop()?)
            else {
                return None;
            };
            limit = Some(value as u64);
        }
        match words[..] {
            [] => {}
            [""] if limit.is_none() => self.limit = 0,
            ["push"] => self.push(None),
            ["push", label] if is_name(label) => self.push(Some(label)),
            ["pop"] => self.pop(None),
            ["pop", label] if is_name(label) => self.pop(Some(label)),
            _ => return None,
        }
        self.limit = limit.unwrap_or(self.limit);
        Some(())
    }

    /// Takes the mode of `#pragma options align=MODE`, which shares the stack of `pack`.
    fn apply_mode(&mut self, mode: &str) {
        match mode {
            "reset" if self.pushed.is_empty() => self.limit = 0,
            "reset" => self.pop(None),
            "packed" | "natural" | "native" | "power" => {
                self.push(None);
                self.limit = u64::from(mode == "packed");
            }
            _ => {}
        }
    }

    fn push(&mut self, label: Option<&str>) {
        self.pushed.push(Pushed {
            label: label.map(str::to_owned),
            limit: self.limit,
        });
    }

    fn pop(&mut self, label: Option<&str>) {
        let is_meant = |pushed: &Pushed| label.is_none() || pushed.label.as_deref() == label;
        if let Some(position) = self.pushed.iter().rposition(is_meant) {
            self.limit = self.pushed[position].limit;
            self.pushed.truncate(position);
        }
    }
}

fn is_name(word: &str) -> bool {
    word.starts_with(|c: char| c.is_alphabetic() || c == '_') && word.chars().all(is_name_character)
}

fn is_name_character(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

/// The starts of the pragmas that set how floats are computed. A later one replaces one with the same start.
const FLOAT_PRAGMAS: &[&str] = &[
    "OPENCL FP_CONTRACT",
    "STDC FP_CONTRACT",
    "clang fp contract",
    "clang fp reassociate",
    "clang fp reciprocal",
];

fn float_setting(text: &str) -> Option<&'static str> {
    FLOAT_PRAGMAS
        .iter()
        .copied()
        .find(|start| text.starts_with(start))
}

impl Parser<'_> {
    /// Acts on the pragmas that stand before the current token.
    pub(super) fn apply_pragmas(&mut self) {
        while let [pragma, rest @ ..] = self.pragmas
            && pragma.before <= self.at
        {
            self.pragmas = rest;
            self.apply_pragma(pragma);
            self.pragmas_read += 1;
        }
    }

    fn apply_pragma(&mut self, pragma: &Pragma) {
        let text = pragma.text.as_str();
        let align_mode = text.trim_start_matches("options ").strip_prefix("align");
        if let Some(("cl_khr_fp16", enabled) | ("all", enabled @ false)) = pragma.extension() {
            self.sema.half_enabled = enabled;
        } else if let Some(arguments) = text.strip_prefix("pack ") {
            self.packing.apply(arguments);
            self.restate_packing();
        } else if let Some(mode) = align_mode.and_then(|rest| rest.trim().strip_prefix('=')) {
            self.packing.apply_mode(mode.trim());
            self.restate_packing();
        } else if let Some(setting) = float_setting(text) {
            if self.sema.function.is_some()
                && self.tokens[pragma.before as usize - 1].symbol != sym::L_BRACE
            {
                let message = format!(
                    "`#pragma {setting}` must stand outside any function, or at the start \
                     of a block"
                );
                self.sema.error(self.at, message);
            }
            let mut pragmas = self.float_pragmas();
            pragmas.retain(|earlier| float_setting(earlier) != Some(setting));
            pragmas.push(text.to_owned());
            self.set_float_pragmas(pragma.before, pragmas);
        } else if pragma.is_loop_hint() {
            self.loop_hint(text);
        } else if text.starts_with("clang attribute") || text.starts_with("ms_struct") {
            self.sema.tree.unmodelled.get_or_insert(self.at);
        }
    }

    /// Drivers differ in the forms of `pack` that they take, so each gets the limit that was worked out here.
    fn restate_packing(&mut self) {
        let text = match self.packing.limit {
            0 => "pack()".to_owned(),
            limit => format!("pack({limit})"),
        };
        self.sema.tree.reworded_pragmas.push(Rewording {
            pragma: self.pragmas_read,
            text,
        });
    }

    pub(super) fn float_pragmas(&self) -> Vec<String> {
        let modes = &self.sema.tree.float_modes;
        modes.last().map_or(Vec::new(), |mode| mode.pragmas.clone())
    }

    pub(super) fn set_float_pragmas(&mut self, from: TokenId, pragmas: Vec<String>) {
        self.sema.tree.float_modes.push(FloatMode { from, pragmas });
    }

    fn loop_hint(&mut self, text: &str) {
        if !matches!(
            self.symbol,
            sym::FOR | sym::WHILE | sym::DO | sym::ATTRIBUTE
        ) {
            let message = format!(
                "expected a loop after `#pragma {text}`, found {}",
                self.found()
            );
            self.sema.error(self.at, message);
        } else if let Some(fault) = self.unroll_fault(text) {
            self.sema
                .error(self.at, format!("`#pragma {text}` {fault}"));
        } else if let Some(hint) = self.without_names(text) {
            self.sema
                .tree
                .loop_hints
                .entry(self.at)
                .or_default()
                .push(hint);
        }
    }

    /// What is wrong with `#pragma unroll COUNT` or `#pragma nounroll`, if anything.
    fn unroll_fault(&mut self, hint: &str) -> Option<String> {
        let count = hint
            .strip_prefix("unroll")
            .or(hint.strip_prefix("nounroll"))?;
        let earlier = self.sema.tree.loop_hints.get(&self.at);
        if earlier.is_some_and(|hints| hints.iter().any(|hint| !hint.starts_with("clang"))) {
            return Some("follows another for the same loop".to_owned());
        }
        if count.matches('(').count() > count.matches(')').count() {
            return Some("lacks a `)`".to_owned());
        }
        let plain = count.trim_matches([' ', '(', ')']);
        let magnitude = plain.trim_start_matches('-');
        let is_number = magnitude.starts_with(|c: char| c.is_ascii_digit());
        let is_unfit = match is_number.then(|| literal::number(magnitude)) {
            Some(Ok(Number::Integer(value, _))) => value > 0 && magnitude != plain,
            Some(Ok(Number::Float(..))) => true,
            _ => plain == "-",
        };
        if is_unfit {
            return Some("needs a positive integer".to_owned());
        }
        // clang ignores what follows a count in parentheses.
        let has_rest = count.starts_with(" (") && !count.ends_with(')');
        if has_rest || count.contains("sizeof") || count.contains("vec_step") {
            return None;
        }
        for word in count
            .split(|c| !is_name_character(c))
            .filter(|word| is_name(word))
        {
            let symbol = self.sema.text.names.find(word)?;
            let is_constant = match self.sema.lookup(symbol) {
                Meaning::Variable(id) => self.sema.tree.variable(id).has_constant_init,
                Meaning::Unknown if UnknownConstant::name_in(word).is_some() => true,
                Meaning::Unknown => is_keyword(canonical(symbol)),
                _ => true,
            };
            if !is_constant {
                return Some(format!("needs a constant, and `{word}` is not one"));
            }
        }
        None
    }

    /// The hint with values in place of the program's names, which a rewritten copy lacks.
    fn without_names(&self, hint: &str) -> Option<String> {
        let mut text = String::new();
        for piece in hint.split_inclusive(|c| !is_name_character(c)) {
            let word = piece.trim_end_matches(|c| !is_name_character(c));
            let symbol = self.sema.text.names.find(word).filter(|_| !text.is_empty());
            let binding = symbol.and_then(|symbol| self.sema.scopes.ordinary.get(symbol));
            let tree = &self.sema.tree;
            match binding.map(|binding| binding.meaning) {
                _ if matches!(word, "sizeof" | "vec_step") => return None,
                Some(Meaning::Enumerator(index)) => {
                    text += &tree.enumerators[index as usize].value.to_string()
                }
                Some(Meaning::Variable(id)) => {
                    text += &tree.integer(tree.variable(id).init?)?.to_string()
                }
                Some(Meaning::Typedef(_)) => return None,
                _ => text += word,
            }
            text += &piece[word.len()..];
        }
        Some(text)
    }
}
