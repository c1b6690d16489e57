//! The program as structured statements over pure expressions.
//!
//! Lowering settles all that C leaves open, so the passes after it can rely on this:
//!
//! - Statements run in order. Control leaves a block only by `Break`, `Continue` or `Return`.
//! - An expression has no effect, and is evaluated when the statement that holds it runs.
//! - Every access of memory is a `Load`, a `Store` or a `Builtin` statement.
//! - Every conversion is a node, and operands come before their users in the arena.

mod builder;
mod code;
mod dump;
mod lower;
mod module;
mod resume;
mod translate;
mod validate;

pub use builder::{Builder, Rewrite};
pub use code::*;
pub use dump::dump;
pub use lower::lower;
pub use module::*;
pub use resume::make_resumable;
pub use translate::Translate;
pub use validate::validate;
