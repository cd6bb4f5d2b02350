//! The JSON trees of Jackson, Gson, org.json, Vert.x and kotlinx.serialization.
//!
//! Objects are maps and arrays are lists. A leaf is the bare text, number or boolean.

use serde_json::Value as Json;

use super::{Answer, Miss, edits, lists, maps, serialization, views, with_receiver};
use crate::prelude::*;
use crate::runtime::lookalikes::{self, TextTag};

/// Set on the nodes of org.json.
const DROPS_NULL: &str = "<drops null>";

fn import(m: &mut Machine, json: &Json, as_tree: bool) -> Flow {
    Ok(match json {
        Json::Null if as_tree => m.singleton("JsonNull"),
        Json::Array(items) if as_tree => items
            .iter()
            .map(|item| import(m, item, true))
            .collect::<Flow<_>>()
            .map(|items| m.list("JsonArray", items))?,
        Json::Object(fields) if as_tree => fields
            .iter()
            .map(|(key, value)| Ok((key.as_str().into(), import(m, value, true)?)))
            .collect::<Flow<_>>()
            .map(|fields| m.map("JsonObject", fields))?,
        Json::String(_) if as_tree => m.import_json(json).map(|text| leaf(m, text))?,
        _ => m.import_json(json)?,
    })
}

/// Reads a text or a resource. Lenient parsers accept more than JSON, so other text is unknown, not
/// an error.
pub fn parse(m: &mut Machine, source: &Value, as_tree: bool) -> Answer {
    match if m.tag(source) == "Resource" { m.get(source, "text") } else { source.clone() } {
        Value::Str(text) => {
            Ok(import(m, &serde_json::from_str(&text).map_err(|_| Miss::Unknown)?, as_tree)?)
        }
        Value::Unknown(ref unknown) if let Hint::Serialized(tree) = &unknown.hint => {
            let copy = serialization::tree(m, tree, &Value::Null)?;
            Ok(if as_tree { lookalikes::as_nodes(m, copy) } else { copy })
        }
        _ => Err(Miss::Unknown),
    }
}

fn empty(m: &mut Machine, is_array: bool) -> Value {
    if is_array { m.list("JsonArray", Vec::new()) } else { m.map("JsonObject", Vec::new()) }
}

fn built(m: &mut Machine, is_array: bool, a: &Args) -> Flow {
    let node = empty(m, is_array);
    if crate::runtime::calls::is_callable(m, &a.last()) {
        with_receiver(m, &a.last(), &node)?;
    }
    Ok(node)
}

fn leaf(m: &mut Machine, value: Value) -> Value {
    if value.is_nullish() {
        m.singleton("JsonNull")
    } else {
        lookalikes::tagged(m, value, TextTag::JsonLeaf)
    }
}

pub fn construct(m: &mut Machine, class: &str, a: &Args) -> Answer {
    let first = a.get(0);
    Ok(match class {
        "ObjectMapper" | "JsonMapper" if a.len() == 0 => m.library_object("Mapper", &[]),
        "YAMLFactory" | "YAMLMapper" if a.len() == 0 => {
            m.library_object("Mapper", &[("style", "yaml".into())])
        }
        "ObjectMapper" if m.tag(&first) == "Mapper" => first,
        "JacksonMcpJsonMapper" => first,
        "Gson" | "GsonBuilder" => m.library_object("Mapper", &[("style", "gson".into())]),
        "Json" => {
            let mapper = m.library_object("Mapper", &[("style", "kotlinx".into())]);
            with_receiver(m, &a.last(), &mapper).map(|_| mapper)?
        }
        "JsonPrimitive" | "TextNode" => leaf(m, first),
        "JsonObject" | "JSONObject" | "JsonArray" | "JSONArray" => {
            let is_array = class.ends_with("Array");
            let mut node = match &first {
                Value::Null | Value::Int(_) => empty(m, is_array),
                Value::Str(_) => parse(m, &first, true)?,
                _ if is_array => lists::copy(m, "JsonArray", &first)?,
                _ => maps::copy(m, "JsonObject", &first)?,
            };
            if class.starts_with("JSON") {
                node = lists::flagged(m, node, DROPS_NULL, true);
            }
            node
        }
        _ => return Err(Miss::Absent),
    })
}

