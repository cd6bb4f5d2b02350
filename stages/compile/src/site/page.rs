//! One package's share of the site: its pages, and its entry in the list.

use std::collections::HashMap;
use std::sync::Arc;

use anyhow::Result;
use mcp_passport_catalog::config::{Client, Setup};
use mcp_passport_catalog::search::Terms;
use mcp_passport_model::diff::{Diff, History};
use mcp_passport_model::{Finding, Json, Object, Passport, Release, Status, Tool};
use mcp_passport_store::ShortDigest;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::budget::Cost;
use super::list::Item;
use super::{BYTES_PER_FILE, release, script, server_piece};

/// A history is cut into pieces of about this size.
const HISTORY_BYTES: usize = 256 << 10;

#[derive(Serialize, Deserialize)]
pub struct Listing {
    pub(super) purl: String,
    pub(super) item: Item,
    pub(super) cost: Cost,
    pub(super) history_pieces: usize,
    /// Of its pages.
    pub(super) digest: ShortDigest,
}

/// The script of the latest release and then those of the history, a line each, compressed.
#[derive(Serialize, Deserialize)]
pub struct Pages(#[serde(with = "serde_bytes")] Vec<u8>);

impl Pages {
    pub(super) fn text(&self) -> Result<String> {
        Ok(String::from_utf8(zstd::decode_all(&*self.0)?)?)
    }
}

pub fn render(passport: &Passport, history: &History, terms: &Terms) -> Result<(Listing, Pages)> {
    let unknown = Release::default();
    let latest = passport.latest().unwrap_or(&unknown);
    let scripts = scripts(passport, latest, history);
    let text = scripts.concat();
    let Passport { purl, info, .. } = passport;
    let item = Item::new(passport, latest, terms);
    let file_bytes = |scripts: &[String]| scripts.iter().map(|it| it.len() + BYTES_PER_FILE).sum();
    let cost = Cost {
        is_server: latest.status != Status::NotAServer,
        has_tools: !latest.tools.is_empty(),
        // A star stands for about twenty downloads a month.
        usage: info.downloads.max(info.stars.map(|stars| stars.saturating_mul(20))).unwrap_or(0),
        bytes: [item.bytes(), file_bytes(&scripts[..1]), file_bytes(&scripts[1..])],
    };
    let listing = Listing {
        purl: purl.clone(),
        item,
        cost,
        history_pieces: scripts.len() - 1,
        digest: ShortDigest::of(&text),
    };
    Ok((listing, Pages(zstd::bulk::compress(text.as_bytes(), 1)?)))
}

/// Releases, and the definitions that they add to those of the package's first piece.
#[derive(Clone, Default)]
struct Piece<'a> {
    positions: HashMap<*const Json, usize>,
    definitions: Vec<String>,
    releases: Vec<String>,
    versions: Vec<&'a str>,
    bytes: usize,
}

impl<'a> Piece<'a> {
    fn add(&mut self, passport: &Passport, entry: &(Option<&Release>, &'a Release, Diff)) {
        let (_, release, _) = *entry;
        let tools = release.tools.iter().map(|tool| self.tool(tool)).collect();
        let text = release::shown(passport, entry, tools).to_string();
        self.bytes += text.len();
        self.releases.push(text);
        self.versions.push(&release.version);
    }

    fn tool(&mut self, tool: &Tool) -> Json {
        let next = self.positions.len();
        let at = *self.positions.entry(Arc::as_ptr(&tool.definition)).or_insert(next);
        if at == next {
            let text = tool.definition.to_string();
            self.bytes += text.len();
            self.definitions.push(text);
        }
        let Finding { complete, conditional, gaps, evidence } = &tool.finding;
        json!({
            "at": at,
            "isComplete": complete,
            "isConfirmed": evidence.is_strong(),
            "guard": conditional,
            "gaps": release::gaps(gaps),
        })
    }

    /// The keys of a JSON object.
    fn members(&self) -> String {
        let (definitions, releases) = (self.definitions.join(","), self.releases.join(","));
        format!(r#""definitions":[{definitions}],"releases":[{releases}]"#)
    }
}

fn scripts(passport: &Passport, latest: &Release, history: &History) -> Vec<String> {
    let mut first = Piece::default();
    history
        .iter()
        .filter(|entry| std::ptr::eq(entry.1, latest))
        .for_each(|entry| first.add(passport, entry));
    let fresh = Piece { positions: first.positions.clone(), ..Piece::default() };
    let mut scripts = vec![String::new()];
    let mut versions = Vec::new();
    let mut entries = history.iter().filter(|_| history.len() > 1).peekable();
    while entries.peek().is_some() {
        let mut piece = fresh.clone();
        while let Some(entry) = entries.next_if(|_| piece.bytes < HISTORY_BYTES) {
            piece.add(passport, entry);
        }
        let name = server_piece(&passport.purl, scripts.len());
        scripts.push(script(&name, &format!("{{{}}}", piece.members())));
        versions.push(piece.versions);
    }
    let setup = Setup::new(passport, latest).ok();
    let configs = setup.iter().flat_map(|setup| {
        Client::all().filter_map(|client| Some((client.id(), setup.text(client).ok()?.into())))
    });
    let about = json!({
        "name": passport.package_name,
        "purl": passport.purl,
        "info": passport.info,
        "latest": latest.version,
        "configs": configs.collect::<Object>(),
        "history": versions,
    });
    let whole = format!("{{{},{}", first.members(), &about.to_string()[1..]);
    scripts[0] = script(&server_piece(&passport.purl, 0), &whole);
    scripts
}
