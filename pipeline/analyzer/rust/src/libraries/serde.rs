//! serde's derives, to and from JSON.
//!
//! A model's type marked `#[wire]` has its fields in camel case, and leaves out those that are
//! `None`.

use super::json_rpc;
use crate::builtins::maps;
use crate::engine::{Flow, Hint, Str, Type, Unknown, Value};
use crate::project::item::{Field, Item, Style, Variant};
use crate::project::types::Ty;
use crate::runtime::text_types::{self, TextType};
use crate::runtime::values::{Class, Instance, Presence, Values, beside, by_position, inner};
use crate::runtime::{calls, coerce, floats, iteration, operators};
use crate::syntax::attributes::Attributes;
use crate::{Machine, lower};

/// Which attributes name things, and for which direction.
#[derive(Clone, Copy)]
pub struct Naming {
    pub attributes: &'static [&'static str],
    pub direction: &'static str,
}

const WRITING: Naming = Naming { attributes: &["serde"], direction: "serialize" };
const READING: Naming = Naming { attributes: &["serde"], direction: "deserialize" };

impl Naming {
    /// `key = "x"`, or this direction's part of `key(serialize = "x")`.
    pub fn setting(self, attributes: &Attributes, key: &str) -> Option<String> {
        let given = attributes.within(self.attributes);
        given.all(key).find_map(|meta| meta.string().or_else(|| meta.list.string(self.direction)))
    }

    pub fn skips(self, attributes: &Attributes) -> bool {
        let given = attributes.within(self.attributes);
        given.has("skip")
            || given.has(if self.direction == "serialize" {
                "skip_serializing"
            } else {
                "skip_deserializing"
            })
    }

    pub fn variant(self, item: &Item, variant: &Variant) -> String {
        self.setting(&variant.attributes, "rename").unwrap_or_else(|| {
            let style = self.setting(&item.attributes, "rename_all").unwrap_or_default();
            let name = &variant.name;
            let letters = name
                .char_indices()
                .flat_map(|(at, c)| [(at > 0 && c.is_uppercase()).then_some('_'), Some(c)]);
            match style.as_str() {
                "" | "PascalCase" => name.clone(),
                "lowercase" => name.to_ascii_lowercase(),
                "UPPERCASE" => name.to_ascii_uppercase(),
                _ => restyle(&letters.flatten().collect::<String>().to_ascii_lowercase(), &style),
            }
        })
    }

    pub fn field(self, item: &Item, variant: &Variant, field: &Field) -> String {
        self.setting(&field.attributes, "rename").unwrap_or_else(|| {
            let shared = self.setting(
                &item.attributes,
                if item.is_enum() { "rename_all_fields" } else { "rename_all" },
            );
            let usual = if is_wire(item) { "camelCase" } else { "" };
            restyle(
                &field.name,
                self.setting(&variant.attributes, "rename_all")
                    .or(shared)
                    .as_deref()
                    .unwrap_or(usual),
            )
        })
    }
}

fn is_wire(item: &Item) -> bool {
    item.is_model && item.attributes.has("wire")
}

/// A snake_case name in one of serde's styles.
fn restyle(name: &str, style: &str) -> String {
    let recased = |word: &str, change: fn(&char) -> char| -> String {
        word.chars().enumerate().map(|(at, c)| if at == 0 { change(&c) } else { c }).collect()
    };
    let pascal =
        || name.split('_').map(|word| recased(word, char::to_ascii_uppercase)).collect::<String>();
    match style {
        "UPPERCASE" | "SCREAMING_SNAKE_CASE" => name.to_ascii_uppercase(),
        "PascalCase" => pascal(),
        "camelCase" => recased(&pascal(), char::to_ascii_lowercase),
        "kebab-case" => name.replace('_', "-"),
        "SCREAMING-KEBAB-CASE" => name.replace('_', "-").to_ascii_uppercase(),
        _ => name.to_owned(),
    }
}

/// Calls the function that an attribute names in quotes.
pub fn call_named(
    m: &mut Machine,
    given: &Attributes,
    key: &str,
    ty: &Ty,
    values: Vec<Value>,
) -> Flow<Option<Value>> {
    let (Some(path), Some(item)) = (given.get(key).and_then(|meta| meta.code()), ty.declared())
    else {
        return Ok(None);
    };
    let function = lower::evaluate(m, &path, item.module, &ty.bindings())?;
    calls::call(m, &function, values).map(Some)
}

