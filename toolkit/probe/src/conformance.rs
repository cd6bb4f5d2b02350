//! Where a server departs from the protocol. An error breaks a requirement; a warning breaks some
//! clients.

use std::collections::HashSet;

use serde::Serialize;
use serde_json::{Value, json};

use crate::{Client, Error, Inventory, Kind, List, RpcError, mirror};

const MOST_SCHEMA_DEPTH: usize = 64;
const MOST_SCHEMA_NODES: usize = 10_000;
const DIALECTS: [&str; 5] = ["2020-12", "2019-09", "draft-07", "draft-06", "draft-04"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    Error,
    Warning,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Finding {
    pub check: &'static str,
    pub severity: Level,
    /// A method, or a list's key, an item's name and a JSON pointer into it.
    pub path: String,
    pub message: String,
}

#[derive(Default)]
struct Findings(Vec<Finding>);

impl Findings {
    fn add(
        &mut self,
        severity: Level,
        check: &'static str,
        path: &str,
        message: impl Into<String>,
    ) {
        self.0.push(Finding { check, severity, path: path.to_owned(), message: message.into() });
    }
}

/// Reads the server's lists and tries how it answers. No tool is called. Errors come first.
pub async fn examine(client: &mut Client) -> (Inventory, Vec<Finding>) {
    let inventory = client.inventory().await;
    let mut found = Findings(review(&inventory));
    if !client.server().is_stateless()
        && let Err(error) = client.request("ping", json!({})).await
    {
        found.add(Level::Warning, "ping", "ping", format!("`ping` must be answered, but {error}"));
    }
    let method = "mcp-passport/no-such-method";
    match client.request(method, json!({})).await {
        Err(Error::Rpc(RpcError { code: RpcError::METHOD_NOT_FOUND, .. })) => {}
        Ok(_) => found.add(
            Level::Warning,
            "unknown-method",
            method,
            "an unknown method got a result, not error -32601",
        ),
        Err(error) => {
            found.add(
                Level::Warning,
                "unknown-method",
                method,
                format!("an unknown method calls for error -32601, but {error}"),
            );
        }
    }
    found.0.sort_by_key(|finding| finding.severity);
    (inventory, found.0)
}

/// The findings that the handshake and the lists alone give.
pub fn review(inventory: &Inventory) -> Vec<Finding> {
    let mut found = Findings::default();
    session(inventory, &mut found);
    for kind in Kind::ALL {
        match inventory.list(kind) {
            List::Complete(items) => identifiers(kind, items, &mut found),
            List::Failed(error) => {
                found.add(Level::Error, "list-failed", kind.method(), error.to_string())
            }
            List::Unimplemented => {
                found.add(
                    Level::Warning,
                    "list-unimplemented",
                    kind.method(),
                    "its capability is declared, but the method is unknown",
                );
            }
            List::NotOffered => {}
        }
    }
    for definition in inventory.tools.complete().unwrap_or_default() {
        tool(definition, inventory.server.is_stateless(), &mut found);
    }
    found.0
}

fn session(inventory: &Inventory, found: &mut Findings) {
    let server = &inventory.server;
    if let lines @ 1.. = inventory.stray_lines {
        found.add(
            Level::Warning,
            "stdout-noise",
            "stdout",
            format!("lines that are no messages: {lines}; logs belong on stderr"),
        );
    }
    if let replies @ 1.. = inventory.unmarked_replies {
        found.add(
            Level::Error,
            "jsonrpc-version",
            "jsonrpc",
            format!("replies without \"jsonrpc\": \"2.0\": {replies}"),
        );
    }
    if server.was_restarted {
        found.add(
            Level::Warning,
            "exits-early",
            "server/discover",
            "the server exits on a request before `initialize`",
        );
    }
    let is_named =
        server.server_info["name"].is_string() && server.server_info["version"].is_string();
    if !(is_named || server.is_stateless() && server.server_info.is_null()) {
        found.add(
            Level::Error,
            "server-info",
            "serverInfo",
            "`serverInfo` needs a `name` and a `version`",
        );
    }
    if !server.capabilities.is_object() {
        found.add(Level::Error, "capabilities", "capabilities", "`capabilities` must be an object");
    } else if !server.declares("tools")
        && inventory.tools.complete().is_ok_and(|tools| !tools.is_empty())
    {
        found.add(
            Level::Error,
            "capabilities",
            "capabilities",
            "tools are served, but the `tools` capability is not declared",
        );
    }
}

fn identifiers(kind: Kind, items: &[Value], found: &mut Findings) {
    let mut seen = HashSet::new();
    for (index, item) in items.iter().enumerate() {
        let path = format!("{}/{index}", kind.key());
        match item[kind.identifier()].as_str() {
            None => found.add(
                Level::Error,
                "identifier",
                &path,
                format!("`{}` is missing or no string", kind.identifier()),
            ),
            Some(id) if !seen.insert(id) => {
                found.add(Level::Warning, "duplicate", &path, format!("`{id}` is listed twice"))
            }
            Some(_) if !item["name"].is_string() => {
                found.add(Level::Error, "identifier", &path, "`name` is missing or no string")
            }
            Some(_) => {}
        }
    }
}

fn tool(tool: &Value, is_stateless: bool, found: &mut Findings) {
    let Some(name) = tool["name"].as_str() else { return };
    let at = |field: &str| format!("tools/{name}/{field}");
    if !(1..=128).contains(&name.len())
        || !name.chars().all(|c| c.is_ascii_alphanumeric() || "_-.".contains(c))
    {
        found.add(
            Level::Warning,
            "tool-name",
            &at("name"),
            "a name should be 1 to 128 of A-Z a-z 0-9 _ - .",
        );
    }
    if tool["inputSchema"]["type"] != "object" {
        found.add(
            Level::Error,
            "input-schema",
            &at("inputSchema"),
            "it must be a schema with \"type\": \"object\"",
        );
    }
    if !is_stateless && !tool["outputSchema"].is_null() && tool["outputSchema"]["type"] != "object"
    {
        found.add(
            Level::Warning,
            "output-schema",
            &at("outputSchema"),
            "before revision 2026-07-28 it must be of type object",
        );
    }
    for field in ["inputSchema", "outputSchema"] {
        Walk { root: &tool[field], nodes: 0, found }.document(&at(field));
    }
    for (key, value) in tool["annotations"].as_object().into_iter().flatten() {
        let path = at(&format!("annotations/{key}"));
        match key.as_str() {
            "readOnlyHint" | "destructiveHint" | "idempotentHint" | "openWorldHint"
                if !value.is_boolean() =>
            {
                found.add(Level::Error, "annotations", &path, "a hint must be true or false");
            }
            "readOnlyHint" | "destructiveHint" | "idempotentHint" | "openWorldHint" | "title" => {}
            _ => found.add(
                Level::Warning,
                "annotations",
                &path,
                "not an annotation; is a schema in the wrong place?",
            ),
        }
    }
    if let Err(fault) = mirror::parameter_headers(tool, &Value::Null) {
        found.add(Level::Error, "header-marking", &at("inputSchema"), fault);
    }
}

/// A pass over one schema. References are checked, never followed or fetched.
struct Walk<'a> {
    root: &'a Value,
    nodes: usize,
    found: &'a mut Findings,
}

