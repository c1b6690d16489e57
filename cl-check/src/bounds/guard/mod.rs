//! Writes the guarded copy of a kernel from the typed tree.
//!
//! Every pointer becomes a struct of base, byte offset, size and object number, so that its bounds
//! travel through helpers and casts. A guard that trips notes the fault and redirects the access to
//! scratch memory, and the work-item goes on to its barriers. Signed arithmetic wraps, since an
//! optimiser may drop a guard that only an overflow could trip.

mod builtin;
mod declarations;
mod expression;
mod fault;
mod prelude;
mod statement;
mod sweep;

pub use fault::FaultLog;

use super::Bounds;
use crate::Program;
use crate::base::text::token::TokenId;
use crate::base::types::Type;
use crate::driver::{DriverText, Writer};
use crate::front::tree::{ExprId, FunctionId, StmtId, Tree, VarId};
use fault::{Object, Site, SiteKind};
use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};

/// Which accesses a guarded copy guards.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Guards {
    /// Those that the host test does not cover.
    Untested,
    /// Those that are not proved.
    All,
}

/// A program of one guarded kernel.
///
/// After its own parameters it takes, for each pointer among them, a `ulong` byte offset and a
/// `ulong` size in bytes; then the buffer of the [`FaultLog`], and the launch's number as a `uint`.
#[derive(Clone, Debug)]
pub struct Guarded {
    /// The text for the driver.
    pub text: DriverText,
    /// The bytes of local memory that the guards add.
    pub local_bytes: u64,
    kernel: String,
    sites: Vec<Site>,
    objects: Vec<Object>,
}

struct Printer<'a> {
    program: &'a Program<'a>,
    tree: &'a Tree,
    bounds: &'a Bounds<'a>,
    guards: Guards,
    /// The functions' text, in pieces that each belong to a token.
    pieces: Vec<(TokenId, String)>,
    /// Functions that stand in for single builtin calls.
    helpers: String,
    sites: Vec<Site>,
    objects: Vec<Object>,
    object_numbers: BTreeMap<VarId, usize>,
    statics: BTreeSet<VarId>,
    /// The records and realigned types that the text names.
    named_types: RefCell<BTreeMap<(u32, u8), Type>>,
    /// For each address space that has pointers, the largest guarded access in it.
    scratch_bytes: [Option<u64>; 6],
    /// The largest alignment that a pointer cast asks for beyond what its source had, or 0.
    cast_align: u64,
    has_votes: bool,
    function: FunctionId,
    /// Scalars and pointers are declared at the top of the function, since a jump may skip their declarations.
    hoists: bool,
    /// The statement whose exits are being put to a vote.
    escape: Option<StmtId>,
    /// The accesses that the loop being written keeps in bounds by its own condition.
    swept: Vec<ExprId>,
}

impl Bounds<'_> {
    /// The guarded copy of the kernel.
    pub fn guarded(&self, guards: Guards) -> Guarded {
        let (program, kernel) = (self.kernel.program, self.kernel.id);
        let mut printer = Printer {
            program,
            tree: &program.tree,
            bounds: self,
            guards,
            pieces: Vec::new(),
            helpers: String::new(),
            sites: Vec::new(),
            objects: vec![Object::default()],
            object_numbers: BTreeMap::new(),
            statics: BTreeSet::new(),
            named_types: RefCell::default(),
            scratch_bytes: [None; 6],
            cast_align: self.cast_align(),
            has_votes: false,
            function: kernel,
            hoists: false,
            escape: None,
            swept: Vec::new(),
        };
        let reachable: BTreeSet<FunctionId> = self.functions.iter().copied().collect();
        for &id in program
            .tree
            .callees_first
            .iter()
            .filter(|&&id| id != kernel && reachable.contains(&id))
        {
            printer.helper(id);
        }
        printer.kernel(kernel);
        let (statics, mut writer) = (printer.statics(), Writer::new(program));
        for text in [
            printer.extensions(),
            printer.type_definitions(),
            printer.prelude(),
            statics,
            std::mem::take(&mut printer.helpers),
        ] {
            writer.lines(&text);
        }
        for (token, text) in &printer.pieces {
            if text.starts_with('#') {
                writer.lines(text)
            } else {
                writer.at(*token, text)
            }
        }
        Guarded {
            text: writer.finish(),
            local_bytes: printer.local_bytes(),
            kernel: self.kernel.name().to_owned(),
            sites: printer.sites,
            objects: printer.objects,
        }
    }

    fn cast_align(&self) -> u64 {
        use crate::front::tree::ExprKind::{AddressOf, Cast, Convert, Decay, Member};
        let (tree, types) = (&self.kernel.program.tree, &self.kernel.program.tree.types);
        let needed = |id| {
            let to = types.align(types.pointee(tree.ty(id))?);
            match tree.expr(id).kind {
                Cast(operand) | Convert(operand) => {
                    (to > types.align(types.pointee(tree.ty(operand))?)).then_some(to)
                }
                // A field of a packed struct may be less aligned than its type.
                AddressOf(place) | Decay(place) => {
                    matches!(tree.expr(place).kind, Member(..)).then_some(to)
                }
                _ => None,
            }
        };
        self.functions
            .iter()
            .flat_map(|&id| tree.function(id).exprs.clone())
            .filter_map(needed)
            .max()
            .unwrap_or(0)
    }
}

impl Printer<'_> {
    fn emit(&mut self, token: TokenId, text: impl Into<String>) {
        self.pieces.push((token, text.into()));
    }

    /// The number by which the log names a guard.
    fn site(&mut self, token: TokenId, kind: SiteKind, writes: bool) -> usize {
        self.sites.push(Site {
            place: self.program.file_and_line(token),
            kind,
            writes,
        });
        self.sites.len() - 1
    }

    /// The number by which the log names a variable, or what a kernel parameter points to.
    fn object(&mut self, variable: VarId, element: Type) -> usize {
        *self.object_numbers.entry(variable).or_insert_with(|| {
            let name = self.program.name(self.tree.variable(variable).name);
            self.objects.push(Object {
                name: if name.is_empty() { "a literal" } else { name }.to_owned(),
                element_bytes: self.tree.types.stride(element).max(1),
            });
            self.objects.len() - 1
        })
    }

    fn writes(&self, site: super::site::SiteKey) -> bool {
        self.bounds
            .findings
            .demands
            .get(&site)
            .is_none_or(|demand| demand.writes)
    }
}