pub fn call_static(m: &mut Machine, name: &str, a: &Args) -> Answer {
    Ok(match name {
        "buildJsonObject" | "buildJsonArray" => built(m, name.ends_with("Array"), a)?,
        "JsonMapper.builder"
        | "jacksonObjectMapper"
        | "McpJsonDefaults.getMapper"
        | "McpJsonMapper.getDefault"
        | "McpJsonMapper.createDefault" => m.library_object("Mapper", &[]),
        "JsonParser.parseString" => parse(m, &a.get(0), true)?,
        "TextNode.valueOf" | "IntNode.valueOf" | "BooleanNode.valueOf" => {
            lookalikes::tagged(m, a.get(0), TextTag::JsonLeaf)
        }
        "NullNode.getInstance" => m.singleton("JsonNull"),
        _ => return Err(Miss::Absent),
    })
}

pub fn call_mapper(m: &mut Machine, this: &Value, name: &str, a: &Args) -> Answer {
    let option = a.all().find_map(|value| m.path_in(value)).unwrap_or("".into());
    if m.get(this, "style").is(&"yaml".into())
        && (name.starts_with("read") || name.starts_with("write"))
    {
        let text =
            Some(m.get(&a.get(0), "text")).filter(|text| !text.is_nullish()).unwrap_or(a.get(0));
        let read = text
            .as_str()
            .filter(|_| name.starts_with("read"))
            .and_then(|text| serde_yaml_ng::from_str::<Json>(text).ok());
        let plain = m.library_object("Mapper", &[]);
        return call_mapper(
            m,
            &plain,
            name,
            &Args {
                values: vec![read.ok_or(Miss::Unknown)?.to_string().into(), a.get(1)],
                ..a.clone()
            },
        );
    }
    let setting = match name {
        "createObjectNode" | "objectNode" | "createArrayNode" | "arrayNode" => {
            return Ok(empty(m, name.contains("rray")));
        }
        "textNode" | "numberNode" | "booleanNode" | "nullNode" => return Ok(leaf(m, a.get(0))),
        "readTree" | "parseToJsonElement" => return parse(m, &a.get(0), true),
        "writeValueAsString" | "writeValueAsBytes" | "toJson" | "encodeToString" => {
            return Ok(serialization::write(m, &a.last(), this)?);
        }
        "valueToTree" | "toJsonTree" | "encodeToJsonElement" => {
            let tree = serialization::tree(m, &a.last(), this)?;
            return Ok(lookalikes::as_nodes(m, tree));
        }
        "readValue"
        | "fromJson"
        | "decodeFromString"
        | "convertValue"
        | "treeToValue"
        | "decodeFromJsonElement" => {
            return serialization::read(m, this, name, a);
        }
        "getSerializersModule" => return Ok(m.library_object("SerializersModule", &[])),
        "setSerializationInclusion" | "setDefaultPropertyInclusion" | "serializationInclusion"
            if option.ends_with("NON_NULL") || option.ends_with("NON_ABSENT") =>
        {
            ("explicitNulls", false.into())
        }
        "serializeNulls" => ("explicitNulls", true.into()),
        "setExplicitNulls" => ("explicitNulls", a.get(0)),
        "setEncodeDefaults" => ("encodeDefaults", a.get(0)),
        "configure" | "enable" | "disable" if option.ends_with("INDENT_OUTPUT") => {
            ("pretty", true.into())
        }
        "setPrettyPrinting" | "setPrettyPrint" => ("pretty", a.find("", 0).unwrap_or(true.into())),
        "writerWithDefaultPrettyPrinter" => {
            return Ok(m.library_object(
                "Mapper",
                &[
                    ("pretty", true.into()),
                    ("custom", m.get(this, "custom")),
                    ("explicitNulls", m.get(this, "explicitNulls")),
                ],
            ));
        }
        "configure" | "enable" | "disable"
            if !option.contains("MapperFeature") && !option.contains("ENUM") =>
        {
            return Ok(this.clone());
        }
        "registerModule" | "addModule" if m.class_of(&a.get(0)).is_none() => {
            return Ok(this.clone());
        }
        _ if [
            "build",
            "create",
            "copy",
            "writer",
            "getNodeFactory",
            "findAndRegisterModules",
            "findAndAddModules",
            "registerKotlinModule",
            "disableHtmlEscaping",
            "setLenient",
            "setIsLenient",
            "setIgnoreUnknownKeys",
            "setCoerceInputValues",
            "setDecodeEnumsCaseInsensitive",
        ]
        .contains(&name) =>
        {
            return Ok(this.clone());
        }
        // Any other setting may change how the program's own classes are written.
        _ if [
            "set",
            "register",
            "add",
            "configure",
            "enable",
            "disable",
            "exclude",
            "activate",
            "change",
            "property",
        ]
        .iter()
        .any(|start| name.starts_with(start)) =>
        {
            ("custom", true.into())
        }
        _ => return Err(Miss::Absent),
    };
    m.set(this, setting.0, setting.1);
    Ok(this.clone())
}

