//! Asks a program for all that the macro and the runtime do. The fuzz target shares this file.

use cl_check::{CopyRequest, GuardLevel, GuardStyle, Unit};
use std::hint::black_box;

pub fn exercise(unit: Unit) {
    black_box(unit.helpers().count());
    for kernel in unit.kernels() {
        black_box((kernel.name(), kernel.location(), kernel.docs()));
        black_box((kernel.parameters(), kernel.constants()));
    }
    if !unit.accepted() {
        return;
    }
    assert_eq!(unit.validate(), Ok(()));
    black_box((unit.driver_text(), unit.dump()));
    for kernel in unit.kernels() {
        black_box((
            kernel.requirements(),
            kernel.dependence(),
            kernel.explain_bounds(),
            kernel.with_offsets(),
        ));
        let Ok(bounds) = kernel.bounds() else {
            continue;
        };
        black_box(bounds.host_test());
        for (level, style) in [
            (GuardLevel::All, GuardStyle::Leave),
            (GuardLevel::Untested, GuardStyle::GoOn),
            (GuardLevel::Untested, GuardStyle::Exit),
        ] {
            _ = black_box(bounds.copy(CopyRequest { level, style }));
        }
    }
}
