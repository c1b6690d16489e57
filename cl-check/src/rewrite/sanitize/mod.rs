//! The sanitizer: tells the device's shadow memory of each access that may race, or find no value.
//!
//! It runs before the guards, and its calls ignore an access that is out of bounds. A finding does
//! not change what the work-item does. `emit/copy/shadow` has the functions that it calls.

mod extent;
mod findings;
pub mod format;
mod items;
mod layout;
mod private;
mod shared;

pub use findings::{Findings, ShadowHeader};
pub use items::Items;
pub use layout::{SanitizedLaunch, ShadowLayout, ShadowPlan, Watch};

use super::draft::Draft;
use super::hidden::{Hidden, ShadowArgument};
use super::pointer::ULONG;
use crate::base::handle::Handle;
use crate::base::types::{Scalar, Space, Type};
use crate::facts::coverage::Assessment;
use crate::facts::origins::Object;
use crate::facts::partly_set::PartlySet;
use crate::facts::reach::{Member, Slot};
use crate::facts::sharing::Sharing;
use crate::facts::touch::Action;
use crate::front::builtins::{Group, Memory, PURE, Role};
use crate::ir::{
    Builder, Builtin, Expr, Function, Global, Label, Operands, Rewrite, Span, StatementKind,
    Support,
};
use findings::{Name, Site};
use format::{GRAIN_SHIFT, NAME_SHIFT, PREFIX, RACES_SHIFT};
use layout::FIXED_NUMBERS;
use std::collections::{BTreeMap, BTreeSet};

/// The calls of the device's functions up to which those are inlined.
const MOST_INLINED_CALLS: usize = 24;

/// What the emitter and the runtime need of a sanitized copy.
pub struct Sanitized {
    pub watch: Watch,
    /// One for each private byte that may be unset.
    pub private_bits: u64,
    /// With the device's functions inlined at each call, a driver would take long to build it.
    pub is_large: bool,
    pub findings: Findings,
}

/// An object with cells or marks.
#[derive(Clone, Copy)]
struct Watched {
    /// Global for `constant` memory too.
    space: Space,
    finds_races: bool,
    /// What the device's functions know it by, without `start`.
    number: u64,
    /// Holds the first cell of an argument.
    start: Option<Handle<Global>>,
}

/// What all of a kernel's functions share.
struct Shadow {
    watch: Watch,
    sharing: Sharing,
    objects: BTreeMap<Object, Watched>,
    /// The private variables that start without a value.
    sources: BTreeSet<Handle<Slot>>,
    private_bits: u64,
    findings: Findings,
    /// The sites that cells can name so far, in global and in local memory.
    recorded_sites: [u64; 2],
    calls: usize,
}

struct Sanitizer<'a, 'b> {
    draft: &'b mut Draft<'a>,
    assessment: &'a Assessment<'a>,
    shadow: &'b mut Shadow,
    member: Handle<Member>,
    /// The function as the facts saw it.
    original: &'a Function,
    builder: Builder,
}

pub fn run(draft: &mut Draft, watch: &Watch) -> Result<(), String> {
    let assessment = draft.assessment;
    let mut shadow = Shadow::new(draft, watch);
    if shadow.objects.len() as u64 >> (u64::BITS - NAME_SHIFT) != 0 {
        return Err("it has too many variables for the sanitizer".to_owned());
    }
    for member in assessment.reach.all() {
        let mut pass = Sanitizer {
            builder: Builder::new(draft.take(member)),
            original: assessment.reach.function(member),
            draft,
            assessment,
            shadow: &mut shadow,
            member,
        };
        pass.function();
        let function = pass.builder.function;
        draft.put(member, function);
    }
    draft.sanitized = Some(Sanitized {
        watch: shadow.watch,
        private_bits: shadow.private_bits,
        is_large: shadow.calls > MOST_INLINED_CALLS || unrolls(assessment),
        findings: shadow.findings,
    });
    Ok(())
}

