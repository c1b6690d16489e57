//! The promise of the safe launch, by subject: a correct kernel gives its result, and any other
//! stays inside its arguments, ends, and says what it did wrong.
#![allow(deprecated, reason = "these kernels do what the lints warn of")]

#[path = "../common/mod.rs"]
mod common;
mod support;

mod barriers;
mod control_flow;
mod driver_text;
mod endings;
mod group_operations;
mod large_objects;
mod literals;
mod packing;
mod pointers;
mod proofs;
mod refusals;
mod rewritten_copy;
mod samplers;
mod scenes;
mod undefined_values;
mod unusual_code;