/// What `#[serde(default)]` gives a field or a container of type `ty`, declared in `owner`.
pub fn default_value(
    m: &mut Machine,
    given: &Attributes,
    owner: &Ty,
    ty: &Ty,
) -> Flow<Option<Value>> {
    match call_named(m, given, "default", owner, Vec::new())? {
        Some(value) => coerce::coerce(m, value, ty).map(Some),
        None => given.has("default").then(|| coerce::default_of(m, ty)).transpose(),
    }
}

/// The value as plain JSON data. A struct's fields go into a map of this class.
pub fn serialize(m: &mut Machine, value: &Value, class: Class) -> Flow {
    let held = m.read(value.clone());
    if held.has_alternatives() {
        return m.split(&held, &mut |m, one| serialize(m, &one, class));
    }
    if held.as_object().is_some_and(|id| m.runtime.results.contains(&id)) {
        return Ok(m.unmodelled("a `Result` as JSON"));
    }
    let json = serialize_known(m, value, class)?;
    // The order of a server's definitions is no part of them, unlike that of texts.
    let texts = m.as_list(&json).filter(|items| items.iter().any(|item| item.as_str().is_some()));
    if let Some(texts) = texts.filter(|_| iteration::is_shuffled(m, &held)).cloned() {
        let cause = iteration::shuffled_cause(m);
        return Ok(m.list(texts.into_iter().map(|text| text.maybe(&cause)).collect()));
    }
    Ok(json)
}

fn serialize_known(m: &mut Machine, value: &Value, class: Class) -> Flow {
    let value = m.read(value.clone());
    let leaf =
        |m: &mut Machine, json| if class.is_json() { coerce::json_leaf(m, json) } else { json };
    let id = match value {
        Value::Object(id) => id,
        Value::Undefined => return Ok(Value::Null),
        _ if text_types::of(m, &value) == Some(TextType::Bytes) => {
            return Ok(m.unmodelled("bytes as JSON"));
        }
        _ => return Ok(leaf(m, value)),
    };
    let entry =
        |m: &mut Machine, entry: &Value| Ok(beside(entry, serialize(m, inner(entry), class)?));
    let json = m.deeper(|m| match (m.class(&value), m.instance(&value)) {
        (_, Some(instance)) => serialize_instance(m, &instance, class),
        (Some(Class::Present), _) => serialize(m, &m.get(&value, "0"), class),
        (own, _) if m.is_map(&value) && !own.is_some_and(Class::is_set) => {
            let entries = maps::entries(m, id)
                .into_iter()
                .map(|(key, value)| Ok((entry(m, &key)?, entry(m, &value)?)));
            let entries = entries.collect::<Flow<Vec<_>>>()?;
            let map = maps::new(m, class, entries);
            map.as_object()
                .into_iter()
                .for_each(|copy| m.heap.edit(copy).open = m.heap[id].open.clone());
            Ok(map)
        }
        (Some(Class::Collected), _)
            if m.as_list(&value).is_some_and(|items| {
                items.iter().all(|item| m.class(inner(item)) == Some(Class::Tuple))
            }) =>
        {
            Ok(m.unmodelled("`collect` to an inferred type"))
        }
        (None, _) if m.as_list(&value).is_none() => Ok(m.unmodelled("this value as JSON")),
        (own, _) => {
            let parts = m.heap[id].properties.iter().map(|part| part.value.clone()).collect();
            let items = if own == Some(Class::Tuple) { parts } else { m.items(&value)? };
            let items = items.iter().map(|item| entry(m, item)).collect::<Flow<_>>()?;
            Ok(m.list(items))
        }
    })?;
    if let Some(copy) = json.as_object() {
        m.heap.edit(copy).place = m.heap[id].place;
    }
    Ok(leaf(m, json))
}

