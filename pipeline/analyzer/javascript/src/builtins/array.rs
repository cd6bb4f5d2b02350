//! The array methods that change or cut a list. Those that take a callback are in
//! `language/arrays.ts`.

use super::{alias, clamp, class, getters, integer_or, known, methods, refuse, sorting};
use crate::engine::{Arguments, Flow, Kind, ObjectId, Type, Unknown, Value, cause};
use crate::runtime::cursor::{self, Form};
use crate::runtime::object::{self, array, integrity};
use crate::runtime::{Mode, call, class as classes, convert, operators, unknowns};
use crate::{Machine, Native};

const METHODS: &[(&str, Native)] = &[
    ("push", |m, a| change(m, a, |m, id, a| insert(m, id, a, usize::MAX))),
    ("unshift", |m, a| change(m, a, |m, id, a| insert(m, id, a, 0))),
    ("pop", |m, a| change(m, a, |m, id, _| remove(m, id, false))),
    ("shift", |m, a| change(m, a, |m, id, _| remove(m, id, true))),
    ("splice", |m, a| change(m, a, splice)),
    ("sort", |m, a| change(m, a, sorting::sort)),
    ("reverse", |m, a| {
        change(m, a, |m, id, _| {
            m.heap.edit(id).list_mut().into_iter().for_each(|items| items.reverse());
            Ok(id.into())
        })
    }),
    ("slice", slice),
    ("join", join),
    ("toString", |m, a| match object::get(m, &a.this, &"join".into())? {
        join if call::is_callable(m, &join) => call::call(m, &join, Arguments::new(a.this, [])),
        _ => unknowns::unmodelled_use(m, "an array without `join`", &a),
    }),
    ("includes", |m, a| search(m, &a, false)),
    ("indexOf", |m, a| search(m, &a, true)),
    ("keys", |m, a| iterator(m, &a, Form::Keys)),
    ("values", |m, a| iterator(m, &a, Form::Values)),
    ("entries", |m, a| iterator(m, &a, Form::Entries)),
];

pub fn install(m: &mut Machine) {
    let prototype = m.runtime.prototypes.array;
    m.heap.edit(prototype).kind = Kind::List(Vec::new());
    let constructor =
        class(m, "Array", prototype, construct, &[("isArray", |m, a| is_array(m, a.get(0)))]);
    getters(m, constructor, &[("@species", |_, a| Ok(a.this))]);
    methods(m, prototype, METHODS);
    m.runtime.array_iterator = alias(m, prototype, "@iterator", "values");
}

/// Changes a list. What is merely like one is not modelled.
fn change(
    m: &mut Machine,
    a: Arguments,
    operation: fn(&mut Machine, ObjectId, Arguments) -> Flow,
) -> Flow {
    if a.this.doubt().is_some() && a.this.objects().next().is_some() {
        return unknowns::with_object(m, &a.this, &mut |m, this| {
            change(m, Arguments { this, ..a.clone() }, operation)
        });
    }
    let id = convert::to_object(m, &a.this)?.ok();
    let list = id.filter(|id| m.heap[*id].list().is_some());
    match list.map(|id| (id, integrity::level(m, id))) {
        Some((id, level)) if level.is_none() || m.runtime.mode == Mode::Library => {
            operation(m, id, a)
        }
        Some((id, Some(integrity::Level::Frozen)))
            if m.heap[id].list().is_some_and(|it| it.len() > 1) =>
        {
            refuse(m, "TypeError", "changes an array that is frozen")
        }
        _ => {
            // Its length is a property like any other, which a library could not be told of.
            let result = unknowns::unmodelled_use(m, "changing what is no plain array", &a)?;
            if let (Some(id), Some(cause)) = (id, result.doubt()) {
                let length = Unknown::new(cause.clone(), Type::Number).into();
                if m.heap[id].list().is_none() {
                    m.heap.edit(id).properties.set(&m.runtime.keys.length, length);
                }
            }
            Ok(result)
        }
    }
}

fn iterator(m: &mut Machine, a: &Arguments, form: Form) -> Flow {
    let source = known!(convert::to_object(m, &a.this), Defined);
    Ok(cursor::new(m, source, form))
}

/// An iterator over the positions that an array has now, for the methods that are written in
/// TypeScript.
pub fn elements(m: &mut Machine, a: Arguments) -> Flow {
    let source = match convert::to_object(m, &a.get(0))? {
        Ok(source) => source,
        Err(unknown) => return Ok(Value::Unknown(unknown)),
    };
    Ok(match cursor::length_of(m, source)? {
        Ok(length) => cursor::new(m, source, Form::Elements(length)),
        Err(length) => {
            let any = m.read_anywhere(source, Some(length.derive(Type::Any)), &length.cause);
            object::new_array(m, vec![any.another().maybe(&length.cause)]).into()
        }
    })
}

