//! `#pragma` and `_Pragma`.

use super::Preprocessor;
use crate::base::lint::Lint;
use crate::base::text::lexer::lex;
use crate::base::text::symbol::{Symbol, canonical, sym};
use crate::base::text::token::{Token, TokenId, TokenKind};

/// A pragma that the driver gets too.
#[derive(Clone)]
pub struct Pragma {
    /// The token that it stands before.
    pub before: TokenId,
    pub directive: Token,
    /// What follows `#pragma`.
    pub text: String,
}

impl Pragma {
    /// The extension that it switches, and whether on.
    pub fn extension(&self) -> Option<(&str, bool)> {
        let (name, state) = self
            .text
            .strip_prefix("OPENCL EXTENSION ")?
            .split_once(" : ")?;
        Some((name, state != "disable"))
    }

    /// The names that `cl_kernel allow_races` lists. An empty list stands for all.
    pub fn allowed_races(&self) -> Option<Vec<&str>> {
        self.names_after("cl_kernel allow_races")
    }

    /// The names that `cl_kernel overwrites` lists.
    pub fn overwritten(&self) -> Option<Vec<&str>> {
        self.names_after("cl_kernel overwrites")
    }

    fn names_after(&self, head: &str) -> Option<Vec<&str>> {
        let list = self.text.strip_prefix(head)?;
        let words = list.split(|c: char| c.is_whitespace() || "(),;".contains(c));
        Some(words.filter(|word| !word.is_empty()).collect())
    }

    pub fn is_loop_hint(&self) -> bool {
        ["unroll", "nounroll", "clang loop"].iter().any(|hint| {
            self.text
                .strip_prefix(hint)
                .is_some_and(|rest| rest.is_empty() || rest.starts_with([' ', '(']))
        })
    }
}

/// Whether the words are `(a, b)` with at least one name, or none at all.
fn is_list_of_names(words: &[&str]) -> bool {
    let is_name = |piece: &[&str]| match piece {
        [word] => word.starts_with(|c: char| c.is_alphabetic() || c == '_'),
        _ => false,
    };
    match words.strip_suffix(&[";"]).unwrap_or(words) {
        ["(", list @ .., ")"] => list.split(|&word| word == ",").all(is_name),
        rest => rest.is_empty(),
    }
}

impl Preprocessor<'_> {
    // '_Pragma' '(' string ')'
    pub(super) fn pragma_operator(&mut self, operator: Token) {
        let [open, string, close] = [(); 3].map(|()| self.next_expanded());
        if (open.symbol, string.kind, close.symbol)
            != (sym::L_PAREN, TokenKind::String, sym::R_PAREN)
        {
            return self.fatal(operator, "`_Pragma` takes one string in parentheses");
        }
        let quoted = self.name(string);
        let text = quoted[1..quoted.len() - 1]
            .replace("\\\"", "\"")
            .replace("\\\\", "\\");
        let mut line = lex(&text, 0, &mut self.text.names).unwrap_or_default();
        line.pop();
        self.charge(operator, text.len());
        line.iter_mut().for_each(|token| {
            (token.position, token.expansion) = (operator.position, operator.expansion)
        });
        self.pragma(operator, &line);
    }

    pub(super) fn pragma(&mut self, directive: Token, line: &[Token]) {
        let words: Vec<&str> = line.iter().map(|&token| self.name(token)).collect();
        let (text, used) = match words[..] {
            [] => return,
            ["once", ..] => {
                self.include_only_once();
                (String::new(), 1)
            }
            ["push_macro" | "pop_macro", "(", name, ")", ..] => {
                let (pushes, name) = (words[0] == "push_macro", name.trim_matches('"').to_owned());
                self.save_or_restore_macro(&name, pushes);
                (String::new(), 4)
            }
            [
                "OPENCL",
                "EXTENSION",
                name,
                ":",
                state @ ("enable" | "disable" | "require" | "begin" | "end"),
                ..,
            ] => (format!("OPENCL EXTENSION {name} : {state}"), 5),
            ["OPENCL", "EXTENSION", ..] if !self.holds_code(line) => {
                self.warn(
                    Lint::Directive,
                    directive,
                    "this pragma is malformed, and is ignored",
                )
                .help("write `#pragma OPENCL EXTENSION name : enable`");
                return;
            }
            ["cl_kernel", "allow_races", ref list @ ..] if is_list_of_names(list) => {
                (self.spell(line), line.len())
            }
            ["cl_kernel", "overwrites", "(", ..] if is_list_of_names(&words[2..]) => {
                (self.spell(line), line.len())
            }
            ["cl_kernel" | "allow_races" | "overwrites", ..]
            | [_, "allow_races", ..]
            | [_, _, _, "allow_races", ..]
                if !self.holds_code(line) =>
            {
                let help = if words.iter().any(|word| word.starts_with("overwrite")) {
                    "write `#pragma cl_kernel overwrites(name, name)`"
                } else {
                    "write `#pragma cl_kernel allow_races`, or `allow_races(name, name)`"
                };
                self.warn(
                    Lint::Directive,
                    directive,
                    "this pragma is malformed, and is ignored",
                )
                .help(help);
                return;
            }
            ["OPENCL", "FP_CONTRACT", "ON" | "OFF" | "DEFAULT", ..] => (self.spell(&line[..3]), 3),
            ["unroll", ..] | ["pack", ..] if !self.holds_code(line) => {
                let expanded = self.expand_all(&line[1..]);
                (
                    format!("{} {}", self.name(line[0]), self.spell(&expanded))
                        .trim_end()
                        .to_owned(),
                    line.len(),
                )
            }
            ["GCC", "error", ..] => {
                self.error(directive, format!("#pragma {}", self.spell(line)));
                return;
            }
            ["message" | "region" | "endregion" | "mark", ..] => return,
            _ if self.holds_code(line) => (String::new(), 0),
            _ => (self.spell(line), line.len()),
        };
        if self.holds_code(&line[used..]) {
            let first = line[used..].iter().find(|token| {
                used > 0 || crate::base::text::symbol::is_keyword(canonical(token.symbol))
            });
            self.error(
                *first.unwrap_or(&directive),
                "this `#pragma` swallowed the code after it: a pragma runs to the end of its line",
            )
            .help("put a line break after the pragma (`\\n`, if the source is built from strings)");
            self.report.stopped = true;
        } else if line[used..].iter().any(|token| token.symbol != sym::SEMI) {
            self.ignore_rest(directive, &line[used..]);
        }
        if !text.is_empty() {
            self.output.pragmas.push(Pragma {
                before: self.output.tokens.len() as TokenId,
                directive,
                text,
            });
        }
    }

    fn holds_code(&self, tokens: &[Token]) -> bool {
        let count = |wanted: Symbol| tokens.iter().filter(|token| token.symbol == wanted).count();
        let ends_statement =
            tokens.len() > 4 && count(sym::SEMI) > 0 && count(sym::SEMI) + count(sym::EQ) > 1;
        ends_statement
            || [sym::L_BRACE, sym::VOID, sym::TYPEDEF]
                .into_iter()
                .any(|symbol| count(symbol) > 0)
            || tokens
                .last()
                .is_some_and(|token| canonical(token.symbol) == sym::KERNEL)
    }

    fn save_or_restore_macro(&mut self, name: &str, save: bool) {
        let name = self.text.names.intern(name);
        let saved = self.pushed_macros.entry(name).or_default();
        if save {
            saved.push(self.definitions.get(name));
        } else if let Some(definition) = saved.pop() {
            self.definitions.set(name, definition);
        }
    }
}
