//! What the runtime keeps of a kernel for its sanitized launches.

use super::instance::Instance;
use crate::Result;
use cl_check::{GuardLevel, Kernel, Requirements, ShadowPlan, Watch};
use once_cell::sync::OnceCell;

pub struct Sanitizable {
    pub shadow: ShadowPlan,
    /// With the private memory that the sanitizer adds.
    pub requirements: Requirements,
    /// A list that only grows, so that a launch can borrow from it.
    first_copy: OnceCell<Box<Copy>>,
}

struct Copy {
    level: GuardLevel,
    watch: Watch,
    instance: Instance,
    next: OnceCell<Box<Copy>>,
}

impl Sanitizable {
    /// `None` if the kernel has no safe launch.
    pub fn new(kernel: Kernel) -> Option<Self> {
        let shadow = kernel.bounds().ok()?.shadow_plan();
        let mut requirements = kernel.requirements();
        requirements.private_bytes = shadow.private_bytes(requirements.private_bytes);
        Some(Self {
            shadow,
            requirements,
            first_copy: OnceCell::new(),
        })
    }

    pub fn instance(
        &self,
        level: GuardLevel,
        watch: &Watch,
        build: impl Fn() -> Result<Instance>,
    ) -> Result<&Instance> {
        let mut link = &self.first_copy;
        loop {
            let copy = link.get_or_try_init(|| {
                build().map(|instance| {
                    Box::new(Copy {
                        level,
                        watch: watch.clone(),
                        instance,
                        next: OnceCell::new(),
                    })
                })
            })?;
            if copy.level == level && copy.watch == *watch {
                return Ok(&copy.instance);
            }
            link = &copy.next;
        }
    }
}