/// What every node offers.
pub fn call_leaf(m: &mut Machine, this: &Value, name: &str, a: &Args) -> Answer {
    let tag = m.tag(this);
    let is_void = matches!(tag, "JsonNull" | "JsonMissing");
    Ok(match (name, this) {
        (_, Value::Null) => return Err(Miss::Absent),
        ("isNull" | "isJsonNull", _) if a.len() == 0 => (tag == "JsonNull").into(),
        ("isMissingNode", _) => (tag == "JsonMissing").into(),
        ("isObject" | "isJsonObject", _) => (tag == "JsonObject").into(),
        ("isArray" | "isJsonArray", _) => (tag == "JsonArray").into(),
        ("isTextual" | "isString", _) => this.as_str().is_some().into(),
        ("isNumber" | "isInt" | "isIntegralNumber", _) if !matches!(this, Value::Float(_)) => {
            matches!(this, Value::Int(_)).into()
        }
        ("isJsonPrimitive", _) => this.as_object().is_none().into(),
        (
            "jsonPrimitive" | "jsonObject" | "jsonArray" | "getAsJsonObject" | "getAsJsonArray"
            | "getAsJsonPrimitive",
            _,
        ) if a.len() == 0 => this.clone(),
        ("deepCopy", _) => {
            serialization::tree(m, this, &Value::Null).map(|copy| lookalikes::as_nodes(m, copy))?
        }
        ("asText" | "asString", _) if is_void => {
            a.find("", 0).unwrap_or(if tag == "JsonNull" { "null" } else { "" }.into())
        }
        ("contentOrNull" | "textValue" | "get", _) if is_void => Value::Null,
        ("textValue", Value::Int(_) | Value::Float(_) | Value::Bool(_)) => Value::Null,
        ("path", _) if is_void => m.singleton("JsonMissing"),
        ("has", _) if is_void => false.into(),
        ("asText" | "asString" | "getAsString" | "content" | "contentOrNull" | "textValue", _)
            if tag.is_empty() =>
        {
            super::text::to_text(m, &lookalikes::plain(m, this.clone()))?
        }
        (
            "asInt" | "asLong" | "getAsInt" | "getAsLong" | "int" | "long" | "intOrNull"
            | "longOrNull",
            Value::Int(_),
        )
        | ("asBoolean" | "getAsBoolean" | "boolean", Value::Bool(_)) => this.clone(),
        ("toPrettyString" | "encode" | "prettyPrint", _) => {
            let mapper = m.library_object("Mapper", &[("pretty", true.into())]);
            serialization::write(m, this, &mapper)?
        }
        _ => return Err(Miss::Absent),
    })
}

