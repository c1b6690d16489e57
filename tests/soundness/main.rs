//! Safe launches of random kernels, against unchecked launches under Oclgrind.
//!
//! | variable | meaning |
//! | --- | --- |
//! | `SOUNDNESS_KERNELS` | how many kernels to try |
//! | `SOUNDNESS_SEED` | the first kernel's seed; the others count up from it |
//! | `SOUNDNESS_JOBS` | how many kernels each test tries at once |
//! | `OCLGRIND_LIBRARY` | Oclgrind's runtime library, if it is not where Debian puts it |

mod campaign;
mod case;
mod child;
mod generator;
mod judge;
mod launch;
#[path = "../common/random.rs"]
mod random;
mod reference;
mod transcript;
mod worker;

use child::Role;

/// A safe launch makes no invalid access, and faults if the unchecked one does. Otherwise the two
/// have the same result.
#[test]
fn under_oclgrind() {
    if let Some(role) = Role::current() {
        return child::serve(role);
    }
    assert!(worker::has_oclgrind(), "this test needs Oclgrind");
    campaign::run(Role::Simulated, "under_oclgrind");
}

/// An optimising compiler exploits undefined values, which Oclgrind does not. Here a safe launch
/// neither writes nor reads its fences, and it ends. If there is an Oclgrind, the two also agree.
#[test]
fn between_fences() {
    if let Some(role) = Role::current() {
        return child::serve(role);
    }
    campaign::run(Role::Native, "between_fences");
}
