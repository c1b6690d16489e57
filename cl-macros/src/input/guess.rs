//! Guesses line ends and spaces from the grammar, for tokens without positions, as rust-analyzer
//! gives them.

use super::token::{Kind, Token, after_tree};

/// Words that start the code after a directive more often than they continue a `#define`.
const STARTS_CODE: [&str; 11] = [
    "kernel", "__kernel", "typedef", "struct", "enum", "union", "static", "for", "while", "if",
    "return",
];

struct Guess<'a>(&'a [Token]);

impl Guess<'_> {
    fn text(&self, index: usize) -> &str {
        self.0
            .get(index)
            .filter(|token| token.kind != Kind::Doc)
            .map_or("", |token| &token.text)
    }

    fn kind(&self, index: usize) -> Kind {
        self.0.get(index).map_or(Kind::Close, |token| token.kind)
    }

    /// Whether a declaration or a statement seems to start here.
    fn starts_code(&self, index: usize) -> bool {
        let declares = (self.kind(index), self.kind(index + 1)) == (Kind::Word, Kind::Word)
            && self.text(index + 1) != "__attribute__"
            && !STARTS_CODE.contains(&self.text(index + 1))
            && ["(", "=", ";", "["].contains(&self.text(index + 2));
        declares || STARTS_CODE.contains(&self.text(index)) && !self.starts_directive(index + 1)
    }

    fn starts_directive(&self, index: usize) -> bool {
        let names = [
            "define", "undef", "if", "ifdef", "ifndef", "elif", "else", "endif", "pragma",
            "include", "error",
        ];
        self.text(index) == "#" && names.contains(&self.text(index + 1))
    }

    /// An expression ends where an operand follows an operand.
    fn after_expression(&self, mut next: usize) -> usize {
        let mut wants_operand = true;
        loop {
            match self.kind(next) {
                Kind::Close | Kind::Doc => return next,
                _ if self.starts_directive(next) => return next,
                Kind::Punct(_) if self.text(next) == ";" => return next + 1,
                Kind::Punct(_) | Kind::Open(_) => {}
                Kind::Word if self.starts_code(next) => return next,
                _ if !wants_operand => return next,
                _ => {}
            }
            let is_cast = self.text(next) == "(" && after_tree(self.0, next) == next + 3;
            wants_operand = matches!(self.kind(next), Kind::Punct(_))
                || ["defined", "unsigned", "const"].contains(&self.text(next))
                || wants_operand && is_cast && self.kind(next + 3) == Kind::Literal;
            next = after_tree(self.0, next);
        }
    }

    /// Whether the parentheses at `open` are the parameters of a macro rather than its value.
    fn has_parameters(&self, open: usize) -> bool {
        let body = after_tree(self.0, open);
        let is_name =
            |at: usize| self.kind(at) == Kind::Word || [",", "."].contains(&self.text(at));
        if self.text(open) != "(" || !(open + 1..body - 1).all(is_name) {
            return false;
        }
        // One word in parentheses is a cast or a value, unless the body uses it.
        let mut body_tokens = body..self.after_body(body);
        body != open + 3 || body_tokens.any(|at| self.text(at) == self.text(open + 1))
    }

    fn after_body(&self, body: usize) -> usize {
        match self.text(body) {
            "do" => after_tree(self.0, after_tree(self.0, body + 1) + 1),
            _ => self.after_expression(body),
        }
    }

    fn after_definition(&self, name: usize) -> usize {
        self.after_body(if self.has_parameters(name + 1) {
            after_tree(self.0, name + 1)
        } else {
            name + 1
        })
    }
}

/// The index of the first token after the directive whose `#` is at `hash`.
pub fn end_of_directive(tokens: &[Token], hash: usize) -> usize {
    let (guess, first) = (Guess(tokens), hash + 2);
    let end = match (
        guess.text(hash + 1),
        guess.text(first),
        guess.text(first + 1),
    ) {
        ("else" | "endif", ..) => first,
        ("include", "<", _) => {
            (first..tokens.len())
                .find(|&at| tokens[at].is(">"))
                .unwrap_or(first)
                + 1
        }
        ("ifdef" | "ifndef" | "undef" | "include", ..) => first + 1,
        ("define", ..) => guess.after_definition(first),
        ("pragma", "OPENCL", "EXTENSION") => first + 5,
        ("pragma", "OPENCL", _) => first + 3,
        ("pragma", "unroll", next) if next != "do" => guess.after_expression(first + 1),
        ("pragma", _, "(") => after_tree(tokens, first + 1),
        ("pragma", ..) => first + 1,
        _ => guess.after_expression(first),
    };
    end.min(tokens.len())
}

/// Whether the token at `index` follows the one before it without a space.
pub fn is_attached(tokens: &[Token], index: usize) -> bool {
    let guess = Guess(tokens);
    let before = |distance: usize| index.checked_sub(distance).map_or("", |at| guess.text(at));
    let opens_exponent = |text: &str| text.starts_with("0x") && text.ends_with(['p', 'P']);
    let in_header_name = (1..12)
        .map(before)
        .take_while(|text| *text != ">")
        .any(|text| text == "include");
    guess.kind(index - 1) == Kind::Punct(true)
        || [before(1), before(0)].contains(&".")
        || opens_exponent(before(1))
        || opens_exponent(before(2)) && ["+", "-"].contains(&before(1))
        || in_header_name
        || (before(3), before(2)) == ("#", "define") && guess.has_parameters(index)
}
