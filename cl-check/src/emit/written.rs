//! The program as it was written: its preprocessed tokens, with pragmas on lines of their own.
//!
//! What a driver could read otherwise than the checker did is left out, restated or asserted.

use super::writer::{DriverText, Writer, layout_assertion};
use crate::base::options::Standard;
use crate::base::text::symbol::sym;
use crate::base::text::token::TokenId;
use crate::base::types::{Record, Space};
use crate::front::builtins;
use crate::front::syntax::Syntax;
use crate::front::tree::{Function, FunctionId, Respelling};
use crate::rewrite::Hidden;
use std::collections::{BTreeMap, BTreeSet};

/// The offsets of later fields are not asserted, which keeps the assertion short.
const ASSERTED_FIELDS: usize = 100;

/// Changes to the token stream.
#[derive(Default)]
struct Edits {
    /// Ranges to leave out, by their first token.
    omitted: BTreeMap<TokenId, TokenId>,
    replaced: BTreeMap<TokenId, String>,
    /// Text to put before a token, after the pragmas that must start a block and before a loop's hints.
    inserted: BTreeMap<TokenId, String>,
}

/// The name that the driver knows a function by: some drivers refuse or mangle a builtin's.
pub fn driver_name(syntax: &Syntax, function: &Function) -> String {
    let name = syntax.name(function.name);
    let clashes = function.body.is_some()
        && !function.is_overloadable
        && builtins::exists(name, Standard::Cl30);
    if clashes {
        format!("{name}_renamed")
    } else {
        name.to_owned()
    }
}

/// The whole program, less the functions that `keeps` turns down.
pub fn program(syntax: &Syntax, keeps: &dyn Fn(FunctionId) -> bool) -> DriverText {
    write(syntax, &edits(syntax, keeps))
}

/// A program of one kernel, which moves each buffer's pointer by a hidden offset on entry.
/// Sub-buffers would do only at the device's base alignment.
pub fn with_offsets(syntax: &Syntax, kernel: FunctionId) -> (DriverText, Vec<Hidden>) {
    let tree = &syntax.tree;
    let function = tree.function(kernel);
    let reachable: BTreeSet<FunctionId> = tree.reachable(kernel).into_iter().collect();
    let mut edits = edits(syntax, &|id| reachable.contains(&id));
    for tokens in function
        .declarations
        .iter()
        .filter(|&tokens| *tokens != function.tokens)
    {
        edits.omitted.insert(tokens.start, tokens.end);
    }

    let mut hidden = Vec::new();
    let mut parameters = String::new();
    let mut prologue = String::new();
    for (position, &parameter) in function.parameters.iter().enumerate() {
        let parameter = tree.variable(parameter);
        let Some(space @ (Space::Global | Space::Constant)) =
            tree.types.pointee(parameter.ty).map(|target| target.space)
        else {
            continue;
        };
        hidden.push(Hidden::Offset(position));
        parameters += &format!(", ulong __clk_offset{position}");
        if parameter.name != sym::NONE {
            let name = syntax.name(parameter.name);
            let space = space.name();
            let base = format!("__clk_base{position}");
            prologue += &format!(
                "__typeof__({base}) {name} = ({space} void*)(({space} char*){base} + __clk_offset{position}); "
            );
            edits.replaced.insert(parameter.token, base);
        }
    }
    edits
        .replaced
        .insert(function.parameter_parens.1, parameters + ")");
    if let Some(body) = function.body {
        let start = edits.inserted.entry(tree.stmt(body).token + 1).or_default();
        start.insert_str(0, &prologue);
    }
    (write(syntax, &edits), hidden)
}