fn serialize_instance(m: &mut Machine, own: &Instance, class: Class) -> Flow {
    let item = &own.item;
    let variant = own.variant();
    let given = own.item.attributes.within(&["serde"]);
    let is_derived = item.attributes.derives("Serialize") && !item.is_open || is_wire(item);
    if !is_derived
        || given.has("into")
        || variant.attributes.within(&["serde"]).has("serialize_with")
    {
        return Ok(m.unmodelled(&format!("how `{}` is serialized", item.name)));
    }
    let content = serialize_fields(m, own, class)?;
    if !item.is_enum()
        || given.has("untagged")
        || variant.attributes.within(&["serde"]).has("untagged")
    {
        return Ok(if given.has("tag") && !item.is_enum() {
            m.unmodelled("a struct with a tag")
        } else {
            content
        });
    }
    let name = Value::from(WRITING.variant(item, variant));
    let is_unit = variant.style == Style::Unit;
    Ok(match (given.string("tag"), given.string("content")) {
        (None, _) if is_unit => name,
        (None, _) => maps::new(m, class, [(name, content)]),
        (Some(tag), _) if is_unit => maps::new(m, class, [(tag.into(), name)]),
        (Some(tag), Some(key)) => maps::new(m, class, [(tag.into(), name), (key.into(), content)]),
        (Some(tag), None) => {
            content.as_object().map(|id| maps::insert(m, id, tag.into(), name));
            content
        }
    })
}

fn serialize_fields(m: &mut Machine, own: &Instance, class: Class) -> Flow {
    let item = &own.item;
    let variant = own.variant();
    let mut entries = Vec::new();
    let mut open = None;
    for field in variant.fields.iter().filter(|field| !WRITING.skips(&field.attributes)) {
        let given = field.attributes.within(&["serde"]);
        let value = m.get(&own.id.into(), &field.name);
        let is_left_out = match (
            call_named(m, &given, "skip_serializing_if", &own.ty, vec![value.clone()]),
            m.outcome(&value),
        ) {
            _ if is_wire(item) && value.is_nullish() && field.ty.last_name() != "Value" => Ok(true),
            (Ok(Some(is_skipped)), _) => operators::truth_of(m, &is_skipped)?,
            (Err(signal), _) => return Err(signal),
            _ => Ok(false),
        };
        let held = match (m.outcome(&value), &is_left_out) {
            (_, Ok(true)) => continue,
            (Presence::Unknown(held, _), Err(_)) if field.ty.last_name() == "Option" => held,
            _ => value,
        };
        let is_custom = given.has("with") || given.has("serialize_with");
        let json = if is_custom {
            m.unmodelled("a field's own serializer")
        } else {
            serialize(m, &held, class)?
        };
        match (given.has("flatten"), json.as_object(), is_left_out) {
            (true, Some(id), _) => {
                entries.extend(maps::entries(m, id));
                open = open.or(m.heap[id].open.clone());
            }
            (true, None, _) => open = open.or(json.doubt().cloned()),
            (.., Err(cause)) => {
                entries.push((WRITING.field(item, variant, field).into(), json.maybe(&cause)))
            }
            _ => entries.push((WRITING.field(item, variant, field).into(), json)),
        }
    }
    let is_declared = |name: &Str| variant.fields.iter().any(|field| field.name == name.as_str());
    if let Some(extra) = m.heap[own.id]
        .properties
        .iter()
        .find(|field| !is_declared(&field.key) && !field.value.is_nullish())
    {
        open = Some(
            m.cause_from(&Value::Null, &format!("the field `{}` of `{}`", extra.key, item.name)),
        );
    }
    let is_transparent =
        variant.newtype().is_some() || item.attributes.within(&["serde"]).has("transparent");
    Ok(match variant.style {
        Style::Unit => Value::Null,
        _ if is_transparent => entries.pop().map_or(Value::Null, |(_, only)| only.present()),
        Style::Tuple => m.list(entries.into_iter().map(|(_, value)| value).collect()),
        Style::Named => {
            let map = maps::new(m, class, entries);
            map.as_object().into_iter().for_each(|id| m.heap.edit(id).open = open.clone());
            map
        }
    })
}

pub fn to_text(m: &mut Machine, value: &Value, is_pretty: bool) -> Flow {
    let json = serialize(m, value, Class::Map)?;
    json_rpc::note_message(m, &json)?;
    Ok(match m.export_json(&json)? {
        (_, holes) if !holes.is_empty() => {
            let unknown = Unknown::new(holes[0].cause.clone(), Type::Text);
            Unknown { truthy: Some(true), hint: Hint::Serialized(json), ..unknown }.into()
        }
        (known, _) => {
            let mut known = known.unwrap_or_default();
            floats::shorten(m, &mut known);
            if is_pretty { format!("{known:#}") } else { known.to_string() }.into()
        }
    })
}

