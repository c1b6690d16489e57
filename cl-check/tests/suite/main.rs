//! The checker's tests: source text in, diagnostics out.

mod cases;
mod clang;
mod command;
mod dependence;
mod differential;
mod encodings;
mod exercise;
mod limits;
mod properties;
mod races;
mod refusals;
mod snippets;
mod support;
mod vendors;
