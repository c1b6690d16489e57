//! OpenCL C kernels checked by `cargo build` and launched through typed Rust functions.
