//! Words the races.

use super::collide::Collision;
use super::launch::{Item, Launch};
use super::trace::{Access, Call, Site};
use super::value::Object;
use crate::base::handle::{Arena, Handle};
use crate::base::lint::Lint;
use crate::base::types::Space;
use crate::facts::reach::Reach;
use crate::ir::{Function, Span};
use crate::lints::linter::Linter;

pub struct Reporter<'a, 'b> {
    pub linter: &'b mut Linter<'a>,
    pub reach: &'b Reach<'b>,
    pub kernel: &'b Function,
    pub launch: &'b Launch,
    pub calls: &'b Arena<Call>,
}

/// What one change to the kernel would put right. Each is reported once.
#[derive(PartialEq)]
enum Cause {
    /// The code after this barrier's token, or after the kernel's start, needs another.
    Interval(u32),
    Fence(u32),
    Object(Object),
}

fn cause(collision: &Collision) -> Cause {
    let later = &collision.later;
    let barrier = collision.last_barrier.map_or(0, |site| site.span.token);

    if collision.lacks_fence() {
        Cause::Fence(barrier)
    } else if later.space == Space::Global
        || later.around_lane.is_some()
        || collision.is_one_store()
        || is_lost_update(collision)
    {
        Cause::Object(later.object)
    } else {
        Cause::Interval(barrier)
    }
}

/// Both work-items read and then write the address, in the same statement.
fn is_lost_update(collision: &Collision) -> bool {
    let Collision { earlier, later, .. } = collision;
    earlier.updates && later.updates && earlier.site.span.token == later.site.span.token
}

fn verb(access: &Access) -> &'static str {
    match (access.is_atomic, access.writes) {
        (true, true) => "updates",
        (false, true) => "writes",
        (_, false) => "reads",
    }
}

pub fn fence(space: Space) -> &'static str {
    match space {
        Space::Local => "CLK_LOCAL_MEM_FENCE",
        _ => "CLK_GLOBAL_MEM_FENCE",
    }
}

impl Reporter<'_, '_> {
    pub fn collisions(&mut self, mut collisions: Vec<Collision>) {
        collisions.sort_by_key(|collision| {
            let Collision { earlier, later, .. } = collision;
            let is_odd_pair = !(earlier.updates && later.updates);
            (
                later.around_lane.is_some(),
                collision.lacks_fence(),
                is_odd_pair || !later.writes,
                later.moment,
                earlier.item + later.item,
            )
        });
        let mut causes = Vec::new();
        let mut lines = Vec::new();
        for collision in &collisions {
            let cause = cause(collision);
            if causes.contains(&cause) || causes.contains(&Cause::Object(collision.later.object)) {
                continue;
            }
            let span = match (&cause, collision.last_barrier) {
                (Cause::Fence(_), Some(barrier)) => barrier.span,
                _ => self.parting(collision.later.site, collision.earlier.site),
            };
            let line = self.linter.syntax.file_and_line(span.token);
            if !lines.contains(&line) {
                lines.push(line);
                self.collision(collision, &cause, span);
            }
            causes.push(cause);
        }
    }

    /// The calls that lead to a site and then the site itself, from the kernel on.
    fn path(&self, site: Site) -> Vec<Span> {
        let mut path = vec![site.span];
        let mut next = site.call;
        while let Some(call) = next {
            path.push(self.calls[call].span);
            next = self.calls[call].caller;
        }
        path.reverse();
        path
    }

    /// Where `site` stands in the innermost function that also holds `other`.
    pub fn parting(&self, site: Site, other: Site) -> Span {
        let other = self.path(other);
        let mut pairs = self.path(site).into_iter().zip(other);
        let parted = pairs.find(|(own, other)| own.token != other.token);
        parted.map_or(site.span, |(own, _)| own)
    }

    pub fn name(&self, object: Object) -> &str {
        let index = object as usize - 1;
        let name = match index.checked_sub(self.reach.slots) {
            Some(global) => self.reach.module.globals[Handle::at(global)].name,
            None => self.reach.variable(Handle::at(index)).name,
        };
        self.linter.syntax.name(name)
    }

    /// The element as the source would name it, if the launch settles which it is.
    fn element(&self, collision: &Collision) -> Option<String> {
        let access = &collision.later;
        let slot = access.object as usize - 1;
        if access.symbol != 0 && !access.is_scattered || slot >= self.reach.slots {
            return None;
        }
        let types = self.reach.types;
        let mut ty = self.reach.variable(Handle::at(slot)).ty;
        let mut offset = access.offset.max(collision.earlier.offset);
        let mut text = self.name(access.object).to_owned();
        let mut inner = types.pointee(ty).or(types.element(ty));
        while let Some(element) = inner {
            ty = element;
            let stride = types.stride(ty).clamp(1, 1 << 40) as i64;
            text += &format!("[{}]", offset.div_euclid(stride));
            offset = offset.rem_euclid(stride);
            inner = types.element(ty);
        }
        Some(text)
    }

