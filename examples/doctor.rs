//! Lists this machine's OpenCL devices, tries each, and says what to do about whatever fails.

use std::process::ExitCode;

pub(crate) fn main() -> ExitCode {
    let report = cl_kernel::doctor();
    println!("{report}");
    if report.is_healthy() {
        ExitCode::SUCCESS
    } else {
        ExitCode::FAILURE
    }
}
