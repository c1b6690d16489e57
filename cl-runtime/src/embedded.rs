//! A program, from a `cl_kernel!` call or made at run time.

use crate::memory::running;
use crate::program::census;
use crate::program::definition::{Definition, Embedded};
use crate::program::reload::Watch;
use crate::program::review::Review;
use crate::program::rust_side::RustSide;
use crate::{Device, Error, Result};
use cl_check::{Generics, Unit};
use once_cell::sync::OnceCell;
use std::mem::ManuallyDrop;
use std::path::Path;
use std::sync::{Arc, OnceLock};

/// A checked program. The option `program = NAME` names that of a `cl_kernel!` call, and
/// [`Program::from_source`] and [`Program::builder`] make one at run time.
///
/// Clones share their builds, which are released when the last clone, kernel and launch has gone.
pub struct Program(ManuallyDrop<Origin>);

// Each `cl_kernel!` has a static of this type. To learn whether that is `Sync`, and what dropping
// it touches, rustc would go through all the checker's types in each user's crate. That takes
// longer than checking a small kernel, so these three answer for it.
impl Drop for Program {
    fn drop(&mut self) {
        // SAFETY: the field is not used again.
        unsafe { ManuallyDrop::drop(&mut self.0) }
    }
}
// SAFETY: the assertion below shows that its only field is `Sync`.
unsafe impl Sync for Program {}
// SAFETY: likewise.
unsafe impl Send for Program {}

const _: () = {
    const fn is_shareable<T: Send + Sync>() {}
    is_shareable::<Origin>();
};

enum Origin {
    Macro(Embedded, &'static RustSide, OnceLock<Arc<Contents>>),
    RunTime(Arc<Contents>),
}

struct Contents {
    definition: Arc<Definition>,
    /// The paths of its sources that are files, and of those that they include.
    files: Vec<String>,
    is_in_census: bool,
    watch: Option<Box<Watch>>,
    review: OnceCell<Review>,
    source: OnceLock<String>,
    /// Only the whole of a generic program has them; its own definition is that of the first.
    instances: Option<Box<Instances>>,
}

/// The instances of a generic program, each made when it is first asked for.
struct Instances {
    embedded: Embedded,
    rust_side: &'static RustSide,
    generics: Generics,
    programs: Vec<OnceLock<Program>>,
}

impl Instances {
    fn of(embedded: &Embedded, rust_side: &'static RustSide) -> Option<Box<Self>> {
        let generics = rust_side.generics();
        (!generics.0.is_empty()).then(|| {
            Box::new(Self {
                embedded: *embedded,
                rust_side,
                programs: vec![OnceLock::new(); generics.count()],
                generics,
            })
        })
    }

    #[inline]
    fn get(&self, index: usize) -> &Program {
        self.programs[index].get_or_init(|| {
            let contents = Contents::embedded(&self.embedded, self.rust_side, index);
            Program::of(Origin::RunTime(Arc::new(contents)))
        })
    }

    /// Those whose types the device has.
    fn build(&self, device: &Device) -> Result<()> {
        for index in 0..self.programs.len() {
            let types = self.generics.types(index).into_iter();
            let mut features = types.filter_map(Generics::feature_of);
            if features.all(|feature| device.info().profile.offers(feature)) {
                self.get(index).build(device)?;
            }
        }
        Ok(())
    }
}

impl Contents {
    fn embedded(embedded: &Embedded, rust_side: &RustSide, instance: usize) -> Self {
        let definition = Definition::new(embedded, rust_side, instance);
        Self::new(definition, embedded.directory, embedded.files)
    }

