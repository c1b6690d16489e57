//! Makes each pointer carry its bounds, and each sampler its traits. No `Bound` is left afterwards.

mod expression;
mod statement;

use super::draft::Draft;
use super::hidden::Hidden;
use super::pointer::{Pointer, ULONG, Wide};
use crate::base::handle::{Handle, Table};
use crate::base::types::{Kind, Scalar, Space, Type, Types};
use crate::facts::origins::Object;
use crate::facts::reach::Member;
use crate::ir::{
    Builder, Content, Expr, Function, Global, PlaceKind, Translate, Variable, VariableKind,
};
use std::collections::BTreeMap;

/// The private globals from which any function can find an object that pointers in memory may name.
#[derive(Clone, Copy)]
struct Anchor {
    base: Handle<Global>,
    /// 0 while the function that owns the object is not running.
    size: Handle<Global>,
}

/// What all the functions share.
struct Shared {
    anchors: BTreeMap<Object, Anchor>,
    /// A function returns a pointer's base, and leaves its offset, size and object here.
    returned: [Handle<Global>; 3],
}

/// What a variable became.
#[derive(Clone, Copy)]
enum Binding {
    Unseen,
    Plain(Handle<Variable>),
    Pointer(Wide<Handle<Variable>>),
    /// A pointer parameter of the kernel that is never changed.
    Argument(Pointer),
    Sampler {
        sampler: Handle<Variable>,
        traits: Handle<Variable>,
    },
}

struct Widen<'a, 'b> {
    draft: &'b mut Draft<'a>,
    shared: &'b Shared,
    member: Handle<Member>,
    source: &'b Function,
    builder: Builder,
    bindings: Table<Variable, Binding>,
    /// The anchors of the function's own variables.
    own_anchors: Vec<Anchor>,
}

pub fn run(draft: &mut Draft) {
    let assessment = draft.assessment;
    for id in 0..draft.types.records.len() {
        for index in 0..draft.types.records[id].fields.len() {
            let ty = draft.types.records[id].fields[index].ty;
            draft.types.records[id].fields[index].ty = stored_type(&mut draft.types, ty);
        }
    }
    let mut anchors = BTreeMap::new();
    for &object in assessment
        .origins
        .anchored
        .iter()
        .filter(|object| !matches!(object, Object::Global(_)))
    {
        let base_type = base_type(
            &mut draft.types,
            assessment.origins.type_of(&assessment.reach, object).space,
        );
        anchors.insert(
            object,
            Anchor {
                base: draft.shared(base_type),
                size: draft.shared(ULONG),
            },
        );
    }
    let shared = Shared {
        anchors,
        returned: [ULONG, ULONG, Type::UINT].map(|ty| draft.shared(ty)),
    };

    for member in assessment.reach.all() {
        let source = draft.take(member);
        let function = Widen::new(draft, &shared, member, &source).function();
        draft.put(member, function);
    }

    let source = std::mem::take(&mut draft.module.constants);
    let mut pass = Widen::new(draft, &shared, assessment.origins.kernel, &source);
    for handle in assessment.reach.module.globals.handles() {
        let Global { ty, content, .. } = pass.draft.module.globals[handle].clone();
        pass.draft.module.globals[handle].ty = stored_type(&mut pass.draft.types, ty);
        if let Content::Value(value) = content {
            pass.draft.module.globals[handle].content = Content::Value(pass.stored(value));
        }
    }
    draft.module.constants = pass.builder.function;
}

/// The type with a `ulong` in place of each pointer. Records have been changed so already.
fn stored_type(types: &mut Types, ty: Type) -> Type {
    let id = match types.kind(ty) {
        Kind::Pointer(_) => ULONG.id,
        Kind::Array(element, length) if types.is_pointer(types.innermost(element)) => {
            let element = stored_type(types, element);
            types.array_of(element, length).id
        }
        _ => ty.id,
    };
    Type { id, ..ty }
}

fn base_type(types: &mut Types, space: Space) -> Type {
    types.pointer_to(Type::scalar(Scalar::Char).in_space(space))
}

impl<'a, 'b> Widen<'a, 'b> {
    fn new(
        draft: &'b mut Draft<'a>,
        shared: &'b Shared,
        member: Handle<Member>,
        source: &'b Function,
    ) -> Self {
        Self {
            draft,
            shared,
            member,
            source,
            builder: Builder::new(source.emptied()),
            bindings: Table::new(source.variables.len(), Binding::Unseen),
            own_anchors: Vec::new(),
        }
    }

