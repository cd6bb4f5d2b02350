//! `Function`, `Symbol`, `Proxy` and `Boolean`.

use std::rc::Rc;

use super::{class, constants, known, methods};
use crate::Machine;
use crate::engine::{Arguments, Flow, Kind, Type, Value, cause};
use crate::runtime::convert::SYMBOL_SERIAL;
use crate::runtime::{SPECIAL_KEY, Special, call, convert, object, throw, well_known_symbol};

const WELL_KNOWN_SYMBOLS: [&str; 10] = [
    "iterator",
    "asyncIterator",
    "hasInstance",
    "toPrimitive",
    "toStringTag",
    "species",
    "dispose",
    "asyncDispose",
    "match",
    "replace",
];

pub fn install(m: &mut Machine) {
    let prototype = m.runtime.prototypes.function;
    class(m, "Function", prototype, compile, &[]);
    methods(
        m,
        prototype,
        &[
            ("call", |m, a| call::call(m, &a.this.clone(), shifted(a))),
            ("apply", |m, a| {
                let items = if a.get(1).is_nullish() { Vec::new() } else { m.items(&a.get(1))? };
                m.deeper(|m| call::call(m, &a.this, Arguments::new(a.get(0), items)))
            }),
            ("bind", |m, a| {
                let bound = Special::Bound(Rc::new((a.this.clone(), shifted(a))));
                Ok(m.allocate(Some(m.runtime.prototypes.function), Kind::Special(bound)).into())
            }),
            ("toString", |m, _| {
                Ok(m.unknown_text(
                    cause::UNMODELLED_FEATURE,
                    "a function's source text is not modelled",
                ))
            }),
        ],
    );

    let symbols = m.runtime.prototypes.symbol;
    let booleans = m.runtime.prototypes.boolean;
    let proxies = object::new_object(m);
    for prototype in [symbols, booleans] {
        methods(m, prototype, &[("toString", primitive_text)]);
    }
    let symbol = class(m, "Symbol", symbols, new_symbol, &[("for", |m, a| symbol_named(m, &a, 0))]);
    for name in WELL_KNOWN_SYMBOLS {
        constants(m, symbol, [(name, Value::Symbol(well_known_symbol(name)))]);
    }
    class(m, "Proxy", proxies, new_proxy, &[]);
    class(
        m,
        "Boolean",
        booleans,
        |m, a| m.negate(a.get(0)).and_then(|opposite| m.negate(opposite)),
        &[],
    );
}

fn primitive_text(m: &mut Machine, a: Arguments) -> Flow {
    if a.this.as_object().is_some() {
        return Ok(m.unknown_text(
            cause::UNMODELLED_FEATURE,
            "an object that wraps a primitive is not modelled",
        ));
    }
    convert::concatenate(m, &[a.this])
}

/// The first argument becomes `this`.
fn shifted(mut arguments: Arguments) -> Arguments {
    arguments.this = if arguments.positional.is_empty() {
        Value::Undefined
    } else {
        arguments.positional.remove(0).present()
    };
    arguments
}

/// Code is not made from text. A library that first tries whether it may has a slower way to fall
/// back on.
fn compile(m: &mut Machine, a: Arguments) -> Flow {
    const LONGEST_PROBE: usize = 32;
    if a.get(0).as_str().is_some_and(|body| body.as_str() == "return this") {
        return Ok(super::function(m, |m, _| Ok(m.runtime.global.into())));
    }
    let is_probe = a.positional.len() == 1
        && a.get(0).as_str().is_some_and(|body| body.len() <= LONGEST_PROBE);
    if is_probe && m.is_closely_guarded() {
        return Err(throw(
            m,
            "EvalError",
            "code generation from strings is not allowed".to_owned(),
        ));
    }
    Ok(m.unknown(cause::UNMODELLED_FEATURE, "code is made from text"))
}

fn new_symbol(m: &mut Machine, a: Arguments) -> Flow {
    m.runtime.symbols_made += 1;
    symbol_named(m, &a, m.runtime.symbols_made)
}

fn symbol_named(m: &mut Machine, a: &Arguments, serial: u32) -> Flow {
    let description = known!(convert::to_text(m, &a.get(0)), Defined);
    Ok(Value::Symbol(format!("{SPECIAL_KEY}{description}{SYMBOL_SERIAL}{serial}").into()))
}

fn new_proxy(m: &mut Machine, a: Arguments) -> Flow {
    Ok(match (a.get(0), a.get(1)) {
        // Proxies may wrap one another once, which bounds the recursion through them.
        (Value::Object(target), Value::Object(handler))
            if object::proxy(m, target)
                .is_none_or(|(inner, _)| object::proxy(m, inner).is_none()) =>
        {
            m.allocate(None, Kind::Special(Special::Proxy { target, handler })).into()
        }
        (Value::Unknown(unknown), _) | (_, Value::Unknown(unknown)) => {
            unknown.derive(Type::Defined)
        }
        _ => m.unknown(cause::LIMIT, "proxies are nested too deeply"),
    })
}
