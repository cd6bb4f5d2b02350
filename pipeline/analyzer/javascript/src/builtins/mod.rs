//! The built-ins that are written in Rust, and the set-up of a fresh global scope.

mod array;
pub mod collections;
mod function;
pub mod globals;
pub mod host;
pub mod json;
mod number;
mod object;
pub mod regexp;
mod sorting;
pub mod string;

use std::rc::Rc;

use crate::engine::{Flags, Kind, ObjectId, Scenario, Value};
use crate::project::Program;
use crate::runtime::{JavaScript, Keys, Prototypes, private_key, well_known_symbol};
use crate::{Machine, Native};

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

pub fn new_machine(program: Rc<Program>, scenario: Scenario) -> Machine {
    // The first objects of a heap are numbered in order: `Object.prototype`, those that inherit
    // from it, the globals.
    const FIRST_OBJECTS: u32 = 13;
    let [
        object,
        function,
        array,
        string,
        number,
        boolean,
        symbol,
        regexp,
        iterator,
        promise,
        map,
        set,
        global,
    ] = std::array::from_fn(|at| ObjectId(at as u32));
    let name = |text: &str| program.names.intern(text);
    let keys = Keys {
        length: name("length"),
        name: name("name"),
        prototype: name("prototype"),
        constructor: name("constructor"),
        proto: name("__proto__"),
        iterator: well_known_symbol("iterator"),
        has_instance: well_known_symbol("hasInstance"),
        fields: name(&private_key("class fields")),
        state: name("_promiseState"),
        outcome: name("_outcome"),
        to_json: name("toJSON"),
    };
    let sources = program.sources.clone();
    let runtime = JavaScript {
        program,
        prototypes: Prototypes {
            object,
            function,
            array,
            string,
            number,
            boolean,
            symbol,
            regexp,
            iterator,
            promise,
            map,
            set,
        },
        keys,
        global,
        entry: "".into(),
        modules: Default::default(),
        yields: Vec::new(),
        unhandled: Vec::new(),
        symbols_made: 0,
        unordered: Default::default(),
        integrity: Default::default(),
        schema_makers: Default::default(),
        forced: Default::default(),
    };
    let mut m = Machine::new(runtime, sources, scenario);
    for at in 0..FIRST_OBJECTS {
        m.allocate((at > 0).then_some(object), Kind::Plain);
    }
    for install in [
        self::object::install,
        self::function::install,
        self::array::install,
        self::string::install,
    ] {
        install(&mut m);
    }
    for install in
        [self::number::install, self::regexp::install, collections::install, json::install]
    {
        install(&mut m);
    }
    constants(&mut m, global, [("globalThis", global.into()), ("global", global.into())]);
    m
}

pub fn function(m: &mut Machine, native: Native) -> Value {
    m.allocate(Some(m.runtime.prototypes.function), Kind::Native(native)).into()
}

fn constants<const N: usize>(m: &mut Machine, holder: ObjectId, values: [(&str, Value); N]) {
    for (name, value) in values {
        let key = m.runtime.program.names.intern(name);
        m.heap.edit(holder).properties.define(&key, value, Flags::HIDDEN);
    }
}

fn methods(m: &mut Machine, holder: ObjectId, natives: &[(&str, Native)]) {
    for (name, native) in natives {
        let function = function(m, *native);
        constants(m, holder, [(name, function)]);
    }
}

/// A global class with its static methods.
fn class(
    m: &mut Machine,
    name: &str,
    prototype: ObjectId,
    native: Native,
    statics: &[(&str, Native)],
) -> ObjectId {
    let class = m.allocate(Some(m.runtime.prototypes.function), Kind::Native(native));
    constants(m, class, [("prototype", prototype.into()), ("name", name.into())]);
    constants(m, prototype, [("constructor", class.into())]);
    constants(m, m.runtime.global, [(name, class.into())]);
    methods(m, class, statics);
    class
}

/// A global object of functions.
fn namespace(m: &mut Machine, name: &str, natives: &[(&str, Native)]) -> ObjectId {
    let id = crate::runtime::object::new_object(m);
    constants(m, m.runtime.global, [(name, id.into())]);
    methods(m, id, natives);
    id
}

/// Where a position that may count from the end falls in a sequence.
fn clamp(position: f64, length: usize) -> usize {
    (if position < 0.0 { length as f64 + position.trunc() } else { position })
        .clamp(0.0, length as f64) as usize
}

/// A numeric argument, or its default when it is undefined.
fn number_or(m: &mut Machine, value: Value, default: f64) -> crate::runtime::convert::Known<f64> {
    if matches!(value, Value::Undefined) {
        Ok(Ok(default))
    } else {
        crate::runtime::convert::to_number(m, &value)
    }
}