    fn item(&self, item: &Item, names_group: bool) -> String {
        let tuple = |ids: &[i64; 3]| match &ids[..self.launch.dimensions()] {
            [x, y, z] => format!("({x}, {y}, {z})"),
            [x, y] => format!("({x}, {y})"),
            _ => ids[0].to_string(),
        };
        if names_group {
            format!(
                "work-item {} of group {}",
                tuple(&item.local),
                tuple(&item.group)
            )
        } else {
            format!("work-item {}", tuple(&item.local))
        }
    }

    fn witness(&self, collision: &Collision) -> String {
        let Collision { earlier, later, .. } = collision;
        let names_group = !collision.is_in_one_group();
        let element = match self.element(collision) {
            Some(element) => format!("`{element}`"),
            None => "an element".to_owned(),
        };
        let mut condition = String::new();
        for argument in &self.launch.arguments {
            let name = self
                .linter
                .syntax
                .name(self.kernel.variables[argument.parameter].name);
            condition += &format!("with `{name}` = {}, ", argument.value);
        }
        if earlier.is_scattered || later.is_scattered {
            condition += "with some data, ";
        }
        format!(
            "for example, {condition}{} {} {element}, which {} {} here",
            self.item(&collision.later_item, names_group),
            verb(later),
            self.item(&collision.earlier_item, names_group),
            verb(earlier),
        )
    }

    /// The message and the help for a race that a barrier would end.
    fn missing_barrier(&self, collision: &Collision) -> (String, String) {
        let Access { object, space, .. } = collision.later;
        let name = self.name(object);
        let fence = fence(space);
        if collision.lacks_fence() {
            let space = space.name();
            let message = format!(
                "this barrier does not fence {space} memory, \
                 but work-items share `{name}` across it"
            );
            return (message, format!("add `{fence}` to its flags"));
        }
        let message = format!("{}, with no barrier in between", self.deed(collision));
        let help =
            format!("call `barrier({fence})` between the two, where all work-items reach it");
        (message, help)
    }

    /// The message and the help for any other.
    fn data_race(&self, collision: &Collision) -> (String, &'static str) {
        const ATOMIC: &str = "use an atomic function such as `atomic_add` or `atomic_max`, \
                              or give each work-item its own element";
        let Collision { earlier, later, .. } = collision;
        let place = self.linter.quote(later.site.span);
        if earlier.updates && later.updates && earlier.is_atomic == later.is_atomic {
            return (format!("many work-items update `{place}` at once"), ATOMIC);
        }
        if later.around_lane.is_some() {
            let name = self.name(later.object);
            let message = format!("work-items write different lanes of one vector in `{name}`");
            let help = "a store to a lane may rewrite the whole vector: use a pointer to scalars";
            return (message, help);
        }
        if !collision.is_one_store() {
            let help = "use a second buffer or a second launch; \
                        `barrier(CLK_GLOBAL_MEM_FENCE)` orders only the work-items of one group";
            return (self.deed(collision), help);
        }
        if collision.is_in_one_group() {
            let message = format!("many work-items write their own values to `{place}` at once");
            return (message, ATOMIC);
        }
        let name = self.name(later.object);
        let message = format!("several groups write their own values to one part of `{name}`");
        let help = "give each group its own part, with `get_group_id` or `get_global_id`";
        (message, help)
    }

    fn deed(&self, collision: &Collision) -> String {
        let name = self.name(collision.later.object);
        match (collision.later.writes, collision.earlier.writes) {
            (false, _) => format!("this reads what another work-item writes to `{name}`"),
            (true, false) => format!("this overwrites what another work-item reads from `{name}`"),
            (true, true) => format!("this changes what another work-item writes to `{name}`"),
        }
    }

    fn collision(&mut self, collision: &Collision, cause: &Cause, span: Span) {
        let Collision { earlier, later, .. } = collision;
        let (lint, (message, help)) = if matches!(cause, Cause::Object(_)) {
            let (message, help) = self.data_race(collision);
            (
                Lint::DataRace,
                (format!("data race: {message}"), help.to_owned()),
            )
        } else {
            (Lint::MissingBarrier, self.missing_barrier(collision))
        };
        let witness = self.witness(collision);
        let earlier_place = self.linter.locate(earlier.site.span);
        let later_place = self.linter.locate(later.site.span);
        let diagnostic = self.linter.warn(lint, span, message).help(help);
        if span.token != later.site.span.token {
            diagnostic.note("the later access is here", Some(later_place));
        }
        diagnostic.note(witness, Some(earlier_place));
        if later.is_volatile && lint == Lint::MissingBarrier {
            diagnostic.note(
                "`volatile` orders nothing, and work-items need not run in lock-step",
                None,
            );
        }
    }
}