    fn function(mut self) -> Function {
        let source = self.source;
        if self.draft.types.is_pointer(source.result) {
            self.builder.function.result = self.base_type_of(source.result);
        }
        let mark = self.builder.open();
        if self.member == self.draft.assessment.origins.kernel {
            self.kernel_parameters();
        } else {
            for &parameter in &source.parameters {
                let variables = match self.binding(parameter) {
                    Binding::Plain(variable) => vec![variable],
                    Binding::Pointer(parts) => parts.parts().to_vec(),
                    Binding::Sampler { sampler, traits } => vec![sampler, traits],
                    Binding::Unseen | Binding::Argument(_) => Vec::new(),
                };
                self.builder.function.parameters.extend(variables);
            }
        }
        self.anchor_variables();
        self.statements(source.body);
        if source.result.is_void() {
            self.lift_anchors();
        }
        self.builder.function.body = self.builder.close(mark);
        self.builder.function
    }

    /// The type of the base of a pointer of this type.
    fn base_type_of(&mut self, pointer: Type) -> Type {
        let space = self
            .draft
            .types
            .pointee(pointer)
            .map_or(Space::Private, |target| target.space);
        base_type(&mut self.draft.types, space)
    }

    /// The type of the pointer that the device knows.
    fn plain_type(&mut self, pointer: Type) -> Type {
        let Some(target) = self.draft.types.pointee(pointer) else {
            return pointer;
        };
        let target = stored_type(&mut self.draft.types, target);
        Type {
            id: self.draft.types.pointer_to(target).id,
            ..pointer
        }
    }

    fn add_like(&mut self, variable: Variable, ty: Type) -> Handle<Variable> {
        self.builder.function.variables.add(Variable {
            ty: ty.in_space(variable.ty.space),
            first_value: None,
            ..variable
        })
    }

    fn binding(&mut self, handle: Handle<Variable>) -> Binding {
        if !matches!(self.bindings[handle], Binding::Unseen) {
            return self.bindings[handle];
        }
        let variable = self.source.variables[handle];
        self.bindings[handle] = match self.draft.types.kind(variable.ty) {
            Kind::Pointer(_) if variable.is_register => {
                let types = Wide {
                    base: self.base_type_of(variable.ty),
                    offset: ULONG,
                    size: ULONG,
                    object: Type::UINT,
                };
                Binding::Pointer(types.map(|ty| self.add_like(variable, ty)))
            }
            Kind::Sampler => Binding::Sampler {
                sampler: self.add_like(variable, variable.ty),
                traits: self.add_like(variable, Type::UINT),
            },
            _ => {
                let ty = stored_type(&mut self.draft.types, variable.ty);
                Binding::Plain(self.add_like(variable, ty))
            }
        };
        self.bindings[handle]
    }

    fn hidden(&mut self, hidden: Hidden, ty: Type) -> Handle<Variable> {
        let variable = self.builder.variable(VariableKind::Parameter, ty);
        self.draft.hidden.push((hidden, variable));
        variable
    }

    fn kernel_parameters(&mut self) {
        for (position, &parameter) in self.source.parameters.iter().enumerate() {
            let variable = self.source.variables[parameter];
            let passed = match self.draft.types.kind(variable.ty) {
                Kind::Pointer(target) => self.pointer_parameter(position, parameter, target.space),
                Kind::Sampler => {
                    let sampler = self.add_like(variable, variable.ty);
                    let traits = self.hidden(Hidden::Sampler(position), Type::UINT);
                    self.bindings[parameter] = Binding::Sampler { sampler, traits };
                    sampler
                }
                _ => self.variable(parameter),
            };
            self.builder.function.parameters.push(passed);
        }
        for (hidden, global) in std::mem::take(&mut self.draft.passed) {
            let variable = self.hidden(hidden, self.draft.module.globals[global].ty);
            let value = self.builder.read(variable);
            self.builder.set_shared(global, value);
        }
        self.builder
            .function
            .parameters
            .extend(self.draft.hidden.iter().map(|&(_, variable)| variable));
    }

    fn pointer_parameter(
        &mut self,
        position: usize,
        parameter: Handle<Variable>,
        space: Space,
    ) -> Handle<Variable> {
        let variable = self.source.variables[parameter];
        let plain_type = self.plain_type(variable.ty);
        let passed = self.add_like(variable, plain_type);
        let base_type = self.base_type_of(variable.ty);
        let mut base = self.builder.read(passed);
        base = self.builder.convert(base, base_type);
        if space != Space::Local {
            let offset = self.hidden(Hidden::Offset(position), ULONG);
            let offset = self.builder.read(offset);
            base = self.builder.offset(base, offset);
        }
        let size = self.hidden(Hidden::Size(position), ULONG);
        let object = Object::Argument(position);
        let pointer = Pointer {
            base: self.builder.keep(base),
            offset: self.builder.ulong(0),
            size: self.builder.read(size),
            object: self
                .builder
                .integer(self.draft.object_number(object), Scalar::Uint),
        };
        self.drop_anchor(object, pointer);
        if variable.is_unchanged() {
            self.bindings[parameter] = Binding::Argument(pointer);
        } else {
            self.bindings[parameter] = Binding::Pointer(
                pointer.map(|part| self.builder.scratch(self.builder.function.ty(part))),
            );
            self.assign_pointer(parameter, pointer);
        }
        passed
    }

