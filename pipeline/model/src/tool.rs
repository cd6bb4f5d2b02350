//! A tool in a passport: its whole definition in memory, mcp-fingerprints' signature shape in JSON.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::mem::take;
use std::sync::Arc;

use serde::ser::SerializeMap;
use serde::{Deserialize, Serialize, Serializer};

use crate::json::{or_default, python_str};
use crate::{
    Behaviour, Effect, EffectGap, Evidence, Finding, Gap, Json, Lead, Object, contract, hash,
};

/// The four behaviour hints, each with the value that the protocol assumes in its absence.
pub const HINTS: [(&str, bool); 4] = [
    ("readOnlyHint", false),
    ("destructiveHint", true),
    ("idempotentHint", false),
    ("openWorldHint", true),
];

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(from = "Signature")]
pub struct Tool {
    /// As the server would send it, less the fields that the finding's gaps name.
    pub definition: Arc<Json>,
    pub canonical_hash: String,
    pub description_hash: Option<String>,
    /// Absent unless the finding is complete.
    pub contract_hash: Option<String>,
    pub finding: Finding,
    pub behaviour: Behaviour,
}

/// A tool without its definition, which is stored once under `tool_id`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(from = "Signature")]
pub struct ToolRef {
    pub name: String,
    /// The SHA-256 of the definition's compact JSON.
    pub tool_id: String,
    pub canonical_hash: String,
    pub description_hash: Option<String>,
    pub contract_hash: Option<String>,
    #[serde(flatten)]
    pub finding: Finding,
    #[serde(flatten, skip_serializing_if = "Behaviour::is_absent")]
    pub behaviour: Behaviour,
}

/// One top-level property of an input schema.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Parameter<'a> {
    pub name: &'a str,
    /// As mcp-fingerprints spells it: Python list text for a union, `string` if the schema gives
    /// none.
    #[serde(rename = "type")]
    pub kind: Cow<'a, str>,
    pub description: &'a Json,
    pub required: bool,
    pub default: &'a Json,
    #[serde(rename = "enum")]
    pub choices: Option<&'a Vec<Json>>,
    pub format: &'a Json,
    pub items_type: &'a Json,
    pub nested_properties: Option<&'a Object>,
}

impl Tool {
    /// Hashes a definition, and decides whether it is complete.
    pub fn new(
        definition: Json,
        mut gaps: Vec<Gap>,
        conditional: Option<String>,
        evidence: Evidence,
    ) -> Self {
        let mut contract_hash = None;
        if evidence.is_strong() && !gaps.iter().any(|gap| contract::depends_on(&gap.path)) {
            match hash::contract_hash(&definition) {
                Ok(hash) => contract_hash = Some(hash),
                Err(error) => {
                    gaps.push(Gap::new("/inputSchema", "schema_too_large", error.to_string()))
                }
            }
        }
        Self {
            canonical_hash: hash::canonical_hash(&definition),
            description_hash: hash::description_hash(&definition),
            finding: Finding { complete: contract_hash.is_some(), gaps, conditional, evidence },
            contract_hash,
            definition: Arc::new(definition),
            behaviour: Behaviour::default(),
        }
    }

    /// A tool that a running server listed.
    pub fn live(definition: Json) -> Self {
        Self::new(definition, Vec::new(), None, Evidence::by("live"))
    }

    pub fn name(&self) -> &str {
        self.definition["name"].as_str().unwrap_or_default()
    }

    pub fn title(&self) -> Option<&str> {
        let title = self.definition["title"].as_str().filter(|title| !title.is_empty());
        title.or(self.definition["annotations"]["title"].as_str())
    }

    pub fn description(&self) -> &str {
        self.definition["description"].as_str().unwrap_or_default()
    }

    pub fn hint(&self, hint: &str) -> Option<bool> {
        self.definition["annotations"][hint].as_bool()
    }

