//! Python's semantics, for one run.

/// Returns the result of an operation for each alternative, if the variable has any.
macro_rules! split {
    ($m:ident, $value:ident => $operation:expr) => {
        if $value.has_alternatives() {
            return $m.split(&$value, &mut |$m, $value| $operation);
        }
    };
}
pub(crate) use split;

pub mod attributes;
pub mod calls;
pub mod classes;
pub mod compare;
pub mod cursors;
pub mod errors;
pub mod escape;
pub mod functions;
pub mod generators;
pub mod imports;
pub mod iteration;
pub mod membership;
pub mod objects;
pub mod operators;
pub mod subscripts;
pub mod tasks;
pub mod unknowns;
pub mod variables;

use std::rc::Rc;

use objects::{DICT, LIST, Special, TUPLE};
use rustc_hash::FxHashMap;

use crate::M;
use crate::builtins::{dicts, numbers};
use crate::engine::{
    Arguments, Cause, Exposure, Flow, Kind, Language, Native, ObjectId, Origin, Outline, Place,
    Str, Summaries, Type, Unknown, Value, View, cause,
};
use crate::lower::Definition;
use crate::project::{Absence, Project, paths};

/// Built-ins that call one another (comparing nested lists, importing) nest no deeper than this.
const NATIVE_DEPTH: u32 = 500;

/// Native functions or methods by name.
pub type Table = &'static [(&'static str, Native<Python>)];

#[derive(Clone)]
pub struct Python {
    pub project: Rc<Project>,
    /// The last thing that a model said its version lacks.
    pub absence: Option<Absence>,
    descriptors: attributes::Descriptors,
    /// What the `try` statements now running would catch.
    pub catches: errors::Catches,
    depth: u32,
    /// Whether the code now running is one of our models.
    pub is_in_model: bool,
    /// Whether a key's `__hash__` is running.
    pub is_hashing: bool,
    /// The first object that has been used as a key under each hash of the program's own.
    pub hashed: FxHashMap<(ObjectId, crate::engine::Key), Value>,
    /// What models have worked out once for all paths, by its owner and name.
    pub remembered: FxHashMap<(ObjectId, Str), Value>,
    /// The errors whose handlers are running.
    pub handled: Vec<Value>,
    generators: Vec<generators::Step>,
    yield_places: FxHashMap<i64, Value>,
    /// How many tasks and threads enclose the code now running.
    pub tasks: u32,
    coroutines: u32,
    spawned: u32,
    naps: u32,
}

impl Python {
    pub fn new(project: Rc<Project>) -> Self {
        Python {
            project,
            absence: None,
            descriptors: Default::default(),
            catches: Default::default(),
            depth: 0,
            is_in_model: true,
            is_hashing: false,
            hashed: FxHashMap::default(),
            remembered: FxHashMap::default(),
            handled: Vec::new(),
            generators: Vec::new(),
            yield_places: FxHashMap::default(),
            tasks: 0,
            coroutines: 0,
            spawned: 0,
            naps: 0,
        }
    }
}

pub fn deeper(m: &mut M, run: impl FnOnce(&mut M) -> Flow) -> Flow {
    m.spend(1)?;
    if m.runtime.depth >= NATIVE_DEPTH {
        return Ok(m.skip(cause::LIMIT, "a value is circular or nests too deeply".to_owned()));
    }
    m.runtime.depth += 1;
    let result = run(m);
    m.runtime.depth -= 1;
    result
}

/// Runs a model's code, or the package's.
#[inline]
pub fn as_model(m: &mut M, is_model: bool, run: impl FnOnce(&mut M) -> Flow) -> Flow {
    let outer = std::mem::replace(&mut m.runtime.is_in_model, is_model);
    let result = run(m);
    m.runtime.is_in_model = outer;
    result
}

/// The result of an operation outside what is modelled, which may also raise an error.
pub fn unchecked(m: &mut M, what: &str) -> Value {
    let result = unmodelled(m, what);
    result.doubt().into_iter().for_each(|cause| m.may_fail(cause));
    result
}

