//! clang's own macros, and those of its builtins that OpenCL C can say as they stand.
//!
//! Few programs use any, so they are defined when a text first holds one of their names.

use super::Preprocessor;
use super::define::Origin;
use crate::base::text::source::Source;
use crate::base::text::symbol::{Symbol, sym};

const DEFINITIONS: &str = include_str!("clang.h");
const LITTLE_ENDIAN: &str = "#define __BYTE_ORDER__ 1234\n#define __LITTLE_ENDIAN__ 1\n";
const BIG_ENDIAN: &str = "#define __BYTE_ORDER__ 4321\n";

impl Preprocessor<'_> {
    /// Looks at the names that have been read since the last call.
    pub(super) fn define_clang_macros_if_named(&mut self) {
        let Some(first) = self.first_unseen_name else {
            return;
        };
        let names = &self.text.names;
        let end = names.len() as Symbol;
        self.first_unseen_name = Some(end);
        let is_defined_there = |name: &str| {
            matches!(name.as_bytes(), [b'_', b'_', ..])
                && (DEFINITIONS.contains(name) || LITTLE_ENDIAN.contains(name))
        };
        if (first..end).any(|symbol| is_defined_there(names.text(symbol))) {
            self.first_unseen_name = None;
            self.define_clang_macros();
        }
    }

    fn define_clang_macros(&mut self) {
        let device = self.options.device.as_ref();
        let is_little_endian = device.is_none_or(|device| device.has("__ENDIAN_LITTLE__"));
        let order = if is_little_endian {
            LITTLE_ENDIAN
        } else {
            BIG_ENDIAN
        };
        let source = Source::new("<built-in>", format!("{DEFINITIONS}{order}"));
        let (_, tokens) = self.load(source, None, None);
        let first = self.macros.len();
        for line in tokens[..tokens.len() - 1].split(|token| token.symbol == sym::HASH) {
            if let [directive, rest @ ..] = line {
                self.define(*directive, rest);
            }
        }
        for definition in &mut self.macros[first..] {
            definition.origin = Origin::Implementation;
        }
    }
}
