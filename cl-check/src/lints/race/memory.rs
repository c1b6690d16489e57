//! Loads and stores. Private memory keeps its values; an access of shared memory joins the trace.

use super::expression::followed_lanes;
use super::run::Run;
use super::trace::Access;
use super::value::{
    CHOSEN, COARSE, COMPUTED, DATA, GROUP, GUARDS, ITEM, NO_OBJECT, OPAQUE, Object, SIGNAL, Taint,
    UNSET, Value, mix,
};
use crate::base::handle::Handle;
use crate::base::types::{Space, Type, VOLATILE};
use crate::ir::{Content, Expr, ExprKind, Place, PlaceKind, Span, Variable};

/// The values that are kept of one private variable.
const CELLS: usize = 24;
/// How many accesses back a store looks for the load that it updates.
const RECENT: usize = 24;

#[derive(Clone, Copy)]
struct Cell {
    offset: i64,
    bytes: i64,
    value: Value,
}

/// A private variable that is no register.
pub struct Private {
    object: Object,
    is_addressed: bool,
    cells: Vec<Cell>,
    /// What the bytes outside the cells come from.
    rest: Value,
}

/// How memory is touched.
#[derive(Clone, Copy)]
pub struct Touch {
    pub bytes: i64,
    pub is_atomic: bool,
    pub is_volatile: bool,
    pub is_copy: bool,
    pub span: Span,
}

impl Touch {
    #[inline(always)]
    pub fn plain(bytes: i64, span: Span) -> Self {
        Self {
            bytes,
            is_atomic: false,
            is_volatile: false,
            is_copy: false,
            span,
        }
    }
}

impl Private {
    fn forget(&mut self) {
        for cell in self.cells.drain(..) {
            self.rest = self.rest.combined(&cell.value);
        }
        self.rest = self.rest.forgotten();
    }

    fn load(&self, address: &Value, bytes: i64) -> Value {
        let mut value = self.rest;
        let mut is_mixed = false;
        for cell in &self.cells {
            if address.symbol == 0 && cell.offset == address.known && cell.bytes == bytes {
                return cell.value.tainted(address.taint);
            }
            if address.symbol != 0 || overlap(cell.offset, cell.bytes, address.known, bytes) {
                value = value.combined(&cell.value);
                is_mixed = true;
            }
        }
        if is_mixed || address.symbol != 0 {
            value.combined(address).forgotten()
        } else if value.is_known() && value.known == 0 {
            value
        } else {
            value.combined(address)
        }
    }

    fn store(&mut self, address: &Value, bytes: i64, value: Value) {
        let mut is_torn = address.symbol != 0 || self.cells.len() >= CELLS;
        for cell in &mut self.cells {
            if address.symbol == 0 && cell.offset == address.known && cell.bytes == bytes {
                cell.value = value;
                return;
            }
            is_torn |= overlap(cell.offset, cell.bytes, address.known, bytes);
        }
        if is_torn {
            self.rest = self.rest.combined(&value);
            self.forget();
        }
        if address.symbol == 0 {
            self.cells.push(Cell {
                offset: address.known,
                bytes,
                value,
            });
        }
    }
}

#[inline(always)]
pub fn overlap(start: i64, bytes: i64, other: i64, other_bytes: i64) -> bool {
    let distance = other as i128 - start as i128;
    distance < bytes as i128 && -distance < other_bytes as i128
}