    pub fn is_default(&self) -> bool {
        self.finding.conditional.is_none()
    }

    /// The top-level parameters, by name.
    pub fn parameters(&self) -> Vec<Parameter<'_>> {
        let required = self.required_keys();
        let described = self.properties().into_iter().filter(|(_, schema)| schema.is_object());
        described
            .map(|(name, schema)| Parameter {
                name,
                kind: schema.get("type").map_or("string".into(), python_str),
                description: &schema["description"],
                required: required.binary_search(&name).is_ok(),
                default: &schema["default"],
                choices: schema["enum"].as_array(),
                format: &schema["format"],
                items_type: &schema["items"]["type"],
                nested_properties: schema["properties"].as_object(),
            })
            .collect()
    }

    /// The reference that stands for this tool, and the definition text that its `tool_id` covers.
    pub fn to_ref(&self) -> (ToolRef, String) {
        let text = self.definition.to_string();
        let reference = ToolRef {
            name: self.name().to_owned(),
            tool_id: hash::sha256(&text),
            canonical_hash: self.canonical_hash.clone(),
            description_hash: self.description_hash.clone(),
            contract_hash: self.contract_hash.clone(),
            finding: self.finding.clone(),
            behaviour: self.behaviour.clone(),
        };
        (reference, text)
    }

    fn properties(&self) -> BTreeMap<&str, &Json> {
        let properties = self.definition["inputSchema"]["properties"].as_object();
        properties.into_iter().flatten().map(|(name, schema)| (name.as_str(), schema)).collect()
    }

    fn required_keys(&self) -> Vec<&str> {
        let names = self.definition["inputSchema"]["required"].as_array();
        let mut names: Vec<_> = names.into_iter().flatten().filter_map(Json::as_str).collect();
        names.sort_unstable();
        names
    }

    fn stated_hints(&self) -> Object {
        HINTS
            .iter()
            .filter_map(|(hint, _)| Some((hint.to_string(), self.hint(hint)?.into())))
            .collect()
    }

    /// The fields that the signature's own keys would not give back; null for one that they would
    /// invent.
    fn other_fields(&self) -> BTreeMap<&str, &Json> {
        let is_carried = |key: &str, value: &Json| match key {
            "name" | "title" | "description" => value.as_str().is_some_and(|text| !text.is_empty()),
            "inputSchema" | "outputSchema" => value.is_object(),
            "annotations" => {
                value.as_object().is_some_and(|all| !all.is_empty() && *all == self.stated_hints())
            }
            _ => false,
        };
        let fields = self
            .definition
            .as_object()
            .into_iter()
            .flatten()
            .map(|(key, value)| (key.as_str(), value));
        let mut others: BTreeMap<_, _> =
            fields.filter(|(key, value)| !is_carried(key, value)).collect();
        for (key, is_written) in [("title", self.title().is_some()), ("inputSchema", true)] {
            if is_written && self.definition.get(key).is_none() {
                others.insert(key, &Json::Null);
            }
        }
        others
    }
}

impl ToolRef {
    pub fn with_definition(self, definition: Arc<Json>) -> Tool {
        let Self { canonical_hash, description_hash, contract_hash, finding, behaviour, .. } = self;
        Tool { definition, canonical_hash, description_hash, contract_hash, finding, behaviour }
    }
}