    fn drop_anchor(&mut self, object: Object, start: Pointer) {
        if let Some(&anchor) = self.shared.anchors.get(&object) {
            self.builder.set_shared(anchor.base, start.base);
            self.builder.set_shared(anchor.size, start.size);
        }
    }

    fn anchor_variables(&mut self) {
        let reach = &self.draft.assessment.reach;
        let first = Object::Variable(reach.slot(self.member, Handle::at(0)));
        let end = Object::Variable(reach.result_slot(self.member));
        for (&object, &anchor) in self.shared.anchors.range(first..end) {
            let Object::Variable(slot) = object else {
                continue;
            };
            let start = self.start_of_variable(reach.owner(slot).1);
            self.drop_anchor(object, start);
            self.own_anchors.push(anchor);
        }
    }

    /// Makes the pointers in memory to the function's variables fail their guards, before it returns.
    fn lift_anchors(&mut self) {
        if self.member != self.draft.assessment.origins.kernel {
            for anchor in &self.own_anchors {
                let none = self.builder.ulong(0);
                self.builder.set_shared(anchor.size, none);
            }
        }
    }

    fn start_of_variable(&mut self, variable: Handle<Variable>) -> Pointer {
        let object = Object::Variable(self.draft.assessment.reach.slot(self.member, variable));
        let kind = PlaceKind::Variable(self.variable(variable));
        self.start_of(object, kind, self.source.variables[variable].ty)
    }

    fn start_of_global(&mut self, global: Handle<Global>) -> Pointer {
        self.start_of(
            Object::Global(global),
            PlaceKind::Global(global),
            self.draft.module.globals[global].ty,
        )
    }

    fn start_of(&mut self, object: Object, kind: PlaceKind, ty: Type) -> Pointer {
        let ty = stored_type(&mut self.draft.types, ty);
        let place = self.builder.place(kind, ty);
        Pointer {
            base: self
                .builder
                .address(place, base_type(&mut self.draft.types, ty.space)),
            offset: self.builder.ulong(0),
            size: self.builder.ulong(self.draft.types.size(ty).unwrap_or(0)),
            object: self
                .builder
                .integer(self.draft.object_number(object), Scalar::Uint),
        }
    }

    /// The starts of those objects that a pointer of this type can point into.
    fn starts(&mut self, objects: &[Object], pointer: Type) -> Vec<Pointer> {
        let assessment = self.draft.assessment;
        let wanted = self
            .draft
            .types
            .pointee(pointer)
            .map_or(Space::Private, |target| target.space);
        let mut starts = Vec::new();
        for &object in objects {
            let space = assessment.origins.type_of(&assessment.reach, object).space;
            let mut start = match (object, self.shared.anchors.get(&object)) {
                _ if !wanted.includes(space) => continue,
                (Object::Global(global), _) => self.start_of_global(global),
                (_, Some(anchor)) => Pointer {
                    base: self
                        .builder
                        .shared(anchor.base, base_type(&mut self.draft.types, space)),
                    offset: self.builder.ulong(0),
                    size: self.builder.shared(anchor.size, ULONG),
                    object: self
                        .builder
                        .integer(self.draft.object_number(object), Scalar::Uint),
                },
                (_, None) => continue,
            };
            start.base = self
                .builder
                .convert(start.base, base_type(&mut self.draft.types, wanted));
            starts.push(start);
        }
        starts
    }

    /// The new parts may be computed from the old, so all are computed before any is set.
    fn assign_pointer(&mut self, target: Handle<Variable>, value: Pointer) {
        let Binding::Pointer(variables) = self.binding(target) else {
            return;
        };
        let is_fresh = self.source.variables[target].kind == VariableKind::Temporary;
        let parts: [Handle<Expr>; 4] = value.parts().map(|part| {
            if is_fresh {
                part
            } else {
                self.builder.keep(part)
            }
        });
        for (variable, part) in variables.parts().into_iter().zip(parts) {
            self.builder.assign(variable, part);
        }
    }
}
