//! .NET's semantics on the shared evaluator.
//!
//! A character is a text. An object's parent is its type.

mod calls;
mod conversions;
pub mod escape;
mod hiding;
mod members;
pub mod operators;
pub mod overloads;
mod statics;
pub mod tasks;

use std::collections::BTreeSet;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

pub use crate::builtins::collections::{append, get_item, list, map, new_array, set_item};
pub use crate::builtins::host::{command_line, run_deferred};
pub use crate::builtins::json::apply_naming;
pub use crate::builtins::reflection::{
    attribute, method_info, parameter_attributes, type_attributes,
};
pub use crate::builtins::strings::{concatenate, truth_text};
use crate::builtins::{collections, json, ordering};
use crate::engine::{
    self, Arguments, Cause, Exposure, Flow, Frame, Hint, Kind, Language, ObjectId, OtherWidths,
    Scenario, Signal, Str, Summaries, Type, Unknown, Value, cause,
};
use crate::front::Context;
use crate::project::Program;
use crate::project::types::{Field, Method, Ty, TypeId};
pub use calls::{
    Invocation, allocate, call_delegate, call_instance, call_static, construct,
    construct_as_written, initialize, invoke, is_called_by_package, run, run_constructor,
};
pub use conversions::{
    cast, convert, default_of, enum_members, enum_number, is_boxed_instance, is_instance, unboxed,
    with_other_width,
};
pub use hiding::View;
pub use members::{
    component, copy, dereference, dispose, get_field, get_member, is_tuple, set_field, set_member,
    write_through,
};
pub use operators::{Operand, binary, character_code, typed_binary};
pub use overloads::Written;
pub use statics::{get_static, set_static};

pub type Machine = engine::Machine<Net>;
pub type Bindings = Vec<(Str, Ty)>;
type Creation = Rc<dyn Fn(&mut Machine, &Rc<Frame>, &Ty) -> Flow>;

#[derive(Clone)]
pub struct Net {
    pub context: Rc<Context>,
    /// Types and enum values, each made once so that they compare by identity.
    interned: FxHashMap<String, ObjectId>,
    /// Holds the static fields that have been written.
    statics: ObjectId,
    /// What each static field holds until it is written.
    initial_statics: FxHashMap<Str, Value>,
    initialized: FxHashSet<(TypeId, String)>,
    /// Types that were handed to code without a model, which may have made or registered them.
    pub exposed: FxHashSet<String>,
    pub constructed: FxHashSet<TypeId>,
    /// The program's objects that code without a model may hand back.
    escaped: BTreeSet<ObjectId>,
    /// Made once for each object, so that the engine sees when one is already running.
    bound_methods: FxHashMap<ObjectId, Vec<Value>>,
    /// The methods that are running.
    pub active: Vec<Rc<Method>>,
    pub widths: OtherWidths,
    /// Of the call that a model's `Unmodelled` is being told of, where it is evident.
    pub first_argument_type: Option<Ty>,
}

#[derive(Clone)]
pub struct Delegate {
    /// More than one for a method group with overloads.
    pub methods: Vec<Rc<Method>>,
    pub this: Value,
    pub bindings: Bindings,
    pub frame: Option<Rc<Frame>>,
    /// Those that it was added to, which run first.
    pub earlier: Vec<Value>,
}

#[derive(Clone)]
pub enum Reference {
    Slot(Rc<Frame>, u32),
    Field(Value, Str),
    Static(Ty, Str),
    Item(Value, Value),
}

#[derive(Clone)]
pub enum Special {
    Type(Ty),
    Enum(Ty, i64),
    Delegate(Rc<Delegate>),
    Bindings(Rc<Bindings>),
    /// `new(...)`, until it reaches a place with a type.
    AwaitingType(Creation, Rc<Frame>),
    Reference(Reference),
    Assembly(usize),
    Method(Rc<Method>),
    Parameter(Rc<Method>, usize),
    Field(Rc<Field>, Ty),
}

impl Net {
    pub fn machine(context: Rc<Context>, scenario: Scenario) -> Machine {
        let sources = context.program.sources.clone();
        let runtime = Net {
            context,
            interned: FxHashMap::default(),
            statics: ObjectId(0),
            initial_statics: FxHashMap::default(),
            initialized: FxHashSet::default(),
            exposed: FxHashSet::default(),
            constructed: FxHashSet::default(),
            escaped: BTreeSet::new(),
            bound_methods: FxHashMap::default(),
            active: Vec::new(),
            widths: OtherWidths::default(),
            first_argument_type: None,
        };
        let mut m = Machine::new(runtime, sources, scenario);
        m.runtime.statics = m.allocate(None, Kind::Plain);
        m
    }

    pub fn program(&self) -> Rc<Program> {
        self.context.program.clone()
    }
}

impl Language for Net {
    type Special = Special;
    type Signature = ();
    const HAS_INTEGERS: bool = true;
    const STEP_COST: u64 = 6;

