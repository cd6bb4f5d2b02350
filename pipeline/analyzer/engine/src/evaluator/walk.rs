//! Loops over a list that their body may change. JavaScript and Python both go by position.

use crate::evaluator::{Flow, Language, Machine, ObjectId, Value};

pub type Visit<'v, L> = &'v mut dyn FnMut(&mut Machine<L>, Value) -> Flow;

/// Visits an entry. If it may be absent, the visit may or may not happen.
#[inline]
pub fn entry<L: Language>(m: &mut Machine<L>, entry: Value, visit: Visit<L>) -> Flow<()> {
    m.spend(2)?;
    m.visit_entry(entry, visit).map(drop)
}

pub fn list<L: Language>(m: &mut Machine<L>, list: ObjectId, visit: Visit<L>) -> Flow<()> {
    let mut position = 0;
    while let Some(item) = m.heap[list].list().and_then(|items| items.get(position)).cloned() {
        entry(m, item, visit)?;
        position += 1;
    }
    Ok(())
}