/// A `Result` with the JSON data in a text.
pub fn from_text(m: &mut Machine, text: &Value) -> Flow {
    let json = match (text, text.as_unknown().map(|unknown| &unknown.hint)) {
        (_, Some(Hint::Serialized(json))) => json.clone(),
        (Value::Str(text), _) => match serde_json::from_str(text) {
            Ok(json) => m.import_json(&json)?,
            Err(error) => return Ok(m.error(error.to_string().into())),
        },
        _ => return Ok(m.unknown_from(text, Type::Any, "this value as JSON text")),
    };
    Ok(m.some(json))
}

/// A value of the type, or why the data does not fit it.
type Read = Result<Value, String>;

macro_rules! fitted {
    ($read:expr) => {
        match $read? {
            Ok(value) => value,
            Err(message) => return Ok(Err(message)),
        }
    };
}

pub fn deserialize(m: &mut Machine, json: &Value, ty: &Ty) -> Flow<Read> {
    let mut failure = None;
    let value = m.deeper(|m| {
        Ok(deserialize_at(m, json, ty)?
            .map_err(|message| failure = Some(message))
            .unwrap_or_default())
    })?;
    Ok(failure.map_or(Ok(value), Err))
}

fn deserialize_at(m: &mut Machine, json: &Value, ty: &Ty) -> Flow<Read> {
    let own = m.type_of(json);
    if json.doubt().is_some() || matches!(ty, Ty::Unknown) || ty.builtin() == "Value" {
        return Ok(Ok(json.clone()));
    }
    Ok(Ok(match (ty.family(), json) {
        ("Option", Value::Null) => Value::Null,
        ("Option", _) => {
            let value = fitted!(deserialize(m, json, ty.argument(0)));
            m.some(value)
        }
        ("Vec" | "HashSet", _) if own.builtin() == "Vec" => {
            let mut items = Vec::new();
            for entry in m.items(json)? {
                items.push(beside(&entry, fitted!(deserialize(m, inner(&entry), ty.argument(0)))));
            }
            let items = m.list(items);
            coerce::coerce(m, items, ty)?
        }
        ("HashMap" | "Number", _)
            if ty.arguments().is_empty() && own.builtin() != "String" && !json.is_nullish() =>
        {
            json.clone()
        }
        ("HashMap", Value::Object(id)) if m.is_map(json) => {
            let map = coerce::default_of(m, ty)?;
            for (key, entry) in maps::entries(m, *id) {
                let value = beside(&entry, fitted!(deserialize(m, inner(&entry), ty.argument(1))));
                map.as_object().map(|map| maps::insert(m, map, key, value));
            }
            map.as_object()
                .into_iter()
                .for_each(|map| m.heap.edit(map).open = m.heap[*id].open.clone());
            map
        }
        ("f64", Value::Int(_) | Value::Float(_)) | ("String", Value::Str(_)) => {
            coerce::coerce(m, json.clone(), ty)?
        }
        ("i64", Value::Int(number)) if !ty.holds(*number) => {
            return Ok(Err(format!("a number does not fit `{}`", ty.builtin())));
        }
        ("", _) => return deserialize_declared(m, json, ty),
        (family, _) if family == own.family() => json.clone(),
        _ => return Ok(Err(format!("JSON does not fit `{}`", ty.builtin()))),
    }))
}