fn unrolls(assessment: &Assessment) -> bool {
    let reach = &assessment.reach;
    let is_unrolled = |label: &Label| {
        label.unroll_hint.is_some() || assessment.syntax.tree.loop_hints.contains_key(&label.token)
    };
    let mut functions = reach.all().into_iter().map(|member| reach.function(member));
    functions.any(|function| function.labels.items().iter().any(is_unrolled))
}

impl Shadow {
    fn new(draft: &mut Draft, watch: &Watch) -> Self {
        let Assessment {
            syntax,
            reach,
            origins,
            ..
        } = draft.assessment;
        let partly_set = PartlySet::new(reach, origins);
        let mut shadow = Self {
            watch: watch.clone(),
            sharing: Sharing::new(syntax, reach, origins),
            objects: BTreeMap::new(),
            sources: partly_set.sources,
            private_bits: 0,
            findings: Findings::default(),
            recorded_sites: [0; 2],
            calls: 0,
        };
        shadow.findings.kernel = syntax.name(reach.function(origins.kernel).name).to_owned();

        let mut arguments = FIXED_NUMBERS..;
        for watched in &watch.objects {
            let name = shadow
                .findings
                .add_name(name_of(draft.assessment, watched.object));
            let number = name << NAME_SHIFT
                | u64::from(watched.finds_races) << RACES_SHIFT
                | u64::from(watched.grain.ilog2()) << GRAIN_SHIFT;
            let argument = watched.start.map_or_else(|| arguments.next(), |_| None);
            let entry = Watched {
                space: if watched.is_local {
                    Space::Local
                } else {
                    Space::Global
                },
                finds_races: watched.finds_races,
                number: number | watched.start.unwrap_or(0),
                start: argument.map(|index| {
                    draft.passed(Hidden::Shadow(ShadowArgument::Number(index)), ULONG)
                }),
            };
            shadow.objects.insert(watched.object, entry);
        }
        for slot in partly_set.all {
            shadow.add_private(draft.assessment, slot);
        }
        shadow
    }

    fn add_private(&mut self, assessment: &Assessment, slot: Handle<Slot>) {
        let object = Object::Variable(slot);
        let name = self.findings.add_name(name_of(assessment, object));
        let entry = Watched {
            space: Space::Private,
            finds_races: false,
            number: name << NAME_SHIFT | self.private_bits,
            start: None,
        };
        self.objects.insert(object, entry);
        let reach = &assessment.reach;
        self.private_bits += reach.types.stride(reach.type_of(slot)).max(1);
    }
}

fn name_of(assessment: &Assessment, object: Object) -> Name {
    let Assessment {
        syntax,
        reach,
        origins,
        ..
    } = assessment;
    let mut name = Name {
        name: String::new(),
        strides: Vec::new(),
    };
    if matches!(object, Object::Variable(slot) if reach.is_result(slot)) {
        return name;
    }
    name.name += syntax.name(origins.name_of(reach, object));
    let mut ty = origins.type_of(reach, object);
    if matches!(object, Object::Argument(_)) {
        name.strides.push(reach.types.stride(ty));
    }
    while let Some(element) = reach.types.element(ty) {
        name.strides.push(reach.types.stride(element));
        ty = element;
    }
    name
}

impl Rewrite for Sanitizer<'_, '_> {
    fn builder(&mut self) -> &mut Builder {
        &mut self.builder
    }

    fn statement(&mut self, kind: StatementKind) {
        let Assessment { reach, origins, .. } = self.assessment;
        let touches = self
            .shadow
            .sharing
            .touches(reach, origins, self.member, kind);
        self.require_registers(kind);
        self.reset_loaded_marks(kind);
        if let [target, source] = &touches[..]
            && target.is_async_copy()
        {
            self.async_copy(kind, target, source);
        } else {
            for touch in &touches {
                self.watch_shared(kind, touch);
                self.watch_private(kind, touch);
            }
            self.pass_marks_on(kind);
            self.keep_statement(kind);
        }
        self.mark_target(kind);
    }
}

