//! What code without a model can reach. `models/summaries.toml` says where it does less.

use std::rc::Rc;
use std::sync::LazyLock;

use super::access::{self, Location};
use super::values::{self, is_struct, object_type, plain};
use super::{NIL, Special, goroutines, sharing};
use crate::builtins::system;
use crate::engine::summary::{Calls, Effect};
use crate::engine::{
    Arguments, Cause, Exposure, Flow, Hint, Kind, Models, ObjectId, Signal, Summaries, Unknown,
    Value,
};
use crate::project::types::{Shape, TypeId};
use crate::{Machine, libraries};

pub static SUMMARIES: LazyLock<Summaries> = LazyLock::new(|| {
    Summaries::parse(&libraries::Files::source("summaries.toml").unwrap_or_default())
});

/// Packages whose types are containers. Methods that their models lack can change the contents.
const CONTAINER_PACKAGES: &[&str] = &["bytes", "strings", "sync", "atomic", "json", "orderedmap"];

/// A field or method of an unknown.
pub fn part(owner: &Value, name: &str) -> Value {
    owner.as_unknown().map_or_else(|| owner.clone(), |owner| owner.part(&format!(".{name}")).into())
}

/// The type's path in its library, if it is another library's type or a pointer to one.
pub fn library_path(m: &Machine, ty: TypeId) -> Option<String> {
    let program = &m.runtime.program;
    match &*program.types.shape(ty) {
        Shape::Pointer(target) => library_path(m, *target),
        Shape::Unmodelled(path, name) if !path.is_empty() => Some(format!("{path}.{name}")),
        Shape::Named(number, _) => {
            let package = program.modelling_package(ty)?;
            let declaration = program.types.declaration(*number);
            let import = libraries::import_path(&package.home.1);
            Some(format!("{import}.{}", declaration.spec.text_of("name")))
        }
        _ => None,
    }
}

/// A field or method that the model of the value's type, or of one that it embeds, lacks.
pub fn missing_member(m: &Machine, value: &Value, name: &str) -> Value {
    let missing = values::unmodelled(m, &format!("the field or method `{name}`"));
    let program = &m.runtime.program;
    let path = values::type_of(m, value).and_then(|ty| {
        let structure = program.structure(program.types.shape(ty).element().unwrap_or(ty));
        let embedded = structure.fields().iter().filter(|field| field.is_embedded);
        [ty].into_iter().chain(embedded.map(|field| field.ty)).find_map(|ty| library_path(m, ty))
    });
    let (Some(path), Some(unknown)) = (path, missing.as_unknown()) else { return missing };
    Unknown { hint: Hint::Member(format!("{path}.{name}").into()), ..(**unknown).clone() }.into()
}

pub fn call(m: &mut Machine, callee: &Unknown, mut arguments: Arguments) -> Flow {
    m.runtime.outside_contacts += 1;
    let summary = m.summary_of(callee);
    if summary.calls == Calls::Never {
        system::note_words(m, &arguments.positional);
    }
    for argument in &mut arguments.positional {
        let given = argument.clone();
        for id in given.objects() {
            match access::target(m, &id.into()) {
                // Whoever is given a buffer or the address of a plain variable writes to it.
                Some(Location::Whole(buffer)) if is_writer(m, id) => {
                    forget(m, buffer, &callee.cause)
                }
                Some(Location::Whole(_)) | None => {}
                Some(location) => {
                    let held = access::read(m, &location);
                    *argument = values::tuple(m, vec![argument.clone(), held]);
                    forget(m, id, &callee.cause);
                }
            }
        }
    }
    match m.call_summarized(callee, summary, &arguments) {
        Err(Signal::Exit(false)) => Err(system::fail(m)),
        Ok(_) if summary.effect == Some(Effect::Serve) => goroutines::listen(m),
        result => result,
    }
}

/// A pointer to a model's writer, such as `strings.Builder`.
fn is_writer(m: &Machine, pointer: ObjectId) -> bool {
    let program = &m.runtime.program;
    let ty = object_type(m, pointer);
    program.structure(ty).element().is_some_and(|target| program.is_modelled(target))
        && program.has_method(ty, "Write") == Some(true)
}

