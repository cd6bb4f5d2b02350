//! What code without a model can reach. `models/summaries.toml` says where it does less.
//!
//! It can change only what it is lent with `&mut`, and the cells that it can get at.

use std::rc::Rc;
use std::sync::LazyLock;

use super::calls::Callable;
use super::values::{Class, Values};
use super::{Special, places, tasks};
use crate::Machine;
use crate::engine::summary::{Changes, Effect};
use crate::engine::{
    Arguments, Cause, Exposure, Flow, Hint, Kind, ObjectId, Summaries, Type, Unknown, Value,
};
use crate::libraries::{catalog, web};
use crate::project::item::Item;
use crate::project::names::{Definition, Namespace, Path};
use crate::project::types::Member;

pub static SUMMARIES: LazyLock<Summaries> =
    LazyLock::new(|| Summaries::parse(&catalog::file("summaries.toml").unwrap_or_default()));

/// Calls a function. `values` start with the receiver, if there is one that is known.
pub fn call(m: &mut Machine, callee: &Value, values: &[Value]) -> Flow {
    m.runtime.outside_contacts += 1;
    let unknown = || Rc::new(Unknown::new(m.cause_from(callee, "this call"), Type::Any));
    let callee = callee.as_unknown().cloned().unwrap_or_else(unknown);
    web::note_call(m, &callee, values);
    let summary = m.summary_of(&callee);
    let held = values.iter().map(|value| m.read(value.clone()));
    let held = Arguments::new(Value::Undefined, held);
    // What a receiver brings along is in the callee's origins.
    let is_method = callee.library_path().is_some_and(|path| path.contains('.'));
    let is_unknown = held.get(0).doubt().is_some();
    let sent = held.positional.iter().skip(usize::from(is_method && is_unknown)).cloned();
    let result =
        m.call_reaching(&callee, summary, &Arguments::new(Value::Undefined, sent), &held)?;
    for value in values.iter().filter(|value| places::is_lent(m, value)).collect::<Vec<_>>() {
        places::forget_place(m, value, &callee.cause)?;
    }
    if summary.effect == Some(Effect::Serve) {
        return Ok(tasks::endless(m));
    }
    Ok(result)
}

/// Calls a method that no source and no model has.
pub fn call_method(m: &mut Machine, place: &Value, name: &str, values: &[Value]) -> Flow {
    let this = m.read(place.clone());
    if tasks::is_endless(m, &this) {
        return Ok(this);
    }
    let callee = match &this {
        Value::Unknown(owner) if owner.library_path().is_some() => owner.part(&format!(".{name}")),
        _ => {
            let model =
                m.instance(&this).map(|own| m.program().module(own.item.module).owner.clone());
            let library = model.filter(|owner| owner.manifest.is_none());
            let library = library.as_ref().map_or("std", |owner| &owner.name);
            let cause = m.cause_from(&this, &format!("the method `{name}`"));
            let hint = Hint::Member(format!("{library}::self.{name}").into());
            let origins = this.as_unknown().map(|it| it.origins.clone()).unwrap_or_default();
            Unknown { hint, origins, ..Unknown::new(cause, Type::Any) }
        }
    };
    let only_reads = m.summary_of(&callee).changes == Changes::Nothing;
    let is_foreign =
        this.as_unknown().is_some_and(|it| it.library_path().is_some() && it.ty != Type::Text);
    let receiver = if only_reads || is_foreign { this } else { place.clone() };
    let result = call(m, &callee.into(), &[&[receiver], values].concat())?;
    // What the standard library gives is none of its own things, with summaries of their own.
    Ok(match &result {
        Value::Unknown(given) if !is_foreign => given.derive(given.ty),
        _ => result,
    })
}

/// A model's value that changes behind a shared reference.
pub fn is_cell(m: &Machine, id: ObjectId) -> bool {
    let is_marked = |item: &Item| item.is_model && item.attributes.has("cell");
    m.class(&id.into()) == Some(Class::SharedMap)
        || m.instance(&id.into()).is_some_and(|own| is_marked(&own.item))
}

pub fn exposure(m: &Machine, id: ObjectId) -> Exposure {
    match &m.heap[id].kind {
        Kind::Closure(..)
        | Kind::Special(Special::Callable(Callable::Function(..) | Callable::Bound(..)))
        | Kind::Special(Special::Future(..)) => Exposure::Callable,
        Kind::Special(Special::Reference(_)) => Exposure::Mutable,
        _ if is_cell(m, id) => Exposure::Mutable,
        _ => Exposure::Immutable,
    }
}

pub fn forget(m: &mut Machine, id: ObjectId, cause: &Rc<Cause>) {
    if places::is_lent(m, &id.into()) {
        // Only a limit can end this, and the next step meets it again.
        places::forget_place(m, &id.into(), cause).ok();
    } else {
        places::forget(m, &id.into(), cause);
    }
}

/// The methods with which the package implements the traits of crates without a model.
pub fn methods(m: &mut Machine, id: ObjectId) -> Vec<Value> {
    let program = m.program();
    let Some(own) = m.instance(&id.into()).filter(|own| !own.item.is_model) else {
        return Vec::new();
    };
    let is_foreign = |block: &Rc<Item>| {
        let path = block.syntax.field("trait").map(Path::read).unwrap_or_default();
        let meant = program.resolve(block.module, &path.names(), Namespace::Types);
        let home = |path: &str| path.split_once("::").map(|(home, _)| home.to_owned());
        matches!(meant, Some((Definition::Unmodelled(path), _))
            if home(&path).is_some_and(|home| home != "serde" && catalog::model(&home).is_none()))
    };
    let mut blocks: Vec<Rc<Item>> = program.by_trait.borrow().values().flatten().cloned().collect();
    blocks.retain(|block| {
        !block.is_model
            && block.syntax.field("type").is_some_and(|ty| ty.last_name() == own.item.name)
    });
    blocks.retain(is_foreign);
    blocks.sort_by_key(|block| block.syntax.place().offset);
    let members = blocks.iter().flat_map(|block| &block.members).filter(|item| item.takes_self());
    let bind = |item: &Rc<Item>| {
        let member =
            Member { item: item.clone(), bindings: own.ty.bindings(), may_be_overridden: false };
        m.new_special(Special::Callable(Callable::Bound(member, id.into())))
    };
    members.map(bind).collect()
}

/// When a value is dropped is not followed, so its `Drop` may run at any time.
pub fn note_constructed(m: &mut Machine, value: &Value) -> Flow<()> {
    let Some(own) = m.instance(value).filter(|own| !own.item.is_model) else { return Ok(()) };
    let Some(member) = m.program().find_member(&own.ty, "drop", Some("Drop"), &|_| true) else {
        return Ok(());
    };
    let drop = m.new_special(Special::Callable(Callable::Bound(member, value.clone())));
    m.call_any_time(&drop, "depends on when a value is dropped")
}
