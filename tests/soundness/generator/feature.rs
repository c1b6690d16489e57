//! The subjects of which each kernel uses a few.

use super::Generator;
use crate::random::Random;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Feature {
    Barriers,
    Bools,
    Copies,
    CountedLoops,
    Cursors,
    Division,
    Floats,
    Goto,
    Helpers,
    Images,
    Overflow,
    Searches,
    Shifts,
    SideEffects,
    StatementExpressions,
    StoredPointers,
    Stores,
    Structs,
    Switch,
    Unions,
    Unset,
    Vectors,
    WideIndices,
}

use Feature::*;

/// Those with many forms are listed more than once.
const WEIGHTED: &[Feature] = &[
    Barriers,
    Barriers,
    Barriers,
    Bools,
    Copies,
    CountedLoops,
    CountedLoops,
    CountedLoops,
    CountedLoops,
    Cursors,
    Division,
    Floats,
    Goto,
    Helpers,
    Helpers,
    Images,
    Overflow,
    Searches,
    Shifts,
    SideEffects,
    StatementExpressions,
    StoredPointers,
    StoredPointers,
    Stores,
    Stores,
    Structs,
    Structs,
    Switch,
    Unions,
    Unset,
    Vectors,
    WideIndices,
];

impl Feature {
    pub fn any(random: &mut Random) -> Self {
        random.pick(WEIGHTED)
    }

    /// Whether the work-items of a group act together.
    pub fn is_collective(self) -> bool {
        matches!(self, Barriers | Copies)
    }

    /// Whether it may yield "some value", which need not be the same in two runs.
    pub fn is_erratic(self) -> bool {
        matches!(self, Bools | Division | Floats | Unset)
    }
}

impl Generator {
    pub(super) fn statement_with(&mut self, feature: Feature) -> String {
        match feature {
            Barriers => self.barrier_statement(),
            Bools => self.bool_statement(),
            Copies => self.copy_statement(),
            CountedLoops => self.counted_loop(),
            Cursors => self.cursor_statement(),
            Goto => self.goto_statement(),
            Helpers => self.helper_statement(),
            Images => self.image_statement(),
            Searches => self.search(),
            SideEffects => self.side_effect(),
            StatementExpressions => self.statement_expression(),
            StoredPointers => self.stored_pointer(),
            Stores => self.store(),
            Structs => self.struct_statement(),
            Switch => self.switch_statement(),
            Unions => self.union_statement(),
            Unset => self.unset_statement(),
            Vectors => self.vector_statement(),
            WideIndices => self.wide_statement(),
            Division | Floats | Overflow | Shifts => {
                let value = self.value_with(feature, 1);
                self.access_near(&value)
            }
        }
    }

    /// An `int` expression; a plain one if the feature has statements only.
    pub(super) fn value_with(&mut self, feature: Feature, depth: usize) -> String {
        match feature {
            Division => self.division(depth),
            Floats => self.converted_float(depth),
            Overflow => self.overflow(depth),
            Shifts => self.shift(depth),
            StatementExpressions => self.braced_value(depth),
            _ => self.value(depth),
        }
    }
}
