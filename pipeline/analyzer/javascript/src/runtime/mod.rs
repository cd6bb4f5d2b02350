//! JavaScript and TypeScript as Node runs them.
//!
//! The hot and primitive parts of the language are here. The rest of the standard library, Node's
//! modules and every SDK are TypeScript under `models`, evaluated like a package's own code.

pub mod bigint;
pub mod call;
pub mod convert;
pub mod integrity;
pub mod iterate;
pub mod modules;
pub mod object;
pub mod operators;
pub mod promise;
mod unknowns;

use std::cell::Cell;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::Machine;
use crate::builtins::globals;
use crate::engine::{
    self, Arguments, Flow, Frame, Kind, Language, ObjectId, Signal, Str, Value, View,
};
use crate::project::Program;

/// Starts the key of every symbol and private field.
pub const SPECIAL_KEY: char = '\u{1}';

pub fn private_key(name: &str) -> String {
    format!("{SPECIAL_KEY}#{name}")
}

pub fn well_known_symbol(name: &str) -> Str {
    format!("{SPECIAL_KEY}Symbol.{name}").into()
}

pub struct JavaScript {
    pub program: Rc<Program>,
    pub prototypes: Prototypes,
    pub keys: Keys,
    pub global: ObjectId,
    /// The absolute path of the file that was started.
    pub entry: Str,
    /// Each loaded file's `module` object, by path.
    pub modules: FxHashMap<String, ObjectId>,
    /// What each running generator has yielded so far.
    pub yields: Vec<ObjectId>,
    /// Rejected promises that nothing has looked at.
    pub unhandled: Vec<ObjectId>,
    pub symbols_made: u32,
    /// Arrays of objects whose order is not known, and why.
    pub unordered: FxHashMap<ObjectId, Rc<engine::Cause>>,
    pub integrity: FxHashMap<ObjectId, integrity::Level>,
    /// Functions that have been seen to return a zod schema.
    pub schema_makers: FxHashSet<ObjectId>,
    /// The value of each stand-in that has been read, and the undo count if that was inside a
    /// branch.
    pub forced: FxHashMap<ObjectId, (Value, Option<u32>)>,
}

#[derive(Clone, Copy)]
pub struct Prototypes {
    pub object: ObjectId,
    pub function: ObjectId,
    pub array: ObjectId,
    pub string: ObjectId,
    pub number: ObjectId,
    pub boolean: ObjectId,
    pub symbol: ObjectId,
    pub regexp: ObjectId,
    pub iterator: ObjectId,
    pub promise: ObjectId,
    pub map: ObjectId,
    pub set: ObjectId,
}

/// Keys that the runtime itself uses often.
pub struct Keys {
    pub length: Str,
    pub name: Str,
    pub prototype: Str,
    pub constructor: Str,
    pub proto: Str,
    pub iterator: Str,
    pub has_instance: Str,
    pub fields: Str,
    pub state: Str,
    pub outcome: Str,
    pub to_json: Str,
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
pub enum Role {
    Arrow,
    Plain,
    Constructor,
    DerivedConstructor,
    /// Of a class that has none written. Its body sets the fields.
    ImplicitConstructor,
}

pub struct Signature {
    pub name: Str,
    pub role: Role,
    pub parameters: u32,
    pub length: u32,
    pub has_rest: bool,
    pub is_async: bool,
    pub is_generator: bool,
    /// Known once the body has been lowered.
    pub uses_arguments: Rc<Cell<bool>>,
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

    fn await_value(m: &mut Machine, value: Value) -> Flow {
        promise::await_value(m, value)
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
            && m.heap[id]
                .parent
                .is_some_and(|parent| [object, array, promise, map, set].contains(&parent))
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
pub fn throw(m: &mut Machine, class: &str, message: String) -> Signal {
    let error = globals::read(m, &class.into(), m.place).and_then(|class| {
        call::construct(m, &class, Arguments::new(Value::Undefined, [message.into()]), &class)
    });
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
