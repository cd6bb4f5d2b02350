//! A Dify plugin's `manifest.yaml`.

use serde::Deserialize;
use serde::de::{DeserializeSeed, Deserializer, IgnoredAny, MapAccess, Visitor};

use super::{Folder, named, python};
use crate::Unpacked;

pub fn read(folder: Folder) -> Option<Unpacked> {
    let text = folder.parsed("manifest.yaml", checked).ok()??;
    let field = |path: &[&str]| scalar(&text, path);
    if field(&["type"])? != "plugin" {
        return None;
    }
    let name = field(&["name"])?;
    let author = field(&["author"]);
    let mut unpacked = named(
        "generic",
        &author.as_ref().map_or(name.clone(), |author| format!("{author}/{name}")),
    );
    unpacked.version = field(&["version"]).unwrap_or_default();
    unpacked.package.author = author;
    unpacked.package.aliases = vec![name];
    unpacked.package.display_name = field(&["label", "en_US"]);
    unpacked.package.description =
        field(&["description", "en_US"]).or_else(|| field(&["description", "zh_Hans"]));
    unpacked.package.repository_url = field(&["repo"]);
    unpacked.release.dependencies = python::declared(folder);
    Some(unpacked)
}

/// The text, if its first document is YAML.
fn checked(text: &str) -> Result<String, String> {
    mcp_passport_model::yaml::check_nesting(text)?;
    if let Some(document) = serde_yaml_ng::Deserializer::from_str(text).next() {
        IgnoredAny::deserialize(document).map_err(|error| error.to_string())?;
    }
    Ok(text.to_owned())
}

/// The scalar at a path of keys, as written: `0.10` stays `0.10`. No tree is built, so an alias
/// elsewhere is never expanded.
fn scalar(text: &str, path: &[&str]) -> Option<String> {
    let document = serde_yaml_ng::Deserializer::from_str(text).next()?;
    At(path).deserialize(document).ok()?
}

struct At<'a>(&'a [&'a str]);

impl<'de> DeserializeSeed<'de> for At<'_> {
    type Value = Option<String>;

    fn deserialize<D: Deserializer<'de>>(self, node: D) -> Result<Self::Value, D::Error> {
        if self.0.is_empty() {
            String::deserialize(node).map(Some)
        } else {
            node.deserialize_map(self)
        }
    }
}

impl<'de> Visitor<'de> for At<'_> {
    type Value = Option<String>;

    fn expecting(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str("a mapping")
    }

    fn visit_map<M: MapAccess<'de>>(self, mut map: M) -> Result<Self::Value, M::Error> {
        let mut found = None;
        while let Some(key) = map.next_key::<String>()? {
            if key == self.0[0] {
                found = map.next_value_seed(At(&self.0[1..]))?;
            } else {
                map.next_value::<IgnoredAny>()?;
            }
        }
        Ok(found)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_field_is_read_beside_odd_shapes_and_an_alias_bomb() {
        let mut text = "label: plain\nauthor: {name: x}\na0: &a0 [x, x]\n".to_owned();
        for level in 1..60 {
            text += &format!("a{level}: &a{level} [*a{0}, *a{0}]\n", level - 1);
        }
        let text = checked(&(text + "version: 0.10\n---\nversion: 2")).unwrap();
        assert_eq!(scalar(&text, &["version"]).unwrap(), "0.10");
        assert_eq!(scalar(&text, &["label", "en_US"]), None);
        assert_eq!(scalar(&text, &["author"]), None);
        assert!(checked(&"[".repeat(5000)).is_err());
    }
}
