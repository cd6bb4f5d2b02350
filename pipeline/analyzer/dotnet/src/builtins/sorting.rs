//! Compares and sorts. Where a comparison is not known, the entries are kept and their order is put
//! in doubt.

use std::cmp::Ordering;

use super::ordering;
use super::strings::upper_case;
use crate::engine::{Arguments, Flow, Type, Value};
use crate::runtime::{
    Machine, Special, call_delegate, enum_number, list, special, type_of, unknown_from_any,
};

/// On a sorted list: a number for each entry, equal for those that tie.
const RANKS: &str = "<ranks>";
const ORDINAL: i64 = 4;

pub struct Sort {
    /// Null where entries are their own keys.
    pub key: Value,
    pub comparer: Value,
    pub is_descending: bool,
    /// `ThenBy` only breaks the ties of the sort before it.
    pub breaks_ties: bool,
    pub is_stable: bool,
}

#[derive(Clone)]
struct Row {
    rank: i64,
    key: Value,
    entry: Value,
}

/// Known only where ICU and the invariant mode agree, since either may be in use.
fn by_culture(a: &str, b: &str, ignores_case: bool) -> Option<Ordering> {
    const ICU_ORDER: &str = " _-,;:!?./0123456789abcdefghijklmnopqrstuvwxyz";
    let weights = |text: &str| {
        text.chars().map(|c| ICU_ORDER.find(c.to_ascii_lowercase())).collect::<Option<Vec<_>>>()
    };
    let ordinal = if ignores_case { upper_case(a).cmp(&upper_case(b)) } else { a.cmp(b) };
    (a == b || weights(a)?.cmp(&weights(b)?) == ordinal).then_some(ordinal)
}

pub fn compare(m: &mut Machine, a: &Value, b: &Value, comparer: &Value) -> Flow<Option<Ordering>> {
    m.spend(1)?;
    if matches!(special(m, comparer), Some(Special::Delegate(_))) {
        let sign = call_delegate(m, comparer, Arguments::new(Value::Null, [a.clone(), b.clone()]))?;
        return Ok(enum_number(m, &sign).map(|sign| sign.cmp(&0)));
    }
    let is_named =
        type_of(m, comparer).is_some_and(|ty| ty.is_any(&["StringComparer", "StringComparison"]));
    let Some(rule) = (if comparer.is_nullish() {
        Some(0)
    } else {
        enum_number(m, comparer).filter(|_| is_named)
    }) else {
        return Ok(None);
    };
    Ok(match (a, b) {
        _ if a.doubt().is_some() || b.doubt().is_some() => None,
        _ if a.is_nullish() || b.is_nullish() => Some(b.is_nullish().cmp(&a.is_nullish())),
        (Value::Str(a), Value::Str(b)) => {
            m.spend((a.len() + b.len()) / 32)?;
            match rule {
                ORDINAL => Some(a.encode_utf16().cmp(b.encode_utf16())),
                _ if rule > ORDINAL => {
                    Some(upper_case(a).encode_utf16().cmp(upper_case(b).encode_utf16()))
                }
                _ => by_culture(a, b, rule % 2 == 1),
            }
        }
        (Value::Bool(a), Value::Bool(b)) => Some(a.cmp(b)),
        (Value::Float(a), Value::Float(b)) => a.partial_cmp(b),
        _ => enum_number(m, a).zip(enum_number(m, b)).map(|(a, b)| a.cmp(&b)),
    })
}

impl Sort {
    fn order(&self, m: &mut Machine, a: &Row, b: &Row) -> Flow<Option<Ordering>> {
        if a.rank != b.rank {
            return Ok(Some(a.rank.cmp(&b.rank)));
        }
        let order = compare(m, &a.key, &b.key, &self.comparer)?;
        Ok(order.map(|order| if self.is_descending { order.reverse() } else { order }))
    }

    fn rows(&self, m: &mut Machine, source: &Value, entries: &[Value]) -> Flow<Option<Vec<Row>>> {
        let ranks = source.as_object().and_then(|id| {
            m.heap[m.heap[id].properties.named(RANKS)?.as_object()?].list().cloned()
        });
        let mut rows = Vec::new();
        for (at, entry) in entries.iter().enumerate() {
            let rank = if self.breaks_ties {
                ranks.as_ref().and_then(|ranks| enum_number(m, ranks.get(at)?))
            } else {
                Some(0)
            };
            let Some(rank) = rank else { return Ok(None) };
            let mut key = entry.inner().clone();
            if !self.key.is_nullish() && key.doubt().is_none() {
                key = call_delegate(m, &self.key, Arguments::new(Value::Null, [key]))?;
            }
            rows.push(Row { rank, key, entry: entry.clone() });
        }
        Ok(Some(rows))
    }

    /// A new list of the source's entries.
    pub fn run(&self, m: &mut Machine, source: &Value) -> Flow {
        let entries = m.items(source)?;
        let doubt = unknown_from_any(m, &[], Type::Defined, "the order of this sort");
        let rows = match self.rows(m, source, &entries)? {
            Some(rows) => {
                let order = m.sort(rows.len(), &mut |m, a, b| self.order(m, &rows[a], &rows[b]))?;
                order.map(|order| order.into_iter().map(|at| rows[at].clone()).collect::<Vec<_>>())
            }
            None => None,
        };
        let Some(rows) = rows else {
            let unsorted = list(m, entries);
            ordering::mark(m, &unsorted, Some(doubt));
            return Ok(unsorted);
        };
        let mut ranks = vec![Value::Int(0)];
        let mut rank = 0;
        let mut has_ties = false;
        for pair in rows.windows(2) {
            let is_tie = self.order(m, &pair[0], &pair[1])?.is_none_or(Ordering::is_eq);
            has_ties |= is_tie && !pair[0].entry.is(&pair[1].entry);
            rank += i64::from(!is_tie);
            ranks.push(Value::Int(rank));
        }
        let sorted = list(m, rows.into_iter().map(|row| row.entry).collect());
        let ranks = list(m, ranks);
        sorted
            .as_object()
            .into_iter()
            .for_each(|id| m.heap.edit(id).properties.set(&RANKS.into(), ranks.clone()));
        let tie_doubt = if self.is_stable { ordering::doubt(m, source) } else { Some(doubt) };
        ordering::mark(m, &sorted, tie_doubt.filter(|_| has_ties));
        Ok(sorted)
    }
}

/// Gives a list the entries of another, and its order.
pub fn refill(m: &mut Machine, target: &Value, source: &Value) -> Flow {
    let entries = m.items(source)?;
    if let Some(items) = target.as_object().and_then(|id| m.heap.edit(id).list_mut()) {
        *items = entries;
    }
    ordering::mark(m, target, Some(ordering::doubt(m, source).unwrap_or(Value::Null)));
    Ok(Value::Null)
}
