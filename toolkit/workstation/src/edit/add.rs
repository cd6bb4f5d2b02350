//! Adding an entry beside the file's own, in their shape. The result is read back, and counts only
//! if that entry and its prompts are all that is new.

use anyhow::{Context, Result, bail, ensure};
use jsonc_parser::cst::{CstInputValue, CstRootNode};
use mcp_passport_model::json::without_lone_surrogates;
use mcp_passport_model::{Json, Object};
use serde_json::json;

use super::{ConfigFile, Wanted};
use crate::formats::Format;
use crate::shapes;

const BY_HAND: &str = "without --config, the entry is printed to add by hand";
const INPUTS: &str = "inputs";
/// These read no `mcpServers` map in their own files.
const CLIENTS_OF_OTHER_SHAPES: [&str; 5] = ["amp", "kilo", "mistral-vibe", "opencode", "openhands"];

impl ConfigFile {
    pub(super) fn with_entry_added(&self, wanted: &Wanted) -> Result<String> {
        let own_format = if wanted.toml.is_some() { Format::Toml } else { Format::Json };
        let format = self.format.unwrap_or(own_format);
        ensure!(format != Format::Yaml, "no entry is added to YAML; {BY_HAND}");
        ensure!(format == own_format, "it is not in this client's format; see --client");
        let pointer = match self.map() {
            Some(pointer) => pointer.to_owned(),
            None if self.takes_a_new_map() => format!("/{}", wanted.section),
            None => bail!("it does not keep servers in a shape that can be added to; {BY_HAND}"),
        };
        let keys = Vec::from_iter(pointer.split('/').skip(1));
        let entry = like_its_neighbours(wanted.entry.clone(), self.value.pointer(&pointer));
        let beside = &keys[..keys.len().saturating_sub(1)];
        let settings = beside.iter().fold(&self.value, |value, key| &value[key]);
        let known = settings[INPUTS].as_array().cloned().unwrap_or_default();
        let mut inputs = wanted.inputs.clone();
        inputs.retain(|input| known.iter().all(|other| other["id"] != input["id"]));
        let text = match &wanted.toml {
            Some(table) => self.with_table(table),
            None => self.with_member(&keys, wanted.name, &entry, &inputs).unwrap_or_default(),
        };
        let mut expected = self.value.clone();
        let map = keys.iter().try_fold(&mut expected, |value, key| {
            Some(as_map(value)?.entry(*key).or_insert(Json::Null))
        });
        let map = map.and_then(as_map).context("it is not a map of settings")?;
        let is_free = map.insert(wanted.name.into(), entry).is_none();
        if !inputs.is_empty() {
            let settings = beside.iter().fold(&mut expected, |value, key| &mut value[key]);
            settings[INPUTS] = [known, inputs].concat().into();
        }
        ensure!(
            is_free && format.parse(&text).is_ok_and(|value| value == expected),
            "the entry cannot be added without changing something else; {BY_HAND}"
        );
        Ok(text)
    }

    fn takes_a_new_map(&self) -> bool {
        let is_editors_settings = self.reader.is_some_and(|it| it.starts_with("vscode"))
            && !self.path.to_string_lossy().ends_with("mcp.json");
        ConfigFile::entries(&self.contents).next().is_none()
            && !shapes::is_manifest(&self.value)
            && !self.reader.is_some_and(|client| CLIENTS_OF_OTHER_SHAPES.contains(&client))
            && !is_editors_settings
    }

    fn with_table(&self, table: &str) -> String {
        let line_end = if self.text.contains("\r\n") { "\r\n" } else { "\n" };
        let gap = match self.text.chars().last() {
            None => "",
            Some('\n') => "\n",
            Some(_) => "\n\n",
        };
        self.text.clone() + &format!("{gap}{table}").replace('\n', line_end)
    }

    fn with_member(
        &self,
        keys: &[&str],
        name: &str,
        entry: &Json,
        inputs: &[Json],
    ) -> Option<String> {
        let mended = without_lone_surrogates(&self.text);
        let root = CstRootNode::parse(&mended, &Default::default()).ok()?;
        let top = root.object_value_or_create()?;
        let at = |keys: &[&str]| {
            keys.iter().try_fold(top.clone(), |object, key| object.object_value_or_create(key))
        };
        at(keys)?.append(name, input(entry));
        for prompt in inputs {
            at(keys.split_last()?.1)?.array_value_or_create(INPUTS)?.append(input(prompt));
        }
        // The parser needed those halves replaced. The file keeps them.
        let mut originals =
            mended.match_indices(r"\ufffd").map(|(at, it)| &self.text[at..][..it.len()]);
        let edited = root.to_string();
        let mut pieces = edited.split(r"\ufffd");
        let first = pieces.next()?.to_owned();
        pieces.try_fold(first, |text, piece| Some(text + originals.next()? + piece))
    }
}

/// An absent map is an empty one.
fn as_map(value: &mut Json) -> Option<&mut Object> {
    if value.is_null() {
        *value = json!({});
    }
    value.as_object_mut()
}

/// Zed and Cline each have two shapes: the command on its own level, or nested.
fn like_its_neighbours(mut entry: Json, map: Option<&Json>) -> Json {
    let neighbours = || map.and_then(Json::as_object).into_iter().flat_map(Object::values);
    if entry["command"].is_object() && neighbours().any(|other| other["command"].is_string()) {
        let nested = entry["command"].as_object().cloned().unwrap_or_default();
        let flat = |(key, value): (String, Json)| {
            (if key == "path" { "command".into() } else { key }, value)
        };
        return nested.into_iter().map(flat).collect();
    }
    if neighbours().any(|other| other["transport"].is_object())
        && let Some(fields) = entry.as_object_mut()
    {
        let switches =
            ["disabled", "autoApprove"].map(|key| Some((key, fields.shift_remove(key)?)));
        let kind = if fields.contains_key("url") { "streamableHttp" } else { "stdio" };
        fields.entry("type").or_insert(kind.into());
        return [("transport", entry)].into_iter().chain(switches.into_iter().flatten()).collect();
    }
    entry
}

fn input(value: &Json) -> CstInputValue {
    match value {
        Json::Null => CstInputValue::Null,
        Json::Bool(flag) => CstInputValue::Bool(*flag),
        Json::Number(number) => CstInputValue::Number(number.to_string()),
        Json::String(text) => CstInputValue::String(text.clone()),
        Json::Array(items) => CstInputValue::Array(items.iter().map(input).collect()),
        Json::Object(fields) => CstInputValue::Object(
            fields.iter().map(|(key, item)| (key.clone(), input(item))).collect(),
        ),
    }
}