/// The elements, with a mark for each hole.
fn read(m: &mut Machine, this: &Value) -> convert::Known<Vec<Value>> {
    if let Some(items) = this.as_object().and_then(|id| m.heap[id].list()).cloned() {
        m.spend(items.len() / 4)?;
        return Ok(Ok(items));
    }
    let elements = elements(m, Arguments::new(Value::Undefined, [this.clone()]))?;
    m.items(&elements).map(Ok)
}

/// A method that makes an array asks the receiver's class for it. Only the built-in one is modelled.
pub fn check_species(m: &mut Machine, a: Arguments) -> Flow {
    let Some(id) = a.get(0).as_object().filter(|id| array::is_array(m, *id)) else {
        return Ok(Value::Undefined);
    };
    let key = m.runtime.keys.constructor.clone();
    let class = object::get(m, &id.into(), &key)?;
    let is_native = class.as_object().is_some_and(|it| matches!(m.heap[it].kind, Kind::Native(_)));
    if !is_native && !matches!(class, Value::Undefined) {
        m.skip(cause::UNMODELLED_FEATURE, "another class of arrays is not modelled".to_owned());
    }
    Ok(Value::Undefined)
}

/// An array of elements, some of which may be the mark of a hole.
pub fn with_holes(m: &mut Machine, elements: Vec<Value>) -> Value {
    let holes: Vec<usize> =
        (0..elements.len()).filter(|at| cursor::is_hole(m, &elements[*at])).collect();
    let id = object::new_array(m, elements);
    if !holes.is_empty() {
        array::make_sparse(m, id);
        m.count_search(holes.len() * holes.len() / 4);
    }
    for hole in holes {
        let object = m.heap.edit(id);
        match object.list_mut() {
            Some(items) => items[hole] = Value::Undefined,
            None => _ = object.properties.remove(&hole.to_string().into()),
        }
    }
    id.into()
}

fn construct(m: &mut Machine, a: Arguments) -> Flow {
    let id = a.this.as_object().filter(|_| classes::is_new(&a));
    let id = id.unwrap_or_else(|| object::new_array(m, Vec::new()));
    let items = match &a.positional[..] {
        [Value::Float(_)] => Vec::new(),
        [Value::Unknown(unknown)] => vec![Value::any_entries(&unknown.cause)],
        items => items.to_vec(),
    };
    m.heap.edit(id).kind = Kind::List(items);
    if let [length @ Value::Float(_)] = &a.positional[..] {
        let Some(length) = array::number_index(length) else {
            return refuse(m, "RangeError", "an array's length is not valid");
        };
        array::make_empty(m, id, length as u32);
    }
    Ok(id.into())
}

fn is_array(m: &mut Machine, value: Value) -> Flow {
    Ok(match &value {
        Value::Object(id) => array::is_array(m, *id).into(),
        _ if value.has_alternatives() => return m.split(&value, &mut is_array),
        Value::Unknown(unknown) if super::globals::is_class(unknown) => false.into(),
        Value::Unknown(unknown) if matches!(unknown.ty, Type::Any | Type::Defined) => {
            unknown.derive(Type::Bool)
        }
        _ => false.into(),
    })
}

fn insert(m: &mut Machine, id: ObjectId, a: Arguments, position: usize) -> Flow {
    let Some(items) = m.heap.edit(id).list_mut() else { return Ok(a.this) };
    let position = position.min(items.len());
    let work = a.positional.len() + (items.len() - position) / 16;
    items.splice(position..position, a.positional);
    let length = array::length_of(items);
    if items.len() > crate::engine::limits::LIST_ITEMS {
        m.reserve_items(usize::MAX)?;
    }
    m.spend(work)?;
    Ok(length)
}

fn remove(m: &mut Machine, id: ObjectId, first: bool) -> Flow {
    let Some(items) = m.heap.edit(id).list_mut().filter(|items| !items.is_empty()) else {
        return Ok(Value::Undefined);
    };
    let last = items.len() - 1;
    let position = if first { 0 } else { last };
    let Value::Maybe(maybe) = items[position].clone() else {
        let removed = items.remove(position);
        m.spend((last - position) / 16)?;
        return Ok(removed);
    };
    // If that entry was never there, the next has gone instead, and so on up to a certain one.
    let mut candidates = Vec::new();
    let mut is_certain = false;
    for step in 0..=last {
        let entry = &mut items[if first { step } else { last - step }];
        candidates.push(entry.clone());
        is_certain = !matches!(entry, Value::Maybe(_));
        if is_certain {
            *entry = entry.clone().maybe(&maybe.guard);
            break;
        }
    }
    // An unknown entry stands for any number.
    if maybe.value.doubt().is_none() {
        items.remove(position);
    }
    candidates.extend((!is_certain).then_some(Value::Undefined));
    Ok(m.any_of(candidates, &maybe.guard))
}

