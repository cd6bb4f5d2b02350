//! Between the program's objects and JSON, as Jackson, Gson and kotlinx.serialization go about it.

use mcp_passport_analyzer_engine::View;
use serde_json::Value as Json;

use super::reflection::Annotations;
use super::scalars::decimal;
use super::{Answer, Miss, json, maps, order, streams};
use crate::libraries::data;
use crate::prelude::*;
use crate::runtime::lookalikes::{self, TextTag};
use crate::runtime::types::basic;
use crate::runtime::{Context, classes, names, operators};
use crate::syntax::{CONSTRUCTOR, Dialect, Expr, Field, Modifiers, last_segment};

const UNDERSTOOD: &[&str] = &[
    "JsonProperty",
    "JsonIgnore",
    "JsonInclude",
    "JsonIgnoreProperties",
    "JsonPropertyOrder",
    "JsonCreator",
    "JsonPropertyDescription",
    "JsonClassDescription",
    "JsonAlias",
    "SerializedName",
    "SerialName",
];

pub fn view(m: &mut Machine, value: &Value) -> Flow<View> {
    let Some(object) = value.as_object().map(|id| &m.heap[id]) else {
        return Ok(View::Other(value.clone()));
    };
    if let Some(map) = object.map() {
        let open = object.open.clone().or_else(|| {
            map.values().find(|(key, _)| key.as_str().is_none()).and_then(|(key, _)| {
                m.unknown_from_any([key], Sort::Any, "a key is not a text").doubt().cloned()
            })
        });
        let fields =
            map.values().filter_map(|(key, value)| Some((key.as_str()?.clone(), exported(value))));
        return Ok(View::Record(fields.collect(), open));
    }
    Ok(match m.tag(value) {
        _ if shows_unknown_order(m, value)? => View::Other(order::unordered(m)),
        "JsonNull" => View::Other(Value::Null),
        "List" | "Array" | "JsonArray" | "Set" | "HashSet" | "TreeSet" => {
            View::List(m.items(value)?.iter().map(exported).collect())
        }
        _ => View::Other(tree(m, value, &Value::Null)?),
    })
}

/// A list of tools may be in any order, but not a list of values in a schema.
fn shows_unknown_order(m: &mut Machine, value: &Value) -> Flow<bool> {
    Ok(m.is_list(value)
        && order::is_unordered(m, value)
        && m.items(value)?.iter().any(|item| item.inner().objects().next().is_none()))
}

fn exported(value: &Value) -> Value {
    if let Value::Symbol(text) = value { text.clone().into() } else { value.clone() }
}

/// A copy of a value as a JSON tree.
pub fn tree(m: &mut Machine, value: &Value, mapper: &Value) -> Flow {
    if value.as_object().is_none() {
        return Ok(match lookalikes::tag_of(m, value) {
            Some(TextTag::AnyEmpty) => lookalikes::unknown(m, Sort::Defined),
            _ => lookalikes::plain(m, exported(value)),
        });
    }
    m.deeper(|m| match (m.tag(value), m.class_of(value)) {
        ("JsonNull", _) => Ok(value.clone()),
        _ if shows_unknown_order(m, value)? => Ok(order::unordered(m)),
        ("List" | "Array" | "JsonArray" | "Set" | "HashSet" | "TreeSet", _) => {
            streams::gather(m, value, |m, item| Ok(vec![tree(m, &item, mapper)?]))
                .map(|items| m.list("JsonArray", items))
        }
        _ if m.is_map(value) => {
            let copy = m.map("JsonObject", Vec::new());
            let drops_null =
                style(m, mapper) == "gson" && m.get(mapper, "explicitNulls").is_nullish();
            m.for_each(value, &mut |m, entry| {
                let [key, value] = maps::halves(m, &entry);
                if !(drops_null && (value.is_nullish() || m.tag(&value) == "JsonNull")) {
                    let value = tree(m, &value, mapper)?;
                    m.put(&copy, key, value);
                }
                Ok(Value::Null)
            })?;
            Ok(copy)
        }
        (_, Some(class)) => {
            match m.delegate(value).filter(|inner| m.is_map(inner) || m.is_list(inner)) {
                Some(inner) => tree(m, &inner, mapper),
                None => {
                    let answer = object_tree(m, value, &class, mapper);
                    super::or_unknown(
                        m,
                        answer,
                        &Value::Null,
                        &format!("{} as JSON", class.simple_name()),
                        &Args::default(),
                    )
                }
            }
        }
        _ => match data::wire_form(m, value) {
            Some(fields) => tree(m, &fields, mapper),
            None => Ok(m.unknown_from_any(
                [value],
                Sort::Any,
                "the JSON of this object is not modelled",
            )),
        },
    })
}

