//! JavaScript and TypeScript as Node runs them.
//!
//! The hot and primitive parts of the language are here. The rest of the standard library, Node's modules
//! and every SDK are TypeScript under `models/javascript`, evaluated like a package's own code.

mod bigint;
mod builtins;
mod call;
mod catalog;
mod convert;
mod front;
mod globals;
mod integrity;
mod iterate;
mod lazy;
mod lower;
mod manifest;
mod modules;
mod object;
mod opaque;
mod operators;
mod program;
mod promise;
mod registrations;
mod resolve;
mod unit;

use std::cell::Cell;
use std::rc::Rc;

pub use front::front_end;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::engine::{self, Arguments, Flow, Frame, Kind, Language, ObjectId, Signal, Str, Value, View};
use program::Program;

type Machine = engine::Machine<JavaScript>;
type Node = engine::Node<JavaScript>;
type Native = engine::Native<JavaScript>;

/// Starts the key of every symbol and private field.
const SPECIAL_KEY: char = '\u{1}';

fn private_key(name: &str) -> String {
    format!("{SPECIAL_KEY}#{name}")
}

fn well_known_symbol(name: &str) -> Str {
    format!("{SPECIAL_KEY}Symbol.{name}").into()
}

pub struct JavaScript {
    program: Rc<Program>,
    prototypes: Prototypes,
    keys: Keys,
    global: ObjectId,
    /// The absolute path of the file that was started.
    entry: Str,
    /// Each loaded file's `module` object, by path.
    modules: FxHashMap<String, ObjectId>,
    /// What each running generator has yielded so far.
    yields: Vec<ObjectId>,
    /// Rejected promises that nothing has looked at.
    unhandled: Vec<ObjectId>,
    symbols_made: u32,
    /// Arrays of objects whose order is not known, and why.
    unordered: FxHashMap<ObjectId, Rc<engine::Cause>>,
    integrity: FxHashMap<ObjectId, integrity::Level>,
    /// Functions that have been seen to return a zod schema.
    schema_makers: FxHashSet<ObjectId>,
    /// The value of each stand-in that has been read, and the undo count if that was inside a branch.
    forced: FxHashMap<ObjectId, (Value, Option<u32>)>,
}

#[derive(Clone, Copy)]
struct Prototypes {
    object: ObjectId,
    function: ObjectId,
    array: ObjectId,
    string: ObjectId,
    number: ObjectId,
    boolean: ObjectId,
    symbol: ObjectId,
    regexp: ObjectId,
    iterator: ObjectId,
    promise: ObjectId,
    map: ObjectId,
    set: ObjectId,
}

/// Keys that the runtime itself uses often.
struct Keys {
    length: Str,
    name: Str,
    prototype: Str,
    constructor: Str,
    proto: Str,
    iterator: Str,
    has_instance: Str,
    fields: Str,
    state: Str,
    outcome: Str,
    to_json: Str,
}

#[derive(Clone)]
pub enum Special {
    Accessor {
        get: Value,
        set: Value,
    },
    /// A live export: a module's variable or, with a key, an export of the module in that variable.
    Binding(Rc<Frame>, u32, Option<Str>),
    Bound(Rc<(Value, Arguments)>),
    /// Stands, in a variable, for a schema that has not been built yet.
    Lazy(Rc<engine::Function<JavaScript>>, Rc<Frame>),
    Proxy {
        target: ObjectId,
        handler: ObjectId,
    },
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Arrow,
    Plain,
    Constructor,
    DerivedConstructor,
    /// Of a class that has none written. Its body sets the fields.
    ImplicitConstructor,
}

pub struct Signature {
    name: Str,
    role: Role,
    parameters: u32,
    length: u32,
    has_rest: bool,
    is_async: bool,
    is_generator: bool,
    /// Known once the body has been lowered.
    uses_arguments: Rc<Cell<bool>>,
}

