//! All that the front end makes of a program.

use super::parse::parse;
use super::preprocess::{Preprocessed, preprocess};
use super::sema::Sema;
use super::tree::{Function, Tree};
use crate::base::diagnostic::report::{Report, Text};
use crate::base::options::{Files, Options};
use crate::base::text::encoding::normalise;
use crate::base::text::source::{Location, Source, SourceMap};
use crate::base::text::symbol::{Interner, Symbol, sym};
use crate::base::text::token::{Token, TokenId};

pub struct Syntax {
    pub options: Options,
    pub text: Text,
    pub preprocessed: Preprocessed,
    pub tree: Tree,
}

impl Syntax {
    pub fn read(
        mut sources: Vec<Source>,
        options: &Options,
        files: &dyn Files,
        report: &mut Report,
    ) -> Self {
        for source in &mut sources {
            source.text = normalise(std::mem::take(&mut source.text));
        }
        let mut text = Text {
            sources: SourceMap::default(),
            names: Interner::new(),
            expansions: Vec::new(),
            macro_names: Vec::new(),
        };
        let preprocessed = preprocess(sources, options, files, &mut text, report);
        let mut sema = Sema::new(&text, report, options, &preprocessed.tokens);
        sema.scopes.displaced.clone_from(&preprocessed.displaced);
        let tree = parse(sema, &preprocessed.pragmas);
        Self {
            options: options.clone(),
            text,
            preprocessed,
            tree,
        }
    }

    #[inline(always)]
    pub fn token(&self, id: TokenId) -> Token {
        self.preprocessed.tokens.as_slice()[id as usize]
    }

    pub fn name(&self, symbol: Symbol) -> &str {
        self.text.names.text(symbol)
    }

    pub fn spelling(&self, token: TokenId) -> &str {
        self.name(self.token(token).symbol)
    }

    pub fn locate(&self, token: TokenId) -> Location {
        self.text.locate(self.token(token))
    }

    pub fn file_and_line(&self, token: TokenId) -> String {
        let origin = self.text.origin(self.token(token));
        let file = self.text.sources.file(origin);
        format!("{}:{}", file.source.name, file.line(origin))
    }

    /// Whether the token is from a header that ships with the checker.
    pub fn is_shipped(&self, token: TokenId) -> bool {
        token < self.preprocessed.shipped_tokens
    }

    /// For each function, whether it is from a shipped header and the program never calls it.
    pub fn unused_shipped_functions(&self) -> Vec<bool> {
        let functions = &self.tree.functions;
        let is_shipped = |function: &Function| self.is_shipped(function.token);
        let mut is_unused: Vec<bool> = functions.iter().map(is_shipped).collect();
        // A shipped function comes before all that call it.
        for (id, function) in functions.iter().enumerate().rev() {
            is_unused[id] &= !function.has_unevaluated_call;
            if !is_unused[id] {
                for &(callee, _) in &function.calls {
                    is_unused[callee as usize] = false;
                }
            }
        }
        is_unused
    }

    /// The tokens as they were written, or `...` if that is long.
    pub fn quote(&self, first: TokenId, last: TokenId) -> String {
        let tokens = &self.preprocessed.tokens;
        let mut last = last.max(first) as usize;
        // What `p->x` dereferences ends at the arrow.
        if tokens[last].symbol == sym::ARROW {
            last += 1;
        }
        self.text.quote(&tokens[first as usize..=last])
    }
}
