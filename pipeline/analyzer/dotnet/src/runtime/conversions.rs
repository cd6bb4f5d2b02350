//! Values meeting types: defaults, conversions, type tests and the fit of an argument.

use super::{
    Invocation, Machine, Special, call_instance, construct, escape, get_static, intern, special,
    type_object, type_of, unknown_from_any, unmodelled,
};
use crate::builtins::collections;
use crate::builtins::collections::is_untyped;
use crate::engine::{Arguments, Flow, Kind, ObjectId, Str, Type, Unknown, Value};
use crate::project::types::{Category, Form, Nullability, Ty};

pub fn enum_value(m: &mut Machine, ty: &Ty, number: i64) -> Value {
    intern(
        m,
        format!("{}={number}", ty.key()),
        Special::Enum(ty.with(Nullability::NotNull), number),
    )
    .into()
}

pub fn enum_number(m: &Machine, value: &Value) -> Option<i64> {
    match (value, special(m, value)) {
        (Value::Int(number), _) => Some(*number),
        (_, Some(Special::Enum(_, number))) => Some(number),
        _ => None,
    }
}

/// An enum's names and values, in the order of the values.
pub fn enum_members(m: &mut Machine, ty: &Ty) -> Flow<Vec<(Str, Value)>> {
    let fields =
        ty.id().map(|id| m.runtime.program().members(id).fields.clone()).unwrap_or_default();
    let constants = fields.iter().filter(|field| field.modifiers.is_static);
    let mut members = constants
        .map(|field| Ok((field.name.clone(), get_static(m, ty, &field.name)?)))
        .collect::<Flow<Vec<_>>>()?;
    members.sort_by_key(|(_, value)| enum_number(m, value).map(|number| number as u64));
    Ok(members)
}

pub fn default_of(m: &mut Machine, ty: &Ty) -> Value {
    let program = m.runtime.program();
    match program.category(ty) {
        _ if ty.is_annotated() => Value::Null,
        _ if ty.is_integer() => Value::Int(0),
        _ if ty.is_real() => Value::Float(0.0),
        _ if ty.is("Boolean") => Value::Bool(false),
        _ if ty.is("Char") => "\0".into(),
        _ if ty.is("ValueTuple") => super::record(m, "ValueTuple", Vec::new()),
        Some(Category::Enum) => enum_value(m, ty, 0),
        Some(Category::Struct) => {
            let parent = type_object(m, ty);
            m.allocate(Some(parent), Kind::Plain).into()
        }
        _ => Value::Null,
    }
}

/// What a value becomes in a variable, field or parameter of a type. Undefined is the literal
/// `default`.
pub fn convert(m: &mut Machine, value: Value, ty: &Ty) -> Flow {
    let converted = converted(m, value, ty)?;
    Ok(noting_width(m, converted, ty))
}

fn noting_width(m: &mut Machine, value: Value, ty: &Ty) -> Value {
    if matches!(value, Value::Int(_) | Value::Float(_)) && ty.has_other_width() {
        m.runtime.widths.note(&value);
    }
    value
}

/// An operation that notes its operand's width.
pub fn with_other_width(m: &mut Machine, value: Value) -> Flow {
    m.runtime.widths.note(&value);
    Ok(value)
}

fn converted(m: &mut Machine, value: Value, ty: &Ty) -> Flow {
    if ty.form == Form::Parameter {
        return if value.is_nullish() { Ok(Value::Null) } else { copy_struct(m, value) };
    }
    let category = m.runtime.program().category(ty);
    Ok(match &value {
        Value::Undefined => default_of(m, ty),
        Value::Int(number) if ty.is_real() => Value::Float(*number as f64),
        // IL does not tell signed from unsigned.
        Value::Int(..0) if ty.is_any(&["UInt32", "UInt64"]) => {
            unmodelled(m, "an unsigned number this large")
        }
        Value::Int(number) if ty.is("Boolean") => Value::Bool(*number != 0),
        Value::Int(number) if ty.is("Char") => {
            char::from_u32(*number as u32).unwrap_or_default().to_string().into()
        }
        Value::Int(number) if category == Some(Category::Enum) => enum_value(m, ty, *number),
        Value::Int(_) | Value::Str(_) if ty.is_own() => unmodelled(m, "a conversion operator"),
        Value::Unknown(unknown) if escape::takes_type(unknown, ty) => escape::of_type(unknown, ty),
        Value::Unknown(_)
            if value.has_alternatives()
                && value.objects().any(|id| needs_converting(m, id, category)) =>
        {
            m.split(&value, &mut |m, one| convert(m, one, ty))?
        }
        Value::Object(_) if m.is_query(&value) => value,
        Value::Maybe(maybe) => convert(m, maybe.value.clone(), ty)?.maybe(&maybe.guard),
        Value::Object(id) => match special(m, &value) {
            Some(Special::AwaitingType(create, frame)) => match super::made(m, *id) {
                Some(made) => made,
                None => create(m, &frame, &ty.with(Nullability::NotNull))
                    .map(|made| super::record_made(m, &value, made))?,
            },
            Some(Special::Enum(_, number)) if ty.is_integer() => Value::Int(number),
            Some(Special::Enum(_, number)) if category == Some(Category::Enum) => {
                enum_value(m, ty, number)
            }
            _ if is_untyped(m, *id) => return m.deeper(|m| convert_list(m, value, ty)),
            _ if ty.is("ValueTuple") => convert_tuple(m, value, ty)?,
            _ if category == Some(Category::Struct) => copy_struct(m, value)?,
            _ => value,
        },
        _ => value,
    })
}

