//! Reading and writing attributes.

use std::rc::Rc;

use super::objects::*;
use super::{calls, classes, deeper, errors, functions, imports, unknowns, variables};
use crate::M;
use crate::engine::{Cause, Flags, Flow, Hint, Kind, Object, ObjectId, Str, Type, Value};

/// What spares most attribute accesses a walk through the class's ancestors.
#[derive(Clone, Default)]
pub struct Descriptors {
    /// A bit for the hash of each name that some class gives a data descriptor.
    names: [u64; 32],
    pub intercepts_reads: bool,
}

impl Descriptors {
    #[inline]
    fn position(key: &Str) -> (usize, u64) {
        ((key.hash_code() as usize >> 6) % 32, 1 << (key.hash_code() % 64))
    }

    #[inline]
    fn may_include(&self, key: &Str) -> bool {
        let (word, bit) = Self::position(key);
        self.names[word] & bit != 0
    }
}

pub fn note_class_member(m: &mut M, key: &Str, value: &Value) {
    m.runtime.descriptors.intercepts_reads |= key.as_str() == "__getattribute__";
    if is_data_descriptor(m, value) {
        let (word, bit) = Descriptors::position(key);
        m.runtime.descriptors.names[word] |= bit;
    }
}

fn is_data_descriptor(m: &M, value: &Value) -> bool {
    let class = class_of(m, value);
    class == PROPERTY || (class > EXCEPTION && lookup_named(m, class, "__set__").is_some())
}

/// A member of the class or its ancestors, not yet bound. It may be a [`Value::Maybe`].
#[inline]
pub fn lookup(m: &M, class: ObjectId, key: &Str) -> Option<Value> {
    lookup_among(m, ancestors(m, class), key)
}

#[inline]
fn lookup_among(m: &M, classes: &[ObjectId], key: &Str) -> Option<Value> {
    classes
        .iter()
        .find_map(|class| m.heap[*class].properties.get(key))
        .map(|field| field.value.clone())
}

pub fn lookup_named(m: &M, class: ObjectId, name: &str) -> Option<Value> {
    ancestors(m, class)
        .iter()
        .find_map(|class| m.heap[*class].properties.named(name))
        .cloned()
        .map(certain)
}

/// A special method that is not the default of `object` or `type`.
pub fn overriding(m: &M, class: ObjectId, name: &str) -> Option<Value> {
    let mut classes = ancestors(m, class).iter().filter(|class| **class > TYPE);
    classes.find_map(|class| m.heap[*class].properties.named(name)).cloned().map(certain)
}

/// Applies the descriptor protocol. `instance` is undefined for an access through the class.
pub fn bind(m: &mut M, member: Value, instance: &Value, owner: ObjectId) -> Flow {
    if let Value::Unknown(unknown) = &member
        && member.objects().next().is_some()
    {
        return m.for_one_of(&unknowns::alternatives(&member), &unknown.cause, &mut |m, it| {
            bind(m, it, instance, owner)
        });
    }
    let is_through_class = matches!(instance, Value::Undefined);
    let method = |m: &mut M, receiver, function| {
        new_special(m, METHOD, Special::Method(Rc::new((receiver, function))))
    };
    Ok(match class_of(m, &member) {
        FUNCTION if !is_through_class => method(m, instance.clone(), member),
        NATIVE_METHOD if !is_through_class => {
            new_special(m, NATIVE, Special::Method(Rc::new((instance.clone(), member))))
        }
        STATIC_METHOD => field(m, &member, "__func__").unwrap_or(member),
        CLASS_METHOD => match field(m, &member, "__func__") {
            Some(inner) if class_of(m, &inner) == PROPERTY => {
                return bind(m, inner, &owner.into(), owner);
            }
            function => method(m, owner.into(), function.unwrap_or(Value::Null)),
        },
        PROPERTY if !is_through_class => {
            let Some(getter) = field(m, &member, "fget").filter(|it| !it.is_nullish()) else {
                return Err(errors::fail(m, "AttributeError", "the property has no getter"));
            };
            return calls::apply(m, getter, [instance.clone()]);
        }
        class if class > EXCEPTION => match lookup_named(m, class, "__get__") {
            Some(getter) => {
                let instance = if is_through_class { Value::Null } else { instance.clone() };
                return deeper(m, |m| calls::apply(m, getter, [member, instance, owner.into()]));
            }
            None => member,
        },
        _ => match &member {
            Value::Maybe(maybe) => {
                bind(m, maybe.value.clone(), instance, owner)?.maybe(&maybe.guard)
            }
            _ => member,
        },
    })
}

