//! Fits a value to the type that the source writes for it. This stands in for type inference.

use super::text_types::{self, TextType, is_same};
use super::values::{Class, Presence, Values, beside, inner};
use super::{Special, calls, copies, floats, inference, integers, iteration, places};
use crate::Machine;
use crate::builtins::{maps, text};
use crate::engine::{Flow, Hint, ObjectId, Str, Unknown, Value};
use crate::libraries::{serde, strum};
use crate::project::types::Ty;

pub fn to_field(m: &mut Machine, value: Value, owner: &Ty, position: usize, name: &str) -> Flow {
    let Some(item) = owner.declared() else { return Ok(value) };
    let Some(field) = item.variants[position].fields.iter().find(|field| field.name == name) else {
        return Ok(value);
    };
    let ty = m.program().ty(&field.ty, item.module, &owner.bindings());
    coerce(m, value, &ty)
}

pub fn coerce(m: &mut Machine, value: Value, ty: &Ty) -> Flow {
    let value = inference::settled(m, value);
    if !inference::is_pending(m, &value) {
        return fit(m, value, ty);
    }
    let typed = fit(m, value.clone(), ty)?;
    inference::note_typed(m, &value, &typed, ty);
    Ok(typed)
}

fn fit(m: &mut Machine, value: Value, ty: &Ty) -> Flow {
    if matches!(ty, Ty::Unknown)
        || matches!(
            m.special(&value),
            Some(
                Special::Reference(_)
                    | Special::Future(..)
                    | Special::Endless
                    | Special::Spawned(..)
            )
        )
    {
        return Ok(value);
    }
    if m.is_untyped_default(&value) {
        return default_of(m, ty);
    }
    if let Some(Special::Converting(source)) = m.special(&value) {
        return coerce(m, source.clone(), ty);
    }
    if let Some(Special::Parsed(text)) = m.special(&value) {
        return inference::parsed_as(m, text.clone(), ty);
    }
    let is_collected = m.class(&value) == Some(Class::Collected);
    if ty.family() == "Option" {
        return if is_collected {
            collect_outcomes(m, &value, ty)
        } else {
            to_outcome(m, value, ty.argument(0))
        };
    }
    if ty.builtin() == "Value" && m.class(&value) == Some(Class::Present) {
        return m.deeper(|m| coerce(m, m.get(&value, "0"), ty));
    }
    if let Some(instance) = m.instance(&value) {
        if ty.declared().is_some_and(|item| std::rc::Rc::ptr_eq(item, &instance.item)) {
            let unknowns =
                |ty: &Ty| ty.bindings().iter().filter(|(_, ty)| matches!(ty, Ty::Unknown)).count();
            if unknowns(ty) < unknowns(&instance.ty) {
                m.heap.edit(instance.id).parent = Some(m.shape(ty, instance.position));
            }
            return Ok(value);
        }
        return m.deeper(|m| to_other_type(m, value, ty));
    }
    // A written type tells which crate's summaries hold for the value's methods.
    if let (Value::Unknown(unknown), Ty::Unmodelled(path, _)) = (&value, ty)
        && matches!(unknown.hint, Hint::None)
        && path.contains("::")
    {
        return Ok(
            Unknown { hint: Hint::Member(path.as_str().into()), ..(**unknown).clone() }.into()
        );
    }
    if value.doubt().is_some() && m.type_of(&value).builtin() != "String" {
        return Ok(value);
    }
    if let Some(item) = ty.declared() {
        return m.deeper(|m| match convert(m, &value, ty, "from")? {
            Some(converted) => Ok(converted),
            None if item.attributes.derives("Deserialize")
                || m.program().implements(ty, "Deserialize") =>
            {
                let read = serde::deserialize(m, &value, ty)?;
                Ok(read.unwrap_or_else(|_| {
                    m.unmodelled(&format!("this conversion to `{}`", item.name))
                }))
            }
            None => Ok(m.unmodelled(&format!("this conversion to `{}`", item.name))),
        });
    }
    let is_list = m.as_list(&value).is_some();
    let value =
        if is_list && !matches!(ty, Ty::Array(..)) { copies::to_vector(m, value) } else { value };
    match (&value, ty.family()) {
        (Value::Float(number), "f64") if ty.builtin() == "f32" => Ok(floats::single(m, *number)),
        (Value::Int(number), "f64") => coerce(m, Value::Float(*number as f64), ty),
        (Value::Bool(flag), "i64" | "f64") => coerce(m, Value::Int((*flag).into()), ty),
        (Value::Int(number), "i64") if !ty.holds(*number) => {
            Ok(m.unmodelled("a number outside its type"))
        }
        (Value::Int(number), "i64") => {
            integers::note(m, *number, ty);
            Ok(value)
        }
        (Value::Int(_) | Value::Bool(_), "String") => Ok(m.unmodelled("this conversion to a text")),
        (Value::Str(_), "String") => Ok(text_types::typed(m, value, text_type(ty))),
        (Value::Str(_), "Vec") if ty.argument(0).builtin() == "u8" => {
            Ok(text_types::typed(m, value, TextType::Bytes))
        }
        (Value::Object(id), "Value") if is_list => {
            iteration::mark(m, &value, iteration::JSON);
            for (at, entry) in m.items(&value)?.iter().enumerate() {
                let item = json_leaf(m, inner(entry).clone());
                if !is_same(&item, inner(entry)) {
                    places::Location::Item(*id, at).write(m, item)?;
                }
            }
            Ok(value)
        }
        (_, "Value") => Ok(json_leaf(m, value)),
        (Value::Object(_), _) if is_list && ty.builtin() == "PathBuf" => {
            Ok(m.unmodelled("a path from its parts"))
        }
        (Value::Object(_), "String") if iteration::is_shuffled(m, &value) => {
            Ok(Unknown::sketched(iteration::shuffled_cause(m), crate::engine::HOLE))
        }
        (Value::Object(_), "String") if is_list => {
            m.items(&value).and_then(|parts| text::concatenate(m, &parts))
        }
        (Value::Object(id), "HashMap" | "HashSet") if is_list => {
            if ty.family() == "HashSet" {
                coerce_items(m, *id, ty.argument(0))?;
            }
            let map = default_of(m, ty)?;
            maps::extend(m, &map, &value)?;
            coerce(m, map, ty)
        }
        (Value::Object(id), "Vec") if is_list => {
            coerce_items(m, *id, ty.argument(0))?;
            if !matches!(ty.argument(0).builtin(), "Value" | "") {
                iteration::unmark(m, &value, iteration::JSON);
            }
            if is_collected {
                m.heap.edit(*id).parent = None;
            }
            Ok(value)
        }
        (Value::Object(id), "HashMap") if m.is_map(&value) => {
            let holds_json =
                matches!(ty.argument(1), Ty::Unknown) || ty.argument(1).builtin() == "Value";
            if let Some(class) = m.class(&value).filter(|class| class.is_json() && !holds_json) {
                let plain = if class.is_sorted() || ty.builtin() == "BTreeMap" {
                    Class::SortedMap
                } else {
                    Class::Map
                };
                m.heap.edit(*id).parent = plain.parent();
            }
            for (key, entry) in maps::entries(m, *id) {
                let fitted = coerce(m, inner(&entry).clone(), ty.argument(1))?;
                if !is_same(&fitted, inner(&entry)) {
                    maps::insert(m, *id, key, beside(&entry, fitted));
                }
            }
            Ok(value)
        }
        (Value::Object(id), _)
            if matches!(ty, Ty::Tuple(_)) && m.class(&value) == Some(Class::Tuple) =>
        {
            for (at, part) in ty.arguments().iter().enumerate() {
                coerce_part(m, *id, &at.to_string(), part)?;
            }
            Ok(value)
        }
        _ => Ok(value),
    }
}

