//! A copy while it is being rewritten, and what its passes share.

use super::fault::{FaultLog, Faults, NamedObject};
use super::hidden::Hidden;
use super::mutation::keeps;
use super::pointer::ULONG;
use super::sanitize::Sanitized;
use crate::base::handle::{Arena, Handle};
use crate::base::text::symbol::sym;
use crate::base::types::{Space, Type, Types, VOLATILE};
use crate::facts::coverage::Assessment;
use crate::facts::origins::Object;
use crate::facts::ranges::Level;
use crate::facts::reach::Member;
use crate::facts::site::{Site, Subject};
use crate::front::builtins::{Behaviour, Group, PURE};
use crate::ir::{
    Builder, Builtin, Content, Expr, ExprKind, Function, Global, Module, Place, PlaceKind,
    StatementKind, Variable, validate,
};
use std::collections::BTreeMap;

/// What a work-item does when a guard trips.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Style {
    /// It leaves at once. A CPU predicts such branches, and they cost it least.
    Leave,
    /// Like `Leave`, and the group votes at each barrier even if it is sure to agree.
    InLockstep,
    /// It skips the access, and leaves at the next loop that could be long. Without branches, a GPU
    /// can have many loads under way.
    GoOn,
    /// Like `GoOn`, but where that leaves at once, it logs its fault and runs PTX's `exit`. A jump to
    /// the kernel's end would keep NVIDIA's warps from joining up again inside loops.
    Exit,
}

/// Which copy is wanted.
#[derive(Clone, Copy, Debug)]
pub struct Request {
    /// How much it guards against.
    pub level: Level,
    /// What suits the device. Barriers may call for the other.
    pub style: Style,
}

/// The private globals that hold a work-item's first fault until it ends. A write to the log inside
/// a loop, even one that never runs, would keep a compiler from batching the loop's loads.
#[derive(Clone, Copy)]
pub struct FaultState {
    /// A `uint`: 0, or the site and the object.
    pub code: Handle<Global>,
    /// A `ulong`: the offset, index or coordinate.
    pub at: Handle<Global>,
    /// A `ulong`: the bytes of the object. Only an `exit` needs it.
    pub size: Handle<Global>,
    pub board: Handle<Global>,
    pub board_type: Type,
    pub records: Handle<Global>,
    pub records_type: Type,
    /// A `ulong`.
    pub launch: Handle<Global>,
}

impl FaultState {
    /// The launch as the board names it.
    pub(super) fn short_launch(self, builder: &mut Builder) -> Handle<Expr> {
        let launch = builder.shared(self.launch, ULONG);
        builder.convert(launch, Type::UINT)
    }

    /// The word of the board that names the launch whose work-items must stop waiting.
    pub(super) fn stop_word(self, builder: &mut Builder) -> Handle<Place> {
        let board = builder.shared(self.board, self.board_type);
        let index = builder.int(FaultLog::STOP_WORD);
        let pointer = builder.offset(board, index);
        let ty = Type::UINT.with(VOLATILE).in_space(Space::Global);
        builder.place(PlaceKind::Deref(pointer), ty)
    }

    pub(super) fn stop_the_launch(self, builder: &mut Builder) {
        let word = self.stop_word(builder);
        let launch = self.short_launch(builder);
        builder.store(word, launch);
    }
}

pub struct Draft<'a> {
    pub assessment: &'a Assessment<'a>,
    pub level: Level,
    pub style: Style,
    /// The group votes before each barrier.
    pub is_in_lockstep: bool,
    /// No work-item waits for another at a barrier, so each may leave by itself.
    pub is_independent: bool,
    pub has_sub_groups: bool,
    /// A loop may wait for another work-item, so it asks the board whether to stop.
    pub has_waits: bool,
    pub is_for_cpu: bool,
    /// Its functions are the kernel's members, in their order. Until pointers are widened, their
    /// nodes keep the handles that the facts know them by.
    pub module: Module,
    pub types: Types,
    pub kernel: Handle<Function>,
    /// The kernel's last parameters, in their order.
    pub hidden: Vec<(Hidden, Handle<Variable>)>,
    /// The private globals that the kernel first sets to hidden arguments.
    pub passed: Vec<(Hidden, Handle<Global>)>,
    pub faults: Faults,
    pub sanitized: Option<Sanitized>,
    /// `None` if nothing can fault.
    pub state: Option<FaultState>,
    /// The bytes of local memory that the copy adds.
    pub local_bytes: u64,
    object_numbers: BTreeMap<Object, usize>,
}