/// The same, where the operation may have changed anything.
pub fn unfollowed(m: &mut M, what: &str) -> Value {
    m.skip(cause::UNMODELLED_FEATURE, format!("{what} is not modelled"))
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
        tasks::await_value(m, value)
    }

    fn view(m: &mut M, object: ObjectId) -> Flow<View> {
        Ok(match &m.heap[object].kind {
            Kind::Special(Special::Keywords(dict)) => {
                let dict = *dict;
                View::Record(dicts::fields(m, dict), dicts::doubt(m, dict))
            }
            Kind::Special(Special::Boxed(value)) => View::Other(for_wire(m, "", value.clone())),
            &Kind::Special(Special::View(dict, part)) => View::List(dicts::viewed(m, dict, part)),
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

    fn note_unordered(m: &mut M, collection: ObjectId, cause: &Rc<Cause>) {
        crate::builtins::lists::note_unordered(m, collection, cause.clone());
    }

    fn is_data(m: &M, object: ObjectId) -> bool {
        let object = &m.heap[object];
        matches!(object.kind, Kind::List(_) | Kind::Map(_))
            && object.parent.is_some_and(objects::is_core)
    }

    fn is_value(m: &M, object: ObjectId) -> bool {
        matches!(m.heap[object].parent, Some(TUPLE | objects::FROZENSET))
    }

    fn is_always_true(m: &M, object: ObjectId) -> bool {
        let class = objects::class_of(m, &object.into());
        let has = |name| attributes::lookup_named(m, class, name).is_some();
        !has("__bool__")
            && !has("__len__")
            && !matches!(m.heap[object].kind, Kind::Special(Special::Boxed(_)))
    }

    fn references(special: &Special, found: &mut Vec<Value>) {
        escape::references(special, found);
    }

    fn summaries() -> Option<&'static Summaries> {
        Some(&escape::SUMMARIES)
    }

    fn exposure(m: &M, object: ObjectId) -> Exposure {
        escape::exposure(m, object)
    }

    fn methods(m: &mut M, object: ObjectId) -> Flow<Vec<Value>> {
        escape::methods(m, object)
    }

    fn forget(m: &mut M, object: ObjectId, cause: &Rc<Cause>) {
        escape::forget(m, object, cause);
    }

    fn call_back(m: &mut M, function: &Value, argument: &Value) -> Flow {
        escape::call_back(m, function, argument)
    }

    fn is_synchronized(m: &M, object: ObjectId) -> bool {
        escape::is_synchronized(m, object)
    }

    fn call_tool(m: &mut M, request: Arguments) -> Flow {
        m.runtime.is_in_model = true;
        m.runtime.spawned = 0;
        m.runtime.naps = 0;
        m.runtime.tasks = 0;
        m.call_method(&"call".into(), request)
    }

    fn place_of(definition: &Rc<Definition>) -> Place {
        definition.place()
    }

    fn outline(_: &M, _: u32, text: &str, outline: &mut Outline) {
        crate::syntax::outline::outline(text, outline);
    }

    fn text_of(m: &mut M, object: ObjectId) -> Option<Value> {
        match &m.heap[object].kind {
            Kind::Special(Special::Boxed(text)) => Some(text.clone()),
            _ => m.heap[object].properties.named("_text").cloned().map(Value::present),
        }
    }

    fn origin_of(m: &M, object: ObjectId) -> Option<Origin> {
        let is_environment = matches!(m.heap.sort_of(object), Kind::Plain)
            && m.heap[object].properties.named("_is_environment").is_some();
        is_environment.then(|| Origin::Variable(crate::engine::ALL_VARIABLES.into()))
    }

    fn shown(text: &str) -> std::borrow::Cow<'_, str> {
        paths::shown(text)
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
        Value::Int(number) if numbers::is_address(*number) => {
            numbers::address_digits(m, Type::Number)
        }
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
