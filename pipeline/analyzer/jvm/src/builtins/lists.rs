//! Lists, arrays and sets. Optionals, pairs, iterators and streams are lists too, under their own
//! tags.

use super::order::{self, arrange, is_unordered};
use super::{Answer, Miss, READ_ONLY, UNORDERED, WRAPPED, edits, maps, optionals, views};
use crate::prelude::*;
use crate::runtime::lookalikes;
use crate::runtime::{classes, operators};
use crate::syntax::Dialect;
use crate::syntax::literals::character;

/// Set on a Kotlin range, whose text names its ends.
pub const RANGE: &str = "<range>";

/// Whether Kotlin's `+` and `-` take the operand for several items.
pub fn is_several(m: &Machine, operand: &Value) -> bool {
    m.is_list(operand) && !matches!(m.tag(operand), "Pair" | "Entry" | "JsonArray")
}

pub fn items(m: &mut Machine, iterable: &Value) -> Flow<Vec<Value>> {
    if m.is_query(iterable) {
        return m.items_of_query(iterable);
    }
    if let Some(source) = views::source(m, iterable) {
        return views::items(m, iterable, &source);
    }
    if let Some(mut items) = iterable.as_object().and_then(|id| m.heap[id].list().cloned()) {
        arrange(m, m.tag(iterable), &mut items, |item| item);
        return Ok(items);
    }
    let inner = match (iterable, m.delegate(iterable)) {
        (Value::Str(text), _) => {
            return Ok(text.chars().map(|c| character(&c.to_string())).collect());
        }
        _ if m.is_map(iterable) => return maps::entries(m, iterable),
        _ if m.tag(iterable) == "JsonMissing" => return Ok(Vec::new()),
        (_, Some(inner)) => inner,
        _ => m.unknown_from_any([iterable], Sort::Any, "walking this object is not modelled"),
    };
    m.items(&inner)
}

pub fn certain_items(m: &mut Machine, iterable: &Value) -> Answer<Vec<Value>> {
    Some(m.items(iterable)?).filter(|items| !items.iter().any(is_maybe)).ok_or(Miss::Unknown)
}

pub fn range(m: &mut Machine, start: i64, end: &Value, is_closed: bool) -> Answer {
    const LONGEST: i64 = 100_000;
    let Value::Int(end) = *end else { return Err(Miss::Unknown) };
    let length = end.checked_sub(start).filter(|length| *length < LONGEST).ok_or(Miss::Unknown)?
        + i64::from(is_closed);
    m.reserve_items(length.max(0) as usize)?;
    Ok(m.list("List", (0..length).map(|offset| Value::Int(start + offset)).collect()))
}

pub fn replace_items(m: &mut Machine, list: &Value, items: Vec<Value>) -> Flow<()> {
    if let Some(source) = views::source(m, list) {
        return views::replace_items(m, list, &source, items);
    }
    if let Some(list) = list.as_object().and_then(|id| m.heap.edit(id).list_mut()) {
        *list = items;
    }
    Ok(())
}

/// Gives whether the collection has changed.
pub fn add(m: &mut Machine, list: &Value, item: Value) -> Flow {
    if views::source(m, list).is_some() {
        let items = [m.items(list)?, vec![item]].concat();
        return replace_items(m, list, items).map(|()| true.into());
    }
    let is_set = m.tag(list).ends_with("Set");
    let known = list.as_object().and_then(|id| m.heap[id].list()).filter(|_| is_set);
    let length = known.map_or(0, Vec::len);
    let is_unknown = |item: &Value| item.inner().doubt().is_some();
    let is_in_doubt = |other: &Value| {
        is_unknown(other) || lookalikes::may_be_two_keys(m, other.inner(), item.inner())
    };
    if let Some(known) = known.filter(|known| is_unknown(&item) || known.iter().any(is_in_doubt)) {
        let is_there = contains(m, &known.clone(), item.inner())?;
        if let Some(cause) = is_there.doubt() {
            m.push(list, item.maybe(cause));
            return m.negate(is_there);
        }
    }
    let known = list.as_object().and_then(|id| m.heap[id].list()).filter(|_| is_set);
    let is_new = match known {
        Some(known) if classes::has_own_equality(m, &item) => {
            !contains(m, &known.clone(), &item)?.is(&true.into())
        }
        Some(known) => {
            let key = m.key(&item);
            !known.iter().any(|known| !matches!(known, Value::Maybe(_)) && m.key(known) == key)
        }
        None => true,
    };
    m.spend(length / 8 + 1)?;
    if is_new {
        m.push(list, item);
    }
    Ok(is_new.into())
}

pub fn collect(m: &mut Machine, tag: &'static str, items: Vec<Value>) -> Flow {
    let list = m.list(tag, Vec::new());
    items.into_iter().try_for_each(|item| add(m, &list, item).map(drop))?;
    Ok(list)
}