impl Language for JavaScript {
    type Special = Special;
    type Signature = Signature;
    const HAS_INTEGERS: bool = false;

    #[inline]
    fn truth(_: &mut Machine, value: &Value) -> Flow {
        Ok(Value::Bool(match value {
            Value::Undefined | Value::Null => false,
            Value::Float(number) => *number != 0.0 && !number.is_nan(),
            Value::Int(number) => *number != 0,
            Value::Str(text) => !text.is_empty(),
            _ => true,
        }))
    }

    #[inline]
    fn member(m: &mut Machine, target: Value, key: &Str) -> Flow {
        object::get(m, &target, key)
    }

    #[inline]
    fn call(m: &mut Machine, callee: Value, arguments: Arguments) -> Flow {
        call::call(m, &callee, arguments)
    }

    #[inline]
    fn call_method(m: &mut Machine, name: &Str, arguments: Arguments) -> Flow {
        call::method(m, name, arguments)
    }

    fn items(m: &mut Machine, iterable: &Value) -> Flow<Vec<Value>> {
        iterate::items(m, iterable)
    }

    fn settle(m: &mut Machine, value: Value) -> Flow {
        promise::settle(m, value)
    }

    fn view(m: &mut Machine, id: ObjectId) -> Flow<View> {
        if call::is_callable(m, &id.into()) {
            return Ok(View::Other(Value::Undefined));
        }
        if let Kind::List(items) = &m.heap[id].kind {
            return Ok(View::List(items.clone()));
        }
        let to_json = m.runtime.keys.to_json.clone();
        if object::lookup(m, id, &to_json).is_some() {
            return call::method(m, &to_json, Arguments::new(id.into(), [])).map(View::Other);
        }
        Ok(View::Record(object::entries(m, id, false)?, m.heap[id].open.clone()))
    }

    fn new_list(m: &mut Machine, items: Vec<Value>) -> Value {
        object::new_array(m, items).into()
    }

    fn new_record(m: &mut Machine, fields: Vec<(Str, Value)>) -> Value {
        let id = m.allocate_record(Some(m.runtime.prototypes.object), fields.len());
        let properties = &mut m.heap.edit(id).properties;
        fields.into_iter().for_each(|(key, value)| properties.set(&key, value));
        id.into()
    }

    fn is_data(m: &Machine, id: ObjectId) -> bool {
        let Prototypes { object, array, promise, map, set, .. } = m.runtime.prototypes;
        !matches!(m.heap[id].kind, Kind::Special(_))
            && m.heap[id].parent.is_some_and(|parent| [object, array, promise, map, set].contains(&parent))
    }

    fn describe_error(m: &mut Machine, error: &Value) -> String {
        const LONGEST: usize = 300;
        m.refuel(engine::limits::LISTING_STEPS);
        let message = match error {
            Value::Object(_) => object::get(m, error, &"message".into()).unwrap_or_default(),
            other => other.clone(),
        };
        match &message {
            Value::Str(text) => text.chars().take(LONGEST).collect(),
            Value::Unknown(unknown) => unknown.sketch().chars().take(LONGEST).collect(),
            _ => "an error is thrown".to_owned(),
        }
    }
}

/// Throws a new error of a built-in class.
fn throw(m: &mut Machine, class: &str, message: String) -> Signal {
    let error = globals::read(m, &class.into(), m.place)
        .and_then(|class| call::construct(m, &class, Arguments::new(Value::Undefined, [message.into()]), &class));
    error.map_or_else(|signal| signal, |error| m.throw(error))
}

/// An operation that throws a `TypeError` in Node. Published servers do start, so unless the code
/// is ready to catch it, the fault is likelier the evaluator's, and costs only this value.
fn type_error(m: &mut Machine, message: String) -> Flow {
    if m.is_closely_guarded() {
        Err(throw(m, "TypeError", message))
    } else {
        Ok(m.unknown(engine::cause::ERROR, message))
    }
}
