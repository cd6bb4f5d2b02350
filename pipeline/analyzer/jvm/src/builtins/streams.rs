//! Java's streams and Kotlin's functions on collections.

use mcp_passport_analyzer_engine::Extent;

use super::lists::{self, certain_items, flagged};
use super::{
    Answer, Miss, READ_ONLY, UNORDERED, edits, maps, optionals, order, sorting, text, views,
};
use crate::prelude::*;
use crate::runtime::{calls, types};
use mcp_passport_analyzer_engine::walk;

/// The methods that give a stream, and do no work until that is read.
const STAGES: &[&str] = &[
    "asSequence",
    "boxed",
    "distinct",
    "distinctBy",
    "drop",
    "filter",
    "filterIsInstance",
    "filterNot",
    "filterNotNull",
    "flatMap",
    "flatten",
    "limit",
    "map",
    "mapIndexed",
    "mapNotNull",
    "mapToInt",
    "mapToObj",
    "onEach",
    "peek",
    "plus",
    "skip",
    "sorted",
    "sortedBy",
    "sortedWith",
    "stream",
    "take",
    "withIndex",
];
/// The methods that may leave the rest of a stream unread. Java's `count` may read none of it.
const STOP_EARLY: &[&str] = &[
    "all",
    "allMatch",
    "any",
    "anyMatch",
    "contains",
    "count",
    "elementAt",
    "find",
    "findAny",
    "findFirst",
    "first",
    "firstOrNull",
    "iterator",
    "limit",
    "none",
    "noneMatch",
    "take",
    "takeWhile",
];

pub fn is_lazy(m: &Machine, this: &Value, name: &str) -> bool {
    let starts =
        matches!(name, "stream" | "asSequence") && m.is_list(this) && m.tag(this) != "Optional";
    starts
        || m.is_query(this) && !super::is_universal(name)
        || m.tag(this) == "Stream" && STAGES.contains(&name)
}

pub fn call_lazily(m: &mut Machine, this: &Value, name: &str, a: &Args) -> Flow {
    let extent = if STOP_EARLY.contains(&name) { Extent::Part } else { Extent::Whole };
    let source = this.clone();
    let method = name.to_owned();
    let args = a.clone();
    let work = move |m: &mut Machine| {
        m.read_query(&source, extent, &mut |m, list| {
            let answer = super::call_on_list(m, &list, &method, &args);
            super::or_unknown(m, answer, &list, &method, &args)
        })
    };
    if STAGES.contains(&name) { m.query(Rc::new(work)) } else { work(m) }
}

pub fn non_null(item: Value) -> Option<Value> {
    match &item {
        Value::Null | Value::Undefined => None,
        Value::Unknown(unknown) if unknown.ty == Sort::Any => {
            Some(unknown.defined().maybe(&unknown.cause))
        }
        _ => Some(item),
    }
}

/// Gathers what each item gives. Whatever comes of an item that may be absent may be absent too.
pub fn gather(
    m: &mut Machine,
    source: &Value,
    mut give: impl FnMut(&mut Machine, Value) -> Flow<Vec<Value>>,
) -> Flow<Vec<Value>> {
    let found = m.list("List", Vec::new());
    walk::current_items(m, source, source, None, &mut |m, item| {
        give(m, item)?.into_iter().for_each(|item| m.push(&found, item));
        Ok(Value::Null)
    })?;
    m.items(&found)
}

pub fn keep_if(m: &mut Machine, item: Value, condition: &Value, wanted: bool) -> Flow<Vec<Value>> {
    Ok(match m.decide(condition)? {
        Ok(truth) => Vec::from_iter((truth == wanted).then_some(item)),
        Err(unknown) => vec![item.maybe(&unknown.cause)],
    })
}

fn filter(m: &mut Machine, source: &Value, test: &Value, wanted: bool) -> Flow<Vec<Value>> {
    gather(m, source, |m, item| {
        m.apply(test, std::slice::from_ref(&item))
            .and_then(|result| keep_if(m, item, &result, wanted))
    })
}

