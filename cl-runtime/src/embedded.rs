//! The program of a `cl_kernel!` call.

use crate::program::definition::{Definition, Embedded};
use crate::{Device, Error, Result};
use cl_check::Unit;
use std::sync::{Arc, OnceLock};

/// The program of one `cl_kernel!` call, which the option `program = NAME` gives a name.
pub struct Program {
    embedded: Embedded,
    definition: OnceLock<Arc<Definition>>,
    source: OnceLock<String>,
}

impl Program {
    #[doc(hidden)]
    pub const fn __new(embedded: Embedded) -> Self {
        Self {
            embedded,
            definition: OnceLock::new(),
            source: OnceLock::new(),
        }
    }

    #[inline]
    pub(crate) fn definition(&self) -> &Arc<Definition> {
        self.definition
            .get_or_init(|| Arc::new(Definition::new(&self.embedded)))
    }

    /// The preprocessed text, which any OpenCL host can build with [`Program::options`].
    ///
    /// Conditionals on the device, such as `#ifdef cl_khr_fp64`, are answered with yes.
    pub fn source(&self) -> &str {
        self.source.get_or_init(|| {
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
        let specialization = shared.builds.get(self.definition(), &[]);
        let checked = specialization.checked(&shared.target, self.definition(), &[])?;
        checked.build_all(&shared.target)
    }
}

impl std::fmt::Debug for Program {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let first = self.definition().sources.first();
        f.debug_tuple("Program")
            .field(&first.map_or("", |source| &source.name))
            .finish()
    }
}
