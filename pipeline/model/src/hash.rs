//! The three kinds of hash. docs/hashes.md gives the recipes.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use sha2::{Digest, Sha256};

use crate::Json;
use crate::contract::{TooLarge, contract_form};
use crate::json::{
    Dialect, is_truthy, python_str, rfc8785, write_joined, write_source, write_string, write_value,
};

/// Changes when a recipe does. Whatever stores hashes stores this beside them.
pub const RECIPE_VERSION: u32 = 1;

/// An incremental SHA-256 that ends as `sha256:` and 64 hex digits.
#[derive(Clone, Default)]
pub struct Hasher(Sha256);

impl Hasher {
    pub fn update(&mut self, bytes: impl AsRef<[u8]>) {
        self.0.update(bytes.as_ref());
    }

    pub fn finish_bytes(self) -> [u8; 32] {
        self.0.finalize().into()
    }

    pub fn finish(self) -> String {
        let digits = self.finish_bytes().into_iter().flat_map(|byte| [byte >> 4, byte & 15]);
        let mut text = String::with_capacity(71);
        text.push_str("sha256:");
        text.extend(digits.map(|digit| char::from(b"0123456789abcdef"[usize::from(digit)])));
        text
    }
}

impl std::io::Write for Hasher {
    fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
        self.update(bytes);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> std::io::Result<()> {
        Ok(())
    }
}

pub fn sha256(bytes: impl AsRef<[u8]>) -> String {
    let mut hasher = Hasher::default();
    hasher.update(bytes);
    hasher.finish()
}

/// Whether the text is `sha256:` and 64 lower-case hex digits.
pub fn is_well_formed(hash: &str) -> bool {
    let is_digit = |byte: &u8| byte.is_ascii_digit() | (b'a'..=b'f').contains(byte);
    let hex = hash.strip_prefix("sha256:").and_then(|hex| hex.as_bytes().as_array::<64>());
    // Without an early way out, all digits are checked at once.
    hex.is_some_and(|hex| hex.iter().fold(true, |all, byte| all & is_digit(byte)))
}

/// The 32 bytes of a well-formed hash.
pub fn to_bytes(hash: &str) -> Option<[u8; 32]> {
    let hex = hash.strip_prefix("sha256:").filter(|_| is_well_formed(hash))?;
    Some(std::array::from_fn(|at| u8::from_str_radix(&hex[2 * at..][..2], 16).unwrap_or_default()))
}

/// Covers a whole definition: a tool, a prompt or a resource.
pub fn wire_hash(definition: &Json) -> String {
    sha256(rfc8785(definition))
}

pub fn contract_hash(tool: &Json) -> Result<String, TooLarge> {
    Ok(sha256(rfc8785(&contract_form(tool)?)))
}

pub fn toolset_contract_hash<'a>(contract_hashes: impl IntoIterator<Item = &'a str>) -> String {
    sha256(rfc8785(&sorted(contract_hashes).into()))
}

/// mcp-fingerprints' hash of a tool. It is blind to descriptions, enums and nested schemas.
pub fn canonical_hash(tool: &Json) -> String {
    sha256(canonical_text(tool))
}

/// The text that `canonical_hash` covers.
pub fn canonical_text(tool: &Json) -> String {
    let mut out = canonical_head(tool);
    write_value(
        &mut out,
        output_schema_key(tool).map_or(&Json::Null, |key| &tool[key]),
        Dialect::Python,
    );
    out + "}"
}

/// mcp-fingerprints' hash of a description.
pub fn description_hash(tool: &Json) -> Option<String> {
    Some(python_str(tool.get("description")?))
        .filter(|text| !text.is_empty())
        .map(|text| sha256(trim(&text)))
}

pub fn toolset_canonical_hash<'a>(canonical_hashes: impl IntoIterator<Item = &'a str>) -> String {
    sha256(sorted(canonical_hashes).join("|"))
}

/// Whether `toolset_canonical_hash` counts a tool of this name.
pub fn is_named(name: &str) -> bool {
    !trim(name).is_empty()
}

fn sorted<'a>(hashes: impl IntoIterator<Item = &'a str>) -> Vec<&'a str> {
    let mut hashes: Vec<_> = hashes.into_iter().collect();
    hashes.sort_unstable();
    hashes
}

fn trim(text: &str) -> &str {
    text.trim_matches(|c: char| c.is_whitespace() || ('\x1c'..='\x1f').contains(&c))
}