pub fn flagged(m: &mut Machine, collection: Value, flag: &str, is_set: bool) -> Value {
    if is_set {
        m.set(&collection, flag, true.into());
    }
    collection
}

pub fn copy(m: &mut Machine, tag: &'static str, source: &Value) -> Flow {
    let copy = m.items(source).and_then(|items| collect(m, tag, items))?;
    Ok(flagged(m, copy, UNORDERED, is_unordered(m, source) && !tag.starts_with("Tree")))
}

pub fn construct(m: &mut Machine, class: &str, a: &Args) -> Answer {
    let tag = match class {
        "ArrayList"
        | "LinkedList"
        | "ArrayDeque"
        | "CopyOnWriteArrayList"
        | "Vector"
        | "ConcurrentLinkedQueue" => "List",
        "LinkedHashSet" | "CopyOnWriteArraySet" => "Set",
        "HashSet" => "HashSet",
        "TreeSet" => "TreeSet",
        "Pair" | "Triple" => return Ok(m.list("Pair", a.values.clone())),
        "AbstractMap.SimpleEntry" | "AbstractMap.SimpleImmutableEntry" => {
            return Ok(m.list("Entry", a.values.clone()));
        }
        _ => return Err(Miss::Absent),
    };
    let list = if matches!(a.get(0), Value::Null | Value::Int(_)) {
        m.list(tag, Vec::new())
    } else {
        copy(m, tag, &a.get(0))?
    };
    // A copy of few items gets a table of the usual size.
    const FEW: usize = 11;
    let has_own_size =
        tag == "HashSet" && (matches!(a.get(0), Value::Int(_)) || m.items(&list)?.len() > FEW);
    Ok(flagged(m, list, UNORDERED, has_own_size))
}

pub fn call_static(m: &mut Machine, name: &str, a: &Args) -> Answer {
    let tag = match name {
        "Arrays.asList" if a.len() == 1 && m.tag(&a.get(0)) == "Array" => {
            return Ok(views::of_array(m, &a.get(0)));
        }
        "List.of"
        | "Arrays.asList"
        | "Collections.singletonList"
        | "Collections.emptyList"
        | "ImmutableList.of"
        | "listOf"
        | "listOfNotNull"
        | "emptyList"
        | "mutableListOf"
        | "arrayListOf" => "List",
        "Set.of"
        | "Collections.singleton"
        | "Collections.emptySet"
        | "ImmutableSet.of"
        | "setOf"
        | "emptySet"
        | "mutableSetOf"
        | "linkedSetOf"
        | "hashSetOf"
        | "ConcurrentHashMap.newKeySet" => "Set",
        "EnumSet.of" | "sortedSetOf" => "TreeSet",
        "arrayOf" | "emptyArray" | "intArrayOf" => "Array",
        "Stream.of" | "Stream.empty" | "sequenceOf" => "Stream",
        "Map.entry" => "Entry",
        _ => return call_on_collection(m, name, a),
    };
    let mut items = if name.contains('.') && !name.contains("singleton") {
        a.spread(m, 0)?
    } else {
        a.values.clone()
    };
    if name.ends_with("NotNull") {
        items = items.into_iter().filter_map(super::streams::non_null).collect();
    }
    let list = collect(m, tag, items)?;
    let list = flagged(
        m,
        list,
        UNORDERED,
        matches!(name, "Set.of" | "hashSetOf" | "ConcurrentHashMap.newKeySet"),
    );
    let list = flagged(m, list, WRAPPED, name == "Arrays.asList");
    let is_fixed =
        ["List.of", "Set.of", "listOf", "listOfNotNull", "emptyList", "setOf", "emptySet"]
            .contains(&name)
            || name.starts_with("Collections.")
            || name.starts_with("Immutable");
    Ok(flagged(m, list, READ_ONLY, is_fixed))
}