fn text_type(ty: &Ty) -> Option<TextType> {
    match ty.builtin() {
        "PathBuf" => Some(TextType::Path),
        "OsString" => Some(TextType::OsString),
        "char" => Some(TextType::Character),
        _ => None,
    }
}

/// A text or number as JSON holds it. Any other value is left as it is.
pub fn json_leaf(m: &mut Machine, value: Value) -> Value {
    match &value {
        Value::Maybe(maybe) if maybe.value.as_str().is_some() => {
            beside(&value, json_leaf(m, maybe.value.clone()))
        }
        Value::Float(number) => {
            floats::widen(m, *number, floats::Single::InJson);
            m.runtime.json_floats.insert(number.to_bits());
            value
        }
        _ => text_types::typed(m, value, TextType::Json),
    }
}

pub fn json_array(m: &mut Machine, items: Vec<Value>) -> Value {
    let items = items.into_iter().map(|item| json_leaf(m, item)).collect();
    let array = m.list(items);
    iteration::mark(m, &array, iteration::JSON);
    array
}

fn coerce_part(m: &mut Machine, id: ObjectId, name: &str, ty: &Ty) -> Flow<()> {
    let part = m.get(&id.into(), name);
    let fitted = coerce(m, part.clone(), ty)?;
    if !is_same(&fitted, &part) {
        m.heap.edit(id).properties.set(&name.into(), fitted);
    }
    Ok(())
}

