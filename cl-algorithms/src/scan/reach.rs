//! The two kinds of scan.

/// Whether a result takes in its own element. The kernels call the number `is_exclusive`.
#[derive(Clone, Copy)]
pub enum Reach {
    Inclusive = 0,
    Exclusive = 1,
}
