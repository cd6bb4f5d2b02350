//! The configuration files of AI clients: writing an entry for a release.

use std::collections::BTreeMap;

use anyhow::{Result, bail};
use mcp_passport_model::launch::{self, Connection};
use mcp_passport_model::text::names_a_secret;
use mcp_passport_model::{Json, Object, Passport, Release, Status, Withdrawal};
use serde_json::json;

use crate::variables;
pub use crate::variables::Variable;

/// Lets a client that only starts programs reach a remote server.
const BRIDGE: &str = "mcp-remote@0.18.3";

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Client {
    /// Claude Desktop
    #[value(alias = "claude-desktop")]
    Claude,
    ClaudeCode,
    Cursor,
    Cline,
    Zed,
    Windsurf,
    #[value(alias = "vs-code")]
    Vscode,
    Codex,
    #[value(alias = "gemini-cli")]
    Gemini,
    Docker,
}

impl Client {
    pub fn all() -> impl Iterator<Item = Self> {
        <Self as clap::ValueEnum>::value_variants().iter().copied()
    }

    /// As on the command line.
    pub fn id(self) -> String {
        clap::ValueEnum::to_possible_value(&self)
            .map(|value| value.get_name().to_owned())
            .unwrap_or_default()
    }

    /// The client that goes by an id, here or in a scan.
    pub fn named(id: &str) -> Option<Self> {
        clap::ValueEnum::from_str(id, true).ok()
    }

    /// The key of its map of servers.
    pub fn section(self) -> &'static str {
        match self {
            Self::Zed => "context_servers",
            Self::Vscode => "servers",
            Self::Codex => "mcp_servers",
            _ => "mcpServers",
        }
    }
}

/// One release as a client's entry. What the user must fill in stands in angle brackets.
#[derive(Clone, Debug)]
pub struct Setup {
    /// The entry's key.
    pub key: String,
    package_name: String,
    connection: Connection,
    headers: BTreeMap<String, String>,
    /// Those of the entry's variables that the user fills in.
    variables: BTreeMap<String, Variable>,
}

impl Setup {
    pub fn new(passport: &Passport, release: &Release) -> Result<Self> {
        let name = &passport.package_name;
        if release.status == Status::NotAServer {
            bail!("{name} {} is not an MCP server", release.version);
        }
        if let Some(withdrawal) = passport.withdrawal(release).filter(Withdrawal::is_gone) {
            bail!(
                "{name} {} is {withdrawal}, and its name may pass to someone else",
                release.version
            );
        }
        // A passport from elsewhere may name any command, so only its variables and its address are
        // taken from it.
        let mut release = release.clone();
        let variables = release
            .connections
            .iter()
            .filter_map(|stated| stated["env"].as_object())
            .flat_map(Object::keys);
        release.required_env_vars.extend(variables.cloned().collect::<Vec<_>>());
        let stated = release
            .connections
            .iter()
            .find_map(|way| Some((way, way["url"].as_str().or(way["deploymentUrl"].as_str())?)));
        if let Some((way, url)) = stated {
            release.info.remote_endpoint = Some(url.into());
            if release.is_second_hand() {
                release.transport =
                    if way["type"] == "sse" { "sse" } else { "streamable-http" }.into();
            }
        }
        let url = release.info.remote_endpoint.take().or_else(|| passport.remote_endpoint.clone());
        release.info.remote_endpoint =
            url.filter(|url| url.starts_with("https://") || url.starts_with("http://"));

        // A client can only start a server that speaks stdio.
        let mut ways = launch::connections(&passport.ecosystem, name, &release);
        ways.sort_by_key(
            |way| matches!(way, Connection::Command { transport, .. } if transport != "stdio"),
        );
        let from_a_copy = || launch::from_a_copy(&passport.ecosystem, name, &release);
        let mut connection = ways.into_iter().next().unwrap_or_else(from_a_copy);
        let variables = add_placeholders(&mut connection, variables::wanted(&release));
        let header_names = release.info.headers_schema.keys().chain(passport.headers_schema.keys());
        Ok(Self {
            key: name.replace('@', "").replace(|c: char| !c.is_alphanumeric() && c != '.', "-"),
            package_name: name.clone(),
            connection,
            variables,
            headers: header_names.map(|header| (header.clone(), placeholder(header))).collect(),
        })
    }

