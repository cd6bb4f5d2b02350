//! Finds the method that a call means, from the value that it is called on.

use super::calls::call_member;
use super::text_types::{self, TextType};
use super::values::{Class, Presence, Values};
use super::{Rust, Special, coerce, copies, inference, iteration, operators, places, unmodelled};
use crate::Machine;
use crate::builtins::{lists, maps, strings, text};
use crate::engine::{Flow, Hint, Kind, Language, Type, Unknown, Value};
use crate::libraries::strum;
use crate::project::item::Item;
use crate::project::types::Ty;

/// Methods that give what they are called on, as far as evaluation can tell.
const TRANSPARENT: &[&str] = &[
    "as_ref",
    "as_deref",
    "borrow",
    "into_owned",
    "as_slice",
    "into_boxed_str",
    "into_boxed_slice",
    "boxed",
    "fuse",
    "peekable",
    "instrument",
    "in_current_span",
    "copied",
    "leak",
    "into_future",
];
/// Methods of `Option` and `Result` that change nothing, and so can be tried on any unknown.
const OF_ANY_OUTCOME: &[&str] = &[
    "unwrap",
    "expect",
    "unwrap_or",
    "unwrap_or_else",
    "unwrap_or_default",
    "map",
    "and_then",
    "ok",
    "ok_or",
    "ok_or_else",
    "or",
    "or_else",
    "map_err",
    "map_or",
    "map_or_else",
    "context",
    "with_context",
    "wrap_err",
    "wrap_err_with",
    "inspect_err",
    "is_some",
    "is_none",
    "is_ok",
    "is_err",
    "is_some_and",
    "is_ok_and",
];

/// One call of a built-in method. Nothing here is a reference but `place`, and what is pushed onto
/// a list.
pub struct Call<'a> {
    pub name: &'a str,
    pub this: Value,
    /// What the method was called on, to write to.
    pub place: Value,
    pub values: Vec<Value>,
    pub types: &'a [Ty],
}

impl Call<'_> {
    pub fn get(&self, position: usize) -> Value {
        self.values.get(position).cloned().unwrap_or_default()
    }
}

pub fn call_method(
    m: &mut Machine,
    place: Value,
    name: &str,
    values: Vec<Value>,
    types: &[Ty],
) -> Flow {
    m.spend(1)?;
    if places::is_in_doubt(m, &place) {
        return places::narrow(m, &place, &mut |m, place| {
            call_method(m, place, name, values.clone(), types)
        });
    }
    let is_lent = places::is_lent(m, &place);
    let mut place = place;
    for _ in 0..places::MOST_DEREFS {
        let this = m.read(place.clone());
        if iteration::needs_order(m, &this, name) {
            let cause = iteration::shuffled_cause(m);
            let unknown = unmodelled::call_method(m, &place, name, &values)?;
            return Ok(unknown
                .as_unknown()
                .map_or(unknown.clone(), |it| Unknown::new(cause, it.ty).into()));
        }
        let mut result = None;
        let mut run = |m: &mut Machine| {
            result = dispatch(m, &place, this.clone(), name, &values, types)?;
            Ok(result.clone().unwrap_or_default())
        };
        if m.as_list(&this).is_some() || m.is_map(&this) {
            iteration::around_method(m, &this, name, &values, &mut run)?;
        } else {
            run(m)?;
        }
        if let Some(result) = result {
            return Ok(result);
        }
        let Some(target) = places::dereference(m, &this)? else { break };
        place = if is_lent { places::temporary(m, target) } else { target };
    }
    unmodelled::call_method(m, &place, name, &values)
}

