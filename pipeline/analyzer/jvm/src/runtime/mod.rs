//! The JVM's semantics on the shared evaluator. Where the source states no type, a choice goes by
//! the values at hand.

pub mod calls;
pub mod classes;
pub mod declared;
pub mod escape;
mod exceptions;
pub mod lookalikes;
pub mod names;
pub mod numbers;
mod objects;
pub mod operators;
pub mod overloads;
pub mod types;
pub mod unmodelled;

use std::collections::BTreeSet;

use mcp_passport_analyzer_engine::{
    self as engine, Arguments, Exposure, Frame, Language, Summaries, Task, View,
};
use rustc_hash::{FxHashMap, FxHashSet};

pub use objects::Objects;

use crate::builtins;
use crate::prelude::*;
use crate::project::Program;

pub type Machine = engine::Machine<Jvm>;

/// The state of one run.
#[derive(Clone)]
pub struct Jvm {
    pub program: Rc<Program>,
    /// The object that holds each class's static fields.
    pub statics: FxHashMap<Str, Value>,
    /// The frame in which each local class was last declared.
    pub captured: FxHashMap<Str, Rc<Frame>>,
    /// Models' objects of which a run has one.
    pub singletons: FxHashMap<&'static str, Value>,
    /// The coroutines that the running scopes will wait for.
    pub children: Vec<Task>,
    /// The program's objects that code without a model may hand back.
    escaped: BTreeSet<ObjectId>,
    exposed_classes: FxHashSet<Str>,
    /// Made once for each object, so that the engine sees when one is already running.
    bound_methods: FxHashMap<ObjectId, Vec<Value>>,
    pub lookalikes: lookalikes::Lookalikes,
    pub handlers: Vec<(Str, crate::libraries::handlers::Handler)>,
    pub container: Option<Rc<crate::libraries::container::Container>>,
    tags: FxHashMap<&'static str, ObjectId>,
}

impl Jvm {
    pub fn new(program: Rc<Program>) -> Self {
        Jvm {
            program,
            statics: Default::default(),
            captured: Default::default(),
            singletons: Default::default(),
            children: Vec::new(),
            escaped: BTreeSet::new(),
            exposed_classes: Default::default(),
            bound_methods: Default::default(),
            lookalikes: Default::default(),
            handlers: Vec::new(),
            container: None,
            tags: Default::default(),
        }
    }
}

#[derive(Clone)]
pub enum Special {
    Instance(Rc<Class>),
    /// A class named in an expression.
    Statics(Rc<Class>),
    /// A package, or a library's class or constant.
    Path(Str),
    /// A `Class`, `KClass` or `KType`.
    Type(Type),
    Member(Rc<Class>, Rc<Method>),
    /// The parent of all of a library type's objects.
    Tag(&'static str),
    Frame(Rc<Frame>),
    Reference(Rc<Context>, Option<Value>, Str),
    /// A method of an object, as a library may call it.
    Bound(overloads::Candidate),
    /// A function whose declared type has a receiver.
    Receiving(Value, Type),
}

/// Where code is running.
pub struct Context {
    pub site: Site,
    /// Each implicit receiver with its label, the innermost first.
    pub receivers: Vec<(Str, Value)>,
    pub this: Value,
}

impl Context {
    pub fn at(site: Site) -> Self {
        Context { site, receivers: Vec::new(), this: Value::Null }
    }

    /// For calls that a library makes.
    pub fn outside() -> Self {
        Context::at(Site { unit: Rc::default(), owner: None })
    }
}

#[derive(Clone, Default)]
pub struct Args {
    pub values: Vec<Value>,
    pub named: Vec<(Str, Value)>,
    pub types: Vec<Type>,
    /// Whether the last value goes to the last parameter.
    pub has_trailing_lambda: bool,
    pub declared: Option<Rc<declared::Declared>>,
}

impl Args {
    pub fn of(values: &[Value]) -> Self {
        Args { values: values.to_vec(), ..Args::default() }
    }

    pub fn len(&self) -> usize {
        self.values.len()
    }

    pub fn get(&self, position: usize) -> Value {
        self.values.get(position).cloned().map_or(Value::Null, Value::present)
    }

    pub fn last(&self) -> Value {
        self.get(self.len().saturating_sub(1))
    }

