//! Maps and `Properties`.

use super::lists::{self, flagged};
use super::{Answer, Miss, READ_ONLY, UNORDERED, edits, order, sorting, streams, views};
use crate::prelude::*;
use crate::runtime::{classes, operators};
use crate::syntax::literals::unescape;

/// Gives what an entry, with its key and value, turns into.
type Give<'a> = &'a mut dyn FnMut(&mut Machine, Value, [Value; 2]) -> Flow<Vec<Value>>;

/// Set on an entry: the map that `setValue` changes.
const OWNER: &str = "<owner>";
/// Set on `Properties`: where `getProperty` looks next.
const DEFAULTS: &str = "<defaults>";

/// The keys and stored values in the map's order, and why there may be more.
pub fn pairs(m: &Machine, map: &Value) -> (Vec<(Value, Value)>, Option<Rc<Cause>>) {
    let Some(object) = map.as_object().map(|id| &m.heap[id]) else {
        return (Vec::new(), map.doubt().cloned());
    };
    let mut pairs = Vec::from_iter(object.map().into_iter().flat_map(|map| map.values().cloned()));
    order::arrange(m, m.tag(map), &mut pairs, |(key, _)| key);
    (pairs, object.open.clone())
}

/// An entry for the objects that were stored under unknown keys.
pub fn stray_values(m: &Machine, map: &Value) -> Option<Value> {
    let object = &m.heap[map.as_object()?];
    Some(object.strays.as_deref()?.clone().maybe(object.open.as_ref()?))
}

pub fn entries(m: &mut Machine, map: &Value) -> Flow<Vec<Value>> {
    let (pairs, open) = pairs(m, map);
    let strays =
        stray_values(m, map).map(|value| (m.unknown_from_any([&value], Sort::Defined, ""), value));
    let owner = Str::from(OWNER);
    m.reserve_items(pairs.len())?;
    let entry = |(key, value): (Value, Value)| {
        let entry = m.list("Entry", vec![key, value.inner().clone()]);
        if let Some(id) = entry.as_object() {
            m.heap.edit(id).properties.set(&owner, map.clone());
        }
        if let Value::Maybe(maybe) = value { entry.maybe(&maybe.guard) } else { entry }
    };
    Ok(pairs
        .into_iter()
        .chain(strays)
        .map(entry)
        .chain(open.as_ref().map(Value::any_entries))
        .collect())
}

pub fn set_value(m: &mut Machine, entry: &Value, value: Value) -> Flow {
    let [key, old] = halves(m, entry);
    m.put(&m.get(entry, OWNER), key.clone(), value.clone());
    lists::replace_items(m, entry, vec![key, value]).map(|()| old)
}

/// The map's own key that equals this one, where the key's class says what is equal.
fn stored_key(m: &mut Machine, map: &Value, key: Value) -> Answer {
    if !classes::has_own_equality(m, &key) || m.entry(map, key.clone()).is_some() {
        return Ok(key);
    }
    for (known, _) in pairs(m, map).0 {
        m.spend(1)?;
        if operators::equal(m, &key, &known)?.is(&true.into()) {
            return Ok(known);
        }
    }
    Ok(key)
}

/// As [`get_or`], for the methods that take a null value for none.
fn get_non_null_or(
    m: &mut Machine,
    map: &Value,
    key: &Value,
    otherwise: &mut dyn FnMut(&mut Machine) -> Flow,
) -> Flow {
    if m.entry(map, key.clone()).is_some_and(|value| value.is_nullish()) {
        otherwise(m)
    } else {
        get_or(m, map, key, otherwise)
    }
}

/// Stores what a function of `compute` or `merge` gave. Null removes the entry.
fn put_result(m: &mut Machine, map: &Value, key: &Value, value: Value) -> Value {
    if let Some(cause) = key.doubt().filter(|_| value.is_nullish()) {
        crate::runtime::escape::forget(m, map, cause);
    } else if value.is_nullish() {
        m.remove(map, key.clone());
    } else {
        m.put(map, key.clone(), value.clone());
    }
    value
}

/// The key and value of a pair or entry.
pub fn halves(m: &Machine, pair: &Value) -> [Value; 2] {
    match pair.as_object().and_then(|id| m.heap[id].list()).map(Vec::as_slice) {
        Some([key, value]) => [key.clone().present(), value.clone().present()],
        _ => [0, 1].map(|_| m.unknown_from_any([pair], Sort::Any, "a map's entry is not known")),
    }
}

