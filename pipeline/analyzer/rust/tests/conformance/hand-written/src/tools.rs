use std::collections::{BTreeMap, HashSet};
use std::fmt;
use std::marker::PhantomData;
use std::sync::{LazyLock, Mutex, OnceLock};

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Map, Value, json};

#[derive(Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Definition {
    name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    description: Option<String>,
    input_schema: Value,
}

trait Tool: Send + Sync {
    fn name(&self) -> String;
    fn schema(&self) -> Value {
        json!({ "type": "object" })
    }
    fn about(&self) -> Option<String> {
        None
    }
}

impl From<&dyn Tool> for Definition {
    fn from(tool: &dyn Tool) -> Self {
        Definition { name: tool.name(), description: tool.about(), input_schema: tool.schema() }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Unit {
    Mile,
    League = 3,
}

impl fmt::Display for Unit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Mile => f.write_str("mile"),
            other => write!(f, "{other:?}_{}", *other as u8),
        }
    }
}

impl Tool for Unit {
    fn name(&self) -> String {
        format!("to_{self}").to_lowercase()
    }

    fn about(&self) -> Option<String> {
        let mut text = String::from("Converts");
        for (at, word) in "a  long\tway".split_whitespace().enumerate().filter(|(at, _)| *at != 1) {
            append(&mut text, word, at);
        }
        (*self == Unit::Mile).then_some(text)
    }
}

fn append(text: &mut String, word: &str, times: usize) {
    *text += " ";
    text.push_str(&word.repeat(times + 1));
}

struct Typed<T>(&'static str, PhantomData<T>);

impl<T: JsonSchema + Send + Sync> Tool for Typed<T> {
    fn name(&self) -> String {
        self.0.into()
    }

    fn schema(&self) -> Value {
        let settings = schemars::generate::SchemaSettings::draft07().with(|settings| {
            settings.inline_subschemas = true;
            settings.meta_schema = None;
        });
        let mut schema = serde_json::to_value(settings.into_generator().into_root_schema_for::<T>()).unwrap();
        tidy(&mut schema);
        schema
    }
}

fn tidy(value: &mut Value) {
    match value {
        Value::Object(fields) => {
            fields.retain(|key, _| key != "format");
            if let Some(kind) = fields.get_mut("type")
                && let Some([first, ..]) = kind.as_array().map(Vec::as_slice)
            {
                *kind = first.clone();
            }
            fields.values_mut().for_each(tidy);
        }
        Value::Array(items) => items.iter_mut().for_each(tidy),
        _ => {}
    }
}

#[derive(JsonSchema)]
struct Point(f64, f64);

#[derive(JsonSchema)]
struct Walk {
    from: Point,
    steps: Option<u32>,
}

macro_rules! plain_tools {
    ($($(#[$attribute:meta])* $ty:ident => $name:literal { $($field:ident : $kind:expr),* $(,)? })*) => {
        $(
            $(#[$attribute])*
            struct $ty;

            $(#[$attribute])*
            impl Tool for $ty {
                fn name(&self) -> String {
                    $name.to_owned()
                }

                fn schema(&self) -> Value {
                    let mut properties = Map::new();
                    $(properties.insert(stringify!($field).into(), json!({ "type": $kind }));)*
                    let required: Vec<_> = properties.keys().cloned().collect();
                    json!({ "type": "object", "properties": properties, "required": required })
                }
            }
        )*
    };
}

plain_tools! {
    /// Finds a place.
    Find => "find" { town: "string", near: ["boo", "lean"].concat() }
    #[cfg(feature = "maps")]
    Draw => "draw" {}
}

static REGISTRY: LazyLock<Mutex<BTreeMap<String, Box<dyn Tool>>>> = LazyLock::new(Default::default);
static HIDDEN: OnceLock<HashSet<&str>> = OnceLock::new();

fn register(tool: impl Tool + 'static) {
    REGISTRY.lock().unwrap().entry(tool.name()).or_insert_with(|| Box::new(tool));
}

pub fn start() {
    [Unit::Mile, Unit::League].into_iter().for_each(register);
    register(Typed::<Walk>("walk", PhantomData));
    register(Typed::<Walk>("secret", PhantomData));
    register(Find);
    #[cfg(feature = "maps")]
    register(Draw);
    #[cfg(feature = "admin")]
    register(Typed::<Point>("erase", PhantomData));
    HIDDEN.get_or_init(|| "secret, other".split(',').map(str::trim).collect());
}

impl From<Unit> for String {
    fn from(unit: Unit) -> Self {
        format!("one {unit}")
    }
}

fn names_in(groups: BTreeMap<bool, Vec<String>>) -> Vec<String> {
    groups.get(&false).cloned().unwrap_or_default()
}

pub fn list() -> Vec<Definition> {
    let registry = REGISTRY.lock().unwrap();
    let shown = registry.iter().filter(|(name, _)| !HIDDEN.get().is_some_and(|hidden| hidden.contains(name.as_str())));
    let mut all: Vec<Definition> = shown.map(|(_, tool)| Definition::from(tool.as_ref())).collect();
    let mut copy = all[0].clone();
    copy.name.push('2');
    copy.input_schema["properties"]["scale"] = json!({ "maximum": 1 << 4, "default": -1.5 });
    let mut groups: BTreeMap<bool, Vec<String>> = BTreeMap::new();
    for unit in [Unit::Mile, Unit::League] {
        groups.entry("300".parse::<u8>().is_ok()).or_default().push(unit.into());
    }
    copy.input_schema["examples"] = json!(names_in(groups));
    all.push(copy);
    all.sort_by(|a, b| b.name.cmp(&a.name));
    let names = all.iter().map(|tool| tool.name.as_str()).collect::<Vec<_>>().join(", ");
    all[0].description.get_or_insert_with(String::new).push_str(&names);
    all
}
