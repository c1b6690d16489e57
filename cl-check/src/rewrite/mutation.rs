//! Lets `./dev mutants` leave out one kind of protection, to show that the tests notice.

/// Whether to protect against this kind. Only a build with `--cfg cl_check_mutants` ever says no.
#[inline(always)]
pub fn keeps(kind: &str) -> bool {
    !cfg!(cl_check_mutants) || std::env::var("CL_CHECK_WITHOUT").as_deref() != Ok(kind)
}