/// Adds the entries of a map, or of a list of pairs.
pub fn put_all(m: &mut Machine, map: &Value, source: &Value) -> Flow {
    m.for_each(source, &mut |m, pair| {
        let [key, value] = halves(m, &pair);
        m.put(map, key, value);
        Ok(Value::Null)
    })?;
    Ok(flagged(
        m,
        map.clone(),
        UNORDERED,
        order::is_unordered(m, source) && !m.tag(map).starts_with("Tree"),
    ))
}

pub fn copy(m: &mut Machine, tag: &'static str, source: &Value) -> Flow {
    let map = m.map(tag, Vec::new());
    put_all(m, &map, source)
}

/// The value under a key, and whether there is one.
pub fn lookup(m: &mut Machine, map: &Value, key: &Value) -> (Value, Value) {
    let Some(id) = map.as_object() else {
        let cause = m.cause_from_any([map], "not a map");
        return (
            Unknown::new(cause.clone(), Sort::Any).into(),
            Unknown::new(cause, Sort::Bool).into(),
        );
    };
    let unlisted = m.heap[id].unlisted();
    let is_empty = m.heap[id].map().is_none_or(|map| map.is_empty()) && unlisted.is_none();
    let (value, cause) = match (m.entry(map, key.clone()), key.doubt()) {
        (_, Some(cause)) if !is_empty => (m.read_anywhere(id, None, cause), cause.clone()),
        (Some(Value::Maybe(maybe)), _) => {
            let values = [maybe.value.clone()].into_iter().chain(unlisted);
            (m.any_of(values, &maybe.guard), maybe.guard.clone())
        }
        (Some(value), _) => return (value, true.into()),
        _ => match unlisted.zip(m.heap[id].open.clone()) {
            Some(unlisted) => unlisted,
            None => return (Value::Null, false.into()),
        },
    };
    (value, Unknown::new(cause, Sort::Bool).into())
}

pub fn get_or(
    m: &mut Machine,
    map: &Value,
    key: &Value,
    otherwise: &mut dyn FnMut(&mut Machine) -> Flow,
) -> Flow {
    let (value, is_there) = lookup(m, map, key);
    m.choose(&is_there, &mut |_| Ok(value.clone()), otherwise)
}

/// The settings in a properties file.
pub fn properties(text: &str) -> Vec<(String, String)> {
    let mut settings = Vec::new();
    let mut line = String::new();
    for part in text.lines().map(str::trim_start).chain([""]) {
        if line.is_empty() && part.starts_with(['#', '!']) {
            continue;
        }
        line += part;
        if (line.len() - line.trim_end_matches('\\').len()) % 2 == 1 {
            line.pop();
        } else if !line.is_empty() {
            let (key, rest) = line.split_at(line.find(['=', ':', ' ', '\t']).unwrap_or(line.len()));
            let rest = rest.trim_start();
            settings.push((
                unescape(key),
                unescape(rest.strip_prefix(['=', ':']).unwrap_or(rest).trim_start()),
            ));
            line.clear();
        }
    }
    settings
}

pub fn construct(m: &mut Machine, class: &str, a: &Args) -> Answer {
    let tag = match class {
        "LinkedHashMap" | "ConcurrentHashMap" | "Properties" | "Hashtable" | "IdentityHashMap"
        | "WeakHashMap" => "Map",
        "HashMap" => "HashMap",
        "TreeMap" | "EnumMap" | "ConcurrentSkipListMap" => "TreeMap",
        _ => return Err(Miss::Absent),
    };
    if class == "Properties" && m.is_map(&a.get(0)) {
        let map = m.map(tag, Vec::new());
        m.set(&map, DEFAULTS, a.get(0));
        return Ok(flagged(m, map, UNORDERED, true));
    }
    let is_copy = m.is_map(&a.get(0)) || a.get(0).doubt().is_some();
    let map = if is_copy { copy(m, tag, &a.get(0))? } else { m.map(tag, Vec::new()) };
    // Keys that differ may be one key here.
    if sorting::ignores_case(m, &a.get(0)) {
        crate::runtime::escape::forget(
            m,
            &map,
            &m.cause(cause::UNMODELLED_FEATURE, "a map that ignores case is not modelled"),
        );
    }
    let has_own_order = (tag == "Map" && (class != "LinkedHashMap" || a.get(2).is(&true.into())))
        || (matches!(class, "HashMap" | "TreeMap")
            && a.len() > 0
            && !(is_copy && tag == "TreeMap"));
    Ok(flagged(m, map, UNORDERED, has_own_order))
}

