//! What every pass stands on. Nothing here knows of a later pass.

pub mod constant;
pub mod diagnostic;
pub mod feature;
pub mod handle;
pub mod limits;
pub mod lint;
pub mod numbering;
pub mod operator;
pub mod options;
pub mod stack;
pub mod suggest;
pub mod text;
pub mod types;
pub mod unknown;
pub mod words;