impl Walk<'_> {
    fn document(mut self, path: &str) {
        if let Some(dialect) = self.root["$schema"]
            .as_str()
            .filter(|uri| !DIALECTS.iter().any(|known| uri.contains(known)))
        {
            self.found.add(
                Level::Warning,
                "schema-dialect",
                path,
                format!("the dialect `{dialect}` is not supported"),
            );
        }
        if self.schema(self.root, path, 0).is_none() {
            let limits = format!(
                "checked only to {MOST_SCHEMA_DEPTH} levels and {MOST_SCHEMA_NODES} subschemas"
            );
            self.found.add(Level::Warning, "schema-size", path, limits);
        }
    }

    /// `None` when a limit stopped the walk.
    fn schema(&mut self, schema: &Value, path: &str, depth: usize) -> Option<()> {
        self.nodes += 1;
        if depth > MOST_SCHEMA_DEPTH || self.nodes > MOST_SCHEMA_NODES {
            return None;
        }
        for (keyword, content) in schema.as_object().into_iter().flatten() {
            let path = format!("{path}/{keyword}");
            match (keyword.as_str(), content) {
                ("$ref", Value::String(reference)) => self.reference(reference, &path),
                (
                    "properties" | "patternProperties" | "$defs" | "definitions",
                    Value::Object(named),
                ) => {
                    for (name, inner) in named {
                        let path = format!("{path}/{name}");
                        if inner.is_boolean() {
                            let advice = "valid, but not portable: some clients drop the list \
                                unless a schema is an object";
                            self.found.add(Level::Warning, "boolean-schema", &path, advice);
                        }
                        self.schema(inner, &path, depth + 1)?;
                    }
                }
                ("anyOf" | "oneOf" | "allOf" | "prefixItems" | "items", Value::Array(branches)) => {
                    for (index, inner) in branches.iter().enumerate() {
                        self.schema(inner, &format!("{path}/{index}"), depth + 1)?;
                    }
                }
                (
                    "items" | "additionalProperties" | "contains" | "not" | "if" | "then" | "else",
                    _,
                ) => {
                    self.schema(content, &path, depth + 1)?;
                }
                _ => {}
            }
        }
        Some(())
    }

    fn reference(&mut self, reference: &str, path: &str) {
        match reference.strip_prefix('#') {
            None => self.found.add(
                Level::Warning,
                "schema-reference",
                path,
                "clients do not fetch an outside reference",
            ),
            Some(pointer) if pointer.starts_with('/') => {
                let pointer = percent_encoding::percent_decode_str(pointer).decode_utf8_lossy();
                if self.root.pointer(&pointer).is_none() {
                    self.found.add(
                        Level::Error,
                        "schema-reference",
                        path,
                        format!("`{reference}` points at nothing"),
                    );
                }
            }
            Some(_) => {}
        }
    }
}