fn edits(syntax: &Syntax, keeps: &dyn Fn(FunctionId) -> bool) -> Edits {
    let tree = &syntax.tree;
    let mut edits = Edits::default();
    let names: Vec<String> = tree
        .functions
        .iter()
        .map(|function| driver_name(syntax, function))
        .collect();
    for (id, function) in (0..).zip(&tree.functions) {
        let own = function.names.iter().map(|&token| (id, token));
        for (named, token) in function.calls.iter().copied().chain(own) {
            if names[named as usize] != syntax.name(tree.function(named).name) {
                edits.replaced.insert(token, names[named as usize].clone());
            }
        }
    }
    for tokens in tree.unselected.iter().filter(|tokens| !tokens.is_empty()) {
        edits.omitted.insert(tokens.start, tokens.end);
    }
    for Respelling { tokens, text } in &tree.respelled {
        *edits.inserted.entry(tokens.start).or_default() += text;
        if !tokens.is_empty() {
            edits.omitted.insert(tokens.start, tokens.end);
        }
    }
    for (id, function) in (0..).zip(&tree.functions) {
        for tokens in &function.declarations {
            // A declaration that also defines a type must stay.
            let mut specifiers = tokens.start..function.token.min(tokens.end);
            let defines_type = specifiers.any(|token| syntax.token(token).symbol == sym::L_BRACE);
            if !keeps(id) && !defines_type {
                edits.omitted.insert(tokens.start, tokens.end);
            } else if function.is_only_inline && !function.is_kernel && function.body.is_some() {
                edits.replaced.insert(
                    tokens.start,
                    format!("static {}", syntax.spelling(tokens.start)),
                );
            }
        }
    }
    edits
}

fn write(syntax: &Syntax, edits: &Edits) -> DriverText {
    let mut writer = Writer::new(syntax);
    writer.portable_builtins();
    for &name in &syntax.preprocessed.displaced {
        writer.lines(&format!("#undef {}", syntax.name(name)));
    }
    let reworded: BTreeMap<usize, &str> = syntax
        .tree
        .reworded_pragmas
        .iter()
        .map(|rewording| (rewording.pragma, &*rewording.text))
        .collect();
    let mut pragmas = syntax.preprocessed.pragmas.iter().enumerate().peekable();
    let mut long_longs: Vec<TokenId> = syntax.tree.long_longs.clone();
    long_longs.sort_unstable();

    let mut token = 0;
    while !syntax.token(token).is_end() {
        let mut inserted = edits.inserted.get(&token);
        while let Some((position, pragma)) = pragmas.next_if(|(_, pragma)| pragma.before <= token) {
            let rewording = reworded.get(&position).copied();
            // Of the pragmas in code that is left out, only these outlast it.
            let was_left_out = pragma.before < token;
            if was_left_out && rewording.is_none() && pragma.extension().is_none() {
                continue;
            }
            if let Some(text) = inserted.take_if(|_| pragma.is_loop_hint()) {
                writer.at(token, text);
            }
            writer.pragma(rewording.unwrap_or(&pragma.text));
        }
        if let Some(text) = inserted {
            writer.at(token, text);
        }

        if let Some(&end) = edits.omitted.get(&token) {
            token = end;
            continue;
        }
        match edits.replaced.get(&token) {
            Some(text) => writer.at(token, text),
            // `long long` is checked as `long`, so drivers must get that: clang would give it 128 bits.
            None if long_longs.binary_search(&token).is_ok() => {
                let is_keyword = syntax.token(token).is_word();
                writer.at(
                    token,
                    &if is_keyword {
                        String::new()
                    } else {
                        syntax.spelling(token).replacen(['l', 'L'], "", 1)
                    },
                );
            }
            None => writer.at(token, syntax.spelling(token)),
        }
        token += 1;
    }

    for (number, record) in syntax.tree.types.records.iter().enumerate() {
        if let Some(assertion) = assertion(syntax, number, record) {
            writer.at(record.token, &assertion);
        }
    }
    writer.finish()
}

/// Pointers are shorter in some address spaces of some devices, and the host never lays them out.
fn assertion(syntax: &Syntax, number: usize, record: &Record) -> Option<String> {
    if !record.is_complete || !record.is_at_program_scope || record.holds_pointer {
        return None;
    }
    let ty = match (record.tag, record.alias) {
        (sym::NONE, sym::NONE) => return None,
        (sym::NONE, alias) => syntax.name(alias).to_owned(),
        (tag, _) => format!(
            "{} {}",
            if record.is_union { "union" } else { "struct" },
            syntax.name(tag)
        ),
    };
    let fields = record
        .fields
        .iter()
        .filter(|field| field.offset != 0 && field.name != sym::NONE);
    let fields = fields
        .take(ASSERTED_FIELDS)
        .map(|field| (syntax.name(field.name).to_owned(), field.offset));
    Some(layout_assertion(number, &ty, record.size, fields))
}
