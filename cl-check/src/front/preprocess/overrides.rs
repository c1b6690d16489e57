//! Finds the run-time defines that can have no effect, which are most likely misspelt.

use super::Preprocessor;
use crate::base::options::macro_name;
use crate::base::text::lexer::lex;
use crate::base::text::symbol::SymbolTable;

impl Preprocessor<'_> {
    /// The overrides that neither the source, even where it is inactive, nor another define mentions.
    pub(super) fn unmentioned_overrides(&mut self) -> Vec<String> {
        let options = self.options;
        if options.overrides.is_empty() {
            return Vec::new();
        }
        let names = &mut self.text.names;
        let mut mentioned = SymbolTable::default();
        let mut note_words = |text: &str, own_name: &str| {
            for token in lex(text, 0, names).unwrap_or_default() {
                if token.is_word() && names.text(token.symbol) != own_name {
                    mentioned.set(token.symbol, 1);
                }
            }
        };
        for file in &self.text.sources.files {
            if file.root_index.is_some() || file.included_at.is_some() {
                note_words(&file.source.text, "");
            }
        }
        for (head, body) in &options.defines {
            note_words(head, "");
            note_words(body, "");
        }
        for (head, body) in &options.overrides {
            note_words(body, macro_name(head));
        }

        let mut unmentioned = Vec::new();
        for (head, _) in &options.overrides {
            let symbol = names.find(macro_name(head));
            if symbol.is_none_or(|symbol| mentioned.get(symbol) == 0) {
                unmentioned.push(head.clone());
            }
        }
        unmentioned
    }
}
