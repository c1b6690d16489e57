//! Keeps apart the launches that PoCL 5 cannot run at once. 3.1 can, and 4 is treated like 5.
//!
//! It compiles a kernel again for some grids, but counts the users of each result only by the kernel
//! and the group size. So it aborts when two queues run those with different grids.

use crate::Result;
use crate::driver::{EventObject, Piece, Queue};
use std::sync::Arc;

/// The last launch of one kernel on one queue with one group size.
struct Run {
    queue: usize,
    group: [usize; 3],
    /// `None` if an earlier one with another grid may not have ended.
    grid: Option<Grid>,
    event: Held,
}

/// A launch that gives the user no event makes no allocation.
pub enum Held {
    Own(EventObject),
    Shared(Arc<EventObject>),
}

impl Held {
    fn get(&self) -> &EventObject {
        match self {
            Self::Own(event) => event,
            Self::Shared(event) => event,
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
struct Grid {
    size: [usize; 3],
    has_offset: bool,
}

impl Grid {
    fn of(piece: &Piece) -> Self {
        Self {
            size: piece.size,
            has_offset: piece.offset != [0; 3],
        }
    }
}

/// The launches of one kernel that may not have ended.
#[derive(Default)]
pub struct Runs(Vec<Run>);

impl Runs {
    /// Makes the queue wait for those that must not run beside this piece.
    pub fn make_way(&mut self, queue: &Queue, piece: &Piece) -> Result<()> {
        self.0.retain(|run| !run.event.get().has_ended());
        for run in &self.0 {
            let is_elsewhere = run.queue != queue.raw().addr();
            if is_elsewhere && run.group == piece.group && run.grid != Some(Grid::of(piece)) {
                queue.follow(run.event.get())?;
            }
        }
        Ok(())
    }

    pub fn add(&mut self, queue: &Queue, piece: &Piece, event: Held) {
        let queue = queue.raw().addr();
        let mut grid = Some(Grid::of(piece));
        let is_replaced = |run: &Run| run.queue == queue && run.group == piece.group;
        if let Some(earlier) = self.0.iter().position(is_replaced)
            && self.0.swap_remove(earlier).grid != grid
        {
            grid = None;
        }
        self.0.push(Run {
            queue,
            group: piece.group,
            grid,
            event,
        });
    }
}