#[inline]
pub fn get(m: &mut M, object: Value, key: &Str) -> Flow {
    match find(m, &object, key)? {
        Some(found) => Ok(there(m, found)),
        None => missing(m, &object, key),
    }
}

/// An attribute that is being used. A library has the names that the package uses, unless the
/// package itself has doubts.
pub fn there(m: &mut M, found: Value) -> Value {
    let path = found.inner().as_unknown().and_then(|it| it.library_path());
    match path.is_some_and(|path| !path.contains('(')) && !m.runtime.catches.attribute {
        true => certain(found),
        false => unknowns::there(m, found),
    }
}

/// A member that the real class may have, though ours lacks it.
fn unmodelled_member(m: &M, object: &Value, key: &Str) -> Option<Value> {
    let class = as_class(m, object).unwrap_or_else(|| class_of(m, object));
    let is_absent = key.starts_with("__")
        || m.runtime.absence.as_ref().is_some_and(|it| it.name == key.as_str());
    let model = class_info(m, class)?.model.as_ref().filter(|_| !is_absent)?;
    let member = m.unmodelled_library(&format!("{model}.{key}"), None);
    Some(unknowns::as_member(member.as_unknown()?))
}

#[cold]
pub fn missing(m: &mut M, object: &Value, key: &Str) -> Flow {
    if let Some(member) = unmodelled_member(m, object, key).filter(|_| !m.runtime.catches.attribute)
    {
        return Ok(member);
    }
    let owner = match special(m, object) {
        Some(Special::Module(_)) => format!("module '{}'", imports::module_name(m, object)),
        Some(Special::Class(info)) => format!("type object '{}'", info.name),
        _ => format!("'{}' object", class_name(m, object)),
    };
    Err(errors::fail(m, "AttributeError", format!("{owner} has no attribute '{key}'")))
}

/// An attribute if there is one. It is a [`Value::Maybe`] if that is not known.
pub fn find(m: &mut M, object: &Value, key: &Str) -> Flow<Option<Value>> {
    let found = match (object, special(m, object)) {
        (Value::Unknown(unknown), _) => {
            return match unknown.hint {
                Hint::Candidate(candidate) => {
                    Ok(find(m, &candidate.into(), key)?.map(|found| found.maybe(&unknown.cause)))
                }
                _ if object.has_alternatives() => {
                    unless_missing(m, |m| m.split(object, &mut |m, object| get(m, object, key)))
                }
                _ if unknown.ty == Type::Text && lookup(m, STR, key).is_none() => Ok(None),
                _ => Ok(Some(unknowns::member(unknown, key).maybe(&unknown.cause))),
            };
        }
        (&Value::Object(module), Some(&Special::Module(origin))) => {
            return imports::attribute(m, module, origin, key);
        }
        (&Value::Object(class), Some(Special::Class(_))) => of_class(m, class, key)?,
        (_, Some(Special::Super(class, receiver))) => {
            return of_super(m, *class, &receiver.clone(), key);
        }
        (_, Some(Special::Method(parts))) => {
            return match key.as_str() {
                "__self__" => Ok(Some(parts.0.clone())),
                "__func__" => Ok(Some(parts.1.clone())),
                "__class__" => Ok(Some(class_of(m, object).into())),
                _ => find(m, &parts.1.clone(), key),
            };
        }
        _ if m.runtime.descriptors.intercepts_reads => {
            match overriding(m, class_of(m, object), "__getattribute__") {
                Some(hook) => unless_missing(m, |m| {
                    calls::apply(m, hook.clone(), [object.clone(), key.clone().into()])
                })?,
                None => of_instance(m, object, key)?,
            }
        }
        _ => of_instance(m, object, key)?,
    };
    if found.is_some() { Ok(found) } else { fall_back(m, object, key) }
}

