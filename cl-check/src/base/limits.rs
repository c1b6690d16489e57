//! Bounds on the input. They keep time, memory and stack use finite; `docs/checker.md` lists them.

/// Bytes of source text, all files together.
pub const SOURCE_BYTES: usize = 64 << 20;
/// Tokens in one file, and in the preprocessed program.
pub const TOKENS: usize = 10_000_000;
/// Tokens that macros may copy or produce.
pub const EXPANDED_TOKENS: usize = 6_000_000;
/// Files open at once through `#include`.
pub const INCLUDE_DEPTH: usize = 200;
/// `#include` directives followed.
pub const INCLUDES: usize = 100_000;
/// Brackets, blocks and macro arguments inside one another.
pub const NESTING: u32 = 1024;
/// Height of the tree, which long sums and `else if` chains raise.
pub const TREE_DEPTH: u32 = 16_000;
/// Pointers, arrays and structs inside one another.
pub const TYPE_DEPTH: u32 = 256;
/// Bytes in one object.
pub const OBJECT_BYTES: u64 = 1 << 48;
/// Values that designators such as `[0 ... 9]` repeat.
pub const REPEATED_VALUES: u64 = 1_000_000;
/// Errors reported before the checker stops, and warnings before it falls silent.
pub const DIAGNOSTICS: usize = 100;
/// Address space reserved for the checker's stack: enough for `TREE_DEPTH` without optimisation.
pub const STACK_BYTES: usize = 384 << 20;