/// The items that may be the first with the wanted verdict. None after that is asked about.
fn search(m: &mut Machine, source: &Value, test: &Value, wanted: bool) -> Flow {
    let is_unordered = order::is_unordered(m, source);
    let mut found: Vec<Value> = Vec::new();
    for item in m.items(source)? {
        let is_done = |last: &Value| !matches!(last, Value::Maybe(_));
        if !is_unordered && found.last().is_some_and(is_done) {
            break;
        }
        let guard = found.last().and_then(Value::doubt).filter(|_| item.doubt().is_none());
        let asked = guard.map_or(item.clone(), |guard| item.clone().maybe(guard));
        let verdicts = edits::ask(m, &[asked], |m, item| m.apply(test, &[item]))?;
        found.extend(edits::select(m, vec![item], &verdicts, wanted)?);
    }
    let found = m.list("List", found);
    Ok(flagged(m, found, UNORDERED, is_unordered))
}

/// The items, for a use that goes by their positions.
fn placed(m: &mut Machine, this: &Value) -> Answer<Vec<Value>> {
    if order::is_unordered(m, this) { Err(Miss::Unknown) } else { certain_items(m, this) }
}

fn indexed(m: &mut Machine, this: &Value) -> Answer<Vec<[Value; 2]>> {
    Ok(placed(m, this)?
        .into_iter()
        .enumerate()
        .map(|(at, item)| [Value::Int(at as i64), item])
        .collect())
}

fn joined(
    m: &mut Machine,
    items: &[Value],
    separator: &Value,
    prefix: Value,
    suffix: Value,
) -> Answer {
    let inner = text::join(m, items, separator.as_str().ok_or(Miss::Unknown)?)?;
    Ok(text::join(m, &[prefix, inner, suffix], "")?)
}

fn to_map(
    m: &mut Machine,
    this: &Value,
    map: Value,
    mut entry: impl FnMut(&mut Machine, &Value, Value) -> Flow<[Value; 2]>,
) -> Flow {
    walk::current_items(m, this, this, None, &mut |m, item| {
        let [key, value] = entry(m, &map, item)?;
        m.put(&map, key, value);
        Ok(Value::Null)
    })?;
    Ok(flagged(m, map, UNORDERED, order::is_unordered(m, this)))
}

fn collect(m: &mut Machine, this: &Value, collector: &Value) -> Answer {
    let kind = m.get(collector, "kind");
    let a = Args::of(&m.items(&m.get(collector, "arguments"))?);
    let text_at = |position: usize| a.find("", position).unwrap_or("".into());
    Ok(match kind.as_str().ok_or(Miss::Unknown)?.as_str() {
        "toList" | "toUnmodifiableList" => lists::copy(m, "List", this)?,
        "toSet" => lists::copy(m, "HashSet", this)?,
        "toUnmodifiableSet" => {
            lists::copy(m, "Set", this).map(|set| flagged(m, set, UNORDERED, true))?
        }
        "toCollection" => {
            let target = m.apply(&a.get(0), &[])?;
            m.send(&target, "addAll", std::slice::from_ref(this)).map(|_| target)?
        }
        "joining" => order::ordered_items(m, this)
            .map_err(Miss::from)
            .and_then(|items| joined(m, &items, &text_at(0), text_at(1), text_at(2)))?,
        "toMap" | "toUnmodifiableMap" => {
            let map =
                if a.len() > 3 { m.apply(&a.get(3), &[])? } else { m.map("HashMap", Vec::new()) };
            let map = flagged(m, map, UNORDERED, kind.is(&"toUnmodifiableMap".into()));
            to_map(m, this, map, |m, map, item| {
                let key = m.apply(&a.get(0), std::slice::from_ref(&item))?;
                let value = m.apply(&a.get(1), &[item])?;
                let old = m.entry(map, key.clone()).filter(|_| a.len() > 2);
                Ok([
                    key,
                    if let Some(old) = old {
                        m.apply(&a.get(2), &[old.present(), value])?
                    } else {
                        value
                    },
                ])
            })?
        }
        _ => return Err(Miss::Unknown),
    })
}

pub fn call_static(m: &mut Machine, name: &str, a: &Args) -> Answer {
    let kind = name.strip_prefix("Collectors.").ok_or(Miss::Absent)?;
    let arguments = m.list("List", a.values.clone());
    Ok(m.library_object("Collector", &[("kind", kind.into()), ("arguments", arguments)]))
}