fn dispatch(
    m: &mut Machine,
    place: &Value,
    mut this: Value,
    name: &str,
    values: &[Value],
    types: &[Ty],
) -> Flow<Option<Value>> {
    let program = m.program();
    let own = m.type_of(&this);
    let declared =
        |m: &mut Machine, ty: &Ty, is_wanted: &dyn Fn(&Item) -> bool| -> Flow<Option<Value>> {
            let fits = |item: &Item| {
                item.takes_self()
                    && (item.is_model || item.parameters().count() == values.len() + 1)
            };
            let member = program.find_member(ty, name, None, &|item| fits(item) && is_wanted(item));
            let arguments = || std::iter::once(place).chain(values).cloned().collect();
            member.map(|member| call_member(m, &member, arguments(), types)).transpose()
        };
    if own.declared().is_some() {
        if let Some(result) = declared(m, &own, &|_| true)? {
            return Ok(Some(result));
        }
        if let Some(result) = (name == "as_ref").then(|| strum::name(m, &this)).flatten() {
            return Ok(Some(result));
        }
    }
    if m.is_untyped_default(&this) && !matches!(name, "into" | "clone") {
        this = match name {
            "iter" | "into_iter" | "len" | "is_empty" | "contains" | "contains_key" | "get" => {
                m.list(Vec::new())
            }
            "push" => {
                let list = m.list(Vec::new());
                places::assign(m, place, list.clone())?;
                list
            }
            "trim" | "split" | "to_lowercase" | "as_str" | "starts_with" => "".into(),
            _ => return Ok(None),
        };
    }
    if let ("unwrap_or", [default]) = (name, values)
        && let Some(parsed) = inference::parsed_or(m, &this, default)
    {
        return Ok(Some(parsed));
    }
    let keeps_references = name == "push" && m.as_list(&this).is_some();
    let mut read: Vec<Value> = values
        .iter()
        .map(|value| if keeps_references { value.clone() } else { m.read(value.clone()) })
        .collect();
    if let Some(key) = read.first_mut().filter(|_| m.is_map(&this))
        && matches!(m.special(key), Some(Special::Converting(_) | Special::Parsed(_)))
    {
        *key = m.unmodelled("a key of an inferred type");
    }
    let call = Call { name, this: this.clone(), place: place.clone(), values: read, types };
    let builtin = match this.as_object().map(|id| &m.heap[id].kind) {
        Some(Kind::List(_) | Kind::Special(Special::Range(..))) => lists::call(m, &call)?,
        Some(Kind::Map(_)) => maps::call(m, &call)?,
        _ if own.builtin() == "String" => strings::call(m, &call)?,
        _ => None,
    };
    if let Some(result) = builtin.map_or_else(|| universal(m, &call), |result| Ok(Some(result)))? {
        return Ok(Some(result));
    }
    let is_outcome = this.as_unknown().is_some_and(|unknown| match unknown.hint {
        Hint::Candidate(id) => m.class(&id.into()) == Some(Class::Present),
        _ => matches!(m.outcome(&this), Presence::Absent(_)),
    });
    let owners: &[&str] = match &this {
        _ if own.declared().is_some() => &[],
        Value::Unknown(unknown) if unknown.ty == Type::Bool => &["bool"],
        Value::Unknown(_) if is_outcome || OF_ANY_OUTCOME.contains(&name) => &["Option"],
        Value::Unknown(_) => &[],
        // A text stands for `Some` of itself too, but has a `replace` of its own.
        Value::Str(_) if name == "replace" => &["String"],
        Value::Str(_) => &["String", "Value", "Option"],
        Value::Object(_) if matches!(m.special(&this), Some(Special::Range(..))) => &["Vec"],
        Value::Object(_) if own.builtin() == "HashSet" => &["HashSet"],
        _ => &[own.builtin(), "Value"],
    };
    for owner in owners {
        if let Some(result) = declared(m, &program.builtin(owner), &|_| true)? {
            return Ok(Some(result));
        }
    }
    // A trait of the package's own may extend the type that the unknown has.
    if this.doubt().is_some() || own.declared().is_some() {
        Ok(None)
    } else {
        declared(m, &own, &|item| !item.is_model)
    }
}

fn universal(m: &mut Machine, call: &Call) -> Flow<Option<Value>> {
    let this = call.this.clone();
    let is_declared = m.instance(&this).is_some();
    Ok(Some(match (call.name, call.values.len()) {
        ("clone" | "to_owned" | "cloned", 0) => copies::clone(m, &this)?,
        ("to_vec", 0) => copies::clone(m, &this).map(|copy| copies::to_vector(m, copy))?,
        ("clone_from", 1) => {
            let copy = copies::clone(m, &call.get(0))?;
            places::assign(m, &call.place, copy).map(|()| Value::Undefined)?
        }
        ("by_ref", 0) if m.as_list(&this).is_none() => this,
        ("to_path_buf" | "as_path", 0) => text_types::typed(m, this, TextType::Path),
        ("as_bytes" | "into_bytes", 0) => text_types::typed(m, this, TextType::Bytes),
        ("into", 0) if coerce::has_conversions(m, &this) => {
            m.new_special(Special::Converting(this))
        }
        ("into", 0) => {
            copies::note_pointed(m, &this);
            copies::to_vector(m, this)
        }
        ("deref", 0) if !is_declared => this,
        ("to_string", 0) => text::display(m, &this)?,
        ("as_mut" | "to_mut" | "as_mut_slice", 0) if m.class(&this) != Some(Class::Present) => {
            call.place.clone()
        }
        ("eq", 1) => operators::equals(m, this, call.get(0))?,
        ("ne", 1) => operators::equals(m, this, call.get(0)).and_then(|equal| m.negate(equal))?,
        ("block_on" | "run_until", 1..) => Rust::await_value(m, call.get(call.values.len() - 1))?,
        ("iter" | "into_iter", 0) if !is_declared => m.items(&this).map(|items| m.list(items))?,
        (name, _) if TRANSPARENT.contains(&name) => this,
        _ => return Ok(operators::numeric_method(m, call)),
    }))
}