fn call_on_collection(m: &mut Machine, name: &str, a: &Args) -> Answer {
    let first = a.get(0);
    Ok(match name {
        "List.copyOf" | "ImmutableList.copyOf" => {
            copy(m, "List", &first).map(|list| flagged(m, list, READ_ONLY, true))?
        }
        "Set.copyOf" => copy(m, "Set", &first).map(|set| flagged(m, set, UNORDERED, true))?,
        "Stream.ofNullable" => m.list("Stream", Vec::from_iter(super::streams::non_null(first))),
        "Arrays.stream" | "StreamSupport.stream"
            if first.as_str().is_none() && a.len() < 3 && !first.is_nullish() =>
        {
            copy(m, "Stream", &first)?
        }
        "Stream.concat" => {
            let items = [m.items(&first)?, m.items(&a.get(1))?].concat();
            let stream = m.list("Stream", items);
            flagged(m, stream, UNORDERED, is_unordered(m, &first) || is_unordered(m, &a.get(1)))
        }
        "IntStream.range" | "IntStream.rangeClosed" => {
            range(m, a.index(0)? as i64, &a.get(1), name.ends_with("Closed"))?
        }
        "EnumSet.noneOf" => m.list("TreeSet", Vec::new()),
        "EnumSet.allOf" | "enumValues" | "enumEntries" => {
            let class = m
                .type_in(&first)
                .or(a.types.first().cloned())
                .and_then(|ty| ty.class)
                .ok_or(Miss::Unknown)?;
            classes::constants(m, &class).map(|constants| m.list("TreeSet", constants))?
        }
        "Optional.empty" | "Optional.ofNullable" => optionals::of(m, first),
        "Optional.of" => m.list("Optional", vec![first]),
        "Collections.addAll" => {
            a.spread(m, 1)?.into_iter().try_fold(Value::Null, |_, item| add(m, &first, item))?
        }
        "Collections.sort" | "Arrays.sort" if a.len() < 3 => m.send(&first, "sort", &[a.get(1)])?,
        "Collections.reverse" => m.send(&first, "reverse", &[])?,
        _ if name.starts_with("Collections.unmodifiable") => flagged(m, first, WRAPPED, true),
        _ if name.starts_with("Collections.synchronized") => first,
        _ => return Err(Miss::Absent),
    })
}

pub fn contains(m: &mut Machine, items: &[Value], wanted: &Value) -> Flow {
    let mut result = Value::Bool(false);
    for item in items {
        match operators::equal(m, wanted, item.inner())? {
            Value::Bool(true) if item.doubt().is_none() => return Ok(true.into()),
            Value::Bool(false) => {}
            _ => result = m.unknown_from_any([wanted, item], Sort::Bool, "equality is not known"),
        }
    }
    Ok(result)
}

/// Which item of a list is wanted.
#[derive(Clone, Copy)]
enum Position {
    At(usize),
    Last,
    Unknown,
}

fn item_at(m: &mut Machine, this: &Value, position: Position, method: &str) -> Answer {
    let tag = m.tag(this);
    let plain = this
        .as_object()
        .and_then(|id| m.heap[id].list())
        .filter(|_| matches!(tag, "List" | "Array") && views::source(m, this).is_none());
    // A class file walks an array by position, and so gets to every item.
    let is_walked = || {
        tag == "Array"
            && m.runtime
                .program
                .unit_at(m.place)
                .is_some_and(|unit| unit.dialect == Dialect::Compiled)
    };
    let mut items = match (plain, position) {
        (Some(items), Position::At(at))
            if (!is_unordered(m, this) || is_walked())
                && items.get(..=at).is_some_and(|items| !items.iter().any(is_maybe)) =>
        {
            return Ok(items[at].clone());
        }
        _ => m.items(this)?,
    };
    let at = match position {
        Position::At(at) => Some(at),
        Position::Last => {
            items.reverse();
            Some(0)
        }
        Position::Unknown => None,
    };
    let mut certain = items.iter().enumerate().filter(|(_, item)| !is_maybe(item));
    let latest = at.and_then(|at| certain.nth(at)).map(|(latest, _)| latest);
    let candidates = match (at.filter(|_| !is_unordered(m, this)), latest) {
        (Some(at), Some(latest)) if at == latest => return Ok(items[at].clone()),
        (Some(_), Some(latest)) => &items[..=latest],
        (Some(at), None) if at >= items.len() && !items.iter().any(is_maybe) => &[],
        _ => &items[..],
    };
    let is_lenient = method.ends_with("OrNull");
    if candidates.is_empty() {
        let class = match (tag, method) {
            _ if is_lenient => return Ok(Value::Null),
            ("Array", "get") => "ArrayIndexOutOfBoundsException",
            (_, "get" | "elementAt") => "IndexOutOfBoundsException",
            _ => "NoSuchElementException",
        };
        return Err(m.fail(class, "a list is too short".into()).into());
    }
    let cause = m.cause_from_any(candidates, "which item of a list is meant is not known");
    if latest.is_none() && !is_lenient {
        m.may_fail(&cause);
    }
    let absent = (latest.is_none() && is_lenient).then_some(Value::Null);
    Ok(m.any_of(candidates.iter().cloned().chain(absent), &cause))
}

fn is_maybe(item: &Value) -> bool {
    matches!(item, Value::Maybe(_))
}