fn output_schema_key(tool: &Json) -> Option<&'static str> {
    let key = ["outputSchema", "output_schema"]
        .into_iter()
        .find(|key| is_truthy(&tool[key]))
        .unwrap_or("returns");
    tool[key].is_object().then_some(key)
}

/// The canonical text up to the value of its last key, `outputSchema`.
fn canonical_head(tool: &Json) -> String {
    let write_or = |out: &mut String, value: Option<&Json>, absent: &str| match value {
        Some(value) => write_value(out, value, Dialect::Python),
        None => out.push_str(absent),
    };
    let schemas = ["inputSchema", "input_schema", "parameters"].map(|key| &tool[key]);
    let schema = schemas.into_iter().find(|schema| is_truthy(schema)).unwrap_or(&Json::Null);
    let properties: BTreeMap<_, _> =
        schema["properties"].as_object().into_iter().flatten().collect();
    let mut required: Vec<_> = schema["required"].as_array().into_iter().flatten().collect();
    required.sort_by_key(|name| name.as_str());

    let mut out = String::from(r#"{"inputSchema":{"properties":"#);
    write_joined(&mut out, ['{', '}'], properties, |out, (name, property)| {
        write_string(out, name);
        out.push_str(r#":{"description":"#);
        write_or(out, property.get("description"), r#""""#);
        out.push_str(r#","type":"#);
        write_or(out, property.get("type"), if property.is_object() { "null" } else { r#""any""# });
        out.push('}');
    });
    out.push_str(r#","required":"#);
    write_joined(&mut out, ['[', ']'], required, |out, name| {
        write_value(out, name, Dialect::Python)
    });
    out.push_str(r#","type":"#);
    write_or(&mut out, schema.get("type"), r#""object""#);
    out.push_str(r#"},"name":"#);
    write_string(&mut out, trim(&tool.get("name").map(python_str).unwrap_or_default()));
    out + r#","outputSchema":"#
}

/// Every hash of one tool definition.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ToolHashes {
    pub name: String,
    pub canonical_hash: String,
    pub description_hash: Option<String>,
    /// Absent when the schema is too large to have a contract form.
    pub contract_hash: Option<String>,
    pub wire_hash: String,
}

impl ToolHashes {
    pub fn of(tool: &Json) -> Self {
        Self {
            name: if is_truthy(&tool["name"]) {
                python_str(&tool["name"]).into_owned()
            } else {
                String::new()
            },
            canonical_hash: canonical_hash(tool),
            description_hash: description_hash(tool),
            contract_hash: contract_hash(tool).ok(),
            wire_hash: wire_hash(tool),
        }
    }

    /// As `of`, from source text, so that `canonical_hash` sees every digit of an integer wider
    /// than 64 bits.
    pub fn of_source(source: &str) -> serde_json::Result<Self> {
        let tool: Json = serde_json::from_str(source)?;
        let mut hashes = Self::of(&tool);
        if let Some(key) = output_schema_key(&tool) {
            let mut text = canonical_head(&tool);
            write_source(
                &mut text,
                serde_json::from_str::<BTreeMap<String, &RawValue>>(source)?[key],
            )?;
            hashes.canonical_hash = sha256(text + "}");
        }
        Ok(hashes)
    }
}

/// Every hash of a whole tool list.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ToolsetHashes {
    pub tools: Vec<ToolHashes>,
    pub toolset_canonical_hash: String,
    /// Absent when a tool has no contract hash.
    pub toolset_contract_hash: Option<String>,
}

impl ToolsetHashes {
    pub fn of(tools: &[Json]) -> Self {
        tools.iter().map(ToolHashes::of).collect()
    }
}

impl FromIterator<ToolHashes> for ToolsetHashes {
    fn from_iter<I: IntoIterator<Item = ToolHashes>>(tools: I) -> Self {
        let tools: Vec<_> = tools.into_iter().collect();
        let named = tools.iter().filter(|tool| is_named(&tool.name));
        let contracts: Option<Vec<_>> =
            tools.iter().map(|tool| tool.contract_hash.as_deref()).collect();
        Self {
            toolset_canonical_hash: toolset_canonical_hash(
                named.map(|tool| tool.canonical_hash.as_str()),
            ),
            toolset_contract_hash: contracts.map(toolset_contract_hash),
            tools,
        }
    }
}
