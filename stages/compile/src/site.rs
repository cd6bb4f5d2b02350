//! The web catalog: a fixed page, and the data that it loads in pieces.
//!
//! Each piece is a script that hands one JSON text to `receive`, so the site also works when opened
//! from disk.
//!
//! | Piece | Content |
//! |---|---|
//! | `meta` | Each facet's labels, and one character per package for each facet |
//! | `rows/N` | The result rows of 100 packages |
//! | `terms/XX` | For each search term whose first two characters hash to XX, its packages and weights |
//! | `servers/XX/HASH` | One package's page, by the hash of its purl |

use std::collections::{BTreeMap, HashMap};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use mcp_passport_catalog::config::{Client, Setup};
use mcp_passport_catalog::words::each_term;
use mcp_passport_model::diff::{Change, History, Kind, word_diff};
use mcp_passport_model::text::excerpt;
use mcp_passport_model::{Json, Object, Passport, Release};
use mcp_passport_store::{Layout, Shelf, Slot, durable};
use serde_json::json;

use crate::reports;

const TITLE: &str = "<title>MCP passports</title>";
const FOLDER: &str = "catalog";
const META_START: &str = "receive(\"meta\", ";
const ROWS_PER_PIECE: usize = 100;
const TERM_BUFFER_BYTES: usize = 32 << 10;
const FACETS: [&str; 4] = ["Registry", "Status", "Language", "Transport"];
const FILES: [(&str, &str); 6] = [
    ("index.html", include_str!("../site/index.html")),
    ("style.css", include_str!("../site/style.css")),
    ("common.js", include_str!("../site/common.js")),
    ("search.js", include_str!("../site/search.js")),
    ("server.js", include_str!("../site/server.js")),
    ("app.js", include_str!("../site/app.js")),
];
/// For the page that `toolkit/grader/build.sh` adds.
const GRADER_LINK: &str = r#"<a href="../grade/index.html">Grade a tool list</a>"#;
const FRONT_PAGE: &str = "<!doctype html><meta charset=\"utf-8\"><title>MCP passports</title>\
    <meta http-equiv=\"refresh\" content=\"0; url=catalog/index.html\"><a href=\"catalog/index.html\">The catalog</a>\n";

/// Built in a folder of its own, whose files replace the last site's when it is finished.
pub struct Site {
    draft: PathBuf,
    packages: usize,
    rows: Vec<Json>,
    /// For each facet, its labels and each package's position among them as a character.
    facets: [(Vec<String>, String); FACETS.len()],
    prominence: String,
    /// For each piece of terms, lines of term, package and weight: those on the shelf, and those in
    /// hand.
    terms: Vec<(Vec<Slot>, String)>,
    shelf: Shelf,
}

/// FNV-1a, which the page computes too.
fn hashed(text: &str) -> String {
    format!(
        "{:016x}",
        text.bytes().fold(0xcbf2_9ce4_8422_2325_u64, |hash, byte| (hash ^ u64::from(byte))
            .wrapping_mul(0x100_0000_01b3))
    )
}

fn code(number: usize) -> char {
    char::from_u32(48 + number as u32).unwrap_or('0')
}

impl Site {
    pub fn new(layout: &Layout) -> Result<Self> {
        let draft = layout.reports().join(".catalog");
        durable::remove_folder(&draft)?;
        let (packages, rows, facets, prominence) = Default::default();
        Ok(Self {
            draft,
            packages,
            rows,
            facets,
            prominence,
            terms: vec![Default::default(); 256],
            shelf: Shelf::new(&layout.work())?,
        })
    }

    pub fn add(&mut self, passport: &Passport, history: &History) -> Result<()> {
        let Some(latest) = passport.latest() else { return Ok(()) };
        let name = hashed(&passport.purl);
        self.write_piece(
            &format!("servers/{}/{name}", &name[14..]),
            &page(passport, latest, history),
        )?;
        let transport = latest.server.transports.first().or(latest
            .info
            .remote_endpoint
            .as_ref()
            .map(|_| &latest.transport));
        let values = [
            Some(&*passport.ecosystem),
            Some(latest.status.as_str()),
            latest.server.language.as_deref(),
            transport.map(|t| &**t),
        ];
        for ((labels, codes), value) in
            self.facets.iter_mut().zip(values.map(|value| value.unwrap_or("not known")))
        {
            let position = labels.iter().position(|label| label == value).unwrap_or(labels.len());
            labels.extend((position == labels.len()).then(|| value.to_owned()));
            codes.push(code(position));
        }
        let use_rank = passport.info.downloads.and_then(u64::checked_ilog2).unwrap_or(0) as usize;
        self.prominence.push(code(if latest.tools.is_empty() { 0 } else { 1 + use_rank }));
        self.add_terms(passport, latest)?;
        let description = excerpt(passport.info.description.as_deref().unwrap_or_default(), 160);
        let tools = latest.default_tools().count();
        self.rows.push(json!([
            passport.package_name,
            passport.purl,
            latest.version,
            latest.status,
            tools,
            description
        ]));
        self.packages += 1;
        if self.rows.len() == ROWS_PER_PIECE { self.write_rows() } else { Ok(()) }
    }

