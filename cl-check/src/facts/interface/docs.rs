//! Doc comments: `///` and `/** */` before a declaration, and `///<` after one.

use crate::base::text::symbol::sym;
use crate::base::text::token::TokenId;
use crate::front::syntax::Syntax;
use crate::front::tree::Function;

/// The doc comment of a function's last declaration that has one.
pub fn of_function(syntax: &Syntax, function: &Function) -> String {
    let mut comments = function
        .declarations
        .iter()
        .rev()
        .map(|tokens| before(syntax, tokens.start));
    comments.find(|docs| !docs.is_empty()).unwrap_or_default()
}

/// The doc comment of the declaration whose line holds `token`.
pub fn of_line(syntax: &Syntax, token: TokenId) -> String {
    let is_inside = |&id: &TokenId| {
        !matches!(
            syntax.token(id).symbol,
            sym::SEMI | sym::L_BRACE | sym::R_BRACE
        )
    };
    let first = (0..token)
        .rev()
        .take(32)
        .take_while(is_inside)
        .last()
        .unwrap_or(token);
    let origin = syntax.text.origin(syntax.token(token));
    let file = syntax.text.sources.file(origin);
    let rest = file
        .source
        .text
        .get((origin - file.start) as usize..)
        .unwrap_or_default();
    let trailing = rest
        .lines()
        .next()
        .filter(|line| line.len() < 400)
        .and_then(|line| line.split_once("///<"));
    trailing.map_or_else(|| before(syntax, first), |(_, text)| text.trim().to_owned())
}

fn before(syntax: &Syntax, token: TokenId) -> String {
    let origin = syntax.text.origin(syntax.token(token));
    let file = syntax.text.sources.file(origin);
    let before = file
        .source
        .text
        .get(..(origin - file.start) as usize)
        .unwrap_or_default()
        .trim_end();
    let mut lines: Vec<&str> = match before
        .strip_suffix("*/")
        .and_then(|inside| inside.rsplit_once("/*"))
    {
        Some((_, comment)) => match comment
            .strip_prefix(['*', '!'])
            .filter(|text| !text.starts_with(['*', '<']))
        {
            Some(text) => text
                .lines()
                .map(|line| {
                    line.trim_start()
                        .strip_prefix('*')
                        .unwrap_or(line.trim_start())
                })
                .collect(),
            None => Vec::new(),
        },
        None => {
            let found = before.lines().rev().map_while(|line| {
                line.trim_start()
                    .strip_prefix("///")
                    .filter(|text| !text.starts_with(['/', '<']))
            });
            found.collect::<Vec<_>>().into_iter().rev().collect()
        }
    };
    lines
        .iter_mut()
        .for_each(|line| *line = line.strip_prefix(' ').unwrap_or(line).trim_end());
    lines.join("\n").trim().to_owned()
}