fn needs_converting(m: &Machine, id: ObjectId, category: Option<Category>) -> bool {
    category == Some(Category::Struct)
        || is_untyped(m, id)
        || matches!(special(m, &id.into()), Some(Special::AwaitingType(..)))
}

/// The compiler's own structs, such as state machines, are never meant to be copied.
fn copy_struct(m: &mut Machine, value: Value) -> Flow {
    let parent = value.as_object().and_then(|id| m.heap[id].parent);
    let is_struct = parent.is_some_and(|parent| {
        matches!(&m.heap[parent].kind, Kind::Special(Special::Type(ty))
            if ty.is_own() && !ty.name.starts_with('<') && m.runtime.program().category(ty) == Some(Category::Struct))
    });
    if is_struct { super::copy(m, value) } else { Ok(value) }
}

/// Gives a tuple its type's names for the elements, and their types.
fn convert_tuple(m: &mut Machine, tuple: Value, ty: &Ty) -> Flow {
    let mut converted = tuple.clone();
    for (at, named) in
        ty.arguments.iter().enumerate().filter(|(_, named)| named.form == Form::External)
    {
        let key = Str::from(format!("Item{}", at + 1));
        let [element] = &named.arguments[..] else {
            continue;
        };
        let Some(item) = super::members::stored(m, &tuple, &key) else { continue };
        let item = m.deeper(|m| convert(m, item, element))?;
        let alias = (!named.name.is_empty() && named.name != key)
            .then(|| (named.name.clone(), Value::Symbol(key.clone())));
        for (name, value) in alias.into_iter().chain([(key, item)]) {
            let old = converted
                .as_object()
                .and_then(|id| m.heap[id].properties.get(&name))
                .map(|old| old.value.is(&value));
            if old == Some(false) && converted.is(&tuple) {
                converted = super::copy(m, converted)?;
            }
            if let Some(id) = converted.as_object().filter(|_| old != Some(true)) {
                m.heap.edit(id).properties.set(&name, value);
            }
        }
    }
    Ok(converted)
}

/// Gives a collection expression its type.
fn convert_list(m: &mut Machine, list: Value, ty: &Ty) -> Flow {
    let items = m.items(&list)?;
    if let (true, Some(id)) = (ty.is_list() && !ty.is_set(), list.as_object()) {
        let element = ty.arguments.first().cloned().unwrap_or_else(Ty::inferred);
        let items =
            items.into_iter().map(|item| convert(m, item, &element)).collect::<Flow<_>>()?;
        let parent = type_object(m, ty);
        let object = m.heap.edit(id);
        object.parent = Some(parent);
        object.kind = Kind::List(items);
        return Ok(list);
    }
    if collections::storage(m, ty).is_none() {
        return Ok(list);
    }
    let collection = construct(m, ty, Arguments::default())?;
    crate::builtins::ordering::inherit(m, &collection, &list);
    m.for_each(&list, &mut |m, item| {
        call_instance(m, Invocation::new("Add", collection.clone(), [item]))
    })?;
    Ok(collection)
}

fn wrapped(number: i64, ty: &Ty) -> Option<i64> {
    Some(match ty.library_name() {
        "SByte" => (number as i8).into(),
        "Byte" => (number as u8).into(),
        "Int16" => (number as i16).into(),
        "UInt16" => (number as u16).into(),
        "Int32" => (number as i32).into(),
        "UInt32" => (number as u32).into(),
        "UInt64" if number < 0 => return None,
        _ => number,
    })
}

pub fn cast(m: &mut Machine, value: Value, ty: &Ty) -> Flow {
    let result = cast_value(m, value, ty)?;
    Ok(noting_width(m, result, ty))
}