    fn add_terms(&mut self, passport: &Passport, latest: &Release) -> Result<()> {
        let mut weights: BTreeMap<String, u8> = BTreeMap::new();
        let mut add = |text: &str, weight: u8| {
            each_term(text, |term| *weights.entry(term.into()).or_default() |= weight)
        };
        add(&passport.package_name, 8);
        passport
            .info
            .keywords
            .iter()
            .chain(&passport.info.description)
            .for_each(|text| add(text, 2));
        latest.tools.iter().for_each(|tool| add(tool.name(), 1));
        for (term, weight) in weights {
            let start: String = term.chars().take(2).collect();
            let (shelved, lines) =
                &mut self.terms[usize::from_str_radix(&hashed(&start)[14..], 16)?];
            *lines += &format!("{term} {}\n", self.packages * 16 + usize::from(weight));
            if lines.len() >= TERM_BUFFER_BYTES {
                shelved.push(self.shelf.put_bytes(std::mem::take(lines).as_bytes())?);
            }
        }
        Ok(())
    }

    fn write_rows(&mut self) -> Result<()> {
        let rows = std::mem::take(&mut self.rows);
        self.write_piece(
            &format!("rows/{}", self.packages.saturating_sub(1) / ROWS_PER_PIECE),
            &rows.into(),
        )
    }

    fn write_piece(&self, name: &str, data: &Json) -> Result<()> {
        // As text for `JSON.parse`, since in a script's own object literal a key named `__proto__`
        // would act.
        self.write(
            &format!("data/{name}.js"),
            &format!("receive({}, {});\n", json!(name), json!(data.to_string())),
        )
    }

    fn write(&self, name: &str, text: &str) -> Result<()> {
        let path = self.draft.join(name);
        let in_new_folder = |_| {
            fs::create_dir_all(path.parent().unwrap_or(&self.draft))
                .and_then(|()| fs::write(&path, text))
        };
        fs::write(&path, text)
            .or_else(in_new_folder)
            .with_context(|| format!("cannot write {}", path.display()))
    }

    pub fn finish(mut self, layout: &Layout, dataset_version: &str) -> Result<()> {
        if !self.rows.is_empty() {
            self.write_rows()?;
        }
        let mut term_pieces = Vec::new();
        for (piece, (shelved, rest)) in std::mem::take(&mut self.terms).into_iter().enumerate() {
            let earlier = shelved
                .into_iter()
                .map(|slot| self.shelf.get_bytes(slot))
                .collect::<Result<Vec<_>>>()?;
            let lines = String::from_utf8(earlier.concat())? + &rest;
            let mut postings: BTreeMap<&str, Vec<u64>> = BTreeMap::new();
            for (term, posting) in lines.lines().filter_map(|line| line.split_once(' ')) {
                postings.entry(term).or_default().push(posting.parse()?);
            }
            if !postings.is_empty() {
                self.write_piece(&format!("terms/{piece:02x}"), &json!(Vec::from_iter(postings)))?;
                term_pieces.push(format!("{piece:02x}"));
            }
        }
        let facets = FACETS.iter().zip(&self.facets).map(
            |(name, (labels, codes))| json!({ "name": name, "labels": labels, "codes": codes }),
        );
        let meta = json!({
            "version": dataset_version, "rowsPerPiece": ROWS_PER_PIECE, "termPieces": term_pieces,
            "prominence": self.prominence, "facets": facets.collect::<Json>(),
        });
        self.write_piece("meta", &meta)?;
        let grader = if layout.reports().join("grade").exists() { GRADER_LINK } else { "" };
        FILES.iter().try_for_each(|(name, text)| {
            self.write(
                name,
                &text
                    .replace("DATASET_VERSION", dataset_version)
                    .replace("<!-- grader -->", grader),
            )
        })?;
        let folder = layout.reports().join(FOLDER);
        if let Some(path) = in_the_way(&folder) {
            reports::note_kept(&path);
            return Ok(());
        }
        remove_pieces(&folder.join("data"), "");
        durable::move_into(&self.draft, &folder)?;
        reports::write(&layout.reports().join("index.html"), FRONT_PAGE, TITLE)
    }
}

