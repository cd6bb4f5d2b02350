//! `Symbol`, `Boolean` and `Proxy`.

use super::{class, constants, getters, instance, known, methods, primitive, refuse, tag, wrapped};
use crate::Machine;
use crate::engine::{Arguments, Flow, Kind, Type, Value, cause};
use crate::runtime::convert::{NO_DESCRIPTION, SYMBOL_SERIAL};
use crate::runtime::object::{self, proxy};
use crate::runtime::{SPECIAL_KEY, Special, class as classes, convert, well_known_symbol};

const WELL_KNOWN: &[&str] = &[
    "asyncDispose",
    "asyncIterator",
    "dispose",
    "hasInstance",
    "isConcatSpreadable",
    "iterator",
    "match",
    "matchAll",
    "replace",
    "search",
    "species",
    "split",
    "toPrimitive",
    "toStringTag",
    "unscopables",
];
/// Proxies that wrap one another, which bounds the recursion through them.
const DEEPEST_PROXY: usize = 8;

pub fn install(m: &mut Machine) {
    let symbols = m.runtime.prototypes.symbol;
    let statics: &[(&str, crate::Native)] =
        &[("for", |m, a| named(m, a.get(0), 0)), ("keyFor", key_for)];
    let symbol = class(m, "Symbol", symbols, new_symbol, statics);
    for name in WELL_KNOWN {
        constants(m, symbol, [(name, Value::Symbol(well_known_symbol(name)))]);
    }
    methods(
        m,
        symbols,
        &[
            ("valueOf", this_symbol),
            ("@toPrimitive", this_symbol),
            ("toString", |m, a| Ok(with_key(this_symbol(m, a)?, convert::symbol_text))),
        ],
    );
    getters(
        m,
        symbols,
        &[("description", |m, a| {
            let describe =
                |key: &str| convert::symbol_description(key).map_or(Value::Undefined, Value::from);
            Ok(with_key(this_symbol(m, a)?, describe))
        })],
    );
    tag(m, symbols, "Symbol");

    let booleans = m.runtime.prototypes.boolean;
    m.heap.edit(booleans).kind = Kind::Special(Special::Primitive(false.into()));
    let construct = |m: &mut Machine, a: Arguments| {
        let truth = convert::to_boolean(m, a.get(0))?;
        wrapped(m, &a, truth)
    };
    class(m, "Boolean", booleans, construct, &[]);
    methods(
        m,
        booleans,
        &[
            ("valueOf", |m, a| primitive(m, &a.this, m.runtime.prototypes.boolean)),
            ("toString", |m, a| {
                let truth = primitive(m, &a.this, m.runtime.prototypes.boolean)?;
                convert::concatenate(m, &[truth])
            }),
        ],
    );

    let proxies = object::new_object(m);
    class(m, "Proxy", proxies, new_proxy, &[]);
}

fn this_symbol(m: &mut Machine, a: Arguments) -> Flow {
    primitive(m, &a.this, m.runtime.prototypes.symbol)
}

fn with_key(symbol: Value, read: fn(&str) -> Value) -> Value {
    match &symbol {
        Value::Symbol(key) => read(key),
        other => other.as_unknown().map_or(Value::Undefined, |it| it.derive(Type::Any)),
    }
}

fn new_symbol(m: &mut Machine, a: Arguments) -> Flow {
    if classes::is_new(&a) {
        return refuse(m, "TypeError", "a symbol is not constructed");
    }
    m.runtime.symbols_made += 1;
    let description =
        if let Value::Undefined = a.get(0) { NO_DESCRIPTION.into() } else { a.get(0) };
    named(m, description, m.runtime.symbols_made)
}

/// The registry's symbols have the serial 0.
fn named(m: &mut Machine, description: Value, serial: u32) -> Flow {
    let description = known!(convert::to_text(m, &description), Defined);
    // Private names start with `#`.
    let escape = if description.starts_with('#') { SPECIAL_KEY.to_string() } else { String::new() };
    Ok(Value::Symbol(format!("{SPECIAL_KEY}{escape}{description}{SYMBOL_SERIAL}{serial}").into()))
}

fn key_for(m: &mut Machine, a: Arguments) -> Flow {
    if !matches!(a.get(0), Value::Symbol(_) | Value::Unknown(_)) {
        return refuse(m, "TypeError", "this is not a symbol");
    }
    Ok(with_key(a.get(0), |key| match key.rsplit_once(SYMBOL_SERIAL) {
        Some((_, "0")) => convert::key_text(key).into(),
        _ => Value::Undefined,
    }))
}

fn new_proxy(m: &mut Machine, a: Arguments) -> Flow {
    instance(m, &a)?;
    match (a.get(0), a.get(1)) {
        (Value::Object(target), Value::Object(handler)) => {
            let inner = std::iter::successors(Some(target), |id| Some(proxy::parts(m, *id)?.0));
            if inner.count() > DEEPEST_PROXY {
                return Ok(m.skip(cause::LIMIT, "proxies are nested too deeply".to_owned()));
            }
            Ok(m.allocate(None, Kind::Special(Special::Proxy { target, handler })).into())
        }
        (Value::Unknown(_), _) | (_, Value::Unknown(_)) => {
            crate::runtime::unknowns::unmodelled_use(m, "a proxy of an unknown", &a)
        }
        _ => refuse(m, "TypeError", "a proxy needs two objects"),
    }
}
