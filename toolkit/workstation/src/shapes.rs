//! Finding the entries in a parsed file. The shape is read from the content, so one reader serves
//! every client.

use std::path::PathBuf;

use mcp_passport_model::Json;

use crate::entry::Settings;

/// The places of a map or list of servers, as JSON pointers.
const HOLDERS: [&str; 13] = [
    "/mcpServers",
    "/servers",
    "/mcp/servers",
    "/mcp.servers",
    "/mcp_servers",
    "/context_servers",
    "/amp.mcpServers",
    "/powers/mcpServers",
    "/settings/mcp/servers",
    "/settings/mcp.servers",
    "/customizations/vscode/mcp/servers",
    "/customizations/vscode/settings/mcp/servers",
    "/customizations/vscode/settings/mcp.servers",
];
const OPENHANDS_LISTS: [(&str, &str); 3] =
    [("stdio_servers", "stdio"), ("sse_servers", "sse"), ("shttp_servers", "http")];

/// A file without a holder may be a bare map of entries, as a plugin's is.
pub const BARE_MAP: &str = "";

pub struct Found {
    pub name: String,
    /// The project that a user's file keeps this entry for.
    pub project: Option<PathBuf>,
    pub settings: Result<Settings, &'static str>,
}

#[derive(Default)]
pub struct Contents {
    pub entries: Vec<Found>,
    /// Files that a plugin's manifest names instead of listing its servers.
    pub includes: Vec<String>,
    /// Whether any client's key for servers is there, even if it is empty.
    pub is_recognised: bool,
    /// The pointers of the maps that a usual entry can join.
    pub maps: Vec<&'static str>,
}

/// `is_general` marks a file of many settings, where only keys that name MCP count.
pub fn read(file: &Json, is_general: bool) -> Contents {
    let mut contents = Contents::default();
    for pointer in HOLDERS.into_iter().filter(|&pointer| !(is_general && pointer == "/servers")) {
        // No client lists its servers under this key, but API descriptions and reports do.
        let is_anothers = |holder: &&Json| pointer == "/servers" && holder.is_array();
        if let Some(holder) = file.pointer(pointer).filter(|holder| !is_anothers(holder)) {
            contents.holder(holder, None);
            contents.maps.extend(holder.is_object().then_some(pointer));
        }
    }
    for (folder, project) in file["projects"].as_object().into_iter().flatten() {
        let first = contents.entries.len();
        contents.holder(&project["mcpServers"], Some(folder.into()));
        contents.disable(first, |name| holds(&project["disabledMcpServers"], name));
    }
    contents.mcp_key(&file["mcp"]);
    let is_goose_server = |entry: &Json| match entry["type"].as_str() {
        Some(kind) => matches!(kind, "stdio" | "streamable_http" | "sse"),
        None => entry["cmd"].is_string() || entry["uri"].is_string(),
    };
    contents.named(&file["extensions"], is_goose_server);
    for plugin in file
        .as_array()
        .into_iter()
        .flatten()
        .filter_map(|patch| patch["insert"].as_array())
        .flatten()
    {
        if plugin["name"] == "@deepseek-ai/dsh-mcp-client" {
            contents.add(
                plugin["config"]["serverName"].as_str().unwrap_or("unnamed"),
                &plugin["config"],
                None,
            );
        }
    }
    if let Some(launch) = file.pointer("/server/mcp_config") {
        contents.add(
            file["display_name"].as_str().or(file["name"].as_str()).unwrap_or("unnamed"),
            launch,
            None,
        );
    }
    if !contents.is_recognised && !is_general && !is_manifest(file) {
        contents.bare_map(file);
    }
    let allowed = &file["mcp"]["allowed"];
    contents.disable(0, |name| {
        holds(&file["mcp"]["excluded"], name) || allowed.is_array() && !holds(allowed, name)
    });
    contents
}

/// Whether it describes a package or a registry's entry, as `package.json` and `server.json` do.
pub fn is_manifest(file: &Json) -> bool {
    let keys = ["packages", "remotes", "repository", "dependencies", "devDependencies", "bin"];
    let has = |key: &&str| file.get(key).is_some_and(|value| !is_surely_an_entry(value));
    file["name"].is_string() && keys.iter().any(has) || is_manifest_of(&file["server"])
}

/// The official registry wraps a `server.json` in its replies.
fn is_manifest_of(server: &Json) -> bool {
    server.is_object() && is_manifest(server)
}

