//! rust-mcp-sdk's `#[mcp_tool]` and its own `JsonSchema` derive, which goes by how a type is
//! spelled.

use heck::ToLowerCamelCase;
use semver::Version;

use super::catalog::version;
use crate::Machine;
use crate::builtins::maps;
use crate::engine::{Flow, Value};
use crate::project::item::{Field, Item, Style, Variant};
use crate::project::program::ModuleId;
use crate::project::types::Ty;
use crate::runtime::calls;
use crate::runtime::values::{Class, Values};
use crate::syntax::attributes::{Attributes, Meta};
use crate::syntax::{Syntax, literal};

const HINTS: [&str; 4] =
    ["destructive_hint", "idempotent_hint", "open_world_hint", "read_only_hint"];
/// The macros that each series of the SDK gets, where no lock file says.
const MACROS_OF_SDK: [(&str, &str); 4] =
    [("1", "1"), ("0.8", "0.8.1"), ("0.5", "0.5.3"), ("0", "0.4")];

pub fn tool_functions(item: &Item) -> Option<String> {
    let given = &item.attributes.get("mcp_tool")?.list;
    let optional = |key: &str| {
        given.source(key).map_or_else(|| "None".to_owned(), |source| format!("Some({source})"))
    };
    let name = given.source("name")?;
    let description = given.source("description")?;
    let hints = HINTS.map(|hint| format!("{hint}: {}", optional(hint))).join(", ");
    let annotations = match HINTS.iter().any(|hint| given.has(hint)) {
        true => format!("Some(::rust_mcp_sdk::ToolAnnotations {{ {hints}, title: None }})"),
        false => "None".to_owned(),
    };
    let [title, meta] = ["title", "meta"].map(optional);
    let support =
        given.get("execution").and_then(|execution| execution.list.source("task_support"));
    let support = support.map_or_else(|| "None".to_owned(), |support| format!("Some({support})"));
    let icons = given.get("icons").map_or_else(|| Some(String::new()), icons)?;
    Some(format!(
        "impl {} {{ fn tool_name() {{ {name} }} fn tool() {{ ::rust_mcp_sdk::Tool {{ name: \
         {name}, description: Some({description}), title: {title}, annotations: {annotations}, \
         ..::rust_mcp_sdk::derived_tool(Self::json_schema(), {meta}, {support}, vec![{icons}]) \
         }} }} }}",
        item.name
    ))
}

/// `[(src = "…", sizes = ["…"]), …]` as `json!` objects.
fn icons(given: &Meta) -> Option<String> {
    let list = given.value.as_ref()?.as_token_tree()?.tokens().pop()?;
    let entry = |field: &Meta| {
        let value = field.value.as_ref().map_or("null", |value| &value.text);
        format!("{:?}: {value}, ", field.name.to_lower_camel_case())
    };
    let icon = |tree: &Syntax| {
        format!(
            "json!({{ {} }}), ",
            Attributes::of_tree(tree).0.iter().map(entry).collect::<String>()
        )
    };
    Some(list.arguments().iter().map(|part| icon(&part[0])).collect())
}

struct Derive {
    macros: Version,
    module: ModuleId,
}

