//! Loops over a collection that their body may change.

use std::rc::Rc;

use crate::evaluator::{Cause, Flow, Language, Machine, ObjectId, Value, cause};

pub type Visit<'v, L> = &'v mut dyn FnMut(&mut Machine<L>, Value) -> Flow;

/// Visits an entry. If it may be absent, the visit may or may not happen.
#[inline]
pub fn entry<L: Language>(m: &mut Machine<L>, entry: Value, visit: Visit<L>) -> Flow<()> {
    m.spend(2)?;
    m.visit_entry(entry, visit).map(drop)
}

/// JavaScript and Python both go by position.
pub fn list<L: Language>(m: &mut Machine<L>, list: ObjectId, visit: Visit<L>) -> Flow<()> {
    let mut position = 0;
    while let Some(item) = m.heap[list].list().and_then(|items| items.get(position)).cloned() {
        entry(m, item, visit)?;
        position += 1;
    }
    Ok(())
}

const ORIGINAL: &str = "<original>";

/// Notes that a list stands for a view, which would show what is done to the original.
pub fn note_view<L: Language>(m: &mut Machine<L>, list: &Value, original: Value) {
    if let Some(id) = list.as_object() {
        m.heap.edit(id).properties.set(&ORIGINAL.into(), original);
    }
}

/// Visits as many items as there are at the start, each as it is by its turn. `holder` is the object
/// that has them, and `disorder` says why their order is not known, if it is not.
pub fn current_items<L: Language>(
    m: &mut Machine<L>,
    source: &Value,
    holder: &Value,
    disorder: Option<&Rc<Cause>>,
    visit: Visit<L>,
) -> Flow {
    let items = m.items(source)?;
    let original = source.as_object().and_then(|id| m.heap[id].properties.named(ORIGINAL).cloned());
    let holder = original.as_ref().unwrap_or(holder);
    let edits = |m: &Machine<L>| holder.as_object().map(|id| m.heap[id].edits);
    let at_start = edits(m);
    let mut take = |m: &mut Machine<L>, at: usize| {
        if edits(m) == at_start {
            return m.visit_entry(items[at].clone(), visit);
        }
        let now = m.items(source)?;
        m.spend(now.len() / 8)?;
        let moved = m.cause(cause::UNMODELLED_FEATURE, "a loop changes what it walks");
        let item = if now.len() == items.len() && original.is_none() {
            now[at].clone()
        } else {
            Value::any_entries(&moved)
        };
        m.visit_entry(item, visit)
    };
    match disorder {
        Some(guard) => m.in_any_order(items.len(), guard, &mut take),
        None => (0..items.len()).try_fold(Value::Null, |_, at| take(m, at)),
    }
    .map(|_| Value::Null)
}
