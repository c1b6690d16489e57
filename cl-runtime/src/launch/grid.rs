//! The work-items of a launch.

/// The work-items of a launch, in one to three dimensions.
///
/// A plain `n`, `[width, height]` or `[x, y, z]` converts to one, and leaves the group size to the runtime.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Grid {
    pub(crate) size: Extent,
    pub(crate) local: Option<Extent>,
    pub(crate) offset: Option<Extent>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Extent {
    pub sides: [usize; 3],
    pub dimensions: usize,
}

impl std::fmt::Display for Extent {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        if self.dimensions == 1 {
            write!(f, "{}", self.sides[0])
        } else {
            write!(f, "{:?}", &self.sides[..self.dimensions])
        }
    }
}

#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a size",
    note = "write a `usize`, or an array of one to three of them"
)]
pub trait Sides {
    /// The sides, with `rest` for the dimensions that it lacks.
    fn extent(self, rest: usize) -> Extent;
}

impl Sides for usize {
    #[inline]
    fn extent(self, rest: usize) -> Extent {
        Extent {
            sides: [self, rest, rest],
            dimensions: 1,
        }
    }
}

macro_rules! sides {
    ($($dimensions:literal),*) => {$(
        impl Sides for [usize; $dimensions] {
            #[inline]
            fn extent(self, rest: usize) -> Extent {
                Extent { sides: std::array::from_fn(|axis| self.get(axis).copied().unwrap_or(rest)), dimensions: $dimensions }
            }
        }
    )*};
}

sides!(1, 2, 3);

impl Grid {
    /// A grid of `n`, `[width, height]` or `[x, y, z]` work-items.
    #[inline]
    pub fn new(size: impl Sides) -> Self {
        Self {
            size: size.extent(1),
            local: None,
            offset: None,
        }
    }

    /// Sets the size of a group, which must divide the grid.
    #[inline]
    #[must_use]
    pub fn local(self, size: impl Sides) -> Self {
        Self {
            local: Some(size.extent(1)),
            ..self
        }
    }

    /// Sets the first work-item's global id.
    #[inline]
    #[must_use]
    pub fn offset(self, offset: impl Sides) -> Self {
        Self {
            offset: Some(offset.extent(0)),
            ..self
        }
    }

    #[inline]
    pub(crate) fn start(&self) -> [usize; 3] {
        self.offset.map_or([0; 3], |offset| offset.sides)
    }
}

impl<S: Sides> From<S> for Grid {
    #[inline]
    fn from(size: S) -> Self {
        Self::new(size)
    }
}