impl Sanitizer<'_, '_> {
    fn function(&mut self) {
        let mark = self.builder.open();
        if self.member == self.assessment.origins.kernel {
            self.begin();
        }
        self.mark_variables();
        self.statements(self.builder.function.body);
        self.builder.function.body = self.builder.close(mark);
    }

    fn begin(&mut self) {
        let types = &mut self.draft.types;
        let mut wanted = vec![
            (
                ShadowArgument::Memory,
                types.pointer_to(ULONG.in_space(Space::Global)),
            ),
            (
                ShadowArgument::LocalMemory,
                types.pointer_to(Type::UINT.in_space(Space::Local)),
            ),
        ];
        wanted.extend((0..FIXED_NUMBERS).map(|index| (ShadowArgument::Number(index), ULONG)));
        let watch = &self.shadow.watch;
        let has_local_cells =
            watch.is_local_at_home && watch.objects.iter().any(|one| one.is_local);

        let mut arguments = Vec::new();
        for (argument, ty) in wanted {
            if argument == ShadowArgument::LocalMemory && !has_local_cells {
                arguments.push(self.builder.int(0));
                continue;
            }
            let global = self.draft.passed(Hidden::Shadow(argument), ty);
            arguments.push(self.builder.shared(global, ty));
        }
        self.call("begin", &arguments);
        if has_local_cells {
            self.barrier();
        }
    }

    /// Pushes the statement itself, and tells of a barrier or a wait.
    fn keep_statement(&mut self, kind: StatementKind) {
        let StatementKind::Builtin {
            builtin, arguments, ..
        } = kind
        else {
            return self.descend(kind);
        };
        let behaviour = self.draft.module.builtins[builtin].behaviour;
        if behaviour.memory == Memory::Events {
            return self.in_place_of(kind, "private");
        }
        self.builder.push(kind);
        if behaviour.group == Group::Barrier {
            self.pass("pass_barrier", arguments);
        } else if behaviour.role == Role::SubGroupBarrier {
            self.pass("pass_sub_group_barrier", arguments);
        }
    }

    fn pass(&mut self, name: &str, barrier_arguments: Operands) {
        let flags = self.original.operand(barrier_arguments, 0);
        self.call(name, &[flags]);
    }

    /// Calls one of the device's functions.
    fn call(&mut self, name: &str, arguments: &[Handle<Expr>]) {
        let name = format!("{PREFIX}{name}");
        self.shadow.calls += 1;
        self.draft
            .run(&mut self.builder, &name, arguments, Type::VOID);
    }

    /// Pushes a builtin's call with its stand-in as the callee, which gets the same guards. `space`
    /// is that of its first pointer.
    fn in_place_of(&mut self, mut call: StatementKind, space: &str) {
        if let StatementKind::Builtin { builtin, .. } = &mut call {
            let Builtin { name, behaviour } = self.draft.module.builtins[*builtin].clone();
            *builtin = self
                .draft
                .builtin(&format::stand_in(&name, space), behaviour);
        }
        self.builder.push(call);
    }

    /// One that the kernel's own accesses are not ordered by.
    fn barrier(&mut self) {
        self.draft.builtin("barrier", PURE.group(Group::Barrier));
        let fences = self.builder.support(Support::BothFences, &[], Type::UINT);
        self.draft
            .run(&mut self.builder, "barrier", &[fences], Type::VOID);
    }

    /// A site that no cell names.
    fn site_at(&self, span: Span, space: Space, action: Action) -> Site {
        let syntax = self.assessment.syntax;
        Site {
            space,
            action,
            is_async_copy: false,
            is_partial: false,
            text: syntax.quote(span.first, span.last),
            place: self.assessment.place_of_fault(span.token),
            short: 0,
        }
    }

    fn add_site(&mut self, site: Site) -> Handle<Expr> {
        let number = self.shadow.findings.add_site(site);
        self.builder.integer(number, Scalar::Uint)
    }
}