    /// Set if the entry starts a server that does not speak stdio unless told to.
    pub fn awkward_transport(&self) -> Option<&str> {
        match &self.connection {
            Connection::Command { transport, .. } if transport != "stdio" => Some(transport),
            _ => None,
        }
    }

    /// The variables that the user fills in.
    pub fn variables(&self) -> impl Iterator<Item = (&str, &Variable)> {
        self.variables.iter().map(|(name, variable)| (name.as_str(), variable))
    }

    /// What a client asks its user for, and then keeps outside the file. Only VS Code can.
    pub fn inputs(&self, client: Client) -> Vec<Json> {
        let input = |(name, description): (&str, Option<&str>)| {
            let description = description.map_or(name.into(), |text| format!("{name}: {text}"));
            let id = self.input_id(name);
            json!({ "type": "promptString", "id": id, "description": description, "password": true })
        };
        self.secrets().filter(|_| client == Client::Vscode).map(input).collect()
    }

    /// The variables and headers that hold secrets, each with its description.
    fn secrets(&self) -> impl Iterator<Item = (&str, Option<&str>)> {
        let variables = self.variables().filter(|(_, variable)| variable.is_secret);
        let is_remote = matches!(self.connection, Connection::Remote { .. });
        let headers = self.headers.keys().filter(move |name| is_remote && names_a_secret(name));
        let variables = variables.map(|(name, variable)| (name, variable.description.as_deref()));
        variables.chain(headers.map(|name| (name.as_str(), None)))
    }

    fn input_id(&self, name: &str) -> String {
        format!("{}-{name}", self.key).to_lowercase().replace(|c: char| !c.is_alphanumeric(), "-")
    }

    /// A whole configuration with this one server.
    pub fn document(&self, client: Client) -> Json {
        if client == Client::Docker {
            return self.docker();
        }
        let mut document = json!({ client.section(): { &self.key: self.entry(client) } });
        let inputs = self.inputs(client);
        if !inputs.is_empty() {
            document["inputs"] = inputs.into();
        }
        document
    }

    /// The same, as the client's file would hold it: TOML for Codex, else JSON.
    pub fn text(&self, client: Client) -> Result<String> {
        match client {
            Client::Codex => {
                let mut document = toml_edit::DocumentMut::new();
                *document.as_item_mut() = to_toml(&self.document(client));
                Ok(document.to_string())
            }
            _ => Ok(serde_json::to_string_pretty(&self.document(client))?),
        }
    }

    /// The server's entry, in the client's shape.
    pub fn entry(&self, client: Client) -> Json {
        let mut entry = match &self.connection {
            Connection::Command { command, args, env, .. } => local(client, command, args, env),
            Connection::Remote { transport, url } => self.remote(client, url, transport == "sse"),
        };
        for (name, _) in self.secrets().filter(|_| client == Client::Vscode) {
            let map = if entry["url"].is_null() { "env" } else { "headers" };
            entry[map][name] = format!("${{input:{}}}", self.input_id(name)).into();
        }
        if client == Client::Cline {
            entry["disabled"] = false.into();
            entry["autoApprove"] = json!([]);
        }
        entry
    }

    fn remote(&self, client: Client, url: &str, is_sse: bool) -> Json {
        let mut entry = match (client, is_sse) {
            // These reach such a server only through a local bridge.
            (Client::Claude, _) | (Client::Codex, true) => {
                let headers = self
                    .headers
                    .iter()
                    .flat_map(|(name, value)| ["--header".into(), format!("{name}:{value}")]);
                let args: Vec<_> =
                    ["-y", BRIDGE, url].map(String::from).into_iter().chain(headers).collect();
                return local(client, "npx", &args, &BTreeMap::new());
            }
            (Client::ClaudeCode | Client::Vscode | Client::Cline, true) => {
                json!({ "type": "sse", "url": url })
            }
            (Client::ClaudeCode | Client::Vscode, false) => json!({ "type": "http", "url": url }),
            (Client::Cline, false) => json!({ "type": "streamableHttp", "url": url }),
            (Client::Windsurf, _) => json!({ "serverUrl": url }),
            (Client::Gemini, false) => json!({ "httpUrl": url }),
            _ => json!({ "url": url }),
        };
        if !self.headers.is_empty() {
            entry[if client == Client::Codex { "http_headers" } else { "headers" }] =
                json!(self.headers);
        }
        entry
    }

