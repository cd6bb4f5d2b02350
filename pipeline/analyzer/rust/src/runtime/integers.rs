//! Integers do not keep their types, so a result that one of the possible types would wrap around
//! is unknown.

use std::ops::RangeInclusive;

use rustc_hash::FxHashMap;

use super::values::Values;
use crate::Machine;
use crate::engine::Value;
use crate::project::types::Ty;

type Span = RangeInclusive<i64>;

/// What a number that has met no written type may be: an `i32`, or an unsigned length.
const INFERRED: [Span; 2] = [i32::MIN as i64..=i32::MAX as i64, 0..=i64::MAX];

/// For each number, the spans of the types that it has had in this run.
pub type IntegerTypes = FxHashMap<i64, Vec<Span>>;

fn note_span(m: &mut Machine, number: i64, span: Span) {
    let spans = m.runtime.integer_types.entry(number).or_default();
    if !spans.contains(&span) {
        spans.push(span);
    }
}

pub fn note(m: &mut Machine, number: i64, ty: &Ty) {
    note_span(m, number, ty.span());
}

/// The result of arithmetic, if it is the same in every type that the operands may have. A
/// literal operand says nothing of that type.
pub fn checked(m: &mut Machine, result: Value, operands: [(&Value, bool); 2]) -> Value {
    let (&Value::Int(number), [(&Value::Int(a), _), (&Value::Int(b), _)]) = (&result, operands)
    else {
        return result;
    };
    let variables = [a, b].into_iter().zip(operands).filter(|(_, (_, is_literal))| !is_literal);
    let mut written = Vec::new();
    let mut possible = Vec::new();
    for (operand, _) in variables {
        match m.runtime.integer_types.get(&operand) {
            Some(spans) => written.extend(spans.iter().cloned()),
            None => possible.extend(INFERRED),
        }
    }
    let holds_operands = |span: &Span| span.contains(&a) && span.contains(&b);
    written.retain(holds_operands);
    possible.retain(|span| holds_operands(span) && written.is_empty());
    if written.iter().chain(&possible).any(|span| !span.contains(&number)) {
        return m.unmodelled("arithmetic that may wrap around");
    }
    written.into_iter().for_each(|span| note_span(m, number, span));
    result
}