/// Whether a file that has no holder was meant to have one: a key is misspelt, or entries stand
/// where no client looks.
pub fn has_stray_servers(file: &Json) -> bool {
    let Some(fields) = file.as_object() else { return !file.is_null() };
    let is_stray = |(key, value): (&String, &Json)| {
        let letters = key.to_lowercase().replace(|c: char| !c.is_alphabetic(), "");
        let mut inner = value.as_object().into_iter().flat_map(|map| map.values());
        let is_broken_entry = value.get("command").is_some() && Settings::read(value).is_err();
        letters.contains("mcpserver") && (value.is_object() || value.is_array())
            || is_broken_entry
            || key != "agent_servers" && inner.any(is_surely_an_entry)
    };
    is_surely_an_entry(file) || fields.iter().any(is_stray)
}

/// Many things have a `url`: a repository, an author, a licence.
fn is_surely_an_entry(value: &Json) -> bool {
    transport(value).is_some_and(|transport| !matches!(transport, "other" | "http"))
}

fn transport(value: &Json) -> Option<&'static str> {
    Settings::read(value).ok().filter(|settings| !settings.is_bare()).map(|it| it.transport)
}

pub fn holds(list: &Json, name: &str) -> bool {
    list.as_array().is_some_and(|names| names.iter().any(|listed| listed == name))
}

impl Contents {
    fn add(&mut self, name: &str, entry: &Json, project: Option<PathBuf>) {
        self.is_recognised = true;
        self.entries.push(Found {
            name: name.to_owned(),
            project,
            settings: Settings::read(entry),
        });
    }

    fn named(&mut self, map: &Json, is_server: impl Fn(&Json) -> bool) {
        for (name, entry) in
            map.as_object().into_iter().flatten().filter(|(_, entry)| is_server(entry))
        {
            self.add(name, entry, None);
        }
    }

    fn bare_map(&mut self, file: &Json) {
        let is_remark = |key: &str| key.starts_with(['$', '_', '/']) || key == "inputs";
        let fields = file.as_object().into_iter().flatten().filter(|(key, _)| !is_remark(key));
        let values = Vec::from_iter(fields.map(|(_, value)| value));
        let has_address = |value: &&Json| transport(value) == Some("http");
        if values.iter().copied().any(is_surely_an_entry)
            || !values.is_empty() && values.iter().all(has_address)
        {
            self.named(file, Json::is_object);
            self.maps.push(BARE_MAP);
        }
    }

    fn holder(&mut self, holder: &Json, project: Option<PathBuf>) {
        self.is_recognised = true;
        match holder {
            Json::Null => {}
            Json::Object(entries) => {
                entries.iter().for_each(|(name, entry)| self.add(name, entry, project.clone()))
            }
            Json::String(path) => self.includes.push(path.clone()),
            Json::Array(entries) => {
                for (index, entry) in entries.iter().enumerate() {
                    match entry {
                        Json::String(path) => self.includes.push(path.clone()),
                        _ => self.add(
                            &name_or_number(entry, "server", index),
                            entry,
                            project.clone(),
                        ),
                    }
                }
            }
            _ => self.add("the list of servers", holder, project),
        }
    }

    /// `mcp` is OpenCode's map, OpenHands' lists, a parent of `servers`, or Gemini's policy.
    fn mcp_key(&mut self, mcp: &Json) {
        self.is_recognised |= mcp.is_object();
        self.named(mcp, |entry| {
            ["type", "command", "url", "enabled"]
                .iter()
                .any(|key| !entry[key].is_null() && !entry[key].is_object())
        });
        for (key, transport) in OPENHANDS_LISTS {
            for (index, item) in mcp[key].as_array().into_iter().flatten().enumerate() {
                let mut entry = if item.is_object() {
                    item.clone()
                } else {
                    Json::from_iter([("url", item.clone())])
                };
                entry["type"] = transport.into();
                self.add(&name_or_number(item, transport, index), &entry, None);
            }
        }
    }

    pub fn disable(&mut self, from: usize, is_off: impl Fn(&str) -> bool) {
        for found in &mut self.entries[from..] {
            if let Ok(settings) = &mut found.settings {
                settings.is_disabled |= is_off(&found.name);
            }
        }
    }
}

fn name_or_number(entry: &Json, kind: &str, index: usize) -> String {
    entry["name"].as_str().map_or_else(|| format!("{kind}-{}", index + 1), str::to_owned)
}
