//! The built-ins that are written in Rust, and the set-up of a fresh global scope.

pub mod array;
mod collections;
pub mod files;
mod function;
pub mod globals;
pub mod host;
mod iterator;
pub mod json;
mod missing;
mod number;
mod object;
mod promise;
pub mod regexp;
mod sorting;
pub mod string;
mod symbol;

use std::rc::Rc;

use crate::engine::{
    Arguments, Flags, Flow, Kind, ObjectId, Package, Scenario, Str, Value, uncounted,
};
use crate::project::Program;
use crate::runtime::convert::{self, Known};
use crate::runtime::object::function::READ_ONLY;
use crate::runtime::object::{define, define_accessor, new_object};
use crate::runtime::{
    JavaScript, Keys, Mode, Prototypes, Special, class, errors, modules, synchronize,
    well_known_symbol,
};
use crate::{Machine, Native};

const FIXED: Flags = Flags { fixed: true, ..READ_ONLY };

/// Gives a known value, or leaves the built-in with an unknown of the given type.
macro_rules! known {
    ($attempt:expr, $ty:ident) => {
        match $attempt? {
            Ok(value) => value,
            Err(unknown) => return Ok(unknown.derive($crate::engine::Type::$ty)),
        }
    };
}
use known;

/// A machine with the whole standard library. That is set up once on each thread.
pub fn new_machine(program: Rc<Program>, scenario: Scenario) -> Machine {
    thread_local! {
        static BOOTED: Machine = uncounted(boot);
    }
    let mut m = BOOTED.with(|booted| booted.start_copy(program.sources.clone(), scenario));
    m.runtime.program = program;
    m
}

fn boot() -> Machine {
    let mut m = with_natives(Rc::new(Program::new(&Package::default(), &[], Rc::default())));
    modules::runtime_export(&mut m, "language/boot.ts", "default")
        .and_then(|_| missing::declare(&mut m))
        .expect("the models of the standard library load");
    m.parked_copy()
}

fn with_natives(program: Rc<Program>) -> Machine {
    let mut ids = (0..).map(ObjectId);
    let mut next = || ids.next().unwrap_or(ObjectId(0));
    let prototypes = Prototypes {
        object: next(),
        function: next(),
        array: next(),
        string: next(),
        number: next(),
        boolean: next(),
        symbol: next(),
        regexp: next(),
        bigint: next(),
        iterator: next(),
        cursor: next(),
        generator: next(),
        async_generator: next(),
        promise: next(),
        map: next(),
        set: next(),
    };
    let global = next();
    let loaded = next();
    let sources = program.sources.clone();
    let runtime = JavaScript {
        keys: Rc::new(Keys::new(&program.names)),
        program,
        prototypes,
        mode: Mode::Library,
        global,
        entry: "".into(),
        modules: Default::default(),
        loaded,
        array_iterator: Value::Undefined,
        promise_then: Value::Undefined,
        regexp_exec: Value::Undefined,
        sinks: Vec::new(),
        executors: 0,
        long_pauses: 0,
        is_loading: false,
        has_deferred: false,
        unhandled: Vec::new(),
        unasked: Vec::new(),
        rejection_listener: None,
        symbols_made: 0,
        schema_makers: Default::default(),
        forced: Default::default(),
    };
    let mut m = Machine::new(runtime, sources, Scenario::default());
    for at in 0..=loaded.0 {
        m.allocate((at > 0).then_some(prototypes.object), Kind::Plain);
    }
    synchronize(&mut m, loaded);
    let installers = [
        object::install,
        function::install,
        symbol::install,
        iterator::install,
        array::install,
        string::install,
        number::install,
        regexp::install,
        collections::install,
        promise::install,
        json::install,
    ];
    installers.into_iter().for_each(|install| install(&mut m));
    for name in ["globalThis", "global"] {
        member(&mut m, global, name, global.into(), Flags::HIDDEN);
    }
    m
}

pub fn function(m: &mut Machine, native: Native) -> Value {
    m.allocate(Some(m.runtime.prototypes.function), Kind::Native(native)).into()
}

/// `@name` is the well-known symbol.
fn key(m: &Machine, name: &str) -> Str {
    let names = &m.runtime.program.names;
    name.strip_prefix('@')
        .map_or_else(|| names.intern(name), |it| names.intern(&well_known_symbol(it)))
}

fn member(m: &mut Machine, holder: ObjectId, name: &str, value: Value, flags: Flags) {
    define(m, holder, &key(m, name), value, flags);
}