fn is_container(m: &Machine, id: ObjectId) -> bool {
    let package = m.runtime.program.modelling_package(object_type(m, id));
    package.is_some_and(|package| CONTAINER_PACKAGES.contains(&package.name.as_str()))
}

/// A model's struct that shows no field, such as a server or a context.
fn is_opaque(m: &Machine, id: ObjectId) -> bool {
    let program = &m.runtime.program;
    let ty = object_type(m, id);
    program.is_modelled(ty)
        && !is_container(m, id)
        && !program.structure(ty).fields().iter().any(|field| field.is_exported())
}

pub fn exposure(m: &Machine, id: ObjectId) -> Exposure {
    let value = Value::from(id);
    match (&m.heap[id].kind, access::target(m, &value)) {
        (
            Kind::Closure(..)
            | Kind::Special(Special::Bound(..) | Special::Collector(_) | Special::Pending(..)),
            _,
        ) => Exposure::Callable,
        (Kind::Native(_), _) => Exposure::Closed,
        (_, Some(Location::Whole(target))) if is_opaque(m, target) => Exposure::Closed,
        (Kind::Plain, _) if is_opaque(m, id) => Exposure::Closed,
        (Kind::Special(Special::Pointer(_)), _) => Exposure::Mutable,
        (Kind::Special(_), _) if !values::is_bytes(m, &value) => Exposure::Immutable,
        _ if values::marked(m, &value, NIL).is(&true.into()) => Exposure::Immutable,
        _ => Exposure::Mutable,
    }
}

/// The exported methods of a value of one of the package's own types.
pub fn methods(m: &mut Machine, id: ObjectId) -> Flow<Vec<Value>> {
    let program = m.runtime.program.clone();
    let ty = object_type(m, id);
    let named = if let Shape::Pointer(target) = *program.types.shape(ty) { target } else { ty };
    let mut names = program.method_names(named);
    names.retain(|name| {
        name.starts_with(char::is_uppercase)
            && !program.is_modelled(named)
            && program.has_method(ty, name) == Some(true)
    });
    names.into_iter().map(|name| access::member(m, id.into(), &name.into(), access::read)).collect()
}

/// Makes unknown what another package can change in one object.
pub fn forget(m: &mut Machine, id: ObjectId, cause: &Rc<Cause>) {
    let value = Value::from(id);
    if let Some(location) = access::target(m, &value) {
        access::write(m, &location, values::unknown(cause));
    } else if is_struct(m, &value) {
        forget_fields(m, id, cause, is_container(m, id));
    } else if values::is_bytes(m, &value) {
        sharing::write_bytes(m, id, values::unknown(cause));
    } else if values::marked(m, &value, NIL).is(&false.into()) {
        m.forget(id, cause);
        let count = m.heap[id].list().map_or(0, Vec::len);
        sharing::publish(m, id, 0..count, false);
    }
}

/// Makes unknown what a decoder may write through a pointer or into a map.
pub fn forget_target(m: &mut Machine, value: &Value, cause: &Rc<Cause>) {
    for id in plain(m, value).objects() {
        let location = access::target(m, &id.into());
        let held = location.as_ref().map(|location| access::read(m, location));
        match (location, held) {
            (Some(Location::Whole(target)), _) => forget(m, target, cause),
            (_, held) => {
                let inner =
                    held.filter(|it| matches!(access::target(m, it), Some(Location::Whole(_))));
                inner.into_iter().for_each(|inner| forget_target(m, &inner, cause));
                if !is_struct(m, &id.into()) {
                    forget(m, id, cause);
                }
            }
        }
    }
}

/// Makes a struct's exported fields, or all of them, unknown.
pub fn forget_fields(m: &mut Machine, id: ObjectId, cause: &Rc<Cause>, all: bool) {
    let fields = m.heap[id].properties.iter().map(|field| (field.key.clone(), field.value.clone()));
    for (name, old) in fields.collect::<Vec<_>>() {
        match old.as_object() {
            Some(inner) if is_struct(m, &old) => forget_fields(m, inner, cause, all),
            _ if all || name.starts_with(char::is_uppercase) => {
                access::write(m, &Location::Field(id, name), values::unknown(cause));
            }
            _ => {}
        }
    }
}
