//! The screens about this machine's configs.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::Result;
use mcp_passport_model::text::{count, excerpt};
use mcp_passport_workstation::{CLIENTS, Discovery, lock};

use super::screen::{Action, Item, Screen};
use crate::scan::{Lookup, Places, Plan, Scan, report};

fn discover(client: Option<&str>) -> Result<Discovery> {
    let places = Places::of_client(client);
    places.search(true)?.run(&places.machine()?)
}

pub fn status() -> String {
    let found = match discover(None) {
        Ok(found) => found,
        Err(error) => return format!("Servers   unknown: {error}"),
    };
    let mut by_client = BTreeMap::new();
    found
        .entries
        .iter()
        .for_each(|entry| *by_client.entry(entry.client.as_str()).or_insert(0) += 1);
    let clients =
        Vec::from_iter(by_client.iter().map(|(client, servers)| format!("{client} {servers}")))
            .join(", ");
    let problems = match found.problems.len() {
        0 => String::new(),
        number => format!("; {}, which a scan names", count(number, "problem")),
    };
    let lock = lock::nearest(Path::new("."))
        .and_then(|file| Some(file.file_name()?.to_string_lossy().into_owned()));
    format!(
        "Servers   {} in {}{problems}\nClients   {}\nLock      {}",
        found.entries.len(),
        count(found.files.len(), "config"),
        if clients.is_empty() { "none with a server".into() } else { excerpt(&clients, 62) },
        lock.map_or("none; `mcp-passport pin` writes one".into(), |name| format!(
            "{name}; `scan --probe-live` checks it"
        )),
    )
}

/// Every client, those with servers first.
pub fn clients() -> Result<Screen> {
    let mut clients = CLIENTS
        .iter()
        .map(|client| Ok((client.id, discover(Some(client.id))?)))
        .collect::<Result<Vec<_>>>()?;
    clients.sort_by_key(|(id, found)| (found.entries.is_empty() && found.problems.is_empty(), *id));
    let item = |(id, found): &(&str, Discovery)| {
        let problems = if found.problems.is_empty() {
            String::new()
        } else {
            format!(", {}", count(found.problems.len(), "problem"))
        };
        let files = if found.files.is_empty() {
            "No config was read.".into()
        } else {
            excerpt(&found.files.join(", "), 140)
        };
        Item::new(
            format!("{id:<18}{}{problems}", count(found.entries.len(), "server")),
            files,
            Action::Scan(Some((*id).into())),
        )
    };
    Ok(Screen::list(
        "Clients",
        "Choose the client to scan.".into(),
        clients.iter().map(item).collect(),
    ))
}

pub fn scan(client: Option<&str>, catalog: Option<PathBuf>) -> Result<Screen> {
    let scan = Scan::run(
        &Places::of_client(client),
        &Plan { user_files: true, lookup: Lookup { catalog, fetch: false }, ..Plan::default() },
    )?;
    let summary =
        format!("{}, {} not checked", count(scan.findings.len(), "finding"), scan.holes().len());
    let mut items =
        vec![Item::page(format!("Report: {summary}"), "Report", report::outcome(&scan))];
    items.extend(scan.servers.iter().map(|server| {
        let [id, _, runs, tools, grade, _] = report::row(server);
        let label =
            format!("{:<28} {:<28} {tools:<14} {grade}", excerpt(&id, 27), excerpt(&runs, 27));
        Item::page(label, id, report::detailed(server))
    }));
    Ok(Screen::list(
        format!("Scan of {}", client.unwrap_or("all clients")),
        report::totals(&scan),
        items,
    ))
}
