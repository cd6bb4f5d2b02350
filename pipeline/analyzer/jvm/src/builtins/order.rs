//! The order in which sets and maps are walked, and what follows where it is not known.

use mcp_passport_analyzer_engine::walk::{self, Visit};

use super::{UNORDERED, text, views};
use crate::prelude::*;
use crate::runtime::{Jvm, operators};

const REASON: &str = "depends on the order of a set or map, which is not defined";

pub fn unordered(m: &Machine) -> Value {
    m.unknown(cause::MACHINE_STATE, REASON)
}

/// Puts keys in the order in which a hash table, or a tree, would walk them.
pub fn arrange<T>(m: &Machine, tag: &str, items: &mut [T], key: impl Fn(&T) -> &Value) {
    if tag.starts_with("Tree")
        && items
            .iter()
            .all(|item| operators::compare(m, key(item).inner(), key(&items[0]).inner()).is_some())
    {
        items.sort_by(|a, b| {
            operators::compare(m, key(a).inner(), key(b).inner())
                .unwrap_or(std::cmp::Ordering::Equal)
        });
    } else if tag.starts_with("Hash") {
        let buckets = (items.len() * 4).div_ceil(3).next_power_of_two().max(16) as u32;
        items.sort_by_cached_key(|item| {
            key(item)
                .inner()
                .as_str()
                .map(|key| text::hash(key) as u32)
                .map(|hash| (hash ^ (hash >> 16)) % buckets)
        });
    }
}

/// Whether a collection's order is unknown. It is modelled for plain tables of texts and trees of
/// plain keys.
pub fn is_unordered(m: &Machine, collection: &Value) -> bool {
    let source = views::source(m, collection);
    let collection = source.as_ref().unwrap_or(collection);
    let Some(object) = collection.as_object().map(|id| &m.heap[id]) else { return false };
    let in_map = object.map().into_iter().flat_map(|map| map.values().map(|(key, _)| key));
    let mut keys = object.list().into_iter().flatten().chain(in_map);
    let tag = m.tag(collection);
    keys.clone().nth(1).is_some()
        && (!m.get(collection, UNORDERED).is_nullish()
            || (tag.starts_with("Hash") && keys.any(|key| key.as_str().is_none()))
            || (tag.starts_with("Tree")
                && keys.any(|key| operators::compare(m, key.inner(), key.inner()).is_none())))
}

/// The items, for a use in which their order shows.
pub fn ordered_items(m: &mut Machine, iterable: &Value) -> Flow<Vec<Value>> {
    if is_unordered(m, iterable) { m.items(&unordered(m)) } else { m.items(iterable) }
}

pub fn for_each(m: &mut Machine, collection: &Value, visit: Visit<Jvm>) -> Flow {
    let disorder = is_unordered(m, collection).then(|| m.cause(cause::MACHINE_STATE, REASON));
    let holder = views::source(m, collection).unwrap_or_else(|| collection.clone());
    walk::current_items(m, collection, &holder, disorder.as_ref(), visit)
}