/// The functions that give another collection of the same sort.
fn transform(m: &mut Machine, this: &Value, name: &str, a: &Args) -> Answer<Vec<Value>> {
    let function = a.last();
    let is_several = lists::is_several(m, &function)
        || function.as_unknown().is_some_and(|unknown| unknown.ty != Sort::Text);
    Ok(match (name, a.len()) {
        ("map" | "mapToObj" | "mapToInt" | "mapNotNull", 1) => {
            let drops_null = name == "mapNotNull" || m.tag(this) == "Optional";
            gather(m, this, |m, item| {
                m.apply(&function, &[item]).map(|item| {
                    if drops_null { Vec::from_iter(non_null(item)) } else { vec![item] }
                })
            })?
        }
        ("flatMap", 1) => gather(m, this, |m, item| {
            m.apply(&function, &[item]).and_then(|inner| m.items(&inner))
        })?,
        ("flatten", 0) => gather(m, this, |m, item| m.items(&item))?,
        ("peek" | "onEach", 1) => gather(m, this, |m, item| {
            m.apply(&function, std::slice::from_ref(&item)).map(|_| vec![item])
        })?,
        ("filter" | "filterNot", 1) => filter(m, this, &function, name == "filter")?,
        ("distinctBy", 1) => {
            let keys = m.list("Set", Vec::new());
            gather(m, this, |m, item| {
                let key = m.apply(&function, std::slice::from_ref(&item))?;
                let is_known = m.send(&keys, "contains", std::slice::from_ref(&key))?;
                m.push(&keys, key);
                keep_if(m, item, &is_known, false)
            })?
        }
        ("filterNotNull", 0) => m.items(this)?.into_iter().filter_map(non_null).collect(),
        ("filterIsInstance", 0) => {
            let ty = a.types.first().ok_or(Miss::Unknown)?;
            gather(m, this, |m, item| keep_if(m, item.clone(), &types::test(m, &item, ty), true))?
        }
        ("mapIndexed", 1) => {
            indexed(m, this)?.iter().map(|pair| m.apply(&function, pair)).collect::<Flow<_>>()?
        }
        ("withIndex", 0) => {
            indexed(m, this)?.into_iter().map(|pair| m.list("Pair", pair.into())).collect()
        }
        ("plus", 1) => {
            [m.items(this)?, if is_several { m.items(&function)? } else { vec![function] }].concat()
        }
        ("minus", 1) => {
            let items = m.items(this)?;
            let verdicts = match is_several {
                true => m.items(&function).and_then(|removed| edits::among(m, &items, &removed))?,
                false => edits::matching(m, this, &items, &function)?,
            };
            edits::select(m, items, &verdicts, false)?
        }
        ("reversed" | "asReversed", 0) => m.items(this)?.into_iter().rev().collect(),
        ("take" | "limit", 1) if a.index(0)? >= m.items(this)?.len() => certain_items(m, this)?,
        ("take" | "limit", 1) => placed(m, this)?.into_iter().take(a.index(0)?).collect(),
        ("drop" | "skip", 1) => placed(m, this)?.into_iter().skip(a.index(0)?).collect(),
        _ => return Err(Miss::Absent),
    })
}