fn fall_back(m: &mut M, object: &Value, key: &Str) -> Flow<Option<Value>> {
    let class = class_of(m, object);
    if let Some(hook) = lookup_named(m, class, "__getattr__") {
        return unless_missing(m, |m| {
            deeper(m, |m| calls::apply(m, hook.clone(), [object.clone(), key.clone().into()]))
        });
    }
    if !m.runtime.is_in_model
        && let Some(member) = crate::builtins::unmodelled_member(m, object, key)
    {
        return Ok(Some(member));
    }
    if key.starts_with("__") {
        return Ok(None);
    }
    // The model of a pydantic class leaves out only names of pydantic's own.
    let model =
        class_info(m, as_class(m, object).unwrap_or(class)).and_then(|info| info.model.as_ref());
    let is_whole = model.is_some_and(|it| it.starts_with("pydantic") || it.starts_with("types."))
        && !key.starts_with("model_");
    if !m.runtime.is_in_model
        && !is_whole
        && let Some(member) = unmodelled_member(m, object, key)
    {
        return Ok(member.doubt().map(|cause| member.clone().maybe(cause)));
    }
    if let Some(base) = classes::unknown_base(m, as_class(m, object).unwrap_or(class)) {
        let instance = unknowns::member(base, "()");
        return Ok(instance
            .as_unknown()
            .map(|instance| unknowns::member(instance, key).maybe(&base.cause)));
    }
    let may_be_open =
        |it: &&Object<_>| matches!(it.kind, Kind::Plain | Kind::Special(Special::Class(_)));
    let open = object.as_object().map(|id| &m.heap[id]).filter(may_be_open);
    Ok(open.and_then(|it| Some(it.unlisted()?.maybe(it.open.as_ref()?))))
}

/// The result of a read, which is absent on the paths where it raises AttributeError.
pub fn unless_missing(m: &mut M, mut read: impl FnMut(&mut M) -> Flow) -> Flow<Option<Value>> {
    let mut guard = None;
    let mut plain = |m: &mut M| {
        let found = read(m)?;
        guard = guard
            .take()
            .or_else(|| if let Value::Maybe(it) = &found { Some(it.guard.clone()) } else { None });
        Ok(certain(found))
    };
    let result = errors::replacing(m, "AttributeError", &mut plain, END.into())?;
    let Some(found) = super::iteration::without_end(m, &result) else { return Ok(None) };
    let guard = guard.or_else(|| result.doubt().filter(|_| !found.is(&result)).cloned());
    Ok(Some(guard.map_or(found.clone(), |guard| found.maybe(&guard))))
}

/// Binds a member. Only one that runs code can turn out to be missing.
fn bind_found(m: &mut M, member: Value, instance: &Value, owner: ObjectId) -> Flow<Option<Value>> {
    let class = class_of(m, member.inner());
    if class == PROPERTY || class > EXCEPTION && lookup_named(m, class, "__get__").is_some() {
        return unless_missing(m, |m| bind(m, member.clone(), instance, owner));
    }
    bind(m, member, instance, owner).map(Some)
}

/// `object.__getattribute__`.
#[inline]
pub fn of_instance(m: &mut M, object: &Value, key: &Str) -> Flow<Option<Value>> {
    let own = object
        .as_object()
        .and_then(|id| m.heap[id].properties.get(key))
        .map(|field| field.value.clone());
    if own.as_ref().is_some_and(|own| !matches!(own, Value::Maybe(_)))
        && !m.runtime.descriptors.may_include(key)
    {
        return Ok(own);
    }
    let class = class_of(m, object);
    match (own, lookup(m, class, key)) {
        (Some(Value::Maybe(own)), Some(member)) if !is_data_descriptor(m, &member) => {
            let member = bind(m, member, object, class)?;
            Ok(Some(m.merge_values(&own.value, &certain(member), &own.guard)))
        }
        (None, Some(member)) if let Some(stray) = hiding(m, object, key, &member) => {
            Ok(stray.doubt().map(|cause| m.any_of([stray.clone(), member], cause)))
        }
        (own, Some(member)) if own.is_none() || is_data_descriptor(m, &member) => {
            if member.objects().next().is_none() {
                return Ok(Some(member));
            }
            bind_found(m, member, object, class)
        }
        (None, _) if key.starts_with("__") => intrinsic(m, object, key),
        (own, _) => Ok(own),
    }
}

/// What may have been written under an unknown name, and would hide this default of the class.
fn hiding(m: &M, object: &Value, key: &Str, default: &Value) -> Option<Value> {
    let object = &m.heap[object.as_object()?];
    let is_data = is_core(class_of(m, default)) && !key.starts_with("__") && !m.runtime.is_in_model;
    object.unlisted().filter(|_| is_data && matches!(object.kind, Kind::Plain))
}

fn intrinsic(m: &mut M, object: &Value, key: &Str) -> Flow<Option<Value>> {
    let class = class_of(m, object);
    Ok(match (key.as_str(), object.as_object()) {
        ("__class__", _) => Some(class.into()),
        ("__dict__", Some(id)) if !is_core(class) => {
            Some(new_special(m, DICT, Special::Namespace(id)))
        }
        (_, Some(id)) if class == FUNCTION => return functions::attribute(m, id, key),
        ("__qualname__", _) if matches!(class, NATIVE | NATIVE_METHOD) => {
            field(m, object, "__name__")
        }
        ("__doc__", _) => Some(if class == NONE_TYPE {
            Value::Null
        } else {
            super::unmodelled(m, "a built-in docstring")
        }),
        _ => None,
    })
}

