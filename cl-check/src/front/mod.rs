//! Text to a typed tree: the preprocessor, the parser, the type checker and the builtins.

pub mod builtins;
pub mod literal;
pub mod parse;
pub mod preprocess;
pub mod sema;
pub mod syntax;
pub mod tree;
