//! What the models call most, in Rust. Each is simple to write in Python, and measured to be worth
//! it here.

use crate::M;
use crate::engine::{Arguments, Flow, Key, Kind, Map, Unknown, Value, limits};
use crate::runtime::membership;
use crate::runtime::objects::*;
use crate::runtime::{Table, calls, cursors, unfollowed};

/// The fields in which `typing`'s aliases keep what `get_origin` and `get_args` give.
const ORIGIN: &str = "_typing_origin";
const ARGUMENTS: &str = "_typing_args";

fn origin_of(m: &mut M, arguments: Arguments) -> Flow {
    let hint = arguments.get(0);
    let origin = match class_of(m, &hint) {
        _ if hint.doubt().is_some() => Some(hint),
        TYPE => None,
        UNION => Some(UNION.into()),
        class => field(m, &hint, if class == GENERIC_ALIAS { "__origin__" } else { ORIGIN }),
    };
    Ok(origin.unwrap_or(Value::Null))
}

fn arguments_of(m: &mut M, arguments: Arguments) -> Flow {
    let hint = arguments.get(0);
    let name =
        if matches!(class_of(m, &hint), UNION | GENERIC_ALIAS) { "__args__" } else { ARGUMENTS };
    let members = if hint.doubt().is_some() { Some(hint) } else { field(m, &hint, name) };
    Ok(members.unwrap_or_else(|| new_sequence(m, TUPLE, Vec::new())))
}

fn has_reference(m: &mut M, hint: &Value, depth: usize) -> Flow<bool> {
    m.spend(1)?;
    let members = match class_of(m, hint) {
        STR => return Ok(true),
        _ if depth > limits::JSON_DEPTH || field(m, hint, "__forward_arg__").is_some() => {
            return Ok(true);
        }
        UNION | GENERIC_ALIAS => field(m, hint, "__args__"),
        _ => field(m, hint, "_typing_members"),
    };
    for member in members.and_then(|members| sequence(m, &members).cloned()).unwrap_or_default() {
        if has_reference(m, &certain(member), depth + 1)? {
            return Ok(true);
        }
    }
    Ok(false)
}

/// None unless the value is made of nothing but JSON's own types, and wholly known.
fn json_copy(m: &mut M, value: &Value, depth: usize) -> Flow<Option<Value>> {
    m.spend(1)?;
    let id = match value {
        Value::Object(id) if depth < limits::JSON_DEPTH && m.heap[*id].open.is_none() => *id,
        Value::Null | Value::Bool(_) | Value::Int(_) | Value::Str(_) => {
            return Ok(Some(value.clone()));
        }
        Value::Float(number) if number.is_finite() => return Ok(Some(value.clone())),
        _ => return Ok(None),
    };
    let (class, mut kind) = match (m.heap[id].parent, &m.heap[id].kind) {
        (Some(LIST), Kind::List(items)) => (LIST, Kind::List(items.clone())),
        (Some(DICT), Kind::Map(map)) if map.keys().all(|key| matches!(key, Key::Str(_))) => {
            (DICT, Kind::Map(Box::new(Map::clone(map))))
        }
        _ => return Ok(None),
    };
    let entries: Vec<&mut Value> = match &mut kind {
        Kind::List(items) => items.iter_mut().collect(),
        Kind::Map(map) => map.values_mut().map(|(_, value)| value).collect(),
        _ => Vec::new(),
    };
    for entry in entries {
        let Some(copy) = json_copy(m, entry, depth + 1)? else { return Ok(None) };
        *entry = copy;
    }
    Ok(Some(m.allocate(Some(class), kind).into()))
}

/// `inspect.cleandoc`, for a text without tabs.
fn without_margin(text: &str) -> String {
    let indent = |line: &str| line.chars().take_while(|letter| letter.is_whitespace()).count();
    let (first, rest) = text.split_once('\n').unwrap_or((text, ""));
    let margin =
        rest.split('\n').filter(|line| !line.trim().is_empty()).map(indent).min().unwrap_or(0);
    let rest = rest
        .split('\n')
        .map(|line| line.char_indices().nth(margin).map_or("", |(at, _)| &line[at..]));
    std::iter::once(first.trim_start())
        .chain(rest)
        .collect::<Vec<_>>()
        .join("\n")
        .trim_matches('\n')
        .to_owned()
}

fn surely(m: &mut M, answer: &Value) -> Flow {
    Ok((answer.doubt().is_none() && m.decide(answer)?.unwrap_or(false)).into())
}

fn remembered(m: &mut M, arguments: Arguments) -> Flow {
    let owner = arguments.get(0);
    let work_out =
        |m: &mut M| m.call(arguments.get(2), Arguments::new(Value::Undefined, [owner.clone()]));
    let (&Value::Object(id), Value::Str(name)) = (&owner, arguments.get(1)) else {
        return work_out(m);
    };
    let key = (id, name);
    if let Some(value) = m.runtime.remembered.get(&key) {
        return Ok(value.clone());
    }
    let value = m.on_all_paths(work_out)?;
    m.runtime.remembered.insert(key, value.clone());
    Ok(value)
}

pub const HOST: Table = &[
    ("is_given", |_, a| Ok((!a.get(0).is_nullish()).into())),
    ("is_same", |_, a| Ok((a.get(0).doubt().is_none() && a.get(0).is(&a.get(1))).into())),
    ("surely", |m, a| surely(m, &a.get(0))),
    ("is_a", |m, a| match a.get(0) {
        Value::Unknown(_) => Ok(false.into()),
        value => {
            membership::belongs(m, &value, &a.get(1), false).and_then(|answer| surely(m, &answer))
        }
    }),
    ("remembered", remembered),
    ("has_reference", |m, a| has_reference(m, &a.get(0), 0).map(Value::Bool)),
    ("json_copy", |m, a| json_copy(m, &a.get(0), 0).map(|copy| copy.unwrap_or(Value::Null))),
];

pub const RUNTIME: Table = &[
    ("get_origin", origin_of),
    ("get_args", arguments_of),
    ("without_margin", |m, a| {
        let text = unboxed(m, a.get(0));
        let known = crate::builtins::format::sketch(&text);
        m.spend(known.len() / 32)?;
        let cleaned = without_margin(known);
        Ok(text.doubt().map_or_else(
            || cleaned.as_str().into(),
            |cause| Unknown::sketched(cause.clone(), &cleaned),
        ))
    }),
    ("reversed", |m, a| {
        let source = a.get(0);
        if let Some(result) = calls::special(m, &source, "__reversed__", [])? {
            return Ok(result);
        }
        let has_order = sequence(m, &source).is_some()
            || is_instance(m, &source, DICT)
            || matches!(class_of(m, &source), STR | BYTES | DICT_VIEW);
        if !has_order && source.doubt().is_none() {
            return Ok(unfollowed(m, "reversing this object"));
        }
        let mut items = m.items(&a.get(0))?;
        items.reverse();
        Ok(cursors::of_items(m, items, &a.get(0)))
    }),
];
