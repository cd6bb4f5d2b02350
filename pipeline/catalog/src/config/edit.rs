//! Adds an entry to a client's file, and leaves all else in it as it was. Errors never quote the
//! file: it holds secrets.

use std::fs;
use std::io::{ErrorKind, Write};
use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};
use jsonc_parser::cst::{CstInputValue, CstObject, CstRootNode};
use mcp_passport_model::{Json, text};

use super::{Client, Setup};

const MAX_BYTES: u64 = 64 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Edited {
    Changed,
    AlreadyThere,
}

/// A configuration's bytes, empty if there is no such file yet.
fn read(path: &Path) -> Result<Vec<u8>> {
    ensure!(
        !path.metadata().is_ok_and(|about| about.len() > MAX_BYTES),
        "it is larger than {} MiB",
        MAX_BYTES >> 20
    );
    match fs::read(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(Vec::new()),
        bytes => Ok(bytes?),
    }
}

fn decode(bytes: &[u8]) -> Result<String> {
    Ok(text::decode(bytes).context("it is neither UTF-8 nor UTF-16")?.into_owned())
}

fn parse_jsonc(text: &str) -> Result<CstRootNode> {
    CstRootNode::parse(text, &Default::default())
        .map_err(|error| anyhow!("it is not valid JSON at line {}", error.line_display()))
}

fn parse_toml(text: &str) -> Result<toml_edit::DocumentMut> {
    text.parse().map_err(|error: toml_edit::TomlError| {
        let line = text
            .bytes()
            .take(error.span().map_or(0, |span| span.start))
            .filter(|byte| *byte == b'\n')
            .count()
            + 1;
        anyhow!("it is not valid TOML at line {line}")
    })
}

fn toml_to_json(item: &toml_edit::Item) -> Json {
    let item_of = |value: &toml_edit::Value| toml_to_json(&value.clone().into());
    match (item.as_table_like(), item.as_array()) {
        (Some(table), _) => table.iter().map(|(key, item)| (key, toml_to_json(item))).collect(),
        (_, Some(array)) => array.iter().map(item_of).collect(),
        _ => item.as_str().map(Json::from).or(item.as_bool().map(Json::from)).unwrap_or_default(),
    }
}

/// The file is replaced in one step, through any link, with its permissions and encoding kept.
pub fn edit_file(path: &Path, client: Client, setup: &Setup) -> Result<Edited> {
    ensure!(client != Client::Docker, "docker has no configuration file; leave out --config");
    let edit = || {
        let bytes = read(path)?;
        let before = decode(&bytes)?;
        let after = if client == Client::Codex {
            edit_toml(&before, setup)
        } else {
            edit_jsonc(&before, client, setup)
        }?;
        if after == before {
            return Ok(Edited::AlreadyThere);
        }
        let target = path.canonicalize().or_else(|_| std::path::absolute(path))?;
        let folder = target.parent().context("it has no folder")?;
        fs::create_dir_all(folder)?;
        let mut file = tempfile::NamedTempFile::new_in(folder)?;
        if let Ok(about) = target.metadata() {
            ensure!(!about.permissions().readonly(), "it is read-only");
            file.as_file().set_permissions(about.permissions())?;
        }
        file.write_all(&encoded_like(&bytes, &after))?;
        file.as_file().sync_data()?;
        file.persist(&target)?;
        Ok(Edited::Changed)
    };
    edit().with_context(|| format!("cannot edit {}", path.display()))
}

fn encoded_like(original: &[u8], text: &str) -> Vec<u8> {
    let marked = format!("\u{feff}{text}");
    match original {
        [0xff, 0xfe, ..] => marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        [0xfe, 0xff, ..] => marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        [0xef, 0xbb, 0xbf, ..] => marked.into_bytes(),
        _ => text.into(),
    }
}

/// The entry to write over an existing one. What the user filled in, chose or added stays; the
/// version moves.
fn merged(existing: &Json, wanted: Json, package: &str) -> Json {
    let Some(kept) = existing.as_object() else { return wanted };
    let Json::Object(wanted) = wanted else { return wanted };
    let names_package = |arg: &Json| {
        let rest = arg.as_str().and_then(|arg| arg.strip_prefix(package));
        rest.is_some_and(|rest| rest.is_empty() || rest.starts_with(['@', '=', ':']))
    };
    let is_placeholder =
        |value: &Json| value.as_str().is_some_and(|text| text.ends_with('>') && text.contains('<'));
    let pin = wanted
        .get("args")
        .and_then(Json::as_array)
        .and_then(|args| args.iter().find(|arg| names_package(arg)))
        .cloned();
    let own_pin = existing["args"].as_array().and_then(|args| args.iter().position(names_package));
    let mut entry = kept.clone();
    for (key, value) in wanted {
        let is_users = matches!(key.as_str(), "disabled" | "autoApprove") || is_placeholder(&value);
        match (entry.get_mut(&key), own_pin.zip(pin.as_ref())) {
            (Some(args), Some((at, pin))) if key == "args" => {
                args[at] = respelled(pin, &args[at], existing)
            }
            (Some(_), Some(_)) if key == "command" || key == "path" => {}
            (Some(Json::Array(args)), _)
                if key == "args" && fills_in(args, &value, is_placeholder) => {}
            (Some(_), _) if is_users => {}
            (Some(old), _) => *old = merged(old, value, package),
            (None, _) => _ = entry.insert(key, value),
        }
    }
    entry.into()
}

