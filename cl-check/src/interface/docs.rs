//! Doc comments: `///` and `/** */` before a declaration, and `///<` after one.

use super::Kernel;
use crate::Program;
use crate::base::text::token::TokenId;

impl Kernel<'_> {
    /// Its doc comment.
    pub fn docs(self) -> String {
        let declarations = &self.program.tree.function(self.id).declarations;
        declarations
            .iter()
            .rev()
            .map(|tokens| self.program.docs_before(tokens.start))
            .find(|docs| !docs.is_empty())
            .unwrap_or_default()
    }
}

impl Program<'_> {
    /// The doc comment of the declaration whose line holds `token`.
    pub(super) fn docs_of_line(&self, token: TokenId) -> String {
        use crate::base::text::symbol::sym;
        let is_inside = |&id: &TokenId| {
            !matches!(
                self.token(id).symbol,
                sym::SEMI | sym::L_BRACE | sym::R_BRACE
            )
        };
        let first = (0..token)
            .rev()
            .take(32)
            .take_while(is_inside)
            .last()
            .unwrap_or(token);
        let origin = self.text.origin(self.token(token));
        let file = self.text.sources.file(origin);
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
        trailing.map_or_else(
            || self.docs_before(first),
            |(_, text)| text.trim().to_owned(),
        )
    }

    fn docs_before(&self, token: TokenId) -> String {
        let origin = self.text.origin(self.token(token));
        let file = self.text.sources.file(origin);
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
}
