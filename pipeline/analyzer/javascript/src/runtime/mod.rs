//! JavaScript and TypeScript as Node runs them.
//!
//! The hot and primitive parts of the language are here. The rest of the standard library, Node's
//! modules and every SDK are TypeScript under `models`, evaluated like a package's own code.

pub mod bigint;
pub mod call;
pub mod class;
pub mod convert;
pub mod cursor;
pub mod errors;
mod escape;
pub mod generator;
pub mod iterate;
pub mod microtasks;
pub mod modules;
pub mod object;
pub mod operators;
pub mod promise;
pub mod random;
pub mod unknowns;

use std::borrow::Cow;
use std::cell::Cell;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::Machine;
use crate::engine::{
    self, Arguments, Cause, Exposure, Flow, Frame, Interner, Kind, Language, ObjectId, Origin,
    Outline, Place, Str, Summaries, Value, View,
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

#[derive(Clone)]
pub struct JavaScript {
    pub program: Rc<Program>,
    pub prototypes: Prototypes,
    pub keys: Rc<Keys>,
    /// That of the code that is running.
    pub mode: Mode,
    pub global: ObjectId,
    /// The absolute path of the file that was started.
    pub entry: Str,
    /// Each loaded model's `module` object, by path.
    pub modules: FxHashMap<String, ObjectId>,
    /// Holds those of the package's own files, which a branch may load and undo.
    pub loaded: ObjectId,
    /// Built-in methods whose work the runtime does itself, unless the program has replaced them.
    pub array_iterator: Value,
    pub promise_then: Value,
    pub regexp_exec: Value,
    pub sinks: Vec<generator::Sink>,
    /// How many executors of promises are running.
    pub executors: u32,
    pub long_pauses: u32,
    /// Whether the entry point is being loaded, and whether a reaction has been deferred meanwhile.
    pub is_loading: bool,
    pub has_deferred: bool,
    /// Rejected promises that nothing has looked at, and those that may be rejected.
    pub unhandled: Vec<ObjectId>,
    pub unasked: Vec<ObjectId>,
    pub rejection_listener: Option<Value>,
    pub symbols_made: u32,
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
    pub bigint: ObjectId,
    pub iterator: ObjectId,
    pub cursor: ObjectId,
    pub generator: ObjectId,
    pub async_generator: ObjectId,
    pub promise: ObjectId,
    pub map: ObjectId,
    pub set: ObjectId,
}

impl Prototypes {
    /// They are the first objects of a heap, in the order of the fields.
    pub const COUNT: u32 = 16;

    pub fn has(&self, id: ObjectId) -> bool {
        id.0 < Self::COUNT
    }
}

macro_rules! keys {
    (public: $($public:ident = $text:literal),*; symbols: $($symbol:ident = $name:literal),*; private: $($private:ident),*) => {
        /// Keys that the runtime itself uses. The private ones hold its own state.
        pub struct Keys {
            $(pub $public: Str,)*
            $(pub $symbol: Str,)*
            $(pub $private: Str,)*
        }

        impl Keys {
            pub fn new(names: &Interner) -> Keys {
                Keys {
                    $($public: names.intern($text),)*
                    $($symbol: names.intern(&well_known_symbol($name)),)*
                    $($private: names.intern(&private_key(concat!(" ", stringify!($private)))),)*
                }
            }
        }
    };
}

keys! {
    public: length = "length", name = "name", prototype = "prototype", constructor = "constructor",
        to_json = "toJSON", then = "then", next = "next", close = "return", done = "done",
        value = "value", last_index = "lastIndex";
    symbols: iterator = "iterator", async_iterator = "asyncIterator", has_instance = "hasInstance",
        to_primitive = "toPrimitive";
    private: fields, private_methods, has_fields, integrity, arguments, uninitialized, hole,
        synchronized, brand, unordered, run, position, settled, fulfilled, rejected, reactions, task,
        failures, never, source, flags
}

/// What kind of code something is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    Sloppy,
    Strict,
    /// Our model of a part of the language, which fails as the language does.
    BuiltIn,
    /// Our model of a library or of Node.
    Library,
}

impl Mode {
    pub fn is_package(self) -> bool {
        matches!(self, Mode::Sloppy | Mode::Strict)
    }

    pub fn at_least_strict(self) -> Mode {
        if self == Mode::Sloppy { Mode::Strict } else { self }
    }
}