fn slice(m: &mut Machine, a: Arguments) -> Flow {
    let items = known!(read(m, &a.this), Defined);
    let bounds = (integer_or(m, a.get(0), 0.0)?, integer_or(m, a.get(1), f64::INFINITY)?);
    check_species(m, Arguments::new(Value::Undefined, [a.this]))?;
    let in_doubt = |cause| items.iter().map(|item| item.clone().maybe(cause)).collect();
    let cut = match &bounds {
        (Ok(start), Ok(end)) => {
            let from = clamp(*start, items.len());
            let to = clamp(*end, items.len());
            let is_open_ended = *start >= 0.0 && end.is_infinite() && *end > 0.0;
            let counted = if is_open_ended { &items[..from] } else { &items[..] };
            array::gap_in(counted).map_or_else(|| items[from..to.max(from)].to_vec(), in_doubt)
        }
        (Err(unknown), _) | (_, Err(unknown)) => in_doubt(&unknown.cause),
    };
    Ok(with_holes(m, cut))
}

fn splice(m: &mut Machine, id: ObjectId, a: Arguments) -> Flow {
    let default_count = if a.positional.len() == 1 { f64::INFINITY } else { 0.0 };
    let bounds = (integer_or(m, a.get(0), 0.0)?, integer_or(m, a.get(1), default_count)?);
    check_species(m, Arguments::new(Value::Undefined, [a.this.clone()]))?;
    let added = a.positional.iter().skip(2).cloned();
    m.spend(m.heap[id].list().map_or(0, Vec::len) / 8)?;
    let Some(items) = m.heap.edit(id).list_mut() else { return Ok(a.this) };
    let doubt = match bounds {
        (Ok(start), Ok(count)) => {
            let from = clamp(start, items.len());
            let to = from + (count.max(0.0) as usize).min(items.len() - from);
            let is_whole = to - from == items.len() || start == 0.0 && to == 0;
            match array::gap_in(items).filter(|_| !is_whole) {
                Some(cause) => cause.clone(),
                None => {
                    let removed = items.splice(from..to, added).collect();
                    return Ok(object::new_array(m, removed).into());
                }
            }
        }
        (Err(unknown), _) | (_, Err(unknown)) => unknown.cause.clone(),
    };
    items.iter_mut().for_each(|item| *item = item.clone().maybe(&doubt));
    let removed = items.clone();
    items.extend(added);
    Ok(object::new_array(m, removed).into())
}

fn join(m: &mut Machine, a: Arguments) -> Flow {
    let items = known!(read(m, &a.this), Text);
    let separator = match a.get(0) {
        Value::Undefined => ",".into(),
        given => convert::concatenate(m, &[given])?,
    };
    let mut pieces = Vec::new();
    for (position, item) in items.iter().enumerate() {
        // The separator beside an entry that may be absent may be absent too.
        let is_beside_gap = array::gap_in(&items[position.saturating_sub(1)..=position]).is_some();
        pieces.extend((position > 0 && !is_beside_gap).then(|| separator.clone()));
        pieces.extend((!item.is_nullish() && !cursor::is_hole(m, item)).then(|| item.clone()));
    }
    m.deeper(|m| convert::concatenate(m, &pieces))
}

/// `indexOf` or `includes`.
fn search(m: &mut Machine, a: &Arguments, wants_position: bool) -> Flow {
    let mut items = known!(read(m, &a.this), Any);
    let wanted = a.get(0);
    let start = if items.is_empty() { 0.0 } else { known!(integer_or(m, a.get(1), 0.0), Any) };
    // Turning the start into a number may have changed the items, though not their count.
    if a.get(1).as_object().is_some() {
        let length = items.len();
        items = known!(read(m, &a.this), Any);
        items.truncate(length);
    }
    let start = clamp(start, items.len());
    let mut doubt = None;
    let mut shifted = array::gap_in(&items[..start]);
    for (position, item) in items.iter().enumerate().skip(start) {
        let guard = array::gap_in(std::slice::from_ref(item));
        shifted = shifted.or(guard);
        let value = match cursor::is_hole(m, item) {
            true if wants_position => continue,
            true => &Value::Undefined,
            false => item.inner(),
        };
        // `includes` finds NaN, which equals nothing.
        let same = match !wants_position && value.is(&wanted) {
            true => true.into(),
            false => operators::strict_equal(m, value.clone(), wanted.clone())?,
        };
        match (same, guard) {
            (Value::Bool(true), None) if !wants_position => return Ok(true.into()),
            (Value::Bool(true), None) if doubt.is_none() && shifted.is_none() => {
                return Ok(Value::Float(position as f64));
            }
            (Value::Bool(true), _) => doubt = doubt.or(shifted.cloned()),
            (Value::Unknown(unknown), _) => doubt = doubt.or(Some(unknown.cause.clone())),
            _ => {}
        }
    }
    Ok(match (doubt, wants_position) {
        (Some(cause), true) => Unknown::new(cause, Type::Number).into(),
        (Some(cause), false) => Unknown::new(cause, Type::Bool).into(),
        (None, true) => Value::Float(-1.0),
        (None, false) => false.into(),
    })
}
