//! Finds the method that a call means, from the value that it is called on.

use super::calls::{self, call_member};
use super::text_types::{self, TextType};
use super::values::{Class, Presence, Values};
use super::{Rust, Special, coerce, copies, operators, places};
use crate::Machine;
use crate::builtins::{lists, maps, strings, text};
use crate::engine::{Flow, Hint, Kind, Language, Type, Value};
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
/// Methods that call a function, which may change what it has captured.
const VISITING: &[&str] = &[
    "for_each",
    "try_for_each",
    "filter_map",
    "flat_map",
    "fold",
    "try_fold",
    "inspect",
    "then",
    "scan",
    "with",
    "with_borrow_mut",
    "scope",
    "in_scope",
    "and_modify",
    "tap",
    "tap_mut",
    "pipe",
    "rcu",
    "update",
    "modify",
    "send_modify",
    "get_or_init",
    "par_for_each",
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
    let mut place = place;
    for _ in 0..places::MOST_DEREFS {
        let this = m.read(place.clone());
        if let Some(result) = dispatch(m, &place, this.clone(), name, &values, types)? {
            return Ok(result);
        }
        let Some(target) = places::dereference(m, &this)? else { break };
        place = target;
    }
    without_model(m, &place, name, &values)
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
    let keeps_references = name == "push" && m.as_list(&this).is_some();
    let read = values
        .iter()
        .map(|value| if keeps_references { value.clone() } else { m.read(value.clone()) })
        .collect();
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
        ("into", 0) => copies::to_vector(m, this),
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

/// What the method might have changed becomes unknown, unless the value is of the package's own
/// type.
fn without_model(m: &mut Machine, place: &Value, name: &str, values: &[Value]) -> Flow {
    let this = m.read(place.clone());
    let unknown = m.unknown_from(&this, Type::Any, &format!("the method `{name}`"));
    if let Some(cause) = unknown.doubt().filter(|_| VISITING.contains(&name)) {
        let visitor = values.last().cloned().unwrap_or_default();
        m.perhaps(cause, &mut |m| {
            calls::call(m, &visitor, vec![unknown.clone(), unknown.clone()])
        })?;
    }
    let only_reads =
        ["to_", "as_", "is_", "into_", "get"].iter().any(|start| name.starts_with(start));
    let only_reads = only_reads && !name.contains("mut") && !name.contains("insert");
    let is_text = this.as_unknown().is_some_and(|unknown| unknown.ty == Type::Text)
        || this.as_str().is_some();
    let is_replaced = name.ends_with("_assign")
        || m.class(&this) == Some(Class::Present) && name.starts_with("take");
    if is_replaced
        || is_text
            && (strings::MUTATING.contains(&name)
                || name.starts_with("sort")
                || name.ends_with("_mut"))
        || (matches!(this, Value::Null) || m.special(&this).is_some()) && !only_reads
    {
        places::assign(m, place, unknown.clone())?;
    } else if !only_reads && m.instance(&this).is_none_or(|instance| instance.item.is_model) {
        places::forget(m, &this, &unknown);
    }
    calls::call_unmodelled(m, &unknown, name, values)
}