/// Lets tasks share an object of the runtime's own.
pub fn synchronize(m: &mut Machine, id: ObjectId) {
    object::set_slot(m, id, &m.runtime.keys.synchronized.clone(), true.into());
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
    /// An array with holes or unusual items.
    Sparse,
    /// What `new Number(1)` and its like make.
    Primitive(Value),
    Promise,
    Cursor(cursor::Cursor),
    Generator(Rc<generator::Body>),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Arrow,
    Plain,
    Method,
    Constructor,
    DerivedConstructor,
    /// Of a derived class that has none written.
    ImplicitDerivedConstructor,
}

pub struct Signature {
    pub name: Str,
    pub role: Role,
    pub mode: Mode,
    pub parameters: u32,
    pub length: u32,
    pub has_rest: bool,
    pub is_async: bool,
    pub is_generator: bool,
    pub place: Place,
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
        promise::wait(m, value)
    }

    fn view(m: &mut Machine, id: ObjectId) -> Flow<View> {
        let to_json = m.runtime.keys.to_json.clone();
        if object::lookup(m, id, &to_json).is_some() {
            let method = object::get(m, &id.into(), &to_json)?;
            if method.doubt().is_some() || call::is_callable(m, &method) {
                return call::call(m, &method, Arguments::new(id.into(), [])).map(View::Other);
            }
        }
        crate::builtins::json::view(m, id)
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
        let Prototypes { object, array, map, set, .. } = m.runtime.prototypes;
        !matches!(m.heap[id].kind, Kind::Special(_))
            && m.heap[id].parent.is_some_and(|parent| [object, array, map, set].contains(&parent))
    }

    fn references(special: &Special, values: &mut Vec<Value>) {
        escape::references(special, values);
    }

    fn summaries() -> Option<&'static Summaries> {
        Some(escape::summaries())
    }

    fn exposure(m: &Machine, id: ObjectId) -> Exposure {
        escape::exposure(m, id)
    }

    fn methods(m: &mut Machine, id: ObjectId) -> Flow<Vec<Value>> {
        escape::methods(m, id)
    }

    fn forget(m: &mut Machine, id: ObjectId, cause: &Rc<Cause>) {
        escape::forget(m, id, cause);
    }

    fn call_back(m: &mut Machine, function: &Value, argument: &Value) -> Flow {
        escape::call_back(m, function, argument)
    }

    fn is_synchronized(m: &Machine, id: ObjectId) -> bool {
        matches!(m.heap[id].kind, Kind::Special(Special::Promise))
            || object::slot(m, id, &m.runtime.keys.synchronized).is_some()
    }

    fn call_tool(m: &mut Machine, request: Arguments) -> Flow {
        m.runtime.mode = Mode::Library;
        m.runtime.unhandled.clear();
        m.runtime.unasked.clear();
        m.call_method(&"call".into(), request)
    }

    fn hear_client(m: &mut Machine, handle: Value) -> Flow {
        m.runtime.mode = Mode::Library;
        m.call_method(&"hearClient".into(), Arguments::new(handle, []))
    }

    fn place_of(signature: &Signature) -> Place {
        signature.place
    }

    fn outline(m: &Machine, file: u32, _: &str, outline: &mut Outline) {
        if let Some(unit) = m.runtime.program.unit(file) {
            crate::syntax::outline::outline(&unit, outline);
        }
    }

    fn text_of(m: &mut Machine, id: ObjectId) -> Option<Value> {
        let key = ["href", "_text"]
            .map(Str::from)
            .into_iter()
            .find(|key| object::lookup(m, id, key).is_some())?;
        object::get(m, &id.into(), &key).ok()
    }

    fn shown(text: &str) -> Cow<'_, str> {
        let start = format!("{}/node_modules/", engine::INSTALL_ROOT);
        let Some(inner) = text.strip_prefix(&start) else { return text.into() };
        let name_parts = if inner.starts_with('@') { 2 } else { 1 };
        let below = inner.splitn(name_parts + 1, '/').nth(name_parts).unwrap_or_default();
        format!("{}/{below}", engine::INSTALL_ROOT).into()
    }

    fn origin_of(m: &Machine, id: ObjectId) -> Option<Origin> {
        let Kind::Special(Special::Proxy { handler, .. }) = m.heap.sort_of(id) else { return None };
        let is_environment = m.heap[*handler].properties.named("isEnvironment").is_some();
        is_environment.then(|| Origin::Variable(engine::ALL_VARIABLES.into()))
    }

    fn describe_error(m: &mut Machine, error: &Value) -> String {
        errors::describe(m, error)
    }
}