fn constants<const N: usize>(m: &mut Machine, holder: ObjectId, values: [(&str, Value); N]) {
    values.into_iter().for_each(|(name, value)| member(m, holder, name, value, FIXED));
}

fn named_function(m: &mut Machine, name: &str, native: Native) -> ObjectId {
    let id = m.allocate(Some(m.runtime.prototypes.function), Kind::Native(native));
    let name = match name.split_once('@') {
        Some((prefix, symbol)) => format!("{prefix}[Symbol.{symbol}]").into(),
        None => m.runtime.program.names.intern(name),
    };
    define(m, id, &m.runtime.keys.name.clone(), name.into(), READ_ONLY);
    id
}

fn methods(m: &mut Machine, holder: ObjectId, natives: &[(&str, Native)]) {
    for (name, native) in natives {
        let function = named_function(m, name, *native);
        member(m, holder, name, function.into(), Flags::HIDDEN);
    }
}

fn getters(m: &mut Machine, holder: ObjectId, natives: &[(&str, Native)]) {
    for (name, native) in natives {
        let get = named_function(m, &format!("get {name}"), *native).into();
        let accessor = Special::Accessor { get, set: Value::Undefined };
        define_accessor(m, holder, &key(m, name), accessor, Flags::HIDDEN);
    }
}

/// Gives a method a second name, and gives the method.
fn alias(m: &mut Machine, holder: ObjectId, name: &str, original: &str) -> Value {
    let method = crate::runtime::object::slot(m, holder, &key(m, original)).unwrap_or_default();
    member(m, holder, name, method.clone(), Flags::HIDDEN);
    method
}

fn tag(m: &mut Machine, holder: ObjectId, name: &str) {
    member(m, holder, "@toStringTag", name.into(), READ_ONLY);
}

/// A global class with its static methods.
fn class(
    m: &mut Machine,
    name: &str,
    prototype: ObjectId,
    native: Native,
    statics: &[(&str, Native)],
) -> ObjectId {
    let class = named_function(m, name, native);
    constants(m, class, [("prototype", prototype.into())]);
    member(m, prototype, "constructor", class.into(), Flags::HIDDEN);
    member(m, m.runtime.global, name, class.into(), Flags::HIDDEN);
    methods(m, class, statics);
    class
}

/// A global object of functions.
fn namespace(m: &mut Machine, name: &str, natives: &[(&str, Native)]) -> ObjectId {
    let id = new_object(m);
    member(m, m.runtime.global, name, id.into(), Flags::HIDDEN);
    methods(m, id, natives);
    tag(m, id, name);
    id
}

fn refuse<T>(m: &mut Machine, class: &str, what: &str) -> Flow<T> {
    Err(errors::throw(m, class, what.to_owned()))
}

/// The object that `new` has made for a built-in constructor, which needs one.
fn instance(m: &mut Machine, a: &Arguments) -> Flow<ObjectId> {
    match a.this.as_object().filter(|_| class::is_new(a)) {
        Some(id) => Ok(id),
        None => refuse(m, "TypeError", "calls a class without `new`"),
    }
}

/// What a primitive's constructor gives: the primitive or, with `new`, its wrapper.
fn wrapped(m: &mut Machine, a: &Arguments, primitive: Value) -> Flow {
    match a.this.as_object().filter(|_| class::is_new(a)) {
        Some(id) => convert::wrap(m, id, primitive).map(|()| id.into()),
        None => Ok(primitive),
    }
}

/// The receiver of a primitive's method, which must be of that prototype's type.
fn primitive(m: &mut Machine, this: &Value, prototype: ObjectId) -> Flow {
    let value = convert::unwrapped(m, this);
    if value.doubt().is_some() || convert::prototype_of_primitive(m, &value) == Some(prototype) {
        return Ok(value);
    }
    refuse(m, "TypeError", "a method is called on another type")
}

/// Where a position that may count from the end falls in a sequence.
fn clamp(position: f64, length: usize) -> usize {
    let position = position.trunc();
    (if position < 0.0 { length as f64 + position } else { position }).clamp(0.0, length as f64)
        as usize
}

/// A whole number, or the default for undefined.
fn integer_or(m: &mut Machine, value: Value, default: f64) -> Known<f64> {
    if matches!(value, Value::Undefined) {
        return Ok(Ok(default));
    }
    Ok(convert::to_number(m, &value)?.map(|it| if it.is_nan() { 0.0 } else { it.trunc() + 0.0 }))
}
