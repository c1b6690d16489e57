//! Reads directive lines, and keeps track of `#if` groups.

use super::Preprocessor;
use crate::base::lint::Lint;
use crate::base::suggest::closest;
use crate::base::text::symbol::sym;
use crate::base::text::token::{LINE_START, Token, TokenKind};
use std::ops::Range;

const DIRECTIVES: &[&str] = &[
    "define", "undef", "include", "if", "ifdef", "ifndef", "elif", "else", "endif", "pragma",
    "error", "warning", "line",
];

/// An `#if` whose `#endif` is still to come.
pub struct Condition {
    opened: Token,
    taken: bool,
    in_else: bool,
}

impl Preprocessor<'_> {
    /// Steps over the directive whose `#` is next, and returns the range of its other tokens.
    fn take_line(&mut self) -> Range<usize> {
        let (tokens, start) = (&*self.file.tokens, self.file.next + 1);
        let mut end = start;
        while tokens[end].flags & LINE_START == 0 {
            end += 1;
        }
        self.file.next = end;
        start..end
    }

    pub(super) fn directive(&mut self) {
        let tokens = self.file.tokens.clone();
        let [directive, line @ ..] = &tokens[self.take_line()] else {
            return;
        };
        let directive = *directive;
        match self.name(directive) {
            "define" => self.define(directive, line),
            "undef" => self.undefine(directive, line),
            "include" => self.include(directive, line),
            "pragma" => self.pragma(directive, line),
            "if" | "ifdef" | "ifndef" => {
                let taken = self.condition_holds(directive, line);
                self.conditions.push(Condition {
                    opened: directive,
                    taken,
                    in_else: false,
                });
                if !taken {
                    self.skip_group();
                }
            }
            "elif" | "elifdef" | "elifndef" | "else" | "endif" => {
                if !self.next_branch(directive, line) {
                    self.skip_group();
                }
            }
            "error" => _ = self.error(directive, format!("#error {}", self.spell(line))),
            "warning" => {
                _ = self.warn(
                    Lint::Directive,
                    directive,
                    format!("#warning {}", self.spell(line)),
                )
            }
            // Messages keep the lines of the real file, which is the one that can be edited.
            "line" | "ident" => {}
            _ if directive.kind == TokenKind::Number => {}
            unknown => {
                let meant = closest(unknown, DIRECTIVES.iter().copied());
                let diagnostic = self.error(directive, format!("unknown directive `#{unknown}`"));
                if let Some(meant) = meant {
                    diagnostic.help(format!("did you mean `#{meant}`?"));
                }
            }
        }
    }

    fn condition_holds(&mut self, directive: Token, line: &[Token]) -> bool {
        let wants_defined = match self.name(directive) {
            "if" | "elif" => return self.evaluate_condition(directive, line),
            name => !name.ends_with("ndef"),
        };
        let Some(name) = self.macro_name(directive, line) else {
            return false;
        };
        self.ignore_rest(directive, &line[1..]);
        self.is_defined(name.symbol) == wants_defined
    }

    pub(super) fn ignore_rest(&mut self, directive: Token, rest: &[Token]) {
        if let Some(&first) = rest.first() {
            self.warn(
                Lint::Directive,
                first,
                format!(
                    "the rest of this `#{}` line is ignored",
                    self.name(directive)
                ),
            )
            .help("a directive ends with its line: put code on the next one");
        }
    }

    /// Acts on `#elif`, `#else` or `#endif`, and says whether the text after it is active.
    fn next_branch(&mut self, directive: Token, line: &[Token]) -> bool {
        let name = self.name(directive).to_owned();
        if self.conditions.len() == self.file.outer_conditions {
            self.error(directive, format!("`#{name}` without `#if`"));
            return true;
        }
        let Some(mut condition) = self.conditions.pop() else {
            return true;
        };
        if name == "endif" || name == "else" {
            self.ignore_rest(directive, line);
        }
        if name == "endif" {
            return true;
        }
        if condition.in_else {
            self.error(directive, format!("`#{name}` after `#else`"));
        }
        condition.in_else |= name == "else";
        let active = !condition.taken && (name == "else" || self.condition_holds(directive, line));
        condition.taken |= active;
        self.conditions.push(condition);
        active
    }

    /// Skips inactive text up to the branch that is active, or the `#endif`.
    fn skip_group(&mut self) {
        let shared = self.file.tokens.clone();
        let (tokens, mut depth, mut active) = (&*shared, 0, false);
        while !active && !tokens[self.file.next].is_end() {
            if tokens[self.file.next].symbol != sym::HASH
                || tokens[self.file.next].flags & LINE_START == 0
            {
                self.file.next += 1;
                continue;
            }
            let [directive, line @ ..] = &tokens[self.take_line()] else {
                continue;
            };
            match self.name(*directive) {
                "if" | "ifdef" | "ifndef" => depth += 1,
                "endif" if depth > 0 => depth -= 1,
                "elif" | "elifdef" | "elifndef" | "else" | "endif" if depth == 0 => {
                    active = self.next_branch(*directive, line);
                }
                "include" if self.options.read_inactive_includes => {
                    self.read_inactive_include(line)
                }
                _ => {}
            }
        }
    }

    /// Reports the `#if` groups that the file leaves open.
    pub(super) fn close_conditions(&mut self) {
        let innermost = self
            .conditions
            .drain(self.file.outer_conditions..)
            .next_back();
        if let Some(open) = innermost {
            self.fatal(
                open.opened,
                format!("this `#{}` has no `#endif`", self.name(open.opened)),
            );
        }
    }
}