pub fn call(m: &mut Machine, this: &Value, name: &str, a: &Args) -> Answer {
    let tag = m.tag(this);
    let at = |m: &mut Machine, position| item_at(m, this, position, name);
    Ok(match (name, a.len()) {
        _ if tag == "Optional" && !matches!(name, "isEmpty" | "stream") => {
            return optionals::call(m, this, name, a);
        }
        ("size" | "length" | "count", 0) => Value::Int(certain_items(m, this)?.len() as i64),
        ("lastIndex", 0) => Value::Int(certain_items(m, this)?.len() as i64 - 1),
        ("indices", 0) => certain_items(m, this)
            .and_then(|items| range(m, 0, &Value::Int(items.len() as i64), false))?,
        ("isEmpty" | "isNullOrEmpty" | "isNotEmpty" | "hasNext" | "hasMoreElements", 0) => {
            if edits::is_past_turn(m, this) {
                return Ok(order::unordered(m));
            }
            let items = m.items(this)?;
            let is_in_doubt = !items.is_empty() && items.iter().all(is_maybe);
            if is_in_doubt {
                m.unknown_from_any(&items, Sort::Bool, "")
            } else {
                (items.is_empty() == matches!(name, "isEmpty" | "isNullOrEmpty")).into()
            }
        }
        ("ifEmpty", 1) => {
            if certain_items(m, this)?.is_empty() {
                m.apply(&a.get(0), &[])?
            } else {
                this.clone()
            }
        }
        ("get" | "getOrNull" | "elementAt", 1) => {
            at(m, a.index(0).map_or(Position::Unknown, Position::At))?
        }
        ("first" | "getFirst" | "firstOrNull" | "getKey" | "component1", 0) => {
            at(m, Position::At(0))?
        }

        ("second" | "component2", 0) => at(m, Position::At(1))?,
        ("getValue", 0) if tag == "Entry" => at(m, Position::At(1))?,
        ("third" | "component3", 0) => at(m, Position::At(2))?,
        ("component4", 0) => at(m, Position::At(3))?,
        ("last" | "lastOrNull" | "getLast", 0) => at(m, Position::Last)?,
        ("contains", 1) => m.items(this).and_then(|items| contains(m, &items, &a.get(0)))?,
        ("setValue", 1) if tag == "Entry" => maps::set_value(m, this, a.get(0))?,
        ("subList", 2) => {
            certain_items(m, this)?.get(a.index(0)?..a.index(1)?).ok_or(Miss::Unknown)?;
            views::of_range(m, this, a.index(0)?, a.index(1)?).ok_or(Miss::Unknown)?
        }
        ("stream", 0) if tag == "Services" => {
            let providers = super::streams::gather(m, this, |m, item| {
                Ok(vec![m.library_object("Holder", &[("value", item)])])
            })?;
            m.list("Stream", providers)
        }
        ("orderedStream", 0) => copy(m, "Stream", this)?,
        ("getIfAvailable" | "getObject", _) | ("ifAvailable", 1) => {
            let bean = copy(m, "Optional", this)?;
            optionals::call(
                m,
                &bean,
                if name == "ifAvailable" {
                    "ifPresent"
                } else if a.len() == 0 {
                    "orElse"
                } else {
                    "orElseGet"
                },
                a,
            )?
        }
        ("orEmpty" | "asIterable" | "parallel" | "sequential" | "boxed", 0) => this.clone(),
        ("stream" | "parallelStream" | "asSequence" | "spliterator", 0) => copy(m, "Stream", this)?,
        ("asReversed", 0) if views::source(m, this).is_none() => {
            views::of_part(m, this, "reversed")
        }
        ("iterator", 0) => edits::iterator(m, this)?,
        ("asList", 0) if tag == "Array" => {
            let list = views::of_array(m, this);
            flagged(m, list, READ_ONLY, true)
        }
        ("toList" | "asList" | "toMutableList", 0) => copy(m, "List", this)
            .map(|list| flagged(m, list, READ_ONLY, name != "toMutableList"))?,
        ("distinct", 0) => {
            let set = copy(m, "Set", this)?;
            copy(m, if tag == "Stream" { tag } else { "List" }, &set)
                .map(|list| flagged(m, list, READ_ONLY, true))?
        }
        ("toSet" | "toMutableSet", 0) => {
            copy(m, "Set", this).map(|set| flagged(m, set, READ_ONLY, name != "toMutableSet"))?
        }
        ("toSortedSet", 0) => copy(m, "TreeSet", this)?,
        ("clone", 0) => copy(m, tag, this)?,
        ("toArray", 1) if m.tag(&a.get(0)) == "Array" => {
            let copy = copy(m, "Array", this)?;
            let mut given = m.items(&a.get(0))?;
            let items = m.items(&copy)?;
            if given.len() < items.len() {
                return Ok(copy);
            }
            let filled = given.len().min(items.len() + 1);
            given.splice(..filled, items.into_iter().chain([Value::Null]).take(filled));
            replace_items(m, &a.get(0), given)?;
            flagged(m, a.get(0), UNORDERED, is_unordered(m, &copy))
        }
        ("toArray" | "toTypedArray", _) => copy(m, "Array", this)?,
        _ => return Err(Miss::Absent),
    })
}