pub fn call_static(m: &mut Machine, name: &str, a: &Args) -> Answer {
    let map = match name {
        "Map.of" | "ImmutableMap.of" | "Collections.singletonMap" | "Collections.emptyMap" => m
            .map(
                "Map",
                a.values.chunks_exact(2).map(|pair| (pair[0].clone(), pair[1].clone())).collect(),
            ),
        "Map.copyOf" if m.tag(&a.get(0)) == "Environment" => return Ok(a.get(0)),
        "Map.copyOf" => copy(m, "Map", &a.get(0))?,
        "Map.ofEntries" | "mapOf" | "emptyMap" | "mutableMapOf" | "linkedMapOf" | "hashMapOf"
        | "sortedMapOf" => {
            let pairs = a.spread(m, 0).map(|pairs| m.list("List", pairs))?;
            copy(m, if name == "sortedMapOf" { "TreeMap" } else { "Map" }, &pairs)?
        }
        _ => return Err(Miss::Absent),
    };
    let map = flagged(m, map, UNORDERED, name.starts_with("Map.") || name == "hashMapOf");
    Ok(flagged(m, map, READ_ONLY, matches!(name, "mapOf" | "emptyMap") || name.contains('.')))
}

pub fn call(m: &mut Machine, this: &Value, name: &str, a: &Args) -> Answer {
    let key = stored_key(m, this, a.get(0))?;
    let function = a.last();
    let rebuilt = |m: &mut Machine, give: Give, is_map: bool| -> Flow {
        let found = streams::gather(m, this, |m, entry| give(m, entry.clone(), halves(m, &entry)))
            .map(|found| m.list("List", found))?;
        let found = flagged(m, found, UNORDERED, order::is_unordered(m, this));
        let result = if is_map { copy(m, "Map", &found)? } else { found };
        Ok(flagged(m, result, READ_ONLY, true))
    };
    Ok(match (name, a.len()) {
        ("getProperty", 1 | 2) if let defaults @ Value::Object(_) = m.get(this, DEFAULTS) => {
            get_or(m, this, &key, &mut |m| m.deeper(|m| m.send(&defaults, name, &a.values)))?
        }
        ("stringPropertyNames", 0) if let defaults @ Value::Object(_) = m.get(this, DEFAULTS) => {
            let inherited = m.deeper(|m| m.send(&defaults, name, &[]))?;
            let own = views::of_part(m, this, "keys");
            m.send(&own, "plus", &[inherited]).map(|names| flagged(m, names, UNORDERED, true))?
        }
        ("getValue", 1) if m.tag(this) != "JsonObject" => get_or(m, this, &key, &mut |m| {
            Err(m.fail("NoSuchElementException", "a map lacks a key".into()))
        })?,
        ("get" | "getValue", 1) | ("getOrDefault", 2) | ("getProperty", 1 | 2) => {
            get_or(m, this, &key, &mut |_| Ok(a.get(1)))?
        }
        ("getOrElse", 2) => get_non_null_or(m, this, &key, &mut |m| m.apply(&function, &[]))?,
        ("containsKey" | "contains", 1) => lookup(m, this, &key).1,
        ("put" | "set" | "setProperty", 2) => {
            let old = get_or(m, this, &key, &mut |_| Ok(Value::Null))?;
            m.put(this, key, a.get(1));
            old
        }
        ("putIfAbsent" | "computeIfAbsent" | "getOrPut", 2) => {
            get_non_null_or(m, this, &key, &mut |m| {
                let value = if name == "putIfAbsent" {
                    a.get(1)
                } else {
                    m.apply(&function, &a.values[..usize::from(name != "getOrPut")])?
                };
                if name != "computeIfAbsent" || !value.is_nullish() {
                    m.put(this, key.clone(), value.clone());
                }
                Ok(if name == "putIfAbsent" { Value::Null } else { value })
            })?
        }
        ("compute" | "computeIfPresent", 2) | ("merge", 3) => {
            let old = get_or(m, this, &key, &mut |_| Ok(Value::Null))?;
            let is_absent = operators::same(m, &old, &Value::Null);
            let mut combine = |m: &mut Machine| {
                let values = if name == "merge" {
                    [old.clone(), a.get(1)]
                } else {
                    [key.clone(), old.clone()]
                };
                m.apply(&function, &values).map(|value| put_result(m, this, &key, value))
            };
            match name {
                "compute" => combine(m)?,
                "merge" => m.choose(
                    &is_absent,
                    &mut |m| Ok(put_result(m, this, &key, a.get(1))),
                    &mut combine,
                )?,
                _ => m.choose(&is_absent, &mut |_| Ok(Value::Null), &mut combine)?,
            }
        }
        ("replaceAll", 1) => {
            m.for_each(this, &mut |m, entry| {
                m.apply(&function, &halves(m, &entry)).and_then(|value| set_value(m, &entry, value))
            })?;
            Value::Null
        }
        ("removeAll", 1) => {
            let keys = views::of_part(m, this, "keys");
            m.send(&keys, name, &[key])?
        }
        ("minus", 1) => {
            let map = copy(m, "Map", this)?;
            m.send(&map, if lists::is_several(m, &key) { "removeAll" } else { "remove" }, &[key])?;
            flagged(m, map, READ_ONLY, true)
        }
        ("add", 1) => {
            let [key, value] = halves(m, &key);
            m.send(this, "put", &[key, value])?
        }
        ("putAll" | "addAll", 1) => put_all(m, this, &key)?,
        ("remove", 1) => {
            let old = get_or(m, this, &key, &mut |_| Ok(Value::Null))?;
            put_result(m, this, &key, Value::Null);
            old
        }
        ("clear", 0) if let Some(id) = this.as_object() => {
            let object = m.heap.edit(id);
            object.kind = Kind::Map(Box::default());
            object.open = None;
            Value::Null
        }
        ("load", 1) => {
            let text = m.get(&key, "text");
            properties(text.as_str().ok_or(Miss::Unknown)?).into_iter().for_each(|(key, value)| {
                // The build fills such values in.
                let is_filtered =
                    value.contains("${") || (value.starts_with('@') && value.ends_with('@'));
                m.put(
                    this,
                    key,
                    if is_filtered {
                        m.unknown_text(cause::UNMODELLED_FEATURE, "the build fills it in")
                    } else {
                        value.into()
                    },
                );
            });
            Value::Null
        }
        ("forEach", 1) => {
            let takes_two = function.as_object().is_some_and(|id| {
                if let Kind::Closure(lambda, _) = &m.heap[id].kind {
                    lambda.signature.0.parameters.len() == 2
                } else {
                    !m.runtime.program.is_kotlin_at(m.place)
                }
            });
            let visit = &mut |m: &mut Machine, entry: Value| {
                if takes_two {
                    m.apply(&function, &halves(m, &entry))
                } else {
                    m.apply(&function, &[entry])
                }
            };
            order::for_each(m, this, visit)?
        }
        ("keys", 0) => {
            let keys = views::of_part(m, this, "keys");
            edits::iterator(m, &keys)?
        }
        ("keySet", 0) => views::of_part(m, this, "keys"),
        ("values", 0) => views::of_part(m, this, "values"),
        ("entrySet" | "entries", 0) => views::of_part(m, this, "entries"),
        ("stringPropertyNames", 0) => rebuilt(m, &mut |_, _, [key, _]| Ok(vec![key]), false)?,
        ("toList", 0) => {
            rebuilt(m, &mut |m, _, halves| Ok(vec![m.list("Pair", halves.into())]), false)?
        }
        ("mapValues" | "mapKeys", 1) => rebuilt(
            m,
            &mut |m, entry, [key, value]| {
                m.apply(&function, &[entry]).map(|new| {
                    vec![m.list(
                        "Pair",
                        if name == "mapKeys" { vec![new, value] } else { vec![key, new] },
                    )]
                })
            },
            true,
        )?,
        ("filter" | "filterKeys" | "filterValues", 1) => rebuilt(
            m,
            &mut |m, entry, [key, value]| {
                let result = m.apply(
                    &function,
                    &[match name {
                        "filter" => entry.clone(),
                        "filterKeys" => key,
                        _ => value,
                    }],
                )?;
                streams::keep_if(m, entry, &result, true)
            },
            true,
        )?,
        ("orEmpty", 0) => this.clone(),
        ("toMap" | "toMutableMap", 0) => {
            copy(m, "Map", this).map(|map| flagged(m, map, READ_ONLY, name == "toMap"))?
        }
        ("toSortedMap", 0) => copy(m, "TreeMap", this)?,
        ("plus", 1) => {
            let map = copy(m, "Map", this)?;
            m.send(&map, if m.tag(&key) == "Pair" { "add" } else { "putAll" }, &[key])?;
            flagged(m, map, READ_ONLY, true)
        }
        ("size" | "isEmpty" | "isNotEmpty" | "isNullOrEmpty", 0)
        | ("map" | "mapNotNull" | "flatMap" | "any" | "all", 1) => {
            let entries = m.send(this, "entrySet", &[])?;
            m.send(&entries, name, &a.values)?
        }
        _ => return Err(Miss::Absent),
    })
}