/// The pin in the form that the user's own arguments need: after `--from`, uv takes `==` and not
/// `@`.
fn respelled(pin: &Json, old: &Json, entry: &Json) -> Json {
    let pin = pin.as_str().unwrap_or_default();
    let is_requirement = old.as_str().is_some_and(|old| old.contains("=="))
        || entry["args"]
            .as_array()
            .is_some_and(|args| args.iter().any(|arg| arg == "--from" || arg == "--spec"));
    if is_requirement { pin.replace('@', "==") } else { pin.replace("==", "@") }.into()
}

/// Whether the user's arguments are the wanted ones, with the placeholders filled in.
fn fills_in(args: &[Json], wanted: &Json, is_placeholder: impl Fn(&Json) -> bool) -> bool {
    let wanted = wanted.as_array().map_or(&[][..], Vec::as_slice);
    wanted.iter().any(&is_placeholder)
        && args.len() >= wanted.len()
        && wanted.iter().zip(args).all(|(a, b)| a == b || is_placeholder(a))
}

fn edit_jsonc(text: &str, client: Client, setup: &Setup) -> Result<String> {
    let root = parse_jsonc(text)?;
    let top = root.object_value_or_create().context("it is not a JSON object")?;
    let section = top
        .object_value_or_create(client.section())
        .with_context(|| format!("its {} is not an object", client.section()))?;
    let existing = section.to_serde_value().unwrap_or_default();
    let entry = merged(&existing[&setup.key], setup.entry(client), &setup.package_name);
    set_jsonc(&section, &setup.key, &existing[&setup.key], &entry);
    Ok(root.to_string())
}

/// Touches only what differs, so that comments inside the entry stay too.
fn set_jsonc(object: &CstObject, key: &str, old: &Json, new: &Json) {
    match (object.get(key), object.object_value(key).zip(new.as_object())) {
        (Some(_), _) if old == new => {}
        (_, Some((inner, fields))) => {
            fields.iter().for_each(|(key, value)| set_jsonc(&inner, key, &old[key], value))
        }
        (Some(property), _) => {
            let elements =
                object.array_value(key).map(|array| array.elements()).unwrap_or_default();
            let words: Vec<_> =
                elements.iter().filter_map(|element| element.as_string_lit()).collect();
            match new
                .as_array()
                .filter(|items| (words.len(), elements.len()) == (items.len(), items.len()))
            {
                Some(items) => {
                    let changed = words
                        .iter()
                        .zip(items)
                        .enumerate()
                        .filter(|(at, (_, item))| old[at] != **item);
                    changed.for_each(|(_, (word, item))| word.set_raw_value(item.to_string()));
                }
                None => property.set_value(input(new)),
            }
        }
        (None, _) => _ = object.append(key, input(new)),
    }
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

pub(super) fn edit_toml(text: &str, setup: &Setup) -> Result<String> {
    let mut document = parse_toml(text)?;
    let section = Client::Codex.section();
    let existing = toml_to_json(document.as_item());
    let entry =
        merged(&existing[section][&setup.key], setup.entry(Client::Codex), &setup.package_name);
    if entry == existing[section][&setup.key] {
        return Ok(text.into());
    }
    set_toml(
        document.as_item_mut(),
        section,
        &existing[section],
        &serde_json::json!({ &setup.key: entry }),
    )?;
    let edited = document.to_string().replace("\r\n", "\n");
    Ok(if text.contains("\r\n") { edited.replace('\n', "\r\n") } else { edited })
}

fn set_toml(table: &mut toml_edit::Item, key: &str, old: &Json, new: &Json) -> Result<()> {
    let is_inline = table.is_inline_table();
    let item = table
        .as_table_like_mut()
        .with_context(|| format!("the place for {key} is not a table"))?
        .entry(key)
        .or_insert(toml_edit::Item::None);
    match new {
        _ if old == new => {}
        Json::Object(fields) => {
            if item.is_none() {
                let mut inner = toml_edit::Table::new();
                inner.set_implicit(true);
                *item = if is_inline { inner.into_inline_table().into() } else { inner.into() };
            }
            fields.iter().try_for_each(|(key, value)| set_toml(item, key, &old[key], value))?;
        }
        new => {
            let mut value: toml_edit::Value = match new.as_array() {
                Some(words) => words.iter().filter_map(Json::as_str).collect(),
                None => new.as_str().unwrap_or_default().into(),
            };
            if let Some(old) = item.as_value() {
                *value.decor_mut() = old.decor().clone();
            }
            *item = value.into();
        }
    }
    Ok(())
}