    fn new(definition: Definition, directory: &str, files: &[usize]) -> Self {
        let definition = Arc::new(definition);
        let sources = files.iter().map(|&index| &definition.sources[index].name);
        let names = sources.chain(definition.included.iter().map(|(name, _)| name));
        let path = |name| Path::new(directory).join(name).display().to_string();
        Self {
            files: names.map(path).collect(),
            is_in_census: false,
            watch: Watch::new(&definition, directory, files),
            definition,
            review: OnceCell::new(),
            source: OnceLock::new(),
            instances: None,
        }
    }
}

impl Program {
    const fn of(origin: Origin) -> Self {
        Self(ManuallyDrop::new(origin))
    }

    #[doc(hidden)]
    pub const fn __new(embedded: Embedded) -> Self {
        Self::__with(embedded, &RustSide::NONE)
    }

    #[doc(hidden)]
    pub const fn __with(embedded: Embedded, rust_side: &'static RustSide) -> Self {
        Self::of(Origin::Macro(embedded, rust_side, OnceLock::new()))
    }

    #[doc(hidden)]
    #[inline]
    pub fn __instance(&self, index: usize) -> &Self {
        let instances = self.contents().instances.as_ref();
        instances.map_or(self, |instances| instances.get(index))
    }

    /// Of a generic program, the instance that has these types: one for each parameter, as its list
    /// in `generic(..)` spells it. The whole stands for its first instance, except in
    /// [`Program::build`].
    pub fn instance(&self, types: &[&str]) -> Result<&Self> {
        let Some(instances) = &self.contents().instances else {
            return Err(Error::Source("the program is not generic".to_owned()));
        };
        let generics = &instances.generics;
        let found = (0..generics.count()).find(|&index| generics.types(index) == types);
        found.map(|index| instances.get(index)).ok_or_else(|| {
            let lists = generics.0.iter();
            let lists = lists.map(|one| format!("{} = [{}]", one.name, one.types.join(", ")));
            Error::Source(format!(
                "the program has no instance for [{}]; it has {}",
                types.join(", "),
                lists.collect::<Vec<_>>().join(", ")
            ))
        })
    }

    /// `files` are the positions of the sources that are files.
    pub(crate) fn reviewed(definition: Definition, files: &[usize], review: Review) -> Self {
        let contents = Contents::new(definition, "", files);
        // One that a tuner's closure makes is not there yet when a later process looks.
        let is_in_census = !running::is_in_closure();
        if is_in_census {
            let names = review.kernels.iter().map(|kernel| kernel.name.clone());
            census::add(&contents.definition, names.collect());
        }
        Self::of(Origin::RunTime(Arc::new(Contents {
            review: OnceCell::with_value(review),
            is_in_census,
            ..contents
        })))
    }

    #[inline]
    fn contents(&self) -> &Arc<Contents> {
        match &*self.0 {
            Origin::Macro(embedded, rust_side, contents) => contents.get_or_init(|| {
                Arc::new(Contents {
                    instances: Instances::of(embedded, rust_side),
                    ..Contents::embedded(embedded, rust_side, 0)
                })
            }),
            Origin::RunTime(contents) => contents,
        }
    }

    fn definition(&self) -> &Definition {
        &self.contents().definition
    }

    pub(crate) fn is_in_census(&self) -> bool {
        self.contents().is_in_census
    }

    pub(crate) fn files(&self) -> &[String] {
        &self.contents().files
    }

    /// Runs `attempt` with the definition; under `CL_KERNEL_RELOAD`, with that of the last good
    /// edit.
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
    ///
    /// Of a generic program it builds every instance whose types the device has.
    pub fn build(&self, device: &Device) -> Result<()> {
        if let Some(instances) = &self.contents().instances {
            return instances.build(device);
        }
        let shared = device.shared();
        self.with_current(|definition| {
            let specialization = shared.builds.get(definition, &[]);
            let build = || specialization.build_all(&shared.target, definition);
            shared.profiles.building(definition.name(), build)
        })
    }
}

impl Clone for Program {
    fn clone(&self) -> Self {
        Self::of(Origin::RunTime(self.contents().clone()))
    }
}

impl std::fmt::Debug for Program {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Program")
            .field(&self.definition().name())
            .finish()
    }
}