fn coerce_items(m: &mut Machine, id: ObjectId, ty: &Ty) -> Flow<()> {
    if matches!(ty, Ty::Unknown) {
        return Ok(());
    }
    for (at, entry) in m.items(&id.into())?.iter().enumerate() {
        let fitted = coerce(m, inner(entry).clone(), ty)?;
        if !is_same(&fitted, inner(entry)) {
            places::Location::Item(id, at).write(m, fitted)?;
        }
    }
    Ok(())
}

fn to_outcome(m: &mut Machine, value: Value, ty: &Ty) -> Flow {
    let candidate = match value.as_unknown().map(|unknown| &unknown.hint) {
        Some(Hint::Candidate(id)) => Some(*id),
        _ => value.as_object(),
    };
    match (candidate.filter(|id| m.class(&(*id).into()) == Some(Class::Present)), m.outcome(&value))
    {
        (Some(wrapper), _) => coerce_part(m, wrapper, "0", ty).map(|()| value),
        (None, Presence::Present(bare)) => coerce(m, bare, ty).map(|bare| m.some(bare)),
        _ => Ok(value),
    }
}

/// `collect` into an `Option` or `Result`: the first failure, or all the values.
fn collect_outcomes(m: &mut Machine, list: &Value, ty: &Ty) -> Flow {
    let mut values = Vec::new();
    let mut doubt = None;
    for entry in m.items(list)? {
        match (m.outcome(inner(&entry)), &entry) {
            (Presence::Present(value), _) => values.push(beside(&entry, value)),
            (Presence::Absent(_), Value::Maybe(maybe)) => doubt = Some(maybe.guard.clone()),
            (Presence::Absent(_), _) => return Ok(entry),
            (Presence::Unknown(value, cause), _) => {
                values.push(beside(&entry, value));
                doubt = Some(cause);
            }
        }
    }
    let values = m.list(values);
    let values = coerce(m, values, ty.argument(0))?;
    Ok(m.option(Some(doubt.map_or(values.clone(), |cause| values.maybe(&cause)))))
}

fn to_other_type(m: &mut Machine, value: Value, ty: &Ty) -> Flow {
    if let Some(converted) = convert(m, &value, ty, "from")? {
        return Ok(converted);
    }
    if let Some(target) = places::dereference(m, &value)? {
        let target = m.read(target);
        return coerce(m, target, ty);
    }
    match ty {
        Ty::Unmodelled(..) => Ok(value),
        _ if ty.family() == "String" => {
            Ok(strum::name(m, &value).unwrap_or_else(|| m.unmodelled("this conversion")))
        }
        _ => Ok(m.unmodelled("this conversion")),
    }
}

/// Whether `into` could turn this struct or enum into another type.
pub fn has_conversions(m: &Machine, value: &Value) -> bool {
    let Some(own) = m.instance(value) else { return false };
    let program = m.program();
    let takes_it = |block: &std::rc::Rc<crate::project::item::Item>| {
        let source = block.syntax.field("trait").and_then(|name| name.type_arguments().pop());
        source.is_some_and(|source| {
            own.ty.fits(&program.ty(&source, block.module, &Vec::new()), true, &mut Vec::new())
        })
    };
    own.item.attributes.derives("IntoStaticStr")
        || program.implementations("From").iter().any(takes_it)
}