    fn docker(&self) -> Json {
        let (command, args, env) = match &self.connection {
            Connection::Command { command, args, env, .. } => (command, args, env),
            Connection::Remote { url, .. } => {
                return json!({ "sseUrl": url, "note": "A remote server needs no container." });
            }
        };
        let image = match command.as_str() {
            "npx" | "node" => "node:22-alpine",
            "uvx" | "uv" => "astral/uv:python3.12-bookworm-slim",
            "go" => "golang:1",
            _ => "<image>",
        };
        let mut words: Vec<String> = Vec::new();
        if command != "docker" {
            words.extend(["docker", "run", "-i", "--rm"].map(String::from));
            words.extend(
                env.iter().flat_map(|(name, value)| ["-e".into(), format!("{name}={value}")]),
            );
            words.push(image.into());
        }
        let line = words
            .iter()
            .chain([command])
            .chain(args)
            .map(|word| shell_word(word))
            .collect::<Vec<_>>()
            .join(" ");
        let image = if command == "docker" {
            args.iter().find(|arg| arg.starts_with(&self.package_name)).map_or(image, |own| own)
        } else {
            image
        };
        json!({ "dockerCommand": line, "container": { "image": image, "command": command, "args": args, "env": env } })
    }
}

fn placeholder(name: &str) -> String {
    format!("<{name}>")
}

/// Gives a command each of these variables that has no fixed value there, and returns those.
fn add_placeholders(
    connection: &mut Connection,
    mut variables: BTreeMap<String, Variable>,
) -> BTreeMap<String, Variable> {
    let Connection::Command { command, args, env, .. } = connection else { return BTreeMap::new() };
    variables.retain(|name, _| env.get(name).is_none_or(|value| *value == placeholder(name)));
    for name in variables.keys().rev() {
        let is_new = env.insert(name.clone(), placeholder(name)).is_none();
        // A container gets only the variables that are named after `run -i --rm`.
        if is_new && command == "docker" {
            args.splice(3..3, ["-e".to_owned(), name.clone()]);
        }
    }
    variables
}

fn local(client: Client, command: &str, args: &[String], env: &BTreeMap<String, String>) -> Json {
    let mut entry = match client {
        Client::ClaudeCode | Client::Vscode => {
            json!({ "type": "stdio", "command": command, "args": args })
        }
        Client::Zed => json!({ "path": command, "args": args }),
        _ => json!({ "command": command, "args": args }),
    };
    if !env.is_empty() {
        entry["env"] = json!(env);
    }
    if client == Client::Zed { json!({ "command": entry }) } else { entry }
}

/// An entry holds only tables, texts and lists of texts.
fn to_toml(value: &Json) -> toml_edit::Item {
    match value {
        Json::Object(fields) => {
            let items = fields.iter().map(|(key, field)| (key.as_str(), to_toml(field)));
            let mut table = toml_edit::Table::from_iter(items);
            table.set_implicit(true);
            table.into()
        }
        Json::Array(words) => {
            toml_edit::value(toml_edit::Array::from_iter(words.iter().filter_map(Json::as_str)))
        }
        text => toml_edit::value(text.as_str().unwrap_or_default()),
    }
}

/// One word for a POSIX shell.
fn shell_word(word: &str) -> String {
    let is_plain = !word.is_empty()
        && word.chars().all(|c| c.is_ascii_alphanumeric() || "@%+=:,./_-".contains(c));
    if is_plain { word.into() } else { format!("'{}'", word.replace('\'', r"'\''")) }
}