type Entries = Vec<(&'static str, Value)>;

fn object(m: &mut Machine, entries: Entries) -> Value {
    maps::new(m, Class::Map, entries.into_iter().map(|(key, value)| (key.into(), value)))
}

fn add(m: &mut Machine, schema: &Value, entries: Entries) {
    for (key, value) in entries {
        schema.as_object().map(|id| maps::insert(m, id, key.into(), value));
    }
}

fn serialized_name(attributes: &Attributes, own: &str) -> Value {
    attributes.within(&["serde"]).string("rename").map_or_else(|| own.into(), Value::from)
}

fn argument_of(ty: &Syntax, wrapper: &str) -> Option<Syntax> {
    ty.type_arguments()
        .pop()
        .filter(|_| ty.field("type").is_some_and(|name| name.text() == wrapper))
}

/// The values that `#[json_schema(…)]` gives these keys, under their JSON names.
fn settings(given: &Attributes, keys: &[(&str, &'static str)]) -> Entries {
    keys.iter()
        .filter_map(|(key, name)| Some((*name, literal::value(given.source(key)?)?)))
        .collect()
}

pub fn json_schema(m: &mut Machine, ty: &Ty) -> Flow {
    let program = m.program();
    let of_sdk = program
        .version_of("rust_mcp_sdk")
        .and_then(|sdk| MACROS_OF_SDK.iter().find(|(least, _)| sdk >= version(least)));
    let macros =
        program.lock.version("rust-mcp-macros", "").or(of_sdk.map(|(_, macros)| version(macros)));
    let (Some(macros), Some(item)) = (macros, ty.declared().filter(|item| !item.is_open)) else {
        return Ok(m.unmodelled("this type's schema"));
    };
    let derive = Derive { macros, module: item.module };
    if !item.is_enum() {
        return derive.fields(m, &item.variants[0].fields);
    }
    let variants =
        item.variants.iter().map(|variant| derive.variant(m, variant)).collect::<Flow<_>>()?;
    let variants = m.list(variants);
    Ok(object(m, vec![("oneOf", variants)]))
}

impl Derive {
    fn since(&self, least: &str) -> bool {
        self.macros >= version(least)
    }

    fn fields(&self, m: &mut Machine, fields: &[Field]) -> Flow {
        let mut properties = Vec::new();
        let mut required = Vec::new();
        for field in fields {
            let written =
                if field.is_raw { format!("r#{}", field.name) } else { field.name.clone() };
            let name = serialized_name(&field.attributes, &written);
            properties.push((name.clone(), self.of_type(m, &field.ty, &field.attributes)?));
            required.extend(argument_of(&field.ty, "Option").is_none().then_some(name));
        }
        let mut entries =
            vec![("type", "object".into()), ("properties", maps::new(m, Class::Map, properties))];
        if !required.is_empty() {
            entries.push(("required", m.list(required)));
        }
        Ok(object(m, entries))
    }

    fn variant(&self, m: &mut Machine, variant: &Variant) -> Flow {
        let schema = match (variant.style, variant.newtype()) {
            (Style::Unit, _) => {
                let names = m.list(vec![serialized_name(&variant.attributes, &variant.name)]);
                object(m, vec![("enum", names)])
            }
            (Style::Named, _) => self.fields(m, &variant.fields)?,
            (_, Some(only)) => self.of_type(m, &only.ty, &only.attributes)?,
            _ => {
                let items = variant
                    .fields
                    .iter()
                    .map(|field| self.of_type(m, &field.ty, &field.attributes));
                let items = items.collect::<Flow<_>>().map(|items| m.list(items))?;
                object(
                    m,
                    vec![
                        ("type", "array".into()),
                        ("items", items),
                        ("additionalItems", false.into()),
                    ],
                )
            }
        };
        let given = variant.attributes.within(&["json_schema"]);
        add(m, &schema, settings(&given, &[("title", "title"), ("description", "description")]));
        Ok(schema)
    }

    fn of_type(&self, m: &mut Machine, ty: &Syntax, attributes: &Attributes) -> Flow {
        const TEXT: [(&str, &str); 3] =
            [("format", "format"), ("min_length", "minLength"), ("max_length", "maxLength")];
        const NUMBER: [(&str, &str); 2] = [("minimum", "minimum"), ("maximum", "maximum")];
        let given = attributes.within(if self.since("0.5.2") { &["json_schema"] } else { &[] });
        let plain = |m: &mut Machine, kind: &str, keys: &[(&str, &'static str)]| {
            object(m, [vec![("type", kind.into())], settings(&given, keys)].concat())
        };
        let is_integer = ty.kind() == "primitive_type" && ty.text().starts_with(['i', 'u']);
        let schema = match (ty.text(), argument_of(ty, "Option"), argument_of(ty, "Vec")) {
            (_, Some(inner), _) => {
                let schema =
                    self.of_type(m, &inner, attributes).map(|schema| self.nullable(m, schema))?;
                add(m, &schema, [settings(&given, &TEXT), settings(&given, &NUMBER)].concat());
                schema
            }
            (.., Some(inner)) => {
                let items = self.of_type(m, &inner, &Attributes::default())?;
                let schema =
                    plain(m, "array", &[("min_length", "minItems"), ("max_length", "maxItems")]);
                add(m, &schema, vec![("items", items)]);
                schema
            }
            ("String", ..) => plain(m, "string", &TEXT),
            ("bool", ..) => plain(m, "boolean", &[]),
            _ if is_integer && self.since("0.5.2") => plain(m, "integer", &NUMBER),
            (name, ..) if is_integer || matches!(name, "f32" | "f64") => {
                plain(m, "number", &NUMBER)
            }
            ("Number" | "serde_json::Number", ..) if self.since("0.8.1") => {
                plain(m, "number", &NUMBER)
            }
            (name, ..)
                if ty.kind() == "type_identifier" && (name != "Value" || !self.since("1")) =>
            {
                let ty = m.program().ty(ty, self.module, &Vec::new());
                m.deeper(|m| calls::call_associated(m, &ty, "json_schema", None, Vec::new(), &[]))?
            }
            _ if self.since("1") => object(m, Vec::new()),
            _ => plain(m, "unknown", &[]),
        };
        let lines: Vec<String> =
            attributes.all("doc").filter_map(|doc| Some(doc.string()?.trim().to_owned())).collect();
        add(
            m,
            &schema,
            (!lines.is_empty())
                .then(|| ("description", lines.join("\n").into()))
                .into_iter()
                .collect(),
        );
        add(
            m,
            &schema,
            settings(
                &given,
                &[("description", "description"), ("title", "title"), ("default", "default")],
            ),
        );
        Ok(schema)
    }

    fn nullable(&self, m: &mut Machine, schema: Value) -> Value {
        let entry = match schema.as_object().and_then(|id| maps::get(m, id, &"type".into())) {
            _ if !self.since("1") => ("nullable", true.into()),
            Some(kind @ Value::Str(_)) => ("type", m.list(vec![kind, "null".into()])),
            Some(_) => return schema,
            None => {
                let null = object(m, vec![("type", "null".into())]);
                let both = m.list(vec![schema, null]);
                return object(m, vec![("anyOf", both)]);
            }
        };
        add(m, &schema, vec![entry]);
        schema
    }
}