pub fn call(m: &mut Machine, this: &Value, name: &str, a: &Args) -> Answer {
    let function = a.last();
    let tag = m.tag(this);
    let derive = |m: &mut Machine, items: Vec<Value>, is_unordered: bool| -> Answer {
        let tag = match tag {
            "Stream" | "Optional" => tag,
            _ if tag.ends_with("Set") && matches!(name, "plus" | "minus") => "Set",
            _ => "List",
        };
        let list = lists::collect(m, tag, items)?;
        if name == "withIndex" {
            walk::note_view(m, &list, this.clone());
        }
        let list = flagged(m, list, UNORDERED, is_unordered);
        Ok(flagged(m, list, READ_ONLY, true))
    };
    match transform(m, this, name, a) {
        Err(Miss::Absent) => {}
        items => {
            let is_unordered = order::is_unordered(m, this)
                || (name == "plus" && order::is_unordered(m, &function));
            return derive(m, items?, is_unordered);
        }
    }
    Ok(match (name, a.len()) {
        ("forEach" | "forEachOrdered" | "forEachRemaining", 1) => {
            order::for_each(m, this, &mut |m, item| m.apply(&function, &[item]))?
        }
        ("forEachIndexed", 1) => {
            indexed(m, this)?.iter().try_fold(Value::Null, |_, pair| m.apply(&function, pair))?
        }
        ("sorted" | "sortedWith" | "sortedBy" | "sortedByDescending" | "sortedDescending", _) => {
            let (items, is_known) = sorting::sorted(m, this, name, &function)?;
            derive(m, items, !is_known)?
        }
        ("maxBy" | "minBy" | "maxByOrNull" | "minByOrNull" | "max" | "min", 1) => {
            let (items, is_known) = sorting::sorted(m, this, name, &function)?;
            let sorted = derive(m, items, !is_known)?;
            let first = if name.ends_with("OrNull") {
                "firstOrNull"
            } else if name.ends_with("By") {
                "first"
            } else {
                "findFirst"
            };
            m.send(&sorted, first, &[])?
        }
        ("partition", 1) => {
            let items = m.items(this)?;
            let verdicts = edits::ask(m, &items, |m, item| m.apply(&function, &[item]))?;
            let mut half = |wanted| {
                edits::select(m, items.clone(), &verdicts, wanted)
                    .map_err(Miss::from)
                    .and_then(|half| derive(m, half, order::is_unordered(m, this)))
            };
            let halves = vec![half(true)?, half(false)?];
            m.list("Pair", halves)
        }
        ("mapTo" | "filterTo", 2) => {
            let items = m.send(this, name.trim_end_matches("To"), &[function])?;
            m.send(&a.get(0), "addAll", &[items]).map(|_| a.get(0))?
        }
        ("groupBy", 1) => {
            let groups = m.map("Map", Vec::new());
            let groups = flagged(m, groups, READ_ONLY, true);
            to_map(m, this, groups, |m, groups, item| {
                let key = m.apply(&function, std::slice::from_ref(&item))?;
                let group = maps::get_or(m, groups, &key, &mut |m| Ok(m.list("List", Vec::new())))?;
                m.send(&group, "add", &[item]).map(|_| [key, group])
            })?
        }
        ("collect", 1) => collect(m, this, &function)?,
        ("joinToString", _) => {
            let transform = a
                .find("transform", 5)
                .or_else(|| calls::is_callable(m, &function).then(|| function.clone()));
            a.find("limit", 3).is_none().then_some(()).ok_or(Miss::Unknown)?;
            // A JSON leaf is held as its bare value, whose text lacks the quotes.
            let is_json =
                m.tag(&views::source(m, this).unwrap_or(this.clone())).starts_with("Json")
                    && m.tag(this) != "Set";
            (transform.is_some() || !is_json).then_some(()).ok_or(Miss::Unknown)?;
            let source = if let Some(transform) = transform {
                m.send(this, "map", &[transform])?
            } else {
                this.clone()
            };
            let [separator, prefix, suffix] =
                [("separator", 0, ", "), ("prefix", 1, ""), ("postfix", 2, "")]
                    .map(|(name, at, default)| a.find(name, at).unwrap_or(default.into()));
            order::ordered_items(m, &source)
                .map_err(Miss::from)
                .and_then(|items| joined(m, &items, &separator, prefix, suffix))?
        }
        ("any" | "anyMatch" | "none" | "noneMatch" | "all" | "allMatch", 1) => {
            let found = search(m, this, &function, !name.starts_with("all"))?;
            m.send(&found, if name.starts_with("any") { "isNotEmpty" } else { "isEmpty" }, &[])?
        }
        ("count", 1) => {
            let found = filter(m, this, &function, true).map(|found| m.list("List", found))?;
            m.send(&found, name, &[])?
        }
        ("find" | "first" | "firstOrNull", 1) => {
            let found = search(m, this, &function, true)?;
            m.send(&found, if name == "find" { "firstOrNull" } else { name }, &[])?
        }
        ("findFirst" | "findAny", 0) => {
            let first = m.send(this, "firstOrNull", &[])?;
            optionals::of(m, first)
        }
        ("fold", 2) => {
            let items = if a.get(0).as_str().is_some() {
                placed(m, this)?
            } else {
                certain_items(m, this)?
            };
            items
                .into_iter()
                .try_fold(a.get(0), |total, item| m.apply(&function, &[total, item]))?
        }
        ("toMap", 0) | ("associate" | "associateBy" | "associateWith", 1) => {
            let map = m.map("Map", Vec::new());
            let map = to_map(m, this, map, |m, _, item| {
                let result = if a.len() == 0 {
                    item.clone()
                } else {
                    m.apply(&function, std::slice::from_ref(&item))?
                };
                Ok(match name {
                    "associateBy" => [result, item],
                    "associateWith" => [item, result],
                    _ => maps::halves(m, &result),
                })
            })?;
            flagged(m, map, READ_ONLY, true)
        }
        _ => return Err(Miss::Absent),
    })
}
