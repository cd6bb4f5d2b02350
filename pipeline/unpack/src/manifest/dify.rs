//! A Dify plugin's `manifest.yaml`.

use std::collections::BTreeMap;

use yaml_rust2::parser::{Event, Parser};

use super::{Folder, named, python};
use crate::Unpacked;

pub fn read(folder: Folder) -> Option<Unpacked> {
    let mut fields = folder.parsed("manifest.yaml", scalars).ok()??;
    if fields.get("type")? != "plugin" {
        return None;
    }
    let name = fields.remove("name")?;
    let author = fields.remove("author");
    let mut unpacked = named(
        "generic",
        &author.as_ref().map_or(name.clone(), |author| format!("{author}/{name}")),
    );
    unpacked.version = fields.remove("version").unwrap_or_default();
    unpacked.package.author = author;
    unpacked.package.aliases = vec![name];
    unpacked.package.display_name = fields.remove("label.en_US");
    unpacked.package.description =
        fields.remove("description.en_US").or_else(|| fields.remove("description.zh_Hans"));
    unpacked.package.repository_url = fields.remove("repo");
    unpacked.release.dependencies = python::requirements_file(folder);
    Some(unpacked)
}

/// The scalars of the top two levels, by dotted key. Reading events, not a tree, leaves aliases
/// unexpanded.
fn scalars(text: &str) -> Result<BTreeMap<String, String>, yaml_rust2::ScanError> {
    let mut parser = Parser::new_from_str(text);
    let mut fields = BTreeMap::new();
    // For each open collection: whether it is a mapping, and the key whose value comes next.
    let mut open: Vec<(bool, Option<String>)> = Vec::new();
    loop {
        let scalar = match parser.next_token()?.0 {
            Event::StreamEnd | Event::DocumentEnd => return Ok(fields),
            event @ (Event::MappingStart(..) | Event::SequenceStart(..)) => {
                open.push((matches!(event, Event::MappingStart(..)), None));
                continue;
            }
            Event::MappingEnd | Event::SequenceEnd => open.pop().and(None),
            Event::Scalar(value, ..) => Some(value),
            Event::Alias(_) => None,
            _ => continue,
        };
        match (&mut open[..], scalar) {
            ([.., (true, key @ None)], scalar) => {
                *key = Some(scalar.unwrap_or_default());
                continue;
            }
            ([(_, Some(key))], Some(value)) => _ = fields.insert(key.clone(), value),
            ([(_, Some(outer)), (_, Some(key))], Some(value)) => {
                _ = fields.insert(format!("{outer}.{key}"), value)
            }
            _ => {}
        }
        if let Some((_, key)) = open.last_mut() {
            *key = None;
        }
    }
}
