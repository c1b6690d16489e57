//! Makes every way out of the kernel lead to the code that logs a work-item's fault.

use super::draft::{Draft, FaultState};
use super::fault::FaultLog;
use super::hidden::Hidden;
use super::inline::{Inliner, MOST_STATEMENTS};
use super::lockstep::Lockstep;
use super::pointer::ULONG;
use crate::base::handle::Handle;
use crate::base::operator::BinaryOp;
use crate::base::types::{Scalar, Space, Type};
use crate::facts::origins::Object;
use crate::ir::{Block, Builder, Expr, PlaceKind, Span};

pub fn run(draft: &mut Draft) -> Result<(), String> {
    let Some(state) = draft.state else {
        return Ok(());
    };
    let functions = std::mem::take(&mut draft.module.functions);
    let source = &functions[draft.kernel];
    let mut builder = Builder::new(source.emptied());
    builder.function.variables = source.variables.clone();
    builder.function.parameters.clone_from(&source.parameters);
    builder.span = Span::at(source.end);

    let whole = builder.open();
    let mut lockstep = draft
        .is_in_lockstep
        .then(|| Lockstep::new(&mut builder, state));
    Inliner::new(
        draft,
        functions.items(),
        &mut builder,
        lockstep.as_mut(),
        source,
    )
    .kernel();
    if builder.function.statements.len() > MOST_STATEMENTS {
        return Err(format!(
            "its functions with barriers come to more than {MOST_STATEMENTS} statements when inlined"
        ));
    }
    let report = report(draft, &mut builder, state);
    if let Some(lockstep) = lockstep {
        let body = builder.close(whole);
        lockstep.rounds(draft, &mut builder, body, report);
    }
    builder.splice(report);
    builder.function.body = builder.close(whole);

    draft.module.functions = functions;
    draft.module.functions[draft.kernel] = builder.function;
    Ok(())
}

/// Writes a record if the work-item has a fault, and is the launch's first to say so.
fn report(draft: &mut Draft, builder: &mut Builder, state: FaultState) -> Block {
    let whole = builder.open();
    let code = builder.shared(state.code, Type::UINT);

    let faulted = builder.open();
    if draft.has_waits {
        state.stop_the_launch(builder);
    }
    let launch = state.short_launch(builder);
    let claim = builder.shared(state.board, state.board_type);
    let earlier = draft.run(builder, "atomic_xchg", &[claim, launch], Type::UINT);
    let is_first = builder.binary(BinaryOp::Ne, earlier, launch);
    let record = record(draft, builder, state);
    builder.branch(is_first, record, Block::EMPTY);
    let faulted = builder.close(faulted);
    builder.branch(code, faulted, Block::EMPTY);
    builder.close(whole)
}

fn record(draft: &mut Draft, builder: &mut Builder, state: FaultState) -> Block {
    let mark = builder.open();
    let code = builder.shared(state.code, Type::UINT);
    let launch = builder.shared(state.launch, ULONG);
    let mut words = vec![
        launch,
        code,
        builder.shared(state.at, ULONG),
        argument_size(draft, builder, code),
    ];
    for axis in 0..3 {
        let axis = builder.integer(axis, Scalar::Uint);
        words.push(draft.call(builder, "get_global_id", &[axis], ULONG));
    }

    let word_type = ULONG.in_space(Space::Global);
    let records = builder.shared(state.records, state.records_type);
    let number = builder.with_constant(BinaryOp::Rem, launch, FaultLog::RECORDS as i64);
    let start = builder.with_constant(BinaryOp::Mul, number, FaultLog::RECORD_WORDS as i64);
    for (position, word) in words.into_iter().enumerate() {
        let index = builder.with_constant(BinaryOp::Add, start, position as i64);
        let pointer = builder.offset(records, index);
        let place = builder.place(PlaceKind::Deref(pointer), word_type);
        let word = builder.convert(word, ULONG);
        builder.store(place, word);
    }
    builder.close(mark)
}

/// The size of the argument that a fault's code names, if it names one.
fn argument_size(draft: &Draft, builder: &mut Builder, code: Handle<Expr>) -> Handle<Expr> {
    let object = builder.with_constant(
        BinaryOp::BitAnd,
        code,
        (1 << draft.faults.object_bits()) - 1,
    );
    let mut size = builder.ulong(0);
    for &(hidden, variable) in &draft.hidden {
        if let Hidden::Size(position) = hidden {
            let is_named = builder.with_constant(
                BinaryOp::Eq,
                object,
                draft.object_number(Object::Argument(position)),
            );
            let own = builder.read(variable);
            let chosen = builder.select(is_named, own, size);
            size = builder.keep(chosen);
        }
    }
    size
}
