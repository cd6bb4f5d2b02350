//! Prompts and resources in a passport: mcp-fingerprints' keys, with the whole definition beside
//! them.

use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::json::or_default;
use crate::{Finding, Json};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Prompt {
    pub name: String,
    #[serde(deserialize_with = "or_default")]
    pub description: String,
    pub argument_keys: Vec<String>,
    pub required_arguments: Vec<String>,
    #[serde(deserialize_with = "or_default")]
    pub arguments: Vec<Json>,
    /// As the server would send it. Null in a passport that another tool wrote; see `whole`.
    pub definition: Json,
    #[serde(flatten)]
    pub finding: Finding,
}

impl Prompt {
    pub fn new(definition: Json, finding: Finding) -> Self {
        let arguments = definition["arguments"].as_array().cloned().unwrap_or_default();
        let names = |required_only: bool| {
            let chosen =
                arguments.iter().filter(|argument| !required_only || argument["required"] == true);
            let mut names: Vec<_> = chosen.filter_map(|argument| text(&argument["name"])).collect();
            names.sort();
            names
        };
        Self {
            name: text(&definition["name"]).unwrap_or_default(),
            description: text(&definition["description"]).unwrap_or_default(),
            argument_keys: names(false),
            required_arguments: names(true),
            arguments,
            definition,
            finding,
        }
    }

    /// The definition, or as much of it as the other keys tell.
    pub fn whole(&self) -> Json {
        match &self.definition {
            Json::Null => {
                json!({ "name": self.name, "description": self.description, "arguments": self.arguments })
            }
            definition => definition.clone(),
        }
    }
}

/// A resource or a resource template.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Resource {
    /// The URI, for a resource that is no template.
    pub uri_template: String,
    pub name: Option<String>,
    #[serde(deserialize_with = "or_default")]
    pub description: String,
    pub mime_type: Option<String>,
    pub is_template: bool,
    /// As the server would send it. Null in a passport that another tool wrote; see `whole`.
    pub definition: Json,
    #[serde(flatten)]
    pub finding: Finding,
}

impl Resource {
    pub fn new(definition: Json, finding: Finding) -> Self {
        let template = text(&definition["uriTemplate"]);
        Self {
            is_template: template.is_some(),
            uri_template: template.or_else(|| text(&definition["uri"])).unwrap_or_default(),
            name: text(&definition["name"]),
            description: text(&definition["description"]).unwrap_or_default(),
            mime_type: text(&definition["mimeType"]),
            definition,
            finding,
        }
    }

    /// The definition, or as much of it as the other keys tell.
    pub fn whole(&self) -> Json {
        match &self.definition {
            Json::Null => json!({
                "uri": self.uri_template, "name": self.name, "description": self.description, "mimeType": self.mime_type,
            }),
            definition => definition.clone(),
        }
    }
}

fn text(value: &Json) -> Option<String> {
    value.as_str().map(str::to_owned)
}
