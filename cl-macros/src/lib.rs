//! The procedural macros of cl-kernel.