fn style(m: &Machine, mapper: &Value) -> String {
    m.get(mapper, "style").as_str().map_or(String::new(), ToString::to_string)
}

pub fn has_strange_annotations(modifiers: &Modifiers) -> bool {
    modifiers.annotations.iter().map(|annotation| last_segment(&annotation.name)).any(|name| {
        (name.starts_with("Json") || name == "EncodeDefault") && !UNDERSTOOD.contains(&name)
    })
}

pub fn wire_name(m: &mut Machine, class: &Class, modifiers: &Modifiers, own: &str) -> Answer<Str> {
    let annotations = Annotations::of(m, class, modifiers)?;
    let given = ["JsonProperty", "SerializedName", "SerialName"]
        .iter()
        .find_map(|name| annotations.value(m, name, "value"));
    given.map_or(Ok(own.into()), |given| {
        given
            .as_str()
            .map(|name| if name.is_empty() { own.into() } else { name.clone() })
            .ok_or(Miss::Unknown)
    })
}

/// The name of the property that a getter reads.
fn property_of(method: &Method) -> Option<String> {
    let is_getter = method.parameters.is_empty()
        && method.result.as_ref().is_some_and(|ty| ty.name.as_str() != "void")
        && !method.modifiers.has("static");
    let rest = method
        .name
        .strip_prefix("get")
        .or_else(|| method.name.strip_prefix("is"))
        .filter(|rest| is_getter && rest.starts_with(char::is_uppercase))?;
    let capitals = rest.find(|c: char| !c.is_uppercase()).unwrap_or(rest.len());
    Some(rest[..capitals].to_lowercase() + &rest[capitals..])
}