fn cast_value(m: &mut Machine, value: Value, ty: &Ty) -> Flow {
    match &value {
        Value::Float(number)
            if ty.is_integer() && wrapped(*number as i64, ty) == Some(*number as i64) =>
        {
            Ok(Value::Int(*number as i64))
        }
        Value::Float(_) if ty.is_integer() => {
            Ok(unmodelled(m, "a cast of a number that is out of range"))
        }
        Value::Int(number) if ty.is_integer() => {
            Ok(wrapped(*number, ty)
                .map_or_else(|| unmodelled(m, "a number this large"), Value::Int))
        }
        Value::Int(_) | Value::Float(_) | Value::Bool(_) if ty.is("String") => {
            Err(super::throw(m, "InvalidCastException", "a value is not a text"))
        }
        Value::Str(text) if ty.is_integer() => {
            Ok(Value::Int(text.chars().next().map_or(0, |c| c as i64)))
        }
        _ => {
            let value = convert(m, value, ty)?;
            if m.has_handler()
                && !value.is_nullish()
                && !ty.is_primitive()
                && !is_instance(m, value.clone(), ty)?.is(&true.into())
            {
                m.may_fail(&m.cause(crate::engine::cause::UNMODELLED_FEATURE, "a cast may fail"));
            }
            Ok(value)
        }
    }
}

/// The operand of a cast. A number in a box can be cast only to its own width.
pub fn unboxed(m: &mut Machine, value: Value) -> Flow {
    if m.has_handler() && matches!(value, Value::Int(_) | Value::Float(_)) {
        m.may_fail(&m.cause(crate::engine::cause::UNMODELLED_FEATURE, "a cast may fail"));
    }
    Ok(value)
}

/// A type test of what may be a box. A number does not keep its width.
pub fn is_boxed_instance(m: &mut Machine, value: Value, ty: &Ty) -> Flow {
    let may_be_other = m.runtime.widths.contains(&value);
    let answer = is_instance(m, value, ty)?;
    let hangs_on_width =
        may_be_other && answer.is(&true.into()) && (ty.is_integer() || ty.is_real());
    Ok(if hangs_on_width {
        unknown_from_any(m, &[], Type::Bool, "the width of a boxed number")
    } else {
        answer
    })
}

pub fn is_instance(m: &mut Machine, value: Value, ty: &Ty) -> Flow {
    if value.has_alternatives() {
        return m.split(&value, &mut |m, one| is_instance(m, one, ty));
    }
    if let Some(object) = value.as_unknown().and(super::narrow(m, value.clone()).as_object()) {
        let is_match = is_instance(m, object.into(), ty)?;
        return Ok(if matches!(is_match, Value::Bool(false)) {
            is_match
        } else {
            unknown_from_any(m, &[&value], Type::Bool, "")
        });
    }
    let answer = match (&value, type_of(m, &value)) {
        _ if value.is_nullish() => Some(false),
        (Value::Int(_) | Value::Float(_), Some(own)) if ty.is_integer() || ty.is_real() => {
            // A number does not keep its width.
            Some(own.is_integer() == ty.is_integer())
                .filter(|is_alike| !is_alike || own.name == ty.name)
        }
        (Value::Str(_), _) if ty.is("Char") => None,
        (_, Some(own)) if own.is_primitive() && !ty.is("Object") => Some(own.name == ty.name),
        (_, Some(own)) if own.name.ends_with("Exception") && !own.is_own() => {
            // Of the libraries' exceptions, only these common ones have subclasses that programs
            // throw.
            let is_base = ty.is_any(&["Exception", "SystemException"])
                || (ty.is("ArgumentException") && own.name.starts_with("Argument"))
                || (ty.is("IOException") && own.name.ends_with("NotFoundException"));
            Some(is_base || own.shares_definition(ty))
        }
        (_, Some(own)) if own.is_list() && ty.is("IEnumerable") && ty.arguments.is_empty() => {
            Some(true)
        }
        (_, Some(own))
            if ty.is_any(&["Type", "MethodInfo", "Assembly", "Delegate"])
                || own.is_any(&["Type", "MethodInfo", "Assembly"]) =>
        {
            Some(own.shares_definition(ty) || ty.is_any(&["Object", "MemberInfo"]))
        }
        (_, Some(own)) if (own.is_list() || own.is_map()) && matches!(ty.form, Form::Model(_)) => {
            Some(ty.is_any(&["JsonNode", "JsonElement"]))
        }
        (_, Some(own)) if own.is_list() && ty.is("JsonObject") => Some(false),
        (_, Some(own)) => m.runtime.program().is_assignable(&own, ty),
        (Value::Object(_), None) if matches!(special(m, &value), Some(Special::Delegate(_))) => {
            let is_function = ty.is_any(&["Func", "Action"])
                || m.runtime.program().category(ty) == Some(Category::Delegate);
            (!is_function).then(|| ty.is_any(&["Delegate", "Object"]))
        }
        _ => None,
    };
    Ok(answer
        .map_or_else(|| unknown_from_any(m, &[&value], Type::Bool, "this type test"), Value::Bool))
}