fn deserialize_declared(m: &mut Machine, json: &Value, ty: &Ty) -> Flow<Read> {
    let is_derived = |item: &&std::rc::Rc<Item>| {
        item.attributes.derives("Deserialize") && !item.is_open || is_wire(item)
    };
    let given = ty.declared().map(|item| item.attributes.within(&["serde"])).unwrap_or_default();
    let Some(item) =
        ty.declared().filter(is_derived).filter(|_| !given.has("from") && !given.has("try_from"))
    else {
        return Ok(Ok(coerce::unknown_of(m, ty)));
    };
    if !item.is_enum() {
        return deserialize_fields(m, json, ty, 0);
    }
    let at = |m: &Machine, key: &str| {
        json.as_object().and_then(|id| maps::look_up(m, id, &key.into())).map(Value::present)
    };
    for (position, variant) in item.variants.iter().enumerate() {
        let own = variant.attributes.within(&["serde"]);
        let name = READING.variant(item, variant);
        let names: Vec<String> =
            own.all("alias").filter_map(|alias| alias.string()).chain([name]).collect();
        let is_named = |tag: &Value| {
            own.has("other")
                || tag.as_str().is_some_and(|tag| names.iter().any(|name| name == tag.as_str()))
        };
        let content = match (given.string("tag").map(|tag| at(m, &tag)), given.string("content")) {
            _ if given.has("untagged") || own.has("untagged") => {
                match deserialize_fields(m, json, ty, position)? {
                    Ok(value) if variant.style != Style::Unit || json.is_nullish() => {
                        return Ok(Ok(value));
                    }
                    _ => None,
                }
            }
            (Some(Some(tag @ Value::Unknown(_))), _) => return Ok(Ok(tag)),
            (Some(tag), key) => tag
                .filter(is_named)
                .map(|_| key.map_or(json.clone(), |key| at(m, &key).unwrap_or(Value::Null))),
            (None, _) if is_named(json) => Some(Value::Null),
            (None, _) => names.iter().find_map(|name| at(m, name)),
        };
        if let Some(content) = content {
            return deserialize_fields(m, &content, ty, position);
        }
    }
    Ok(Err(format!("JSON fits no variant of `{}`", item.name)))
}

fn deserialize_fields(m: &mut Machine, json: &Value, ty: &Ty, position: usize) -> Flow<Read> {
    let Some(item) = ty.declared() else { return Ok(Ok(Value::Undefined)) };
    let variant = &item.variants[position];
    let program = m.program();
    let shared = item.attributes.within(&["serde"]);
    let type_of = |field: &Field| program.ty(&field.ty, item.module, &ty.bindings());
    if let Some(only) = variant.newtype() {
        let value = fitted!(deserialize(m, json, &type_of(only)));
        return Ok(Ok(m.construct(ty, position, by_position(vec![value]))));
    }
    let id = match (variant.style, json.as_object().filter(|_| m.is_map(json))) {
        (Style::Unit, _) => return Ok(Ok(m.construct(ty, position, Vec::new()))),
        (Style::Named, Some(id)) if !shared.has("transparent") => id,
        (Style::Named, None) if !shared.has("transparent") && json.doubt().is_none() => {
            return Ok(Err(format!("JSON does not fit `{}`", item.name)));
        }
        _ => return Ok(Ok(m.unknown_from(json, Type::Any, "reading this type from JSON"))),
    };
    let defaults = default_value(m, &shared, ty, ty)?;
    let mut fields = Vec::new();
    for field in &variant.fields {
        let given = field.attributes.within(&["serde"]);
        let own = type_of(field);
        let mut names = [READING.field(item, variant, field)]
            .into_iter()
            .chain(given.all("alias").filter_map(|alias| alias.string()));
        let is_skipped = READING.skips(&field.attributes);
        let value =
            match names.find_map(|name| maps::look_up(m, id, &name.into())).filter(|_| !is_skipped)
            {
                _ if given.has("flatten") && own.declared().is_none() => {
                    m.unmodelled("a flattened field of this type")
                }
                _ if given.has("flatten") => fitted!(deserialize(m, json, &own)),
                // A field's own reader is mostly there to tell null from absent, so an id keeps its
                // value.
                Some(id) if field.name == "id" && given.has("deserialize_with") => {
                    coerce::coerce(m, id.present(), &own)?
                }
                Some(_) if given.has("with") || given.has("deserialize_with") => {
                    m.unmodelled("a field's own deserializer")
                }
                Some(entry) => fitted!(deserialize(m, &entry.present(), &own)),
                None => match (default_value(m, &given, ty, &own)?, &defaults) {
                    (Some(value), _) => value,
                    (None, Some(defaults)) => m.get(defaults, &field.name),
                    _ if is_skipped || own.builtin() == "Option" => coerce::default_of(m, &own)?,
                    _ => return Ok(Err(format!("JSON lacks the field `{}`", field.name))),
                },
            };
        fields.push((Str::from(field.name.as_str()), value));
    }
    Ok(Ok(m.construct(ty, position, fields)))
}
