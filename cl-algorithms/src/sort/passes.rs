//! The passes in the shape that suits the device, with the tables that they need.

use super::items::{Items, Layout};
use super::runs::InRuns;
use super::tiles::InTiles;
use crate::shape::{Shape, Spread};
use cl_runtime::{Device, Result};

pub enum Passes {
    Runs(InRuns),
    Tiles(InTiles),
}

impl Passes {
    pub fn new(device: &Device, spread: Spread, layout: Layout) -> Result<Self> {
        match spread.shape {
            Shape::Cores => InRuns::new(device, layout).map(Self::Runs),
            _ => InTiles::new(device, spread, layout).map(Self::Tiles),
        }
    }

    pub fn is_in_place(&self) -> bool {
        matches!(self, Self::Tiles(tiles) if tiles.is_in_place())
    }

    /// Sorts `items`, which have the layout, and allocates nothing. Unless it is in place, `spare`
    /// has their size.
    pub fn run<'a>(self, items: Items<'a>, spare: Items<'a>) -> Result<()> {
        match self {
            Self::Runs(runs) => runs.run(items, spare),
            Self::Tiles(tiles) => tiles.run(items, spare),
        }
    }
}
