//! What code without a model can reach through JavaScript's objects.

use std::rc::Rc;
use std::sync::OnceLock;

use super::object::descriptor;
use super::object::integrity::{self, Level};
use super::{Mode, Role, Special, call, generator, iterate, modules, object, promise};
use crate::Machine;
use crate::engine::{
    Arguments, Cause, Exposure, Flow, Kind, Models, ObjectId, Summaries, Unknown, Value,
};
use crate::libraries::ModelFiles;

/// More than any callback takes.
const ARGUMENTS: usize = 5;

pub fn summaries() -> &'static Summaries {
    static TABLE: OnceLock<Summaries> = OnceLock::new();
    TABLE
        .get_or_init(|| Summaries::parse(&ModelFiles::source("summaries.toml").unwrap_or_default()))
}

pub fn references(special: &Special, values: &mut Vec<Value>) {
    match special {
        Special::Accessor { get, set } => values.extend([get.clone(), set.clone()]),
        Special::Binding(frame, index, _) => values.push(frame.get(*index)),
        Special::Bound(bound) => {
            values.extend([bound.0.clone(), bound.1.this.clone()]);
            values.extend(bound.1.positional.iter().cloned());
        }
        Special::Proxy { target, handler } => {
            values.extend([target, handler].map(|it| Value::from(*it)))
        }
        Special::Cursor(cursor) => values.push(cursor.source.into()),
        Special::Generator(body) => values.extend(body.frame.values()),
        _ => {}
    }
}

/// Whether the code of the class whose instances have this prototype is the package's.
fn class_mode(m: &Machine, prototype: ObjectId) -> Option<Mode> {
    let class = object::slot(m, prototype, &m.runtime.keys.constructor)?.as_object()?;
    match &m.heap[class].kind {
        Kind::Closure(function, _) => Some(function.signature.mode),
        _ => None,
    }
}

pub fn exposure(m: &Machine, id: ObjectId) -> Exposure {
    let object = &m.heap[id];
    let is_models = object.parent.and_then(|parent| class_mode(m, parent)) == Some(Mode::Library);
    match &object.kind {
        Kind::Native(_) | Kind::Special(Special::Lazy(..)) => Exposure::Closed,
        Kind::Special(Special::Generator(_)) => Exposure::Callable,
        _ if call::is_callable(m, &id.into()) => Exposure::Callable,
        _ if is_models || m.runtime.prototypes.has(id) || modules::is_model(m, id) => {
            Exposure::Closed
        }
        Kind::Special(Special::Sparse) => Exposure::Mutable,
        Kind::Special(_) => Exposure::Immutable,
        _ if integrity::level(m, id) == Some(Level::Frozen) => Exposure::Immutable,
        _ => Exposure::Mutable,
    }
}

pub fn methods(m: &mut Machine, id: ObjectId) -> Flow<Vec<Value>> {
    let is_own = |prototype: &ObjectId| class_mode(m, *prototype).is_some_and(Mode::is_package);
    let prototypes = object::chain(m, id).skip(1).take_while(is_own);
    let properties = prototypes.flat_map(|prototype| m.heap[prototype].properties.iter());
    let functions: Vec<Value> = properties
        .filter(|property| property.key != m.runtime.keys.constructor)
        .map(|it| descriptor::functions_of(m, &it.value).map_or(it.value.clone(), |(get, _)| get))
        .filter(|function| call::is_callable(m, function))
        .collect();
    m.spend(functions.len())?;
    let bind = |function| call::bind(m, function, Arguments::new(id.into(), []));
    Ok(functions.into_iter().map(bind).collect())
}

pub fn forget(m: &mut Machine, id: ObjectId, cause: &Rc<Cause>) {
    m.forget(id, cause);
    object::array::forget_sparse_length(m, id, cause);
}

pub fn call_back(m: &mut Machine, function: &Value, argument: &Value) -> Flow {
    let arguments = Arguments::new(argument.another(), (0..ARGUMENTS).map(|_| argument.another()));
    let result = match function.as_object().map(|id| &m.heap[id].kind) {
        Some(Kind::Special(Special::Generator(_))) => function.clone(),
        Some(Kind::Closure(class, _))
            if !matches!(class.signature.role, Role::Arrow | Role::Plain | Role::Method) =>
        {
            call::construct(m, function, arguments, function)?
        }
        _ => call::call(m, function, arguments)?,
    };
    let result = promise::wait(m, result)?;
    if generator::is_generator(m, &result) {
        iterate::each(m, &result, true, &mut |_, item| Ok(item))?;
    }
    // The library has what it is given back, too.
    if let Value::Unknown(library) = argument {
        m.escape(&result, &Unknown::clone(library))?;
    }
    Ok(Value::Undefined)
}