/// Applies the `From` (for `from`) or `TryFrom` that takes this value to the type, if there is one.
pub fn convert(m: &mut Machine, value: &Value, ty: &Ty, function: &str) -> Flow<Option<Value>> {
    let program = m.program();
    let own = m.type_of(value);
    let is_plain = own.declared().is_none();
    let takes_it = |item: &crate::project::item::Item| {
        let declared = item.parameters().next().and_then(|parameter| parameter.field("type"));
        let object = declared
            .map(|ty| ty.field("type").unwrap_or(ty))
            .filter(|ty| ty.kind() == "dynamic_type");
        if let Some(required) = object.and_then(|object| object.field("trait")) {
            return program.implements(&own, required.last_name());
        }
        declared.map(|declared| program.ty(declared, item.module, &Vec::new())).is_some_and(
            |declared| {
                let is_json = is_plain && declared.builtin() == "Value";
                !matches!(own, Ty::Unknown)
                    && (is_json || own.fits(&declared, false, &mut Vec::new()))
            },
        )
    };
    let member = program.find_member(ty, function, None, &takes_it);
    member.map(|member| calls::call_member(m, &member, vec![value.clone()], &[])).transpose()
}

pub fn default_of(m: &mut Machine, ty: &Ty) -> Flow {
    let map = |m: &mut Machine, class| Ok(maps::new(m, class, []));
    let hashed = |m: &mut Machine, class| {
        let made = maps::new(m, class, []);
        iteration::mark(m, &made, iteration::SHUFFLED);
        Ok(made)
    };
    match (ty.builtin(), ty.family()) {
        ("BTreeMap", _) => map(m, Class::SortedMap),
        ("BTreeSet", _) => map(m, Class::SortedSet),
        ("DashMap", _) => hashed(m, Class::SharedMap),
        ("Map" | "Schema", _) => map(m, maps::json_class(m)),
        ("IndexMap", _) => map(m, Class::Map),
        ("IndexSet", _) => map(m, Class::Set),
        (_, "HashMap") => hashed(m, Class::Map),
        (_, "HashSet") => hashed(m, Class::Set),
        ("Vec", _) => Ok(m.list(Vec::new())),
        (_, "String") => Ok(text_types::typed(m, "".into(), text_type(ty))),
        (_, "Option" | "Value") => Ok(Value::Null),
        (_, "bool") => Ok(false.into()),
        (_, "i64") => Ok(Value::Int(0)),
        (_, "f64") => Ok(Value::Float(0.0)),
        _ => m.deeper(|m| default_of_composite(m, ty)),
    }
}

/// The default of the type that a value has.
pub fn default_like(m: &mut Machine, value: &Value) -> Flow {
    match (m.class(value), text_types::of(m, value)) {
        (Some(class), _) if m.is_map(value) => Ok(maps::new(m, class, [])),
        (_, Some(TextType::Json)) => Ok(Value::Null),
        (_, ty @ Some(_)) => Ok(text_types::typed(m, "".into(), ty)),
        _ => default_of(m, &m.type_of(value)),
    }
}

fn default_of_composite(m: &mut Machine, ty: &Ty) -> Flow {
    let program = m.program();
    let item = match ty {
        Ty::Unknown => return Ok(m.new_special(Special::Default)),
        Ty::Tuple(parts) => {
            let parts = parts.iter().map(|part| default_of(m, part)).collect::<Flow<_>>()?;
            return Ok(m.tuple(parts));
        }
        Ty::Unmodelled(..) => return Ok(unknown_of(m, ty)),
        _ => ty.declared(),
    };
    if let Some(member) = program.find_member(ty, "default", Some("Default"), &|_| true) {
        return calls::call_member(m, &member, Vec::new(), &[]);
    }
    let Some(item) = item.filter(|item| item.attributes.derives("Default")) else {
        return Ok(m.unmodelled("this type's default"));
    };
    let position =
        item.variants.iter().position(|variant| variant.attributes.has("default")).unwrap_or(0);
    let mut fields = Vec::new();
    for field in item.variants.get(position).into_iter().flat_map(|variant| &variant.fields) {
        fields.push((
            Str::from(field.name.as_str()),
            default_of(m, &program.ty(&field.ty, item.module, &ty.bindings()))?,
        ));
    }
    let value =
        if item.variants.is_empty() { Value::Undefined } else { m.construct(ty, position, fields) };
    // The type may have been written as a pointer, which is looked through.
    copies::note_pointed(m, &value);
    Ok(value)
}

/// Any value of a type that has no model.
pub fn unknown_of(m: &mut Machine, ty: &Ty) -> Value {
    match ty {
        Ty::Unmodelled(path, _) => super::paths::unmodelled_path(m, path, false),
        _ => m.unmodelled("a value of this type"),
    }
}
