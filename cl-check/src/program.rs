//! Runs the passes in order.

use crate::analysis::{Analysis, needs::Needs};
use crate::base::constant::Constant;
use crate::base::diagnostic::report::{Report, Text};
use crate::base::diagnostic::{Diagnostic, Severity};
use crate::base::limits;
use crate::base::options::{Files, Options};
use crate::base::text::encoding::normalise;
use crate::base::text::source::{Location, Source, SourceMap};
use crate::base::text::symbol::Interner;
use crate::base::text::token::{Token, TokenId};
use crate::base::types::{RecordId, Scalar};
use crate::front::parse::parse;
use crate::front::preprocess::{Preprocessed, preprocess};
use crate::front::sema::Sema;
use crate::front::tree::{ExprId, Tree};
use crate::interface::RecordShape;
use std::cell::{OnceCell, RefCell};
use std::collections::BTreeMap;
use std::sync::Arc;

/// The token at fault, and what it does.
pub(crate) type Hazard = (TokenId, String);

/// A checked program. It exists only inside [`check`], on a stack deep enough to walk it.
pub struct Program<'a> {
    pub(crate) options: &'a Options,
    pub(crate) text: Text,
    pub(crate) preprocessed: Preprocessed,
    pub(crate) tree: Tree,
    accepted: bool,
    analysis: OnceCell<Analysis>,
    /// For each function, what keeps its callers from a safe launch.
    pub(crate) hazards: OnceCell<Vec<OnceCell<Option<Hazard>>>>,
    pub(crate) unclamped_samplers: OnceCell<bool>,
    pub(crate) needs: OnceCell<Vec<Needs>>,
    pub(crate) macro_constants: OnceCell<BTreeMap<(TokenId, TokenId), (Scalar, Constant)>>,
    pub(crate) record_shapes: RefCell<BTreeMap<RecordId, Arc<RecordShape>>>,
}

/// The outcome of [`check`].
pub struct Checked<T> {
    /// The errors and warnings.
    pub diagnostics: Vec<Diagnostic>,
    /// The paths and texts of the included files.
    pub included: Vec<(String, String)>,
    /// What the caller made of the program; `None` only if the checker itself failed.
    pub output: Option<T>,
}

impl<T> Checked<T> {
    /// Whether there is no error.
    pub fn accepted(&self) -> bool {
        self.diagnostics
            .iter()
            .all(|diagnostic| diagnostic.severity != Severity::Error)
    }
}

/// Checks `sources` as one program, and hands it to `then`, even when it has errors.
pub fn check<T: Send>(
    sources: Vec<Source>,
    options: &Options,
    files: &dyn Files,
    then: impl FnOnce(&Program) -> T + Send,
) -> Checked<T> {
    let file = sources
        .first()
        .map_or(String::new(), |source| source.name.clone());
    let outcome = std::thread::scope(|scope| {
        let thread = std::thread::Builder::new()
            .name("cl-check".to_owned())
            .stack_size(limits::STACK_BYTES);
        let running = thread
            .spawn_scoped(scope, || run(sources, options, files, then))
            .map_err(|error| format!("cannot start the checker's thread: {error}"))?;
        running.join().map_err(|_| {
            "the checker failed on this source; please report it as a bug of cl-kernel".to_owned()
        })
    });
    outcome.unwrap_or_else(|message| {
        let location = Location {
            file,
            line: 1,
            column: 1,
            width: 1,
            ..Location::default()
        };
        let failure = Diagnostic {
            severity: Severity::Error,
            lint: None,
            message,
            location,
            notes: Vec::new(),
        };
        Checked {
            diagnostics: vec![failure],
            included: Vec::new(),
            output: None,
        }
    })
}

fn run<T>(
    sources: Vec<Source>,
    options: &Options,
    files: &dyn Files,
    then: impl FnOnce(&Program) -> T,
) -> Checked<T> {
    let sources = sources
        .into_iter()
        .map(|source| Source {
            text: normalise(source.text),
            ..source
        })
        .collect();
    let mut text = Text {
        sources: SourceMap::default(),
        names: Interner::new(),
        expansions: Vec::new(),
        macro_names: Vec::new(),
    };
    let mut report = Report::new(options);
    let preprocessed = preprocess(sources, options, files, &mut text, &mut report);
    let mut sema = Sema::new(&text, &mut report, options, &preprocessed.tokens);
    sema.scopes.displaced.clone_from(&preprocessed.displaced);
    let tree = parse(sema, &preprocessed.pragmas);
    let mut program = Program {
        options,
        text,
        preprocessed,
        tree,
        accepted: report.errors == 0,
        analysis: OnceCell::new(),
        hazards: OnceCell::new(),
        unclamped_samplers: OnceCell::new(),
        needs: OnceCell::new(),
        macro_constants: OnceCell::new(),
        record_shapes: RefCell::default(),
    };
    if program.accepted && !options.skip_lints {
        crate::lints::run(&program, &mut report);
    }
    program.accepted = report.errors == 0;
    program.shorten_long_longs();
    let output = Some(then(&program));
    Checked {
        diagnostics: report.finish(),
        included: program.preprocessed.included,
        output,
    }
}

impl Program<'_> {
    /// Whether it has no error. Only then can it be given to a driver.
    pub fn accepted(&self) -> bool {
        self.accepted
    }

    /// The names among the options' overrides that the source never mentions.
    pub fn unused_overrides(&self) -> &[String] {
        &self.preprocessed.unused_overrides
    }

    /// `long long` is checked as `long`, so drivers must get that: clang would give it 128 bits.
    fn shorten_long_longs(&mut self) {
        for &id in &self.tree.long_longs {
            let token = &mut self.preprocessed.tokens[id as usize];
            let shorter = if token.is_word() {
                String::new()
            } else {
                self.text
                    .names
                    .text(token.symbol)
                    .replacen(['l', 'L'], "", 1)
            };
            token.symbol = self.text.names.intern(&shorter);
        }
    }

    /// Only for a program without errors.
    pub(crate) fn analysis(&self) -> &Analysis {
        self.analysis.get_or_init(|| Analysis::new(&self.tree))
    }

    pub(crate) fn spelling(&self, token: TokenId) -> &str {
        self.name(self.token(token).symbol)
    }

    pub(crate) fn locate(&self, token: TokenId) -> Location {
        self.text.locate(self.token(token))
    }

    pub(crate) fn file_and_line(&self, token: TokenId) -> String {
        let origin = self.text.origin(self.token(token));
        let file = self.text.sources.file(origin);
        format!("{}:{}", file.source.name, file.line(origin))
    }

    /// An expression as it was written, or `...` if that is long.
    pub(crate) fn quote(&self, id: ExprId) -> String {
        let expr = self.tree.expr(id);
        self.text.quote(
            &self.preprocessed.tokens[expr.first as usize..=expr.last.max(expr.first) as usize],
        )
    }

    #[inline(always)]
    pub(crate) fn token(&self, id: TokenId) -> Token {
        self.preprocessed.tokens[id as usize]
    }

    pub(crate) fn name(&self, symbol: u32) -> &str {
        self.text.names.text(symbol)
    }
}
