//! The built-in iterators, which read their source as it is at each step.

use super::generator::Step;
use super::object::{array, set_slot, slot};
use super::{Special, convert, object};
use crate::Machine;
use crate::engine::{Flow, Kind, ObjectId, Type, Unknown, Value, cause};

/// An object that is no list is not walked past so many positions.
const MOST_POSITIONS: f64 = 20_000.0;

#[derive(Clone, Copy)]
pub struct Cursor {
    pub source: ObjectId,
    pub form: Form,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    Keys,
    Values,
    Entries,
    /// For the array methods: so many positions, with a mark for each hole.
    Elements(usize),
}

pub fn new(m: &mut Machine, source: ObjectId, form: Form) -> Value {
    let cursor = Special::Cursor(Cursor { source, form });
    m.allocate(Some(m.runtime.prototypes.cursor), Kind::Special(cursor)).into()
}

pub fn over(m: &mut Machine, items: Vec<Value>) -> Value {
    let source = object::new_array(m, items);
    new(m, source, Form::Values)
}

pub fn as_cursor(m: &Machine, value: &Value) -> Option<(ObjectId, Cursor)> {
    match m.heap[value.as_object()?].kind {
        Kind::Special(Special::Cursor(cursor)) => Some((value.as_object()?, cursor)),
        _ => None,
    }
}

/// The `length` of an array or of anything like one.
pub fn length_of(m: &mut Machine, source: ObjectId) -> convert::Known<usize> {
    if let Some(items) = m.heap[source].list() {
        return Ok(Ok(items.len()));
    }
    let length = object::get(m, &source.into(), &m.runtime.keys.length.clone())?;
    Ok(convert::to_number(m, &length)?.and_then(|length| {
        let reason = "an object that is like an array is too long";
        match length > MOST_POSITIONS {
            true => {
                let cause = m.cause(cause::LIMIT, reason);
                m.may_fail(&cause);
                Err(Unknown::new(cause, Type::Number).into())
            }
            false => Ok(length as usize),
        }
    }))
}

/// The element at a position, or the mark of a hole.
#[inline]
pub fn element(m: &mut Machine, source: ObjectId, position: usize) -> Flow {
    if let Some(item) = m.heap[source].list().and_then(|items| items.get(position)) {
        return Ok(item.clone());
    }
    let key = Value::Float(position as f64);
    match object::has(m, &source.into(), &key, true)? {
        Value::Bool(false) => Ok(Value::Symbol(m.runtime.keys.hole.clone())),
        _ => object::get_computed(m, source.into(), key),
    }
}

pub fn is_hole(m: &Machine, element: &Value) -> bool {
    matches!(element, Value::Symbol(mark) if mark.is(&m.runtime.keys.hole))
}

pub fn step(m: &mut Machine, id: ObjectId, cursor: Cursor) -> Flow<Step> {
    let key = m.runtime.keys.position.clone();
    let position = slot(m, id, &key).unwrap_or(Value::Float(0.0));
    let found = match (array::number_index(&position), position.doubt()) {
        (Some(position), _) if m.heap[cursor.source].map().is_some() => {
            Ok(entry_of_map(m, id, cursor.source, position))
        }
        (Some(position), _) => item_of_array(m, cursor, position)?,
        (None, Some(cause)) => Err(cause.clone()),
        (None, None) => return Ok(Step::Done(Value::Undefined)),
    };
    let (index, item) = match found {
        Ok(Some(found)) => found,
        Ok(None) => {
            set_slot(m, id, &key, Value::Null);
            return Ok(Step::Done(Value::Undefined));
        }
        Err(cause) => {
            let anything = || Value::from(Unknown::new(cause.clone(), Type::Any));
            set_slot(m, id, &key, anything());
            let any = m.read_anywhere(cursor.source, Some(anything()), &cause);
            return Ok(Step::Item(shaped(m, cursor.form, anything(), any).another().maybe(&cause)));
        }
    };
    if let Value::Float(position) = position {
        set_slot(m, id, &key, Value::Float(position + 1.0));
    }
    let entry = shaped(m, cursor.form, index, item.inner().clone());
    Ok(Step::Item(if let Value::Maybe(maybe) = item { entry.maybe(&maybe.guard) } else { entry }))
}

pub fn shaped(m: &mut Machine, form: Form, key: Value, value: Value) -> Value {
    match form {
        Form::Keys => key,
        Form::Entries => object::new_array(m, vec![key, value]).into(),
        Form::Values | Form::Elements(_) => value,
    }
}

type Found = Result<Option<(Value, Value)>, std::rc::Rc<crate::engine::Cause>>;

fn item_of_array(m: &mut Machine, cursor: Cursor, position: usize) -> Flow<Found> {
    let length = match cursor.form {
        Form::Elements(length) => length,
        _ => match length_of(m, cursor.source)? {
            Ok(length) => length,
            Err(unknown) => return Ok(Err(unknown.cause.clone())),
        },
    };
    if position >= length {
        return Ok(Ok(None));
    }
    let before = m.heap[cursor.source].list().and_then(|items| items.get(..position));
    let gap = before.filter(|_| cursor.form != Form::Values).and_then(array::gap_in);
    let index = gap
        .map_or(Value::Float(position as f64), |it| Unknown::new(it.clone(), Type::Number).into());
    let item = match element(m, cursor.source, position)? {
        hole if is_hole(m, &hole) && !matches!(cursor.form, Form::Elements(_)) => Value::Undefined,
        item => item,
    };
    Ok(Ok(Some((index, item))))
}

/// Goes on after the entry that was given last. If that has been deleted, the next is in its place.
fn entry_of_map(
    m: &mut Machine,
    id: ObjectId,
    source: ObjectId,
    position: usize,
) -> Option<(Value, Value)> {
    let keys = m.runtime.keys.clone();
    let map = m.heap[source].map()?;
    let given = slot(m, id, &keys.run).and_then(|it| it.as_object());
    let earlier = given.and_then(|given| m.heap[given].list()).map_or(&[][..], Vec::as_slice);
    let mut kept =
        earlier.iter().rev().filter_map(|key| map.get_index_of(&crate::engine::Key::of(key)));
    let next = kept.find(|index| *index < position).map_or(0, |index| index + 1);
    let entry = map.get_index(next).map(|(_, entry)| entry.clone());
    let is_rest_unknown =
        m.heap[source].open.clone().filter(|_| entry.is_none() && earlier.len() == position);
    if let Some(cause) = is_rest_unknown {
        return Some((Unknown::new(cause.clone(), Type::Any).into(), Value::any_entries(&cause)));
    }
    let entry = entry?;
    let given = given.unwrap_or_else(|| m.allocate(None, Kind::List(Vec::new())));
    m.heap.edit(given).list_mut()?.push(entry.0.clone());
    if position == 0 {
        set_slot(m, id, &keys.run, given.into());
    }
    Some(entry)
}