const POSSIBLE: Option<u32> = Some(0);
const PLAUSIBLE: Option<u32> = Some(1);
const GOOD: Option<u32> = Some(3);
const EXACT: Option<u32> = Some(5);

/// How well an argument suits a parameter; None if it cannot.
pub fn fit(m: &Machine, value: &Value, ty: &Ty) -> Option<u32> {
    let program = m.runtime.program();
    if ty.form == Form::Parameter || ty.is("Object") {
        return PLAUSIBLE;
    }
    let is_function = ty.is_any(&["Func", "Action", "Predicate", "Delegate"])
        || program.category(ty) == Some(Category::Delegate);
    let is_collection = ty.is_list() || ty.is_map();
    let is_unmodelled = ty.form == Form::External
        && !is_function
        && !is_collection
        && !ty.is_primitive()
        && !ty.is_any(&["Type", "Assembly", "MethodInfo"]);
    let otherwise = if is_unmodelled { POSSIBLE } else { None };
    match (value, special(m, value)) {
        (Value::Null, _) if program.is_value_type(ty) && !ty.is_annotated() => None,
        (Value::Maybe(maybe), _) => fit(m, &maybe.value, ty),
        (Value::Unknown(unknown), _) => fit_of_unknown(m, unknown, ty),
        (Value::Null | Value::Undefined, _) | (_, Some(Special::Reference(_))) => PLAUSIBLE,
        (_, Some(Special::AwaitingType(..))) => {
            PLAUSIBLE.filter(|_| !ty.is_primitive() && !is_function && !program.is_interface(ty))
        }
        (Value::Str(_), _) if ty.is("String") => EXACT,
        (Value::Str(text), _) if ty.is("Char") => GOOD.filter(|_| text.chars().count() == 1),
        (Value::Str(_), _) if ty.is_any(&["IEnumerable", "ReadOnlySpan"]) => POSSIBLE,
        (Value::Bool(_), _) if ty.is("Boolean") => EXACT,
        (Value::Int(_), _) if ty.is_integer() => EXACT,
        (Value::Int(_) | Value::Float(_), _) if ty.is_real() => GOOD,
        (Value::Int(_), _) if program.category(ty) == Some(Category::Enum) => PLAUSIBLE,
        (_, Some(Special::Delegate(delegate))) => {
            let count = ty.arguments.len().saturating_sub(usize::from(ty.is("Func")));
            let method = delegate.methods.iter().find(|method| method.parameters.len() == count);
            match method {
                Some(method) if ty.is_any(&["Func", "Action"]) => GOOD
                    .map(|score| score + u32::from(method.returns.is("Void") == ty.is("Action"))),
                _ if ty.is_any(&["Func", "Action"]) => None,
                _ if is_function => GOOD,
                _ => otherwise,
            }
        }
        (Value::Object(id), _) if is_collection => {
            match (&m.heap[*id].kind, ty.arguments.first()) {
                (Kind::List(items), Some(element)) if ty.is_list() => {
                    let first = items
                        .iter()
                        .find(|item| item.as_object().is_none_or(|item| !is_untyped(m, item)));
                    first.map_or(GOOD, |item| fit(m, item, element).map(|score| score + 2))
                }
                (Kind::List(items), _) if ty.is_list() || items.is_empty() => PLAUSIBLE,
                (Kind::Map(_), _) if ty.is_map() => EXACT,
                (Kind::Map(_), _) if ty.is("IEnumerable") => PLAUSIBLE,
                _ => type_of(m, value)
                    .and_then(|own| program.ancestry(&own).iter().any(Ty::is_list).then_some(0)),
            }
        }
        (Value::Object(id), _) if is_untyped(m, *id) => {
            POSSIBLE.filter(|_| is_unmodelled || collections::storage(m, ty).is_some())
        }
        (Value::Object(_), _) => match type_of(m, value) {
            Some(own) if own.shares_definition(ty) => EXACT,
            Some(own) if program.ancestry(&own).iter().any(|base| base.shares_definition(ty)) => {
                GOOD
            }
            Some(own) if matches!(own.form, Form::Model(_)) => None,
            _ => otherwise,
        },
        _ => otherwise,
    }
}

fn fit_of_unknown(m: &Machine, unknown: &Unknown, ty: &Ty) -> Option<u32> {
    match (&unknown.hint, unknown.ty) {
        (crate::engine::Hint::Candidate(id), _) => fit(m, &(*id).into(), ty),
        (_, Type::Text) => fit(m, &"text".into(), ty),
        (_, Type::Bool) => fit(m, &true.into(), ty),
        _ => PLAUSIBLE,
    }
}