/// Another's file that the site would replace.
fn in_the_way(folder: &Path) -> Option<PathBuf> {
    if folder.exists() && !folder.is_dir() {
        return Some(folder.into());
    }
    let [(page, page_text), others @ ..] = FILES;
    let page = folder.join(page);
    let meta = folder.join("data/meta.js");
    let marked = [(page, page_text, TITLE), (meta, META_START, META_START)];
    if let Some((path, ..)) =
        marked.iter().find(|(path, text, mark)| !reports::is_ours(path, text, mark))
    {
        return Some(path.clone());
    }
    // The other files have no mark. They are ours beside one that has, or if they are unchanged.
    let is_our_site = marked.iter().any(|(path, ..)| path.exists());
    let others = others.into_iter().map(|(name, text)| (folder.join(name), text));
    others
        .filter(|(path, text)| !is_our_site && !reports::is_ours(path, text, text))
        .map(|(path, _)| path)
        .next()
}

/// Removes the last site's pieces, and the folders that this leaves empty.
fn remove_pieces(folder: &Path, prefix: &str) {
    let is_number =
        |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_hexdigit());
    let mut has_removed = false;
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let name = format!("{prefix}{}", entry.file_name().to_string_lossy());
        let piece = name.strip_suffix(".js").and_then(|piece| piece.split_once('/'));
        if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            remove_pieces(&entry.path(), &format!("{name}/"));
        } else if let Some(("rows" | "terms" | "servers", numbers)) = piece
            && numbers.split('/').all(is_number)
        {
            has_removed |= fs::remove_file(entry.path()).is_ok();
        }
    }
    if has_removed {
        _ = fs::remove_dir(folder);
    }
}

impl Drop for Site {
    fn drop(&mut self) {
        _ = fs::remove_dir_all(&self.draft);
    }
}

fn page(passport: &Passport, latest: &Release, history: &History) -> Json {
    let mut positions = HashMap::new();
    let mut definitions = Vec::new();
    let mut releases = Vec::new();
    for (previous, release, diff) in history {
        let mut tool = |tool: &'_ mcp_passport_model::Tool| {
            let at =
                *positions.entry(std::sync::Arc::as_ptr(&tool.definition)).or_insert_with(|| {
                    definitions.push(tool.definition.clone());
                    definitions.len() - 1
                });
            json!({ "at": at, "finding": tool.finding })
        };
        releases.push(json!({
            "version": release.version, "date": release.info.release_date, "withdrawn": release.info.withdrawn,
            "status": release.status, "reason": release.status_reason, "hash": release.toolset_contract_hash,
            "instructions": release.server.instructions, "variables": release.required_env_vars, "card": release.report_card,
            "tools": release.tools.iter().map(&mut tool).collect::<Json>(),
            "toolCount": release.tool_count(), "removals": release.server.removals,
            "mayHideTools": release.status.has_lists() && release.may_hide_tools(),
            "prompts": release.prompts.iter().map(|item| json!([item.name, item.description])).collect::<Json>(),
            "resources": release.resources.iter().map(|item| json!([item.uri_template, item.description])).collect::<Json>(),
            "previous": previous.map(|previous| &previous.version),
            "changes": diff.changes.iter().map(change).collect::<Json>(), "notCompared": diff.not_compared,
        }));
    }
    let setup = Setup::new(passport, latest).ok();
    let configs = setup.iter().flat_map(|setup| {
        Client::all().filter_map(|client| Some((client.id(), setup.text(client).ok()?.into())))
    });
    json!({
        "name": passport.package_name, "purl": passport.purl, "info": passport.info, "latest": latest.version,
        "definitions": definitions.iter().map(|definition| &**definition).collect::<Vec<_>>(),
        "releases": releases, "configs": configs.collect::<Object>(),
    })
}

fn change(change: &Change) -> Json {
    let is_summary = matches!(change.kind, Kind::Added | Kind::Removed)
        && !change.flags.iter().any(|flag| flag.is_about_text());
    let [old, new] = [&change.old, &change.new].map(|value| {
        match if is_summary { &value["description"] } else { value } {
            Json::Null => String::new(),
            Json::String(text) => text.clone(),
            value => value.to_string(),
        }
    });
    json!({ "headline": change.headline(), "severity": change.severity, "class": change.class, "flags": change.flags, "words": word_diff(&old, &new) })
}
