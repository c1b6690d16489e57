//! A program, from a `cl_kernel!` call or made at run time.

use crate::program::definition::{Definition, Embedded};
use crate::program::reload::Watch;
use crate::program::review::Review;
use crate::{Device, Error, Result};
use cl_check::Unit;
use once_cell::sync::OnceCell;
use std::sync::{Arc, OnceLock};

/// A checked program. The option `program = NAME` names that of a `cl_kernel!` call, and
/// [`Program::from_source`] and [`Program::builder`] make one at run time.
///
/// Clones share their builds, which are released when the last clone, kernel and launch has gone.
pub struct Program(Origin);

enum Origin {
    Macro(Embedded, OnceLock<Arc<Contents>>),
    RunTime(Arc<Contents>),
}

struct Contents {
    definition: Arc<Definition>,
    watch: Option<Box<Watch>>,
    review: OnceCell<Review>,
    source: OnceLock<String>,
}

impl Contents {
    fn new(definition: Definition, directory: &str, files: &[usize]) -> Self {
        let definition = Arc::new(definition);
        Self {
            watch: Watch::new(&definition, directory, files),
            definition,
            review: OnceCell::new(),
            source: OnceLock::new(),
        }
    }
}

impl Program {
    #[doc(hidden)]
    pub const fn __new(embedded: Embedded) -> Self {
        Self(Origin::Macro(embedded, OnceLock::new()))
    }

    /// `files` are the positions of the sources that are files.
    pub(crate) fn reviewed(definition: Definition, files: &[usize], review: Review) -> Self {
        Self(Origin::RunTime(Arc::new(Contents {
            review: OnceCell::with_value(review),
            ..Contents::new(definition, "", files)
        })))
    }

    #[inline]
    fn contents(&self) -> &Arc<Contents> {
        match &self.0 {
            Origin::Macro(embedded, contents) => contents.get_or_init(|| {
                let definition = Definition::new(embedded);
                Arc::new(Contents::new(
                    definition,
                    embedded.directory,
                    embedded.files,
                ))
            }),
            Origin::RunTime(contents) => contents,
        }
    }

    fn definition(&self) -> &Definition {
        &self.contents().definition
    }

    /// Runs `attempt` with the definition; under `CL_KERNEL_RELOAD`, with that of the last good edit.
    #[inline]
    pub(crate) fn with_current<T>(
        &self,
        attempt: impl Fn(&Arc<Definition>) -> Result<T>,
    ) -> Result<T> {
        let contents = self.contents();
        match &contents.watch {
            None => attempt(&contents.definition),
            Some(watch) => watch.run(&attempt),
        }
    }

    pub(crate) fn review(&self) -> Result<&Review> {
        let review = || Review::new(self.definition().review());
        self.contents().review.get_or_try_init(review)
    }

    /// The preprocessed text, which any OpenCL host can build with [`Program::options`].
    ///
    /// Conditionals on the device, such as `#ifdef cl_khr_fp64`, are answered with yes.
    pub fn source(&self) -> &str {
        self.contents().source.get_or_init(|| {
            let unit = self.definition().check(None, &[]);
            match unit.and_then(|unit| unit.inspect(Unit::driver_text).map_err(Error::Source)) {
                Ok(text) => text.text,
                Err(error) => format!("#error {:?}\n", error.to_string()),
            }
        })
    }

    /// The build options that go with [`Program::source`].
    pub fn options(&self) -> String {
        self.definition().build_options()
    }

    /// Builds it now rather than at the first launch, with the guarded copies that safe launches
    /// always need, and stores the result in the binary cache.
    pub fn build(&self, device: &Device) -> Result<()> {
        let shared = device.shared();
        self.with_current(|definition| {
            let specialization = shared.builds.get(definition, &[]);
            let checked = specialization.checked(&shared.target, definition, &[])?;
            checked.build_all(&shared.target)
        })
    }
}

impl Clone for Program {
    fn clone(&self) -> Self {
        Self(Origin::RunTime(self.contents().clone()))
    }
}

impl std::fmt::Debug for Program {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Program")
            .field(&self.definition().name())
            .finish()
    }
}
