//! From bytes to tokens.

pub mod encoding;
pub mod lexer;
pub mod source;
pub mod symbol;
pub mod token;
