//! One configured server, secrets and all. These types have no `Debug` or `Serialize`, so that they
//! reach output only through [`crate::Shown`].

use std::collections::BTreeMap;
use std::path::PathBuf;

use mcp_passport_model::{Json, Object};

pub type Pairs = BTreeMap<String, String>;

#[derive(Clone, PartialEq, Eq)]
pub enum Scope {
    User,
    Project(PathBuf),
    /// Kept in a user's file for a project that was not asked for.
    OtherProject(PathBuf),
    /// A file or target named on the command line.
    Given,
    /// Installed for the whole machine, whether or not a client uses it.
    Installed,
}

#[derive(Clone)]
pub struct Entry {
    pub client: String,
    pub scope: Scope,
    pub source: PathBuf,
    pub name: String,
    pub settings: Settings,
}

#[derive(Clone, Default, PartialEq, Eq)]
pub struct Settings {
    pub command: Option<String>,
    pub args: Vec<String>,
    pub env: Pairs,
    pub env_file: Option<String>,
    pub cwd: Option<String>,
    pub url: Option<String>,
    pub headers: Pairs,
    pub transport: &'static str,
    pub is_disabled: bool,
    /// A value is code that the client would run.
    pub is_computed: bool,
    /// Its project points npm at another registry.
    pub has_own_npm_registry: bool,
    /// The entry's other fields, such as approved tools or a command that makes headers.
    pub other: Object,
}

/// The fields that [`Settings`] holds under names of its own.
const KNOWN_FIELDS: &[&str] = &[
    "name",
    "command",
    "cmd",
    "args",
    "env",
    "envs",
    "environment",
    "url",
    "httpUrl",
    "serverUrl",
    "uri",
    "headers",
    "http_headers",
    "type",
    "transport",
    "transportType",
    "enabled",
    "disabled",
];

fn first<'a>(entry: &'a Json, keys: &[&str]) -> &'a Json {
    keys.iter()
        .map(|key| &entry[key])
        .find(|value| !value.is_null() && *value != "")
        .unwrap_or(&Json::Null)
}

fn text(value: &Json) -> Option<String> {
    match value {
        Json::Null => None,
        Json::String(text) => Some(text.clone()),
        other => Some(other.to_string()),
    }
}

fn words(value: &Json) -> Result<Vec<String>, &'static str> {
    match value {
        Json::Null => Ok(Vec::new()),
        Json::Array(words) => Ok(words.iter().filter_map(text).collect()),
        _ => Err("its arguments are not a list"),
    }
}

fn pairs(value: &Json) -> Result<Pairs, &'static str> {
    match value {
        Json::Null => Ok(Pairs::new()),
        Json::Object(pairs) => Ok(pairs
            .iter()
            .filter_map(|(name, value)| Some((name.clone(), text(value)?)))
            .collect()),
        _ => Err("its variables or headers are not a map"),
    }
}

impl Settings {
    /// Reads any client's spelling of an entry.
    pub(crate) fn read(entry: &Json) -> Result<Self, &'static str> {
        let mut other = entry.as_object().ok_or("it is not an object")?.clone();
        other.extend(entry["transport"].as_object().cloned().unwrap_or_default());
        other.retain(|field, _| !KNOWN_FIELDS.contains(&field.as_str()));
        let is_disabled = entry["disabled"] == true || entry["enabled"] == false;
        let entry = if entry["transport"].is_object() { &entry["transport"] } else { entry };
        let command = first(entry, &["command", "cmd"]);
        // Older Zed files keep all three under `command`.
        let (program, holder) =
            if command.is_object() { (&command["path"], command) } else { (command, entry) };
        let mut line = match program {
            Json::Array(_) => words(program)?,
            Json::String(_) | Json::Null => Vec::from_iter(text(program)),
            _ => return Err("its command is not text"),
        };
        let mut settings = Self {
            command: (!line.is_empty()).then(|| line.remove(0).trim().to_owned()),
            args: [line, words(&holder["args"])?].concat(),
            env: pairs(first(holder, &["env", "envs", "environment"]))?,
            env_file: text(&entry["envFile"]),
            cwd: text(&entry["cwd"]),
            url: text(first(entry, &["httpUrl", "url", "serverUrl", "uri"])),
            headers: pairs(first(entry, &["headers", "http_headers"]))?,
            is_disabled,
            other,
            ..Self::default()
        };
        if settings.is_bare() && !settings.args.is_empty() {
            return Err("it has arguments, but no command");
        }
        settings.add_indirect_values(entry)?;
        let kind =
            first(entry, &["type", "transport", "transportType"]).as_str().unwrap_or_default();
        settings.transport = match (
            kind.to_lowercase().replace(['-', '_'], "").as_str(),
            &settings.command,
            &settings.url,
        ) {
            ("" | "stdio" | "local", Some(_), _) => "stdio",
            ("http" | "streamablehttp", _, Some(_)) => "streamable-http",
            ("sse", _, Some(_)) => "sse",
            ("ws" | "websocket", ..) => "ws",
            ("" | "remote", _, Some(url)) if url.starts_with("ws") => "ws",
            ("" | "remote", _, Some(_)) => "http",
            _ => "other",
        };
        Ok(settings)
    }

    /// Values that an entry gives by a variable's name.
    fn add_indirect_values(&mut self, entry: &Json) -> Result<(), &'static str> {
        let reference = |name: &str| format!("${{{name}}}");
        for name in entry["env_vars"].as_array().into_iter().flatten().filter_map(Json::as_str) {
            self.env.insert(name.to_owned(), format!("${{{name}:-}}"));
        }
        self.headers.extend(
            pairs(&entry["env_http_headers"])?
                .into_iter()
                .map(|(header, name)| (header, reference(&name))),
        );
        let token = entry["bearer_token_env_var"]
            .as_str()
            .map(reference)
            .or_else(|| text(&entry["api_key"]));
        self.headers
            .extend(token.map(|token| ("Authorization".to_owned(), format!("Bearer {token}"))));
        Ok(())
    }

    /// Whether it names nothing to start or reach, as an extension's entry or a mere switch does.
    pub(crate) fn is_bare(&self) -> bool {
        self.command.is_none() && self.url.is_none()
    }

    pub fn is_remote(&self) -> bool {
        self.url.is_some() && self.transport != "stdio"
    }
}