fn of_class(m: &mut M, class: ObjectId, key: &Str) -> Flow<Option<Value>> {
    if key.starts_with("__")
        && let Some(value) = classes::attribute(m, class, key)?
    {
        return Ok(Some(value));
    }
    let object = Value::from(class);
    let metaclass = class_of(m, &class.into());
    let is_guarded = metaclass != TYPE && m.runtime.descriptors.may_include(key);
    let guard = if is_guarded {
        lookup(m, metaclass, key).filter(|member| is_data_descriptor(m, member))
    } else {
        None
    };
    if guard.is_none()
        && let Some(member) = lookup(m, class, key)
    {
        return bind_found(m, member, &Value::Undefined, class);
    }
    match guard.or_else(|| lookup(m, metaclass, key)) {
        Some(member) => bind_found(m, member, &object, metaclass),
        None => Ok(None),
    }
}

fn of_super(m: &mut M, past: ObjectId, receiver: &Value, key: &Str) -> Flow<Option<Value>> {
    let (owner, instance) =
        match as_class(m, receiver).filter(|class| ancestors(m, *class).contains(&past)) {
            Some(class) => (class, &Value::Undefined),
            None if receiver.doubt().is_some() => (past, receiver),
            None => (class_of(m, receiver), receiver),
        };
    let order = ancestors(m, owner);
    let rest = order.iter().position(|class| *class == past).map_or(&[][..], |at| &order[at + 1..]);
    match (lookup_among(m, rest, key), classes::unknown_base(m, owner)) {
        (Some(member), _) => bind(m, member, instance, owner).map(Some),
        (None, Some(base)) => Ok(Some(unknowns::member(base, key))),
        (None, None) if class_info(m, owner).is_some_and(|info| info.model.is_some()) => {
            unless_missing(m, |m| missing(m, receiver, key))
        }
        (None, None) => Ok(None),
    }
}

pub fn set(m: &mut M, object: Value, key: &Str, value: Value) -> Flow {
    split!(m, object => set(m, object, key, value.clone()));
    let object = unknowns::used(m, object);
    match overriding(m, class_of(m, &object), "__setattr__") {
        Some(hook) => deeper(m, |m| calls::apply(m, hook, [object, key.clone().into(), value])),
        None => set_directly(m, object, key, value),
    }
}

/// `object.__setattr__`.
pub fn set_directly(m: &mut M, object: Value, key: &Str, value: Value) -> Flow {
    let class = class_of(m, &object);
    let id = match object {
        Value::Unknown(owner) => {
            return m.escape(&value, &owner.part(&format!(".{key}"))).map(|()| Value::Null);
        }
        Value::Object(id) if m.runtime.is_in_model && !is_core(class) && class != METHOD => id,
        Value::Object(id)
            if class_info(m, id).is_some() && field(m, &object, "__module__").is_none() =>
        {
            return Err(errors::fail(m, "TypeError", "a built-in class cannot be changed"));
        }
        Value::Object(id) if has_room_for(m, class, key) => id,
        _ => return Err(errors::fail(m, "AttributeError", format!("cannot set '{key}'"))),
    };
    if m.runtime.descriptors.may_include(key)
        && let Some(descriptor) =
            lookup(m, class, key).filter(|member| is_data_descriptor(m, member))
    {
        return calls::special(m, &descriptor, "__set__", [object, value]).map(|_| Value::Null);
    }
    let mut flags = Flags::PLAIN;
    if class == FUNCTION
        && matches!(
            key.as_str(),
            "__defaults__" | "__kwdefaults__" | "__code__" | "__globals__" | "__closure__"
        )
    {
        return functions::replace_part(m, id, key, value);
    }
    if class_info(m, id).is_some() {
        if classes::rename(m, id, key, &value) {
            return Ok(Value::Null);
        }
        note_class_member(m, key, &value);
    } else if key.starts_with("__") {
        match key.as_str() {
            "__class__" => {
                m.heap.edit(id).parent = as_class(m, &value).or(Some(class));
                return Ok(Value::Null);
            }
            "__dict__" => {
                m.heap.edit(id).properties = Default::default();
                if !m.runtime.is_in_model {
                    super::unfollowed(m, "sharing an object's `__dict__`");
                }
                let fields = variables::as_dictionary(m, object)?;
                return crate::builtins::dicts::update(m, fields.as_object().unwrap_or(id), value)
                    .map(|()| Value::Null);
            }
            name if class == FUNCTION && functions::INTRINSIC.contains(&name) => {
                flags = Flags::HIDDEN
            }
            _ => {}
        }
    }
    m.heap.edit(id).properties.define(key, value, flags);
    Ok(Value::Null)
}