impl<'a> Draft<'a> {
    pub(super) fn new(assessment: &'a Assessment<'a>, request: Request) -> Self {
        let reach = &assessment.reach;
        let mut module = Module {
            functions: Arena::default(),
            globals: reach.module.globals.clone(),
            constants: reach.module.constants.clone(),
            builtins: reach.module.builtins.clone(),
        };
        let mut has_sub_groups = false;
        for member in reach.all() {
            let mut function = reach.function(member).clone();
            for statement in function.statements.handles() {
                match &mut function.statements[statement].kind {
                    StatementKind::Call { callee, .. } => {
                        *callee = Handle::at(reach.member(*callee).index())
                    }
                    StatementKind::Builtin { builtin, .. } => {
                        has_sub_groups |= module.builtins[*builtin].behaviour.group == Group::Sub
                    }
                    _ => {}
                }
            }
            module.functions.add(function);
        }

        let level = request.level;
        let must_vote = request.style == Style::InLockstep;
        let has_guards = must_vote || assessment.has_guards(level);
        let has_barriers = !assessment.forks.collective.is_empty();
        let is_open_loop = |site: Site| {
            matches!(site.subject, Subject::Loop(_)) && assessment.is_open(site, level)
        };
        let may_have_to_stop = has_guards
            && has_barriers
            && assessment
                .sites()
                .any(|(demand, _)| is_open_loop(demand.site));
        let is_in_lockstep = must_vote
            || keeps("vote")
                && (may_have_to_stop || assessment.is_open(assessment.agreement(), level));
        let is_independent = !has_barriers && !has_sub_groups && keeps("stop");
        let style = match request.style {
            _ if is_in_lockstep => Style::Leave,
            _ if !is_independent => Style::GoOn,
            style => style,
        };
        let mut draft = Self {
            assessment,
            level,
            style,
            is_in_lockstep,
            is_independent,
            has_sub_groups,
            has_waits: false,
            is_for_cpu: matches!(request.style, Style::Leave | Style::InLockstep),
            module,
            types: reach.types.clone(),
            kernel: Handle::at(assessment.origins.kernel.index()),
            hidden: Vec::new(),
            faults: Faults::new(
                assessment
                    .syntax
                    .name(reach.function(assessment.origins.kernel).name),
            ),
            passed: Vec::new(),
            sanitized: None,
            state: None,
            local_bytes: 0,
            object_numbers: BTreeMap::new(),
        };
        draft.number_objects();
        if has_guards {
            let board_type = draft.types.pointer_to(Type::UINT.in_space(Space::Global));
            let records_type = draft.types.pointer_to(ULONG.in_space(Space::Global));
            draft.state = Some(FaultState {
                code: draft.shared(Type::UINT),
                at: draft.shared(ULONG),
                size: draft.shared(ULONG),
                board: draft.passed(Hidden::Board, board_type),
                board_type,
                records: draft.passed(Hidden::Records, records_type),
                records_type,
                launch: draft.passed(Hidden::Launch, ULONG),
            });
        }
        draft
    }

    /// Those that pointers in memory can name get the lowest numbers.
    fn number_objects(&mut self) {
        let Assessment {
            syntax,
            reach,
            origins,
            ..
        } = self.assessment;
        for &object in origins.anchored.iter().chain(&origins.objects) {
            if self.object_numbers.contains_key(&object) {
                continue;
            }
            let ty = origins.type_of(reach, object);
            let name = origins.name_of(reach, object);
            let is_argument = matches!(object, Object::Argument(_));
            let element = if is_argument {
                ty
            } else {
                reach.types.innermost(ty)
            };
            let number = self.faults.add_object(NamedObject {
                name: if name == sym::NONE {
                    "a literal"
                } else {
                    syntax.name(name)
                }
                .to_owned(),
                element_bytes: reach.types.stride(element).max(1),
                size: (!is_argument).then(|| reach.types.stride(ty)),
                is_read_only: origins.is_read_only(reach, object),
            });
            self.object_numbers.insert(object, number);
        }
    }

    /// 0 for one that the kernel has no pointer to.
    pub(super) fn object_number(&self, object: Object) -> i64 {
        self.object_numbers
            .get(&object)
            .map_or(0, |&number| number as i64)
    }

    pub(super) fn is_open(&self, member: Handle<Member>, subject: Subject) -> bool {
        self.assessment
            .is_open(Site { member, subject }, self.level)
    }

    /// A new private global.
    pub(super) fn shared(&mut self, ty: Type) -> Handle<Global> {
        self.module.globals.add(Global {
            name: sym::NONE,
            ty: ty.in_space(Space::Private),
            aligned: 0,
            content: Content::Elsewhere,
        })
    }

    /// A new private global that holds a hidden argument.
    pub(super) fn passed(&mut self, hidden: Hidden, ty: Type) -> Handle<Global> {
        let global = self.shared(ty);
        self.passed.push((hidden, global));
        global
    }

    pub(super) fn builtin(&mut self, name: &str, behaviour: Behaviour) -> Handle<Builtin> {
        let builtins = &mut self.module.builtins;
        let known = builtins
            .handles()
            .into_iter()
            .find(|&builtin| builtins[builtin].name == name);
        known.unwrap_or_else(|| {
            builtins.add(Builtin {
                name: name.to_owned(),
                behaviour,
            })
        })
    }

    /// A call of a pure builtin.
    pub(super) fn call(
        &mut self,
        builder: &mut Builder,
        name: &str,
        arguments: &[Handle<Expr>],
        ty: Type,
    ) -> Handle<Expr> {
        let builtin = self.builtin(name, PURE);
        let arguments = builder.operands(arguments);
        builder.expr(ExprKind::Builtin(builtin, arguments), ty)
    }

    /// Runs a builtin that has effects, and returns its result.
    pub(super) fn run(
        &mut self,
        builder: &mut Builder,
        name: &str,
        arguments: &[Handle<Expr>],
        ty: Type,
    ) -> Handle<Expr> {
        let builtin = self.builtin(name, PURE.group(Group::Ordered));
        let arguments = builder.operands(arguments);
        let target = (!ty.is_void()).then(|| builder.temporary(ty));
        builder.push(StatementKind::Builtin {
            target,
            builtin,
            arguments,
        });
        builder.expr(target.map_or(ExprKind::Zero, ExprKind::Read), ty)
    }

    /// Takes a member's function out, to be changed and then put back.
    pub(super) fn take(&mut self, member: Handle<Member>) -> Function {
        std::mem::take(&mut self.module.functions[Handle::at(member.index())])
    }

    pub(super) fn put(&mut self, member: Handle<Member>, function: Function) {
        self.module.functions[Handle::at(member.index())] = function;
    }

    pub(super) fn validate(&self, pass: &str) {
        if cfg!(debug_assertions)
            && let Err(rule) = validate(&self.module, &self.types)
        {
            panic!("`{pass}` broke a rule of the IR: {rule}");
        }
    }
}