impl Serialize for Tool {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let properties = self.properties();
        let types: BTreeMap<_, _> = properties
            .iter()
            .filter_map(|(name, schema)| Some((name, python_str(schema.get("type")?))))
            .collect();
        let declares_writes =
            self.hint("readOnlyHint").map(|read_only| !read_only).or(self.hint("destructiveHint"));
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("name", self.name())?;
        map.serialize_entry("title", &self.title())?;
        map.serialize_entry("description", self.description())?;
        map.serialize_entry("canonical_hash", &self.canonical_hash)?;
        map.serialize_entry("description_hash", &self.description_hash)?;
        map.serialize_entry("contract_hash", &self.contract_hash)?;
        map.serialize_entry("complete", &self.finding.complete)?;
        map.serialize_entry("gaps", &self.finding.gaps)?;
        map.serialize_entry("conditional", &self.finding.conditional)?;
        map.serialize_entry("evidence", &self.finding.evidence)?;
        map.serialize_entry("is_mutating", &declares_writes.unwrap_or(false))?;
        map.serialize_entry("property_keys", &properties.keys().collect::<Vec<_>>())?;
        map.serialize_entry("required_keys", &self.required_keys())?;
        map.serialize_entry("parameter_types", &types)?;
        map.serialize_entry(
            "inputSchema",
            self.definition["inputSchema"].as_object().unwrap_or(&Object::new()),
        )?;
        map.serialize_entry("outputSchema", &self.definition["outputSchema"].as_object())?;
        map.serialize_entry("annotations", &self.stated_hints())?;
        map.serialize_entry("parameters", &self.parameters())?;
        if !self.behaviour.is_absent() {
            let Behaviour { effects, effects_complete, effect_gaps, findings, code_hash } =
                &self.behaviour;
            map.serialize_entry("effects", effects)?;
            map.serialize_entry("effects_complete", effects_complete)?;
            map.serialize_entry("effect_gaps", effect_gaps)?;
            map.serialize_entry("findings", findings)?;
            map.serialize_entry("code_hash", code_hash)?;
        }
        let others = self.other_fields();
        if !others.is_empty() {
            map.serialize_entry("other_fields", &others)?;
        }
        map.end()
    }
}

/// The keys of a stored tool or reference that cannot be derived from the others. They are spelled
/// out, because serde reads a flattened field into a copy first.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "snake_case")]
struct Signature {
    name: String,
    #[serde(deserialize_with = "or_default")]
    tool_id: String,
    title: Option<String>,
    description: Option<String>,
    #[serde(rename = "inputSchema")]
    input_schema: Json,
    #[serde(rename = "outputSchema")]
    output_schema: Json,
    annotations: Option<Object>,
    other_fields: Object,
    canonical_hash: String,
    description_hash: Option<String>,
    contract_hash: Option<String>,
    complete: bool,
    gaps: Vec<Gap>,
    conditional: Option<String>,
    evidence: Evidence,
    effects: Vec<Effect>,
    effects_complete: bool,
    effect_gaps: Vec<EffectGap>,
    findings: Vec<Lead>,
    code_hash: Option<String>,
}

impl From<Signature> for ToolRef {
    fn from(signature: Signature) -> Self {
        let Signature { complete, gaps, conditional, evidence, .. } = signature;
        let Signature { effects, effects_complete, effect_gaps, findings, code_hash, .. } =
            signature;
        Self {
            name: signature.name,
            tool_id: signature.tool_id,
            canonical_hash: signature.canonical_hash,
            description_hash: signature.description_hash,
            contract_hash: signature.contract_hash,
            finding: Finding { complete, gaps, conditional, evidence },
            behaviour: Behaviour { effects, effects_complete, effect_gaps, findings, code_hash },
        }
    }
}

impl From<Signature> for Tool {
    fn from(mut signature: Signature) -> Self {
        let fields = [
            ("name", take(&mut signature.name).into()),
            ("title", signature.title.take().into()),
            ("description", signature.description.take().filter(|text| !text.is_empty()).into()),
            ("inputSchema", signature.input_schema.take()),
            ("outputSchema", signature.output_schema.take()),
            ("annotations", signature.annotations.take().filter(|hints| !hints.is_empty()).into()),
        ];
        let mut definition: Object =
            fields.into_iter().map(|(key, value)| (key.to_owned(), value)).collect();
        definition.append(&mut signature.other_fields);
        definition.retain(|_, value| !value.is_null());
        ToolRef::from(signature).with_definition(Arc::new(definition.into()))
    }
}