    fn truth(m: &mut Machine, value: &Value) -> Flow {
        Ok((!value.is_nullish() && enum_number(m, value) != Some(0)).into())
    }

    fn member(m: &mut Machine, object: Value, key: &Str) -> Flow {
        get_member(m, object, key)
    }

    fn call(m: &mut Machine, callee: Value, arguments: Arguments) -> Flow {
        call_delegate(m, &callee, arguments)
    }

    fn call_method(m: &mut Machine, name: &Str, arguments: Arguments) -> Flow {
        call_instance(m, Invocation::of(name.clone(), Vec::new(), arguments))
    }

    fn items(m: &mut Machine, iterable: &Value) -> Flow<Vec<Value>> {
        collections::items(m, iterable)
    }

    fn await_value(m: &mut Machine, value: Value) -> Flow {
        tasks::finish(m, value)
    }

    fn view(m: &mut Machine, object: ObjectId) -> Flow<engine::View> {
        json::view(m, object)
    }

    fn new_list(m: &mut Machine, items: Vec<Value>) -> Value {
        list(m, items)
    }

    fn new_record(m: &mut Machine, fields: Vec<(Str, Value)>) -> Value {
        map(m, fields)
    }

    fn note_unordered(m: &mut Machine, collection: ObjectId, cause: &Rc<Cause>) {
        ordering::note_unordered(m, collection, cause);
    }

    fn is_data(m: &Machine, object: ObjectId) -> bool {
        matches!(m.heap[object].kind, Kind::List(_) | Kind::Map(_))
    }

    fn is_always_true(m: &Machine, object: ObjectId) -> bool {
        enum_number(m, &object.into()) != Some(0)
    }

    fn references(special: &Special, found: &mut Vec<Value>) {
        escape::references(special, found);
    }

    fn captured(special: &Special) -> Option<&Rc<Frame>> {
        match special {
            Special::Delegate(delegate) => delegate.frame.as_ref(),
            Special::AwaitingType(_, frame) => Some(frame),
            _ => None,
        }
    }

    fn summaries() -> Option<&'static Summaries> {
        Some(&escape::SUMMARIES)
    }

    fn exposure(m: &Machine, object: ObjectId) -> Exposure {
        escape::exposure(m, object)
    }

    fn methods(m: &mut Machine, object: ObjectId) -> Flow<Vec<Value>> {
        Ok(escape::methods(m, object))
    }

    fn forget(m: &mut Machine, object: ObjectId, cause: &Rc<Cause>) {
        escape::forget(m, object, cause);
    }

    fn call_back(m: &mut Machine, function: &Value, argument: &Value) -> Flow {
        escape::call_back(m, function, argument)
    }

    fn call_tool(m: &mut Machine, request: Arguments) -> Flow {
        m.call_method(&"call".into(), request)
    }

    fn is_constructor(path: &str) -> bool {
        path.ends_with(".ctor") || !path.contains('.')
    }

    fn describe_error(m: &mut Machine, error: &Value) -> String {
        if let Value::Str(printed) = error {
            return printed.to_string();
        }
        let name =
            type_of(m, error).map_or_else(|| "an exception".to_owned(), |ty| ty.name.to_string());
        let field = |name| m.heap[error.as_object()?].properties.named(name);
        match field(REASON).or_else(|| field("Message")) {
            Some(Value::Str(message)) => format!("{name}: {message}"),
            Some(Value::Unknown(message)) => format!("{name}: {}", message.sketch()),
            _ => name,
        }
    }
}

/// The hidden field that keeps a primary constructor's parameter.
pub fn captured_name(parameter: &str) -> Str {
    format!("<{parameter}>P").into()
}

pub fn special(m: &Machine, value: &Value) -> Option<Special> {
    if let Kind::Special(special) = &m.heap[value.as_object()?].kind {
        Some(special.clone())
    } else {
        None
    }
}

pub fn make(m: &mut Machine, special: Special) -> Value {
    m.allocate(None, Kind::Special(special)).into()
}

pub fn intern(m: &mut Machine, key: String, special: Special) -> ObjectId {
    if let Some(id) = m.runtime.interned.get(&key) {
        return *id;
    }
    let id = m.allocate(None, Kind::Special(special));
    m.runtime.interned.insert(key, id);
    id
}

pub fn type_object(m: &mut Machine, ty: &Ty) -> ObjectId {
    let mark = if ty.is_annotated() && m.runtime.program().is_value_type(ty) { "?" } else { "" };
    intern(m, ty.key() + mark, Special::Type(ty.clone()))
}

/// `typeof`.
pub fn type_info(m: &mut Machine, ty: &Ty) -> Value {
    if ty.form == crate::project::types::Form::Parameter {
        unmodelled(m, "an inferred type")
    } else {
        type_object(m, ty).into()
    }
}

