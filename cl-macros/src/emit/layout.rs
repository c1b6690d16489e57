//! Chooses the Rust representation that gives a struct or union the layout it has on the device.

use cl_check::RecordShape;
use std::sync::Arc;

/// The alignments that a field's Rust type can have.
#[derive(Clone, Copy)]
pub struct FieldAlign {
    pub natural: u64,
    /// With vectors written as arrays, as a packed struct needs them.
    pub as_arrays: u64,
}

#[derive(Debug, PartialEq)]
pub struct Plan {
    /// Whether it is `packed(align)` rather than `align(align)`.
    pub is_packed: bool,
    pub align: u64,
    /// The bytes of explicit padding before each field, and after the last.
    pub padding: Vec<u64>,
}

/// Prefers plain `repr(C)`, then a packed one, and padding fields only where neither fits.
pub fn plan(record: &RecordShape, aligns: &[FieldAlign]) -> Plan {
    let limits = (0..=record.align.max(1).ilog2())
        .rev()
        .map(|power| Some(1 << power));
    let mut plans: Vec<Plan> = [None]
        .into_iter()
        .chain(limits)
        .filter_map(|pack| attempt(record, aligns, pack))
        .collect();
    match plans
        .iter()
        .position(|plan| plan.padding.iter().all(|&bytes| bytes == 0))
    {
        Some(best) => plans.swap_remove(best),
        None if !plans.is_empty() => plans.swap_remove(0),
        None => Plan {
            is_packed: true,
            align: 1,
            padding: vec![0; aligns.len() + 1],
        },
    }
}

/// The plan that gives a generic record its layout in every instance, if there is one, and the
/// alignment that it then has in each. `aligns` are those of the fields in each instance.
pub fn common_plan(
    records: &[&Arc<RecordShape>],
    aligns: &[Vec<FieldAlign>],
) -> Option<(Plan, Vec<u64>)> {
    let widest = records.iter().map(|record| record.align).max()?;
    'packing: for pack in [None, Some(widest)] {
        let mut reached = Vec::new();
        for (record, aligns) in records.iter().zip(aligns) {
            match attempt(record, aligns, pack) {
                Some(plan) if plan.padding.iter().all(|&bytes| bytes == 0) => {
                    reached.push(plan.align)
                }
                _ => continue 'packing,
            }
        }
        // One `align(..)` must raise each instance to its own alignment, and none beyond.
        let narrowest = *reached.iter().min()?;
        let is_reached = |(&align, fields): (&u64, &Vec<FieldAlign>)| {
            align == narrowest || fields.iter().any(|field| field.natural == align)
        };
        if pack.is_some() || reached.iter().zip(aligns).all(is_reached) {
            let plan = Plan {
                is_packed: pack.is_some(),
                align: pack.unwrap_or(narrowest),
                padding: vec![0; aligns[0].len() + 1],
            };
            return Some((plan, reached));
        }
    }
    None
}

fn attempt(record: &RecordShape, aligns: &[FieldAlign], pack: Option<u64>) -> Option<Plan> {
    let mut align = if pack.is_some() { 1 } else { record.align };
    let (mut padding, mut end) = (Vec::new(), 0u64);
    // What must be filled to get from `end` to `offset`, where Rust moves on only to a multiple of
    // `align`.
    let gap = |end: u64, offset: u64, align: u64| match end.checked_next_multiple_of(align)? {
        reached if reached == offset => Some(0),
        _ if offset.is_multiple_of(align) => offset.checked_sub(end),
        _ => None,
    };
    for (field, field_align) in record.fields.iter().zip(aligns) {
        let field_align = pack.map_or(field_align.natural, |limit| {
            field_align.as_arrays.min(limit)
        });
        padding.push(if record.is_union {
            0
        } else {
            gap(end, field.offset, field_align)?
        });
        end = end.max(field.offset.checked_add(field.shape.size())?);
        align = align.max(field_align);
    }
    let tail = gap(end, record.size, align).filter(|_| align <= record.align)?;
    padding.push(if record.is_union && tail > 0 {
        record.size
    } else {
        tail
    });
    Some(Plan {
        is_packed: pack.is_some(),
        align,
        padding,
    })
}
