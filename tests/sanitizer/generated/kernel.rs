//! Random kernels, as lists of steps. No index or stored value depends on what was loaded.

use crate::common::random::Random;

pub const GROUPS: usize = 3;
pub const GROUP: usize = 4;
/// The bytes of each array that steps access.
pub const BYTES: usize = 128;

/// The line of the first step.
const FIRST_LINE: usize = 5;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Space {
    Global,
    Local,
    Private,
    /// A private `int` that is no array.
    Register,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Form {
    Byte,
    Short,
    Int,
    /// An `int`, through a helper.
    Helper,
    Vector,
    /// Two `int`s by `vload2` or `vstore2`, at any `int`.
    Unaligned,
    Struct,
    /// The last byte of such a struct.
    Field,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Action {
    Read,
    Write(Number),
    Atomic,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Number {
    Constant(usize),
    Id,
    LocalId,
    Group,
    /// The id of another work-item of the group.
    Neighbour(usize),
    /// The local id of one.
    LocalNeighbour(usize),
}

#[derive(Clone, Copy, Debug)]
pub struct Access {
    pub space: Space,
    pub form: Form,
    pub action: Action,
    pub index: Number,
    pub shift: usize,
    /// It is made only where these two are equal.
    pub condition: Option<(Number, usize)>,
}

#[derive(Clone, Copy, Debug)]
pub enum Step {
    Access(Access),
    Barrier {
        local: bool,
        global: bool,
    },
    /// An asynchronous copy of `int`s into local memory, and the wait for it.
    Copy {
        first: usize,
        count: usize,
    },
}

#[derive(Clone, Debug)]
pub struct Kernel {
    /// They run `rounds` times, in a loop.
    pub steps: Vec<Step>,
    pub rounds: usize,
}

pub fn line_of(step: usize) -> usize {
    FIRST_LINE + step
}

impl Number {
    fn random(random: &mut Random) -> Self {
        let choices = [
            Self::Constant(random.below(3)),
            Self::Id,
            Self::LocalId,
            Self::Group,
            Self::Neighbour(1 + random.below(3)),
            Self::LocalNeighbour(1 + random.below(3)),
        ];
        random.pick(&choices)
    }

    pub fn value(self, id: usize) -> usize {
        match self {
            Self::Constant(value) => value,
            Self::Id => id,
            Self::LocalId => id % GROUP,
            Self::Group => id / GROUP,
            Self::Neighbour(mask) => id ^ mask,
            Self::LocalNeighbour(mask) => (id % GROUP) ^ mask,
        }
    }

    fn text(self) -> String {
        match self {
            Self::Constant(value) => value.to_string(),
            Self::Id => "id".to_owned(),
            Self::LocalId => "lid".to_owned(),
            Self::Group => "group".to_owned(),
            Self::Neighbour(mask) => format!("(id ^ {mask})"),
            Self::LocalNeighbour(mask) => format!("(lid ^ {mask})"),
        }
    }
}

impl Access {
    fn random(random: &mut Random) -> Self {
        use {Form::*, Space::*};
        let space = random.pick(&[Global, Global, Local, Local, Local, Private, Register]);
        let mut form = random.pick(&[
            Byte, Short, Int, Int, Helper, Vector, Unaligned, Struct, Field,
        ]);
        let action = match random.below(7) {
            0 if space <= Local => Action::Atomic,
            0..4 => Action::Read,
            _ => Action::Write(Number::random(random)),
        };
        if action == Action::Atomic || space == Register {
            form = Int;
        }
        let condition = (Number::random(random), random.below(3));
        Self {
            space,
            form,
            action,
            index: Number::random(random),
            shift: random.pick(&[0, 0, 0, 1, 4]),
            condition: random.one_in(3).then_some(condition),
        }
    }

    /// The offsets of the bytes that a work-item accesses, each with what a write leaves there.
    pub fn bytes(&self, id: usize) -> Vec<(usize, u8)> {
        if self
            .condition
            .is_some_and(|(number, wanted)| number.value(id) != wanted)
        {
            return Vec::new();
        }
        let value = match self.action {
            Action::Write(number) => number.value(id) as u8,
            _ => 0,
        };
        let index = self.index.value(id) + self.shift;
        let (start, bytes) = match self.form {
            _ if self.space == Space::Register => (0, vec![value, 0, 0, 0]),
            Form::Byte => (index, vec![value]),
            Form::Short => (2 * index, vec![value, 0]),
            Form::Int | Form::Helper => (4 * index, vec![value, 0, 0, 0]),
            Form::Vector => (8 * index, vec![value, 0, 0, 0, 1, 0, 0, 0]),
            Form::Unaligned => (4 * index, vec![value, 0, 0, 0, 1, 0, 0, 0]),
            Form::Struct => (4 * index, vec![value, 0, 0, 1]),
            Form::Field => (4 * index + 3, vec![value]),
        };
        (start..).zip(bytes).collect()
    }

    fn text(&self) -> String {
        let (space, array) = match self.space {
            Space::Global => ("global", "data"),
            Space::Local => ("local", "tile"),
            Space::Private | Space::Register => ("private", "own"),
        };
        let index = format!("{} + {}", self.index.text(), self.shift);
        let view = |ty: &str| format!("(({space} {ty}*){array})[{index}]");
        let place = match self.form {
            _ if self.space == Space::Register => "lone".to_owned(),
            Form::Byte => view("uchar"),
            Form::Short => view("short"),
            Form::Int | Form::Helper | Form::Unaligned => format!("{array}[{index}]"),
            Form::Vector => view("int2"),
            Form::Struct => view("Trio"),
            Form::Field => view("Trio") + ".c",
        };
        let statement = match (self.action, self.form) {
            (Action::Atomic, _) => format!("atomic_inc(&{place});"),
            (Action::Read, Form::Helper) => format!("sum += get_{space}(&{place});"),
            (Action::Read, Form::Vector) => format!("{{ int2 v = {place}; sum += v.x + v.y; }}"),
            (Action::Read, Form::Unaligned) => {
                format!("{{ int2 v = vload2(0, &{place}); sum += v.x + v.y; }}")
            }
            (Action::Read, Form::Struct) => {
                format!("{{ Trio t = {place}; sum += t.a + t.b + t.c; }}")
            }
            (Action::Read, _) => format!("sum += {place};"),
            (Action::Write(number), form) => {
                let value = number.text();
                match form {
                    Form::Helper => format!("put_{space}(&{place}, {value});"),
                    Form::Vector => format!("{place} = (int2)({value}, 1);"),
                    Form::Unaligned => format!("vstore2((int2)({value}, 1), 0, &{place});"),
                    Form::Struct => format!("{place} = (Trio){{ {value}, 0, 1 }};"),
                    _ => format!("{place} = {value};"),
                }
            }
        };
        match self.condition {
            Some((number, wanted)) => format!("if ({} == {wanted}) {statement}", number.text()),
            None => statement,
        }
    }
}

impl Step {
    pub fn random(random: &mut Random) -> Self {
        match random.below(16) {
            0..4 => {
                let (local, global) = random.pick(&[(true, true), (true, false), (false, true)]);
                Self::Barrier { local, global }
            }
            4 => Self::Copy {
                first: random.below(4),
                count: 1 + random.below(16),
            },
            _ => Self::Access(Access::random(random)),
        }
    }

    fn text(&self) -> String {
        match *self {
            Self::Access(access) => access.text(),
            Self::Barrier { local, global } => {
                let flags = [
                    (local, "CLK_LOCAL_MEM_FENCE"),
                    (global, "CLK_GLOBAL_MEM_FENCE"),
                ];
                let flags: Vec<&str> = flags
                    .iter()
                    .filter(|flag| flag.0)
                    .map(|flag| flag.1)
                    .collect();
                format!("barrier({});", flags.join(" | "))
            }
            Self::Copy { first, count } => format!(
                "{{ event_t e = async_work_group_copy(tile + {first}, in, {count}, 0); wait_group_events(1, &e); }}"
            ),
        }
    }
}

impl Kernel {
    /// The helpers are on line 2.
    pub fn text(&self) -> String {
        let mut text = "typedef struct { short a; char b, c; } Trio;\n".to_owned();
        for space in ["global", "local", "private"] {
            text += &format!("int get_{space}({space} int* p) {{ return *p; }} ");
            text += &format!("void put_{space}({space} int* p, int value) {{ *p = value; }} ");
        }
        let words = BYTES / 4;
        text += &format!(
            "\nkernel void k(global int* data, global const int* in, global int* out) {{ \
             local int tile[{words}] __attribute__((aligned(8))); \
             int own[{words}] __attribute__((aligned(8))), lone, sum = 0; \
             int id = get_global_id(0), lid = get_local_id(0), group = get_group_id(0);\n\
             for (int round = 0; round < {}; round++) {{\n",
            self.rounds
        );
        for step in &self.steps {
            text += &step.text();
            text += "\n";
        }
        text + "} out[id] = sum; }\n"
    }
}
