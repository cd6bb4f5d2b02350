//! `Promise`. Its methods that combine several are in `language/promises.ts`.

use super::{class, getters, instance, key, methods, refuse, tag};
use crate::Machine;
use crate::engine::{Arguments, Flow, Kind, Value};
use crate::runtime::{Special, call, object, promise, unknowns};

pub fn install(m: &mut Machine) {
    let prototype = m.runtime.prototypes.promise;
    let statics: &[(&str, crate::Native)] = &[("resolve", resolve), ("reject", reject)];
    let constructor = class(m, "Promise", prototype, construct, statics);
    getters(m, constructor, &[("@species", |_, a| Ok(a.this))]);
    methods(
        m,
        prototype,
        &[
            ("then", then),
            ("catch", |m, a| {
                let arguments = Arguments::new(a.this.clone(), [Value::Undefined, a.get(0)]);
                let then = object::get(m, &a.this, &m.runtime.keys.then.clone())?;
                call::call(m, &then, arguments)
            }),
        ],
    );
    tag(m, prototype, "Promise");
    m.runtime.promise_then = object::slot(m, prototype, &key(m, "then")).unwrap_or_default();
}

fn construct(m: &mut Machine, a: Arguments) -> Flow {
    let id = instance(m, &a)?;
    let executor = a.get(0);
    if executor.doubt().is_none() && !call::is_callable(m, &executor) {
        return refuse(m, "TypeError", "a promise's executor is no function");
    }
    m.heap.edit(id).kind = Kind::Special(Special::Promise);
    let [resolve, reject] = promise::resolvers(m, id);
    let mut execute = |m: &mut Machine| {
        let given = Arguments::new(Value::Undefined, [resolve.clone(), reject.clone()]);
        call::call(m, &executor, given)
    };
    m.runtime.executors += 1;
    let result = m.catching(&mut execute, &mut |m, error| {
        call::call(m, &reject, Arguments::new(Value::Undefined, [error]))
    });
    m.runtime.executors -= 1;
    result.map(|_| a.this)
}

/// Whether a class is the built-in one, and makes promises of its own kind.
pub fn is_built_in(m: &Machine, class: &Value) -> bool {
    let own = |class| object::slot(m, class, &m.runtime.keys.prototype)?.as_object();
    let is_native = |class: &_| matches!(m.heap[*class].kind, Kind::Native(_));
    let Some(class) = class.as_object().filter(is_native) else { return false };
    let member = |name| m.heap[class].properties.get(&key(m, name));
    let resolves = member("resolve").and_then(|it| it.value.as_object()).filter(is_native);
    own(class) == Some(m.runtime.prototypes.promise)
        && resolves.is_some()
        && member("@species").is_some_and(|it| it.flags.accessor)
}

fn resolve(m: &mut Machine, a: Arguments) -> Flow {
    if !is_built_in(m, &a.this) {
        return unknowns::unmodelled_use(m, "another class of promises", &a);
    }
    let constructor = m.runtime.keys.constructor.clone();
    if promise::as_promise(m, &a.get(0))
        .is_some_and(|id| object::slot(m, id, &constructor).is_some())
    {
        return Ok(unknowns::unfollowed(m, "a promise's own `constructor`"));
    }
    promise::resolved(m, a.get(0))
}

fn reject(m: &mut Machine, a: Arguments) -> Flow {
    if !is_built_in(m, &a.this) {
        return unknowns::unmodelled_use(m, "another class of promises", &a);
    }
    let id = promise::new(m);
    promise::reject(m, id, a.get(0)).map(|()| id.into())
}

fn then(m: &mut Machine, a: Arguments) -> Flow {
    let Some(id) = promise::as_promise(m, &a.this) else {
        return refuse(m, "TypeError", "this is not a promise");
    };
    let class = object::get(m, &a.this, &m.runtime.keys.constructor.clone())?;
    if !is_built_in(m, &class) {
        // It is constructed once more.
        let given = a.positional.iter().cloned().chain([class]);
        let given = Arguments::new(a.this.clone(), given);
        return unknowns::unmodelled_use(m, "another class of promises", &given);
    }
    promise::then(m, id, a.get(0), a.get(1))
}