fn object_tree(m: &mut Machine, object: &Value, class: &Rc<Class>, mapper: &Value) -> Answer {
    let style = style(m, mapper);
    let lineage = m.runtime.program.lineage(class);
    let mut all = lineage.0.iter().flat_map(|class| {
        [&class.modifiers]
            .into_iter()
            .chain(class.fields.iter().map(|field| &field.modifiers))
            .chain(class.methods.iter().map(|method| &method.modifiers))
    });
    if !m.get(mapper, "custom").is_nullish()
        || all.any(has_strange_annotations)
        || lineage.1.iter().any(|ty| ty.simple() != "Serializable")
    {
        return Err(Miss::Unknown);
    }
    if let Value::Str(constant) = m.get(object, "<name>") {
        let (owner, modifiers) = lineage
            .0
            .iter()
            .find_map(|class| {
                Some((class, &class.constants.iter().find(|(name, _)| *name == constant)?.1))
            })
            .ok_or(Miss::Unknown)?;
        return Ok(wire_name(m, owner, modifiers, &constant)?.into());
    }
    let keeps_null = if style == "gson" {
        matches!(m.get(mapper, "explicitNulls"), Value::Bool(true))
    } else {
        !matches!(m.get(mapper, "explicitNulls"), Value::Bool(false))
    };
    let result = m.map("JsonObject", Vec::new());
    let class_rule = Annotations::of(m, class, &class.modifiers)?.value(m, "JsonInclude", "value");
    for owner in lineage.0.iter().rev() {
        let getters: Vec<(String, &Rc<Method>)> = owner
            .methods
            .iter()
            .filter(|_| style.is_empty())
            .filter(|method| method.modifiers.has("public"))
            .filter_map(|method| Some((property_of(method)?, method)))
            .collect();
        let mut members: Vec<(String, Modifiers, Option<&Rc<Method>>)> = Vec::new();
        for field in owner.fields.iter().filter(|field| {
            !field.modifiers.has("static")
                && !field.modifiers.has("transient")
                && !field.modifiers.is_marked("Transient")
        }) {
            let getter =
                getters.iter().find(|(name, _)| *name == *field.name).map(|(_, method)| *method);
            let is_open = owner.kind == ClassKind::Record
                || (owner.unit.dialect == Dialect::Kotlin && !field.modifiers.has("private"))
                || owner.uses_lombok();
            if style == "kotlinx"
                && (field.getter.is_some() || is_left_at_default(m, object, owner, field, mapper)?)
            {
                continue;
            }
            if !style.is_empty()
                || is_open
                || getter.is_some()
                || field.modifiers.has("public")
                || field.modifiers.is_marked("JsonProperty")
            {
                let annotations = [&field.modifiers]
                    .into_iter()
                    .chain(getter.map(|getter| &getter.modifiers))
                    .flat_map(|modifiers| modifiers.annotations.clone())
                    .collect();
                members.push((
                    field.name.to_string(),
                    Modifiers { annotations, words: Vec::new() },
                    getter,
                ));
            }
        }
        members.extend(
            getters
                .iter()
                .filter(|(name, _)| owner.field(name).is_none())
                .map(|(name, method)| (name.clone(), method.modifiers.clone(), Some(*method))),
        );
        for (name, modifiers, getter) in
            members.into_iter().filter(|(_, modifiers, _)| !modifiers.is_marked("JsonIgnore"))
        {
            let value = match getter {
                Some(getter) => m.send(object, &getter.name, &[])?,
                None => {
                    names::member(m, &Context::at(Site::of(owner)), object, &name.as_str().into())?
                }
            };
            let rule = Annotations::of(m, owner, &modifiers)?
                .value(m, "JsonInclude", "value")
                .or(class_rule.clone())
                .and_then(|rule| m.path_in(&rule));
            let is_left_out = match rule.as_deref().map(last_segment) {
                None => value.is_nullish() && !keeps_null,
                Some("ALWAYS") => false,
                Some("NON_NULL" | "NON_ABSENT") => value.is_nullish(),
                Some("NON_EMPTY") => {
                    value.is_nullish()
                        || ((value.as_str().is_some() || m.is_list(&value) || m.is_map(&value))
                            && matches!(m.send(&value, "isEmpty", &[])?, Value::Bool(true)))
                }
                _ => return Err(Miss::Unknown),
            };
            if !is_left_out {
                let key = wire_name(m, owner, &modifiers, &name)?;
                let value = tree(m, &value, mapper)?;
                m.put(&result, key, value);
            }
        }
    }
    Ok(result)
}

fn is_left_at_default(
    m: &mut Machine,
    object: &Value,
    class: &Class,
    field: &Field,
    mapper: &Value,
) -> Answer<bool> {
    if !field.has_initializer || matches!(m.get(mapper, "encodeDefaults"), Value::Bool(true)) {
        return Ok(false);
    }
    let parameter = class
        .methods_named(CONSTRUCTOR)
        .flat_map(|method| &method.parameters)
        .find(|parameter| parameter.name == field.name);
    let value = names::stored(m, object, field);
    match parameter.and_then(|parameter| parameter.default.as_ref()).map(Expr::without_type) {
        Some(Expr::Constant(default)) => {
            Ok(matches!(operators::same(m, default, &value), Value::Bool(true)))
        }
        Some(Expr::Call(call)) if call.name.starts_with("empty") => Ok(m.items(&value)?.is_empty()),
        _ => Err(Miss::Unknown),
    }
}

/// Whether Java writes one of the numbers as `1.0E10`.
fn has_exponent(json: &Json) -> bool {
    match json {
        Json::Number(number) => {
            number.is_f64() && number.as_f64().is_some_and(|number| decimal(number).contains('E'))
        }
        Json::Array(items) => items.iter().any(has_exponent),
        Json::Object(fields) => fields.values().any(has_exponent),
        _ => false,
    }
}