    /// An argument that Kotlin may pass by name. A trailing lambda has no position.
    pub fn find(&self, name: &str, position: usize) -> Option<Value> {
        let named = self
            .named
            .iter()
            .find(|(known, _)| known.as_str() == name)
            .map(|(_, value)| value.clone());
        named.or_else(|| {
            (position + usize::from(self.has_trailing_lambda) < self.len())
                .then(|| self.get(position))
        })
    }

    pub fn all(&self) -> impl Iterator<Item = &Value> {
        self.values.iter().chain(self.named.iter().map(|(_, value)| value))
    }
}

impl Language for Jvm {
    type Special = Special;
    type Signature = (Rc<Method>, Site);
    const HAS_INTEGERS: bool = true;
    const STEP_COST: u64 = 6;

    fn truth(m: &mut Machine, value: &Value) -> Flow {
        Ok(match value {
            Value::Int(number) => (*number != 0).into(),
            _ => m.unknown_from_any([value], Sort::Bool, "a condition is not a boolean"),
        })
    }

    fn member(m: &mut Machine, object: Value, key: &Str) -> Flow {
        names::member(m, &Context::outside(), &object, key)
    }

    fn call(m: &mut Machine, callee: Value, arguments: Arguments) -> Flow {
        m.apply(&callee, &arguments.positional)
    }

    /// The evaluator calls no methods but those of a server's handle.
    fn call_method(m: &mut Machine, name: &Str, arguments: Arguments) -> Flow {
        crate::libraries::server::answer(m, &arguments.this, name, &arguments.get(0))
    }

    fn items(m: &mut Machine, iterable: &Value) -> Flow<Vec<Value>> {
        builtins::lists::items(m, iterable)
    }

    fn await_value(_: &mut Machine, value: Value) -> Flow {
        Ok(value)
    }

    fn view(m: &mut Machine, object: ObjectId) -> Flow<View> {
        builtins::serialization::view(m, &object.into())
    }

    fn new_list(m: &mut Machine, items: Vec<Value>) -> Value {
        m.list("List", items)
    }

    fn new_record(m: &mut Machine, fields: Vec<(Str, Value)>) -> Value {
        m.map("Map", fields.into_iter().map(|(key, value)| (key.into(), value)).collect())
    }

    fn note_unordered(m: &mut Machine, collection: ObjectId, _: &Rc<Cause>) {
        let has_own_order =
            ["Tree", "Hash"].iter().any(|it| m.tag(&collection.into()).starts_with(it));
        builtins::lists::flagged(m, collection.into(), builtins::UNORDERED, !has_own_order);
    }

    fn is_data(m: &Machine, object: ObjectId) -> bool {
        matches!(m.heap[object].kind, Kind::List(_) | Kind::Map(_))
            && builtins::views::source(m, &object.into()).is_none()
    }

    fn is_value(m: &Machine, object: ObjectId) -> bool {
        escape::exposure(m, &object.into()) == Exposure::Immutable
            && m.tag(&object.into()) != "Stream"
    }

    fn references(special: &Special, found: &mut Vec<Value>) {
        escape::references(special, found);
    }

    fn summaries() -> Option<&'static Summaries> {
        Some(&unmodelled::SUMMARIES)
    }

    fn exposure(m: &Machine, object: ObjectId) -> Exposure {
        escape::exposure(m, &object.into())
    }

    fn methods(m: &mut Machine, object: ObjectId) -> Flow<Vec<Value>> {
        Ok(escape::methods(m, &object.into()))
    }

    fn forget(m: &mut Machine, object: ObjectId, cause: &Rc<Cause>) {
        escape::forget(m, &object.into(), cause);
    }

    fn call_back(m: &mut Machine, function: &Value, argument: &Value) -> Flow {
        escape::call_back(m, function, argument)
    }

    fn call_tool(m: &mut Machine, request: Arguments) -> Flow {
        crate::libraries::handlers::call_tool(m, request)
    }

    fn describe_error(m: &mut Machine, error: &Value) -> String {
        let message = m.get(&m.delegate(error).unwrap_or(error.clone()), "message");
        let message = message
            .as_str()
            .map(Str::as_str)
            .or(message.as_unknown().map(|unknown| unknown.sketch()));
        format!("{}: {}", types::type_of(m, error).simple(), message.unwrap_or("no message"))
    }
}
