//! Asks a program for all that the macro and the runtime do. The fuzz target shares this file.

use cl_check::{Guards, Program};
use std::hint::black_box;

pub fn exercise(program: &Program) {
    black_box(program.helpers().count());
    for kernel in program.kernels() {
        black_box((
            kernel.name(),
            kernel.location(),
            kernel.docs(),
            kernel.parameters(),
            kernel.constants(),
        ));
        if program.accepted() {
            black_box((
                kernel.requirements(),
                kernel.explain_bounds(),
                kernel.text_with_offsets(),
            ));
            if let Ok(bounds) = kernel.bounds() {
                black_box((
                    bounds.host_test(),
                    bounds.guarded(Guards::All),
                    bounds.guarded(Guards::Untested),
                ));
            }
        }
    }
    if program.accepted() {
        black_box(program.driver_text());
    }
}