pub fn type_of(m: &Machine, value: &Value) -> Option<Ty> {
    let name = match value {
        Value::Str(_) => "String",
        Value::Unknown(unknown) if unknown.ty == Type::Text => "String",
        Value::Bool(_) => "Boolean",
        Value::Int(_) => "Int32",
        Value::Float(_) => "Double",
        Value::Object(id) => {
            match (&m.heap[*id].kind, m.heap[*id].parent.and_then(|ty| special(m, &ty.into()))) {
                (_, Some(Special::Type(ty))) => return Some(ty),
                (Kind::Special(Special::Enum(ty, _)), _) => return Some(ty.clone()),
                (Kind::Special(Special::Type(_)), _) => "Type",
                (Kind::Special(Special::Method(_)), _) => "MethodInfo",
                (Kind::Special(Special::Assembly(_)), _) => "Assembly",
                (Kind::List(_), _) => "List",
                (Kind::Map(_), _) => "JsonObject",
                _ => return None,
            }
        }
        _ => return None,
    };
    Some(Ty::external(name))
}

pub fn bindings(m: &Machine, value: &Value) -> Bindings {
    if let Some(Special::Bindings(bindings)) = special(m, value) {
        bindings.to_vec()
    } else {
        Vec::new()
    }
}

pub fn delegate(
    m: &mut Machine,
    methods: Vec<Rc<Method>>,
    this: Value,
    bindings: Bindings,
    frame: Option<Rc<Frame>>,
) -> Value {
    make(
        m,
        Special::Delegate(Rc::new(Delegate {
            methods,
            this,
            bindings,
            frame,
            earlier: Vec::new(),
        })),
    )
}

pub fn awaiting_type(m: &mut Machine, create: Creation, frame: Rc<Frame>) -> Value {
    make(m, Special::AwaitingType(create, frame))
}

pub fn reference_to_slot(m: &mut Machine, frame: &Rc<Frame>, index: u32) -> Value {
    make(m, Special::Reference(Reference::Slot(frame.clone(), index)))
}

/// An object of one of the runtime's own types, such as a tuple.
pub fn record(m: &mut Machine, type_name: &str, fields: Vec<(Str, Value)>) -> Value {
    let ty = type_object(m, &Ty::external(type_name));
    let id = m.allocate_record(Some(ty), fields.len());
    fields.into_iter().for_each(|(name, value)| m.heap.edit(id).properties.set(&name, value));
    id.into()
}

/// On an error of the runtime: what it is about, in the analyzer's words.
const REASON: &str = "<reason>";

pub fn throw(m: &mut Machine, type_name: &str, message: &str) -> Signal {
    let real = unknown_from_any(m, &[], Type::Text, "the text of this error");
    let error =
        record(m, type_name, vec![("Message".into(), real), (REASON.into(), message.into())]);
    m.throw(error)
}

/// Something from a library that has no model.
pub fn external(m: &mut Machine, name: &str) -> Value {
    let cause =
        m.cause(cause::UNMODELLED_LIBRARY, format!("comes from `{name}`, which has no model"));
    Unknown { hint: Hint::Member(name.into()), ..Unknown::new(cause, Type::Any) }.into()
}

pub fn unmodelled(m: &Machine, what: &str) -> Value {
    m.unknown(cause::UNMODELLED_FEATURE, format!("{what} is not modelled"))
}

/// An unknown that follows from another value's doubt or, failing that, from a feature without a
/// model.
pub fn unknown_from_any(m: &Machine, values: &[&Value], ty: Type, what: &str) -> Value {
    let cause = values.iter().find_map(|value| value.doubt().cloned());
    Unknown::new(
        cause.unwrap_or_else(|| {
            m.cause(cause::UNMODELLED_FEATURE, format!("{what} is not modelled"))
        }),
        ty,
    )
    .into()
}

/// What a `new()` that was kept in a variable of an inferred type has since become.
const MADE: &str = "<made>";

fn made(m: &Machine, id: ObjectId) -> Option<Value> {
    let object = &m.heap[id];
    let is_awaiting = matches!(object.kind, Kind::Special(Special::AwaitingType(..)));
    is_awaiting.then(|| object.properties.named(MADE).cloned().map(Value::present)).flatten()
}

fn record_made(m: &mut Machine, awaiting: &Value, made: Value) -> Value {
    awaiting
        .as_object()
        .into_iter()
        .for_each(|id| m.heap.edit(id).properties.set(&MADE.into(), made.clone()));
    made
}

/// A `new()` that is used before it has a type stays unknown.
pub fn abandon(m: &mut Machine, awaiting: &Value) -> Value {
    let unknown = unmodelled(m, "the type of this `new()`");
    record_made(m, awaiting, unknown)
}

/// Using null would throw, so a value that is one object or null is that object.
pub fn narrow(m: &Machine, value: Value) -> Value {
    match &value {
        Value::Unknown(unknown) => {
            if let Hint::Candidate(id) = unknown.hint {
                Value::Object(id)
            } else {
                value
            }
        }
        Value::Object(id) => made(m, *id).unwrap_or(value),
        _ => value,
    }
}
