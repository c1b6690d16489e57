//! The IR of a kernel to that of its safe copy. Each pass takes a valid module, and leaves one.
//!
//! 1. [`define`] gives every operation that may be undefined a result.
//! 2. [`sanitize`], where it is asked for, tells shadow memory of the accesses.
//! 3. [`guard`] tests the accesses, and makes a work-item that has faulted leave its loops.
//! 4. [`widen`] makes each pointer carry the bounds that the guards ask for.
//! 5. [`ending`] logs a work-item's fault, and keeps a group in [`lockstep`] if it could part ways.

mod define;
mod draft;
mod ending;
mod fault;
mod guard;
mod hidden;
mod inline;
mod lockstep;
mod mutation;
mod pointer;
pub mod sanitize;
mod widen;

pub use draft::{Draft, Request, Style};
pub use fault::{FaultLog, Faults};
pub use hidden::{Hidden, ShadowArgument};

use crate::facts::coverage::Assessment;
use sanitize::Watch;

/// The copy, or why there cannot be one.
pub fn rewrite<'a>(
    assessment: &'a Assessment<'a>,
    request: Request,
    watch: Option<&Watch>,
) -> Result<Draft<'a>, String> {
    let mut draft = Draft::new(assessment, request);
    define::run(&mut draft);
    draft.validate("define");
    if let Some(watch) = watch {
        sanitize::run(&mut draft, watch)?;
        draft.validate("sanitize");
    }
    guard::run(&mut draft);
    draft.validate("guard");
    widen::run(&mut draft);
    draft.validate("widen");
    ending::run(&mut draft)?;
    draft.validate("ending");
    if !draft.faults.fits_in_a_code() {
        return Err("it has too many guards and objects to tell its faults apart".to_owned());
    }
    Ok(draft)
}