/// JSON text. Where it is not known to the letter, it is an unknown that still holds the tree.
pub fn write(m: &mut Machine, value: &Value, mapper: &Value) -> Flow {
    let tree = tree(m, value, mapper)?;
    m.note_message(&tree)?;
    let (json, holes) = m.export_json(&tree)?;
    let is_pretty = matches!(m.get(mapper, "pretty"), Value::Bool(true));
    let cause = match (json, holes.first()) {
        (Some(json), None) if !is_pretty && !has_exponent(&json) => {
            return Ok(json.to_string().into());
        }
        (_, None) if !is_pretty => {
            m.cause(cause::UNMODELLED_FEATURE, "the JSON text of an exponent is not modelled")
        }
        (_, hole) => hole.map_or_else(
            || m.cause(cause::UNMODELLED_FEATURE, "the layout of indented JSON is not modelled"),
            |hole| hole.cause.clone(),
        ),
    };
    Ok(Unknown {
        cause,
        ty: Sort::Text,
        truthy: Some(true),
        hint: Hint::Serialized(tree),
        origins: Default::default(),
    }
    .into())
}

pub fn read(m: &mut Machine, mapper: &Value, name: &str, a: &Args) -> Answer {
    let (source, target) = if name.starts_with("decode") {
        (a.last(), m.get(&a.get(0), "type"))
    } else {
        (a.get(0), a.get(1))
    };
    let token = m
        .class_of(&target)
        .and_then(|class| Some(m.runtime.program.supertypes(&class).first()?.argument(0)));
    let ty = a.types.first().cloned().or(m.type_in(&target)).or(token).ok_or(Miss::Unknown)?;
    let json =
        if matches!(name, "readValue" | "fromJson" | "decodeFromString") && !m.is_map(&source) {
            json::parse(m, &source, is_node(&ty))?
        } else {
            tree(m, &source, mapper)?
        };
    bind(m, &json, &ty)
}

fn is_node(ty: &Type) -> bool {
    ty.short().starts_with("Json") || ty.short().ends_with("Node")
}

fn bind(m: &mut Machine, json: &Value, ty: &Type) -> Answer {
    let Some(class) = ty
        .class
        .as_ref()
        .filter(|_| json.doubt().is_none() && !json.is_nullish() && m.tag(json) != "JsonNull")
    else {
        return match (basic(ty.short()), ty.argument(0)) {
            ("List", element) if element.class.is_some() => super::lists::certain_items(m, json)?
                .iter()
                .map(|item| bind(m, item, &element))
                .collect::<Answer<_>>()
                .map(|items| m.list("List", items)),
            ("Map", _) if ty.argument(1).class.is_some() => Err(Miss::Unknown),
            ("String", _) if matches!(json, Value::Int(_)) => Ok(super::text::to_text(m, json)?),
            _ if ty.short().starts_with("McpSchema.") => data::from_json(m, ty.short(), json),
            _ if is_node(ty) => Ok(lookalikes::as_nodes(m, json.clone())),
            _ => Ok(json.clone()),
        };
    };
    let program = m.runtime.program.clone();
    let site = Site::of(class);
    if !m.is_map(json)
        || class.kind == ClassKind::Interface
        || has_strange_annotations(&class.modifiers)
    {
        return Err(Miss::Unknown);
    }
    let mut values = Vec::new();
    for field in classes::components(class) {
        let found =
            wire_name(m, class, &field.modifiers, &field.name).map(|name| m.entry(json, name))?;
        let ty = program.resolve(&site, field.ty.as_ref().ok_or(Miss::Unknown)?);
        values.push((found.map(|found| bind(m, &found.present(), &ty)).transpose()?, field));
    }
    let context = Context::outside();
    if class.kind == ClassKind::Record || site.is_kotlin() {
        let given =
            values.into_iter().filter(|(value, field)| value.is_some() || !field.has_initializer);
        let named = given
            .map(|(value, field)| (field.name.clone(), value.unwrap_or(Value::Null)))
            .collect();
        return Ok(classes::new(m, &context, ty, Args { named, ..Args::default() })?);
    }
    let object = if class.methods_named(CONSTRUCTOR).any(|method| method.parameters.is_empty()) {
        classes::new(m, &context, ty, Args::default())?
    } else {
        classes::allocate(m, &context, class)
    };
    for (value, field) in values {
        value.map(|value| names::store(m, &object, class, &field, value)).transpose()?;
    }
    Ok(object)
}
