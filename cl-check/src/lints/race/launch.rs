//! The launch that a kernel seems meant for, and the few work-items of it that are run.

use super::outline::{COPIES, Survey, USES_LOCAL, WAITS};
use crate::base::handle::Handle;
use crate::base::types::{Space, Types};
use crate::ir::{Function, Variable};

/// The side of a group of one, two or three dimensions, where no local array suggests another.
const USUAL_SIDES: [i64; 3] = [64, 16, 4];
const LARGEST_SIDES: [i64; 3] = [256, 32, 8];

#[derive(Clone, Copy, PartialEq)]
pub struct Item {
    pub local: [i64; 3],
    pub group: [i64; 3],
}

#[derive(Clone, Copy, PartialEq)]
pub struct Argument {
    pub parameter: Handle<Variable>,
    pub value: i64,
}

pub struct Launch {
    pub size: [i64; 3],
    pub groups: [i64; 3],
    /// The kernel states the size.
    pub is_required: bool,
    pub sub_group_size: Option<i64>,

    /// The dimensions, as bits, in which the kernel asks for a local id but not for the group's.
    pub may_be_one_group: u8,
    /// It asks for global ids only, and has no local memory.
    pub ignores_groups: bool,
    pub arguments: Vec<Argument>,
}

impl Item {
    pub const FIRST: Self = Self {
        local: [0; 3],
        group: [0; 3],
    };

    pub fn neighbour(dimension: usize) -> Self {
        let mut item = Self::FIRST;
        item.local[dimension] = 1;
        item
    }
}

impl Launch {
    pub fn new(kernel: &Function, survey: Survey, types: &Types) -> Self {
        // Code that uses local ids in some dimensions only tends to run groups one wide in the
        // others.
        // Code that indexes local memory with a global id is meant for one group along one row.
        let is_one_group = survey.local_ids == 0 && survey.effects & USES_LOCAL != 0;
        let wide = match survey.local_ids {
            0 if is_one_group => survey.global_ids & survey.global_ids.wrapping_neg(),
            0 => survey.global_ids,
            local_ids => local_ids,
        };
        let size = match kernel.required_group_size {
            Some(size) => size.map(|side| side.clamp(1, 1 << 16) as i64),
            None => guess_size(kernel, wide, types),
        };
        // Without local ids or barriers, neighbours in one group show all that two groups would.
        let knows_groups = survey.local_ids != 0 || survey.effects & (WAITS | COPIES) != 0;

        let mut groups = [1; 3];
        for dimension in 0..3 {
            let mut ids = survey.group_ids;
            if knows_groups && !is_one_group || size[dimension] == 1 {
                ids |= survey.global_ids;
            }
            if ids >> dimension & 1 != 0 {
                groups[dimension] = 2;
            }
        }
        let sub_group_size = kernel.attributes.iter().find_map(|attribute| {
            let (_, rest) = attribute.split_once("intel_reqd_sub_group_size(")?;
            let size: i64 = rest.split(')').next()?.trim().parse().ok()?;
            (size > 0).then_some(size)
        });
        Self {
            size,
            groups,
            is_required: kernel.required_group_size.is_some(),
            sub_group_size,
            may_be_one_group: survey.local_ids & !survey.group_ids,
            ignores_groups: survey.local_ids | survey.group_ids == 0 && !is_one_group,
            arguments: Vec::new(),
        }
    }

    /// The first work-item, and its neighbours in its group and in the next groups.
    pub fn first_items(&self) -> Vec<Item> {
        let mut items = vec![Item::FIRST];
        for dimension in 0..3 {
            if self.size[dimension] > 1 {
                items.push(Item::neighbour(dimension));
            }
            if self.groups[dimension] > 1 {
                let mut item = Item::FIRST;
                item.group[dimension] = 1;
                items.push(item);
            }
        }
        items
    }

    /// Those that the code names, the last ones, and neighbours away from any border.
    pub fn further_items(&self, named_ids: &[i64]) -> Vec<Item> {
        let middle = self.size.map(|side| side / 2);
        let mut places = vec![[2, 0, 0], middle];
        for dimension in 0..3 {
            let mut beside = middle;
            beside[dimension] += 1;
            let mut last = [0; 3];
            last[dimension] = self.size[dimension] - 1;
            places.extend([beside, last]);
        }
        places.extend(named_ids.iter().map(|&id| [id, 0, 0]));
        places.retain(|local| (0..3).all(|dimension| local[dimension] < self.size[dimension]));
        let group = [0; 3];
        places
            .into_iter()
            .map(|local| Item { local, group })
            .collect()
    }

    /// The first of the group, by their linear ids.
    pub fn items_in_turn(&self, count: i64) -> Vec<Item> {
        let [width, height, depth] = self.size;
        let item = |id: i64| Item {
            local: [id % width, id / width % height, id / width / height],
            ..Item::FIRST
        };
        (0..count.min(width * height * depth)).map(item).collect()
    }

    pub fn global_id(&self, item: &Item, dimension: usize) -> i64 {
        item.group[dimension] * self.size[dimension] + item.local[dimension]
    }

    pub fn linear_id(&self, item: &Item) -> i64 {
        (item.local[2] * self.size[1] + item.local[1]) * self.size[0] + item.local[0]
    }

    pub fn dimensions(&self) -> usize {
        let is_used = |&dimension: &usize| self.size[dimension] * self.groups[dimension] > 1;
        (0..3).rfind(is_used).map_or(1, |last| last + 1)
    }
}

/// Groups tend to be as large as the kernel's largest local array, less any halo or padding.
fn guess_size(kernel: &Function, wide: u8, types: &Types) -> [i64; 3] {
    let rank = wide.count_ones().max(1);
    let mut longest = 0;
    for variable in kernel.variables.items() {
        if !matches!(variable.ty.space, Space::Local) {
            continue;
        }
        let mut lengths = Vec::new();
        let mut ty = variable.ty;
        while let Some(element) = types.element(ty) {
            lengths.push(types.length(ty).max(1).ilog2());
            ty = element;
        }
        let side = if rank == 1 {
            lengths.iter().copied().max().unwrap_or(0)
        } else if lengths.len() == 1 {
            // A flat array may hold several tiles, and too small a guess does no harm.
            (lengths[0] / rank).min(USUAL_SIDES[rank as usize - 1].ilog2())
        } else {
            lengths.iter().sum::<u32>() / rank
        };
        longest = longest.max(side);
    }
    let side = match longest {
        0 => USUAL_SIDES[rank as usize - 1],
        _ => LARGEST_SIDES[rank as usize - 1].min(1 << longest.min(16)),
    };
    [0, 1, 2].map(|dimension| if wide >> dimension & 1 != 0 { side } else { 1 })
}
