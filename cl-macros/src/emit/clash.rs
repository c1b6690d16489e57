//! One error for the items that another call in the module has defined too.

use super::generics::Spelling;
use super::record::Record;
use super::varying::VaryingTypes;
use crate::neighbours::Neighbours;

/// Puts the other call's structs in place of this one's, so that no further error follows, and
/// returns the message if any name was taken.
pub fn settle(
    spelling: &Spelling,
    varying: &mut VaryingTypes,
    neighbours: &mut Neighbours,
) -> Option<String> {
    let taken = varying.types.yield_to(neighbours);
    let mut parameters = Vec::new();
    let mut borrows = false;
    for (parameter, own) in spelling.bounds.iter().enumerate() {
        let name = spelling.name(parameter);
        let mut generic = taken.iter().filter(|record| record.generic.is_some());
        let other = generic.find_map(|record| neighbours.bound_beside(&record.name, &name));
        parameters.push(match &other {
            Some(other) => format!("{name}: {own} + {other} = [..]"),
            None => format!("{name}: {own} = [..]"),
        });
        borrows |= other.is_some();
        varying.traits.borrowed[parameter] = other;
    }

    let mut options = Vec::new();
    if borrows {
        options.push(format!("generic({})", parameters.join(", ")));
    }
    let named = taken.iter().filter(|record| !record.shape.name.is_empty());
    let pairs: Vec<String> = named.map(pair).collect();
    if !pairs.is_empty() {
        options.push(format!("types({})", pairs.join(", ")));
    }
    neighbours.clash(&options)
}

/// `Complex = Complex<T>`
fn pair(record: &Record) -> String {
    let path = record.path().replace(",>", ">").replace(',', ", ");
    format!("{} = {path}", record.shape.name)
}
