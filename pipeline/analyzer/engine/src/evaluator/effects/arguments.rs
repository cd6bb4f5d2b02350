//! The arguments that a tool is called with: any that its schema allows.

use serde_json::Value as Json;

use super::super::{Cause, Language, Machine, Place, Str, Type, Unknown, Value, cause};
use super::{Origin, Role};

/// Keywords that leave a caller little choice of text.
const NARROWING: &[&str] = &["enum", "const", "pattern"];
const NARROW_FORMATS: &[&str] = &["uuid", "date", "date-time", "time", "ipv4", "ipv6"];
/// References are followed so many times.
const DEPTH: u32 = 4;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct ToolCall {
    pub name: String,
    parameters: Vec<Parameter>,
    /// Whether it may have parameters that are not known.
    is_open: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Parameter {
    name: String,
    /// As JSON Schema names it. Empty for any of several.
    ty: String,
    is_required: bool,
    is_free_text: bool,
    default: Option<String>,
}

impl ToolCall {
    pub fn new(name: &str, schema: &Json, is_open: bool) -> Self {
        let required = schema["required"].as_array().map_or(&[][..], Vec::as_slice);
        let properties = schema["properties"].as_object().into_iter().flatten();
        let parameters = properties.map(|(name, property)| Parameter {
            name: name.clone(),
            ty: property["type"].as_str().unwrap_or_default().to_owned(),
            is_required: required.iter().any(|it| it == name),
            is_free_text: holds_free_text(property, schema, DEPTH),
            default: property["default"].as_str().map(str::to_owned),
        });
        ToolCall { name: name.to_owned(), parameters: parameters.collect(), is_open }
    }
}

fn holds_free_text(schema: &Json, root: &Json, depth: u32) -> bool {
    let inner = |schema: &Json| depth == 0 || holds_free_text(schema, root, depth - 1);
    let referred = schema["$ref"].as_str().and_then(|it| root.pointer(it.strip_prefix('#')?));
    let options = ["anyOf", "oneOf", "allOf"].iter().find_map(|key| schema[key].as_array());
    let is_narrow = NARROWING.iter().any(|key| schema.get(key).is_some())
        || schema["format"].as_str().is_some_and(|it| NARROW_FORMATS.contains(&it));
    match (referred, options, schema["type"].as_str()) {
        _ if is_narrow => false,
        (Some(referred), ..) => inner(referred),
        (_, Some(options), _) => options.iter().any(inner),
        (.., Some("number" | "integer" | "boolean" | "null")) => false,
        (.., Some("array")) => inner(&schema["items"]),
        (.., Some("object")) => {
            schema["properties"].as_object().is_none_or(|fields| fields.values().any(inner))
        }
        _ => true,
    }
}

impl<L: Language> Machine<L> {
    /// A record of unknowns, each of which remembers its parameter.
    pub(super) fn arguments_for(&mut self, tool: u32, call: &ToolCall) -> Value {
        let cause = |reason: String| {
            let kind = cause::RUN_TIME_INPUT.into();
            std::rc::Rc::new(Cause { kind, reason, place: Place::NONE, dependency: None })
        };
        let fields = call.parameters.iter().map(|parameter| {
            let name = Str::from(parameter.name.as_str());
            let cause = cause(format!("depends on the parameter `{name}`"));
            let ty = match parameter.ty.as_str() {
                "string" => Type::Text,
                "number" | "integer" => Type::Number,
                "boolean" => Type::Bool,
                "array" | "object" => Type::Defined,
                _ => Type::Any,
            };
            let unknown = Unknown::new(cause.clone(), ty);
            let role = if parameter.is_free_text { Role::First } else { Role::Tamed };
            unknown.origins.add(Origin::Parameter(tool, name.clone(), role));
            if let Some(text) = &parameter.default {
                unknown.origins.add(Origin::Text(text.as_str().into()));
            }
            let value = Value::from(unknown);
            (name, if parameter.is_required { value } else { value.maybe(&cause) })
        });
        let record = L::new_record(self, fields.collect());
        if let Some(id) = record.as_object().filter(|_| call.is_open) {
            self.heap.edit(id).open = Some(cause("depends on a parameter".to_owned()));
        }
        record
    }
}
