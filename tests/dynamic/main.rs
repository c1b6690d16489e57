//! What is decided at run time: programs, arguments, which kernel to launch, and edits to files.

#[path = "../common/mod.rs"]
mod common;

mod arguments;
mod includes;
mod launches;
mod lifetime;
mod plot;
mod programs;
mod reload;
mod reload_macro;

const SCALE: &str = "kernel void scale(float a, global const float* x, global float* y) {
    y[get_global_id(0)] = a * x[get_global_id(0)];
}";

/// It writes through a `const` pointer, so it has no safe launch.
const SNEAKY: &str = "kernel void sneaky(global const int* x) { *(global int*)x = 7; }";