impl Run<'_> {
    #[inline(always)]
    pub fn object(&self, variable: Handle<Variable>) -> Object {
        (self.first_slot + variable.index() + 1) as Object
    }

    fn find_private(&mut self, object: Object) -> Option<&mut Private> {
        self.steps_left -= self.private.len() as isize / 8;
        self.private
            .iter_mut()
            .rfind(|private| private.object == object)
    }

    /// Gives a whole variable a value.
    #[inline(always)]
    pub fn set(&mut self, variable: Handle<Variable>, value: Value) {
        if self.function.variables[variable].is_register {
            self.registers.as_mut_slice()[self.first_slot + variable.index()] = value;
        } else {
            self.set_memory(variable, value);
        }
    }

    fn set_memory(&mut self, handle: Handle<Variable>, value: Value) {
        let variable = &self.function.variables[handle];
        // An expression reads a temporary directly, even one that is a struct.
        self.registers[self.first_slot + handle.index()] = value;
        let whole = Cell {
            offset: 0,
            bytes: self.bytes(variable.ty),
            value,
        };
        let is_aggregate = self.reach.types.record(variable.ty).is_some()
            || self.reach.types.element(variable.ty).is_some();
        let fresh = Private {
            object: self.object(handle),
            is_addressed: variable.is_addressed,
            cells: if is_aggregate {
                Vec::new()
            } else {
                vec![whole]
            },
            rest: value,
        };
        match self.find_private(fresh.object) {
            Some(private) => *private = fresh,
            None => self.private.push(fresh),
        }
    }

    pub fn forget(&mut self, variable: Handle<Variable>) {
        if self.function.variables[variable].is_register {
            let slot = self.first_slot + variable.index();
            let old = self.whole(&self.registers[slot]);
            self.registers[slot] = if self.function.variables[variable].ty.is_float() {
                Value::unknown(old.derived(1).symbol, old.taint & !UNSET | DATA | COMPUTED)
            } else {
                old.forgotten()
            };
        } else {
            self.forget_private(self.object(variable));
        }
    }

    /// Forgets one private variable, or with no object all that have an address.
    pub fn forget_private(&mut self, object: Object) {
        self.steps_left -= self.private.len() as isize / 4;
        for private in &mut self.private {
            if private.object == object || object == NO_OBJECT && private.is_addressed {
                private.forget();
            }
        }
    }

    /// Taints one private variable, or with no object all that have an address.
    pub fn taint_private(&mut self, object: Object, taint: Taint) {
        self.steps_left -= self.private.len() as isize / 4;
        for private in &mut self.private {
            if private.object == object || object == NO_OBJECT && private.is_addressed {
                private.rest.taint |= taint;
                for cell in &mut private.cells {
                    cell.value.taint |= taint;
                }
            }
        }
    }

    pub fn bytes(&self, ty: Type) -> i64 {
        self.reach.types.stride(ty).min(1 << 40) as i64
    }

    pub fn address(&mut self, place: Handle<Place>) -> Value {
        self.steps_left -= 1;
        let places = &self.function.places;
        let ty = places[place].ty;
        match places[place].kind {
            PlaceKind::Deref(pointer) => self.expr(pointer),
            PlaceKind::Variable(variable) => Value::start_of(self.object(variable), ty.space),
            PlaceKind::Global(global) => {
                Value::start_of((self.reach.slots + global.index() + 1) as Object, ty.space)
            }
            PlaceKind::Field(whole, field) => {
                let record = self.reach.types.record(places[whole].ty);
                let offset = record.map_or(0, |record| record.fields[field as usize].offset);
                self.address(whole).plus(offset)
            }
            PlaceKind::Element(whole, index) => {
                let index = self.expr(index);
                let length = self.reach.types.length(places[whole].ty);
                self.trace.overruns |= matches!(ty.space, Space::Local)
                    && index.symbol == 0
                    && index.known as u64 >= length;
                self.address(whole).moved(&index, self.bytes(ty))
            }
            PlaceKind::Lanes(whole, lanes) => {
                let lane = ty.as_number().map_or(1, |(scalar, _)| scalar.size());
                let address = self.address(whole).plus(u64::from(lanes.at(0)) * lane);
                let is_run = (1..lanes.len()).all(|at| lanes.at(at) == lanes.at(at - 1) + 1);
                if is_run && lanes.len() != 3 {
                    address
                } else {
                    address.moved(&Value::unknown(1, OPAQUE), 1)
                }
            }
        }
    }

    fn touch(&self, place: Handle<Place>) -> Touch {
        let Place { ty, span, .. } = self.function.places[place];
        Touch {
            is_volatile: ty.flags & VOLATILE != 0,
            ..Touch::plain(self.bytes(ty), span)
        }
    }

    /// The register that the place is a part of.
    #[inline(always)]
    fn register(&self, place: Handle<Place>) -> Option<Handle<Variable>> {
        match self.function.root_variable(place) {
            Some(variable) if self.function.variables[variable].is_register => Some(variable),
            _ => None,
        }
    }

    pub fn load_place(&mut self, place: Handle<Place>, is_volatile: bool) -> Value {
        if let Some(variable) = self.register(place) {
            let vector = self.registers[self.first_slot + variable.index()];
            return self.whole(&vector).forgotten();
        }
        if let PlaceKind::Global(global) = self.function.places[place].kind
            && let module = self.reach.module
            && module.globals[global].ty.space == Space::Constant
            && let Content::Value(value) = module.globals[global].content
            && let Some(known) = module.constants.integer(value)
        {
            return Value::number(known, 0);
        }
        let address = self.address(place);
        let touch = Touch {
            is_volatile,
            ..self.touch(place)
        };
        self.load(&address, touch)
    }

    pub fn store_place(&mut self, place: Handle<Place>, expr: Handle<Expr>) {
        let function = self.function;
        if let PlaceKind::Variable(variable) = function.places[place].kind
            && matches!(function.places[place].ty.space, Space::Private)
        {
            return self.initialize(variable, expr);
        }
        let value = self.expr(expr);
        match self.register(place) {
            Some(variable) => self.store_lane(variable, place, value),
            None => {
                let address = self.address(place);
                let position = self.trace.accesses.len();
                self.store(&address, self.touch(place), value);
                self.store_around_lane(place, position);
            }
        }
    }

    /// Compilers may store a lane by rewriting its whole vector, which undoes a store to another.
    fn store_around_lane(&mut self, place: Handle<Place>, position: usize) {
        let vector = self.function.touched(place);
        if vector == place {
            return;
        }
        if let Some(&lane) = self.trace.accesses.get(position)
            && !lane.is_scattered
        {
            let start = self.address(vector);
            let own = lane.offset as u64 ^ lane.symbol;
            self.trace.accesses.push(Access {
                offset: start.known,
                symbol: start.symbol,
                bytes: self.bytes(self.function.places[vector].ty),
                value: mix(lane.value, own),
                around_lane: Some(own),
                updates: false,
                is_count: false,
                order: position + 1,
                ..lane
            });
        }
    }

    fn initialize(&mut self, variable: Handle<Variable>, expr: Handle<Expr>) {
        let function = self.function;
        let types = self.reach.types;
        let ty = function.variables[variable].ty;
        let parts = match function.exprs[expr].kind {
            ExprKind::Compose(parts) if parts.len() <= CELLS => &function.parts[parts],
            _ => {
                let value = self.expr(expr);
                return self.set(variable, value);
            }
        };
        self.set(variable, Value::ZERO);
        let start = Value::start_of(self.object(variable), Space::Private);
        for part in parts {
            let bytes = self.bytes(function.ty(part.value));
            let offset = match types.record(ty) {
                Some(record) => record.fields[part.index as usize].offset,
                None => u64::from(part.index).wrapping_mul(bytes as u64),
            };
            let value = self.expr(part.value);
            if let Some(private) = self.find_private(start.object) {
                private.store(&start.plus(offset), bytes, value);
            }
        }
    }

    fn store_lane(&mut self, variable: Handle<Variable>, place: Handle<Place>, value: Value) {
        let function = self.function;
        let ty = function.variables[variable].ty;
        let old = self.registers[self.first_slot + variable.index()];
        let new = match (function.places[place].kind, followed_lanes(ty)) {
            (PlaceKind::Lanes(whole, picked), Some((_, count)))
                if picked.len() == 1 && function.places[whole].kind.whole().is_none() =>
            {
                let mut lanes: Vec<Value> = (0..count).map(|at| self.lane(&old, at)).collect();
                if let Some(lane) = lanes.get_mut(usize::from(picked.at(0))) {
                    *lane = value;
                }
                self.vector(&lanes)
            }
            _ if ty.is_float() && old.taint & UNSET != 0 => value.derived(place.index() as u64),
            _ if ty.is_float() => old.combined(&value).derived(place.index() as u64),
            _ => self.whole(&old).combined(&self.whole(&value)).forgotten(),
        };
        self.set(variable, new);
    }

    pub fn load(&mut self, address: &Value, touch: Touch) -> Value {
        if matches!(address.space, Space::Private) {
            return match self.find_private(address.object) {
                Some(private) => private.load(address, touch.bytes),
                None => address.forgotten(),
            };
        }
        let is_table = address.object as usize > self.reach.slots;
        let is_computed = matches!(address.space, Space::Local)
            || address.taint & OPAQUE != 0
            || self.trace.written.contains(&address.object);
        let mut taint = address.taint & (GROUP | COMPUTED);
        if address.taint & (ITEM | DATA | CHOSEN | OPAQUE) != 0 {
            taint |= DATA;
        }
        if matches!(address.space, Space::Local) {
            taint |= GROUP;
        }
        if is_computed {
            taint |= COMPUTED;
        }
        if touch.bytes == 1 {
            taint |= COARSE;
        }
        if touch.is_volatile {
            taint |= SIGNAL;
        }
        if address.object == NO_OBJECT || is_table && matches!(address.space, Space::Constant) {
            taint |= OPAQUE;
        }
        let mut value = Value::unknown(mix(address.identity(), touch.bytes as u64), taint);
        if is_computed {
            value = value.derived(self.version(address));
        }
        self.record(address, touch, &value, false);
        value
    }

    /// Tells apart the values that an address holds over time and, in local memory, in each group.
    fn version(&mut self, address: &Value) -> u64 {
        let mut version = u64::from(self.clock.all);
        if let Some(position) = self.recent(address) {
            let last = &self.trace.accesses[position];
            if last.writes {
                return last.value;
            }
        }
        if matches!(address.space, Space::Local) {
            version = mix(version, self.group_number());
        }
        version
    }

    /// The position of the work-item's last access of the address since a barrier.
    fn recent(&mut self, address: &Value) -> Option<usize> {
        let accesses = self.trace.accesses.as_slice();
        let mut position = accesses.len();
        while position > 0 && accesses.len() - position < RECENT {
            position -= 1;
            let access = &accesses[position];
            if access.clock.all != self.clock.all {
                break;
            }
            let is_same_symbol = access.symbol == address.symbol && access.around_lane.is_none();
            if access.object == address.object && access.offset == address.known && is_same_symbol {
                return Some(position);
            }
        }
        None
    }

    pub fn store(&mut self, address: &Value, touch: Touch, value: Value) {
        if address.object == NO_OBJECT {
            return self.forget_private(NO_OBJECT);
        }
        if matches!(address.space, Space::Private) {
            let value = value.tainted(address.taint & GUARDS);
            if let Some(private) = self.find_private(address.object) {
                private.store(address, touch.bytes, value);
            }
            return;
        }

        self.record(address, touch, &value, true);
    }

    pub fn record(&mut self, address: &Value, touch: Touch, value: &Value, writes: bool) {
        self.steps_left -= 3;
        let stored = if writes { value.identity() } else { 0 };
        self.trace.work = mix(self.trace.work, address.identity() ^ stored);
        if writes && !self.trace.written.contains(&address.object) {
            self.trace.written.push(address.object);
        }
        let may_hold_lock = match address.space {
            Space::Local => self.may_hold_local_lock,
            Space::Global => self.may_hold_global_lock,
            _ => return,
        };
        let taint = address.taint | self.guard;
        let is_before_start = address.symbol == 0 && address.known < 0;
        if may_hold_lock || is_before_start || taint & (OPAQUE | UNSET) != 0 {
            return;
        }
        let mut access = Access {
            object: address.object,
            space: address.space,
            offset: address.known,
            symbol: address.symbol,
            bytes: touch.bytes,
            taint,
            is_scattered: address.symbol != 0 && taint & (DATA | ITEM | COMPUTED) == DATA,
            writes,
            is_atomic: touch.is_atomic,
            is_volatile: touch.is_volatile,
            is_copy: touch.is_copy,
            around_lane: None,
            updates: false,
            is_count: false,
            is_constant: value.is_known(),
            value: value.identity(),
            group: self.group_number(),
            clock: self.clock,
            site: self.site(touch.span),
            moment: self.moment,
            item: 0,
            order: self.trace.accesses.len(),
        };
        if writes && let Some(position) = self.recent(address) {
            let read = &mut self.trace.accesses[position];
            if !read.writes {
                read.updates = true;
                access.updates = true;
                access.is_count = value.symbol == read.value;
            }
        }
        if !self.transfers.is_empty() && !touch.is_copy {
            self.check_against_copies(&access);
        }
        self.trace.accesses.push(access);
    }
}
