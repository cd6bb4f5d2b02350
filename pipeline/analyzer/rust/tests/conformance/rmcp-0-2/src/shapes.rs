use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

const MOST_CRATES: u32 = 40;

/// # Shipment
///
/// Goods on their way,
///   with an indented line.
///
/// A second paragraph.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Shipment {
    /// Who gets it.
    #[schemars(length(min = 1, max = 80), regex(pattern = r"^\w+$"))]
    pub receiver_name: String,
    #[schemars(description = "How many crates", range(min = 1, max = "MOST_CRATES"))]
    #[serde(default = "one")]
    pub crate_count: u32,
    #[serde(default)]
    pub fragile: bool,
    #[serde(default)]
    pub note: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub floor: Option<u8>,
    #[serde(rename = "kind")]
    pub r#type: Carrier,
    /// The carrier to fall back on.
    pub fallback: Option<Carrier>,
    #[serde(default)]
    pub speed: Speed,
    #[serde(default)]
    pub wrapping: Wrapping,
    #[serde(default = "ratio")]
    pub ratio: f32,
    pub labels: HashMap<String, Vec<i16>>,
    pub by_bay: BTreeMap<u32, bool>,
    pub seals: BTreeSet<char>,
    pub corner: (f64, i64),
    pub size: [usize; 3],
    pub manifest: Option<PathBuf>,
    pub extra: serde_json::Value,
    /// Anything at all.
    pub more: Option<serde_json::Value>,
    #[serde(skip)]
    pub cache: Vec<u8>,
    #[serde(skip_serializing)]
    pub pin: String,
    #[serde(skip_deserializing)]
    pub received: i32,
    #[schemars(with = "String")]
    pub code: u64,
    #[schemars(email)]
    pub contact: Option<String>,
    #[schemars(required)]
    pub owner: Option<Id>,
    #[deprecated]
    pub old: Weight,
    #[schemars(inner(length(max = 5)))]
    pub words: Vec<String>,
}

fn one() -> u32 {
    MOST_CRATES / 40
}

fn ratio() -> f32 {
    0.7
}

#[derive(Deserialize, JsonSchema)]
#[serde(transparent)]
pub struct Id(String);

/// In grams.
#[derive(Deserialize, JsonSchema)]
pub struct Weight(u64);

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum Carrier {
    CargoBike,
    HTTPost,
    #[serde(rename = "van")]
    Lorry,
}

/// How soon.
#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Speed {
    /// Before noon.
    SameDay,
    #[default]
    NextWeek,
}

#[derive(Default, Deserialize, JsonSchema)]
pub enum Wrapping {
    #[default]
    Bare,
    Paper(u8),
    Crate { nails: u32 },
    Both(u8, String),
}

#[derive(Deserialize, JsonSchema)]
pub struct Route {
    pub steps: Vec<Step>,
    pub stop: Stop,
    pub target: Option<Target>,
    pub detour: Option<Box<Route>>,
    pub page: Page<Place>,
    pub other_page: Page<bool>,
    #[serde(flatten)]
    pub limits: Limits,
    #[serde(flatten)]
    pub rest: HashMap<String, serde_json::Value>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(tag = "do", rename_all = "snake_case")]
pub enum Step {
    /// Stand still.
    Wait,
    DriveTo(Place),
    #[serde(rename_all = "UPPERCASE")]
    Load { bay: u32, note: Option<String> },
}

#[derive(Deserialize, JsonSchema)]
#[serde(tag = "t", content = "c")]
pub enum Stop {
    Never,
    After(u32),
}

#[derive(Deserialize, JsonSchema)]
#[serde(untagged)]
pub enum Target {
    /// By name.
    Named(String),
    At(Place),
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Place {
    pub town: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub street: Option<String>,
    pub door: Option<i32>,
}

#[derive(Deserialize, JsonSchema)]
pub struct Page<T> {
    pub items: Vec<T>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Limits {
    pub hours: u16,
    pub towns: Vec<String>,
}

impl Default for Limits {
    fn default() -> Self {
        Self { hours: 8, towns: ["Ely", "Rye"].map(String::from).to_vec() }
    }
}
