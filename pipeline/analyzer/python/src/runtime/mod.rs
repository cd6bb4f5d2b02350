//! Python's semantics, for one run.

pub mod attributes;
pub mod calls;
pub mod classes;
pub mod compare;
pub mod errors;
pub mod functions;
pub mod imports;
pub mod iteration;
pub mod objects;
pub mod operators;
pub mod subscripts;
pub mod unknowns;
pub mod variables;

use std::rc::Rc;

pub use crate::builtins::boot;
use objects::{DICT, LIST, Special, TUPLE};
use rustc_hash::FxHashMap;

use crate::M;
use crate::builtins::dicts;
use crate::engine::{
    Arguments, Flow, Kind, Language, Native, ObjectId, Str, Type, Unknown, Value, View, cause,
};
use crate::lower::Definition;
use crate::project::{Absence, Project, paths};

/// Built-ins that call one another (comparing nested lists, importing) nest no deeper than this.
const NATIVE_DEPTH: u32 = 500;

/// Native functions or methods by name.
pub type Table = &'static [(&'static str, Native<Python>)];

pub struct Python {
    pub project: Rc<Project>,
    /// The last thing that a model said its version lacks.
    pub absence: Option<Absence>,
    descriptors: attributes::Descriptors,
    /// What the `try` statements now running would catch.
    pub catches: errors::Catches,
    depth: u32,
    /// The views of each dictionary that still show what it holds.
    pub views: FxHashMap<ObjectId, Vec<ObjectId>>,
}

impl Python {
    pub fn new(project: Rc<Project>) -> Self {
        Python {
            project,
            absence: None,
            descriptors: Default::default(),
            catches: Default::default(),
            depth: 0,
            views: Default::default(),
        }
    }
}

pub fn deeper(m: &mut M, run: impl FnOnce(&mut M) -> Flow) -> Flow {
    m.spend(1)?;
    if m.runtime.depth >= NATIVE_DEPTH {
        return Ok(variables::skip(m, cause::LIMIT, "a value is circular or nests too deeply"));
    }
    m.runtime.depth += 1;
    let result = run(m);
    m.runtime.depth -= 1;
    result
}

pub fn unmodelled(m: &M, what: &str) -> Value {
    m.unknown(cause::UNMODELLED_FEATURE, format!("{what} is not modelled"))
}

impl Language for Python {
    type Special = Special;
    type Signature = Rc<Definition>;
    const HAS_INTEGERS: bool = true;

    fn truth(m: &mut M, value: &Value) -> Flow {
        compare::truth(m, value)
    }

    #[inline]
    fn member(m: &mut M, object: Value, key: &Str) -> Flow {
        attributes::get(m, object, key)
    }

    #[inline]
    fn call(m: &mut M, callee: Value, arguments: Arguments) -> Flow {
        calls::call(m, callee, arguments)
    }

    #[inline]
    fn call_method(m: &mut M, name: &Str, arguments: Arguments) -> Flow {
        calls::call_method(m, name, arguments)
    }

    fn items(m: &mut M, iterable: &Value) -> Flow<Vec<Value>> {
        iteration::items(m, iterable)
    }

    fn await_value(m: &mut M, value: Value) -> Flow {
        calls::await_value(m, value)
    }

    fn view(m: &mut M, object: ObjectId) -> Flow<View> {
        Ok(match &m.heap[object].kind {
            Kind::Special(Special::Keywords(dict)) => {
                let dict = *dict;
                View::Record(dicts::fields(m, dict), dicts::doubt(m, dict))
            }
            Kind::Special(Special::Boxed(value)) => View::Other(for_wire(m, "", value.clone())),
            Kind::List(items) => {
                View::List(items.iter().map(|item| for_wire(m, "", item.clone())).collect())
            }
            _ if objects::is_instance(m, &object.into(), DICT) => {
                let fields = dicts::fields(m, object).into_iter();
                let fields = fields
                    .map(|(key, value)| (for_wire(m, &key, value), key))
                    .map(|(value, key)| (key, value));
                View::Record(fields.collect(), dicts::doubt(m, object))
            }
            _ => {
                let class = objects::class_name(m, &object.into());
                View::Other(unmodelled(m, &format!("the JSON form of a `{class}`")))
            }
        })
    }

    fn new_list(m: &mut M, items: Vec<Value>) -> Value {
        objects::new_sequence(m, LIST, items)
    }

    fn new_record(m: &mut M, fields: Vec<(Str, Value)>) -> Value {
        objects::new_record(m, fields)
    }

    fn is_data(m: &M, object: ObjectId) -> bool {
        let object = &m.heap[object];
        matches!(object.kind, Kind::List(_) | Kind::Map(_))
            && object.parent.is_some_and(objects::is_core)
    }

    fn describe_error(m: &mut M, error: &Value) -> String {
        errors::describe(m, error)
    }
}

/// Folders, and the order of a set's items, differ between machines, so they must not pass for
/// known.
fn for_wire(m: &M, key: &str, value: Value) -> Value {
    match &value {
        Value::Str(text) if !text.is_ascii() && paths::mentions_folder(text) => Unknown::sketched(
            m.cause(cause::MACHINE_STATE, "holds a folder or address of the machine"),
            &paths::hide_folders(text),
        ),
        Value::Maybe(maybe) => for_wire(m, key, maybe.value.clone()).maybe(&maybe.guard),
        Value::Object(id) if !matches!(key, "enum" | "required" | "tags") => match &m.heap[*id] {
            list if matches!(list.parent, Some(LIST | TUPLE)) => {
                list.open.clone().map_or(value, |cause| Unknown::new(cause, Type::Defined).into())
            }
            _ => value,
        },
        _ => value,
    }
}
