//! Finds operands whose order matters, although C leaves it open: one writes what another uses.
//!
//! Only registers and private memory count. The analyses assume nothing about what other memory holds.

use super::Lowerer;
use crate::base::handle::Handle;
use crate::ir::Variable;

pub const DOUBT: &str = "the order of its operands matters";

#[derive(Clone, Copy)]
pub enum Cell {
    Register(Handle<Variable>),
    PrivateMemory,
}

/// The times at which the finished operands of an operator used their cells: after `start`, up to `end`.
struct Window {
    start: u32,
    end: u32,
}

#[derive(Clone, Copy, Default)]
struct LastUses {
    read: u32,
    write: u32,
}

#[derive(Default)]
pub struct Order {
    clock: u32,
    /// One for each operator whose operands are being lowered, outermost first.
    windows: Vec<Window>,
    cells: Vec<LastUses>,
}

impl Order {
    pub fn begin_operands(&mut self) {
        self.windows.push(Window {
            start: self.clock,
            end: self.clock,
        });
    }

    pub fn next_operand(&mut self) {
        if let Some(window) = self.windows.last_mut() {
            window.end = self.clock;
        }
    }

    pub fn end_operands(&mut self) {
        self.windows.pop();
    }

    fn is_in_earlier_operand(&self, time: u32) -> bool {
        let position = self.windows.partition_point(|window| window.end < time);
        self.windows
            .get(position)
            .is_some_and(|window| window.start < time)
    }

    /// Notes a use, and says whether it clashes with one in an earlier operand.
    fn clashes(&mut self, cell: Cell, writes: bool) -> bool {
        let index = match cell {
            Cell::PrivateMemory => 0,
            Cell::Register(variable) => variable.index() + 1,
        };
        if index >= self.cells.len() {
            self.cells.resize(index + 1, LastUses::default());
        }
        self.clock += 1;
        let was_read = self.is_in_earlier_operand(self.cells[index].read);
        let was_written = self.is_in_earlier_operand(self.cells[index].write);
        if writes {
            self.cells[index].write = self.clock;
        } else if !was_read {
            self.cells[index].read = self.clock;
        }
        was_written || writes && was_read
    }
}

impl Lowerer<'_> {
    #[inline(always)]
    pub(super) fn note_use(&mut self, cell: Cell, writes: bool) {
        if !self.order.windows.is_empty() && self.order.clashes(cell, writes) {
            self.doubt(self.builder.span.token, DOUBT);
        }
    }
}
