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
}

/// `is_general` marks a file of many settings, where only keys that name MCP count.
pub fn read(file: &Json, is_general: bool) -> Contents {
    let mut contents = Contents::default();
    for pointer in HOLDERS.into_iter().filter(|&pointer| !(is_general && pointer == "/servers")) {
        if let Some(holder) = file.pointer(pointer) {
            contents.holder(holder, None);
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
    let is_entry = |entry: &Json| entry["command"].is_string() || entry["url"].is_string();
    if !contents.is_recognised
        && !is_general
        && file.as_object().is_some_and(|map| map.values().any(is_entry))
    {
        contents.named(file, Json::is_object);
    }
    let allowed = &file["mcp"]["allowed"];
    contents.disable(0, |name| {
        holds(&file["mcp"]["excluded"], name) || allowed.is_array() && !holds(allowed, name)
    });
    contents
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