/// Whether instances of the class have a dictionary, or a slot or descriptor of this name.
fn has_room_for(m: &M, class: ObjectId, key: &Str) -> bool {
    let allows = |class: &ObjectId| match m.heap[*class].properties.named("__slots__") {
        None if *class <= EXCEPTION => matches!(
            *class,
            TYPE | FUNCTION | MODULE | STATIC_METHOD | CLASS_METHOD | BASE_EXCEPTION
        ),
        None => true,
        Some(slots) => {
            let is_it = |slot: &Value| {
                slot.as_str()
                    .is_none_or(|it| it.as_str() == "__dict__" || key.ends_with(it.as_str()))
            };
            sequence(m, slots).map_or_else(|| is_it(slots), |slots| slots.iter().any(is_it))
        }
    };
    ancestors(m, class).iter().any(allows)
        || classes::unknown_base(m, class).is_some()
        || lookup(m, class, key).is_some_and(|it| is_data_descriptor(m, &it))
}

pub fn delete(m: &mut M, object: Value, key: Value) -> Flow {
    split!(m, object => delete(m, object, key.clone()));
    let object = unknowns::used(m, object);
    match overriding(m, class_of(m, &object), "__delattr__") {
        Some(hook) => deeper(m, |m| calls::apply(m, hook, [object, key])),
        None => delete_directly(m, object, key),
    }
}

/// `object.__delattr__`.
pub fn delete_directly(m: &mut M, object: Value, key: Value) -> Flow {
    let (Some(id), Some(name)) = (object.as_object(), key.as_str()) else {
        return Ok(match object.doubt() {
            Some(_) => Value::Null,
            None => super::unfollowed(m, "deleting this attribute"),
        });
    };
    if class_info(m, id).is_some() && field(m, &object, "__module__").is_none() {
        return Err(errors::fail(m, "TypeError", "a built-in class cannot be changed"));
    }
    let member = lookup(m, class_of(m, &object), name);
    if let Some(member) = member.filter(|_| !m.runtime.is_in_model)
        && calls::special(m, &member, "__delete__", [object.clone()])?.is_some()
    {
        return Ok(Value::Null);
    }
    match m.heap.edit(id).properties.remove(name) {
        Some(removed) => Ok(unknowns::there(m, removed)),
        None if m.runtime.is_in_model || m.heap[id].open.is_some() => Ok(Value::Null),
        None => Err(errors::fail(m, "AttributeError", name.as_str())),
    }
}

/// `getattr` with a name that is not known.
pub fn any_attribute(m: &mut M, object: &Value, cause: &Rc<Cause>) -> Flow {
    let mut found = vec![unknowns::of(cause, Type::Any)];
    for name in names(m, object) {
        let Some(key) = name.inner().as_str().filter(|it| !it.starts_with("__")) else { continue };
        let member = lookup(m, class_of(m, object), key);
        if member.is_none_or(|member| class_of(m, &member) != PROPERTY) {
            found.extend(find(m, object, key)?);
        }
    }
    Ok(m.any_of(found, cause).maybe(cause))
}

/// The names that `dir` lists, in no order. Some may be [`Value::Maybe`] entries.
pub fn names(m: &M, object: &Value) -> Vec<Value> {
    let Some(id) = object.as_object() else {
        return object.doubt().map(Value::any_entries).into_iter().collect();
    };
    let class = as_class(m, object).unwrap_or_else(|| class_of(m, object));
    let inherited = if class == MODULE { &[] } else { ancestors(m, class) };
    let fields =
        std::iter::once(&id).chain(inherited).flat_map(|holder| m.heap[*holder].properties.iter());
    let mut names: Vec<Value> = (fields.filter(|field| !field.flags.hidden))
        .map(|field| match &field.value {
            Value::Maybe(maybe) => Value::from(field.key.clone()).maybe(&maybe.guard),
            _ => field.key.clone().into(),
        })
        .collect();
    names.extend(m.heap[id].open.as_ref().map(Value::any_entries));
    names.extend(classes::unknown_base(m, class).map(|base| Value::any_entries(&base.cause)));
    names
}