fn is_past_end(m: &Machine, array: &Value, position: usize) -> bool {
    array.as_object().and_then(|id| m.heap[id].list()).is_some_and(|items| position >= items.len())
}

pub fn call(m: &mut Machine, this: &Value, name: &str, a: &Args) -> Answer {
    let key = a.get(0);
    let is_array = name.ends_with("Array");
    match (m.tag(this), name, a.len()) {
        ("JsonObject", "put", 2)
            if a.get(1).is_nullish() && !m.get(this, DROPS_NULL).is_nullish() =>
        {
            drop(m.remove(this, key))
        }
        ("JsonObject", "put" | "set" | "replace" | "putPOJO" | "add" | "addProperty", 2)
        | ("JsonObject", "putNull", 1) => {
            let value = leaf(m, a.get(1));
            m.put(this, key, value);
        }
        ("JsonObject", "remove", 1) if m.is_list(&key) => {
            m.send(this, "removeAll", &[key])?;
        }
        // Past the end, some libraries give null and others throw.
        ("JsonArray", "get", 1) if is_past_end(m, this, a.index(0)?) => return Err(Miss::Unknown),
        ("JsonObject", "setAll" | "putAll", 1) => {
            maps::put_all(m, this, &key)?;
        }
        ("JsonObject", "putObject" | "putArray" | "putJsonObject" | "putJsonArray", _) => {
            let node = built(m, is_array, a)?;
            m.put(this, key, node.clone());
            return Ok(node);
        }
        ("JsonObject", "with" | "withObject" | "withArray", 1) => {
            let key = a.text(0)?;
            let node = empty(m, is_array);
            let key = Some(key.trim_start_matches('/'))
                .filter(|key| !key.contains('/'))
                .ok_or(Miss::Unknown)?;
            m.send(this, "putIfAbsent", &[key.into(), node])?;
            return Ok(m.send(this, "get", &[key.into()])?);
        }
        ("JsonObject", "hasNonNull", 1)
            if m.entry(this, key.clone()).is_some_and(|value| m.tag(&value) == "JsonNull") =>
        {
            return Ok(false.into());
        }
        ("JsonObject", "has" | "hasNonNull", 1) => return Ok(maps::lookup(m, this, &key).1),
        ("JsonObject", "path", 1) => {
            return Ok(maps::get_or(m, this, &key, &mut |m| Ok(m.singleton("JsonMissing")))?);
        }
        ("JsonObject", _, 1..)
            if [
                "getAsJsonObject",
                "getAsJsonArray",
                "getString",
                "getInt",
                "getJSONObject",
                "getJSONArray",
                "getJsonObject",
                "getJsonArray",
                "opt",
                "optString",
                "optJSONObject",
            ]
            .contains(&name) =>
        {
            let found = maps::get_or(m, this, &key, &mut |_| {
                Ok(a.find("", 1).unwrap_or(if name == "optString" {
                    "".into()
                } else {
                    Value::Null
                }))
            })?;
            return Ok(lookalikes::plain(m, found));
        }
        ("JsonObject", "properties", 0) => return Ok(views::of_part(m, this, "entries")),
        ("JsonObject", "fields" | "fieldNames", 0) => {
            let view = views::of_part(m, this, if name == "fields" { "entries" } else { "keys" });
            return Ok(edits::iterator(m, &view)?);
        }
        ("JsonArray", "add" | "put" | "addPOJO", 1) => {
            let value = leaf(m, key);
            m.push(this, value);
        }
        ("JsonArray", "addAll", 1) => {
            m.items(&key)?.into_iter().for_each(|item| m.push(this, item))
        }
        ("JsonArray", "addObject" | "addArray" | "addJsonObject" | "addJsonArray", _) => {
            let node = built(m, is_array, a)?;
            m.push(this, node.clone());
            return Ok(node);
        }
        ("JsonObject" | "JsonArray", ..) => return call_leaf(m, this, name, a),
        _ => return Err(Miss::Absent),
    }
    Ok(this.clone())
}
