//! The web catalog: a fixed page, and the data that it loads in pieces.
//!
//! Each piece is a script that hands one JSON text to `receive`, so the site also works when opened
//! from disk.
//!
//! | Piece | Content |
//! |---|---|
//! | `meta` | The rules of ranking, the filters, and each package's prominence |
//! | `rows/N` | The result rows of 100 packages |
//! | `terms/XX` | For each search term whose hash ends in XX, its packages and weights |
//! | `words/N` | The whole words of N letters, which a typing error is corrected to |
//! | `servers/XX/HASH` | One package and its latest release, by the hash of its purl |
//! | `servers/XX/HASH-N` | The N-th stretch of its releases, newest first |
//! | `figures/HASH` | The rows behind the figures of one of the audit's charts |
//! | `clones/N` | The clones of some packages |

pub mod address;
mod budget;
mod changes;
pub mod grader;
mod groups;
mod list;
mod page;
mod release;
mod risks;

use std::collections::{BTreeMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use mcp_passport_store::{Layout, Shelf, ShortDigest, Slot, durable};
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::blocks::Blocks;
use crate::reports;
use crate::similar::Similar;
use budget::{Cost, Level};
pub use groups::Figure;
use list::{List, Vocabulary};
pub use page::{Listing, Pages, render};

macro_rules! site_files {
    ($($name:literal),* $(,)?) => { &[$(($name, include_str!(concat!("../../site/", $name)))),*] };
}

const TITLE: &str = "<title>MCP passports</title>";
const FOLDER: &str = "catalog";
const META_START: &str = "receive(\"meta\", ";
/// The page comes first.
const FILES: &[(&str, &str)] = site_files![
    "index.html",
    "style.css",
    "search.css",
    "server.css",
    "common.js",
    "ranking.js",
    "result.js",
    "filters.js",
    "search.js",
    "figure.js",
    "parts.js",
    "effects.js",
    "schema.js",
    "summary.js",
    "tools.js",
    "review.js",
    "changes.js",
    "releases.js",
    "install.js",
    "server.js",
    "app.js",
];
/// What a file takes beyond its content, in the archive that is uploaded.
const BYTES_PER_FILE: usize = 1024;
const FRONT_PAGE: &str = "<!doctype html><meta charset=\"utf-8\"><title>MCP passports</title>\
    <meta http-equiv=\"refresh\" content=\"0; url=catalog/index.html\"><a href=\"catalog/index.html\">The catalog</a>\n";

/// The pages that are on disk: by the hash of each purl, their digest and their number.
#[derive(Default, Serialize, Deserialize)]
pub struct Written(BTreeMap<u64, (ShortDigest, usize)>);

/// The packages, until all are known and the budget can be shared out.
pub struct Site {
    layout: Layout,
    shelf: Shelf,
    costs: Vec<Cost>,
    vocabulary: Vocabulary,
    /// Each listing, with the block that has its pages and its position there.
    listings: Vec<(Slot, ShortDigest, usize)>,
}

/// The files that replace the last site's. Dropped unpublished, they are removed.
pub struct Draft {
    layout: Layout,
    folder: PathBuf,
    written: Written,
}

/// FNV-1a, which the page computes too.
fn fnv(text: impl AsRef<[u8]>) -> u64 {
    let mix = |hash: u64, byte: &u8| (hash ^ u64::from(*byte)).wrapping_mul(0x100_0000_01b3);
    text.as_ref().iter().fold(0xcbf2_9ce4_8422_2325, mix)
}

fn server_piece(purl: &str, number: usize) -> String {
    numbered_piece(fnv(purl), number)
}

fn numbered_piece(hash: u64, number: usize) -> String {
    let first = format!("servers/{:02x}/{hash:016x}", hash as u8);
    if number == 0 { first } else { format!("{first}-{number}") }
}

/// The data is text for `JSON.parse`, since in a script's own object literal a key named
/// `__proto__` would act.
fn script(name: &str, data: &str) -> String {
    format!("receive({}, {});\n", json!(name), json!(data))
}

impl Site {
    pub fn new(layout: &Layout) -> Result<Self> {
        let shelf = Shelf::new(&layout.work())?;
        let (costs, vocabulary, listings) = Default::default();
        Ok(Self { layout: layout.clone(), shelf, costs, vocabulary, listings })
    }

    pub fn add(&mut self, listing: Listing, block: ShortDigest, position: usize) -> Result<()> {
        let mut cost = listing.cost;
        cost.bytes[0] += self.vocabulary.add(&listing.item);
        self.costs.push(cost);
        let slot = self.shelf.put_bytes(&postcard::to_stdvec(&listing)?)?;
        self.listings.push((slot, block, position));
        Ok(())
    }

    /// Writes the list, and those pages that are not on disk already.
    pub fn draft(
        mut self,
        blocks: &Blocks,
        on_disk: Option<&Written>,
        megabytes: u64,
        dataset_version: &str,
        figures: &[Figure],
        similar: &Similar,
    ) -> Result<Draft> {
        let folder = self.layout.reports().join(".catalog");
        durable::remove_folder(&folder)?;
        let mut draft = Draft { layout: self.layout.clone(), folder, written: Written::default() };
        let mut list = List::new(&self.layout)?;
        let clones = groups::clone_pieces(similar);
        let at_most = groups::figure_pieces(figures, Some);
        let bytes = |(name, data): &(String, String)| script(name, data).len() + BYTES_PER_FILE;
        let reserved = clones.iter().chain(&at_most).map(bytes).sum::<usize>() as u64;
        let budget = megabytes.saturating_mul(1_000_000).saturating_sub(reserved);
        let levels = budget::levels(&self.costs, budget);
        let listed = Vec::from_iter((0..levels.len()).filter(|at| levels[*at] > Level::Nothing));
        let figures = groups::figure_pieces(figures, |package| listed.binary_search(&package).ok());
        clones.iter().chain(&figures).try_for_each(|(name, data)| draft.write_piece(name, data))?;
        let left_out = levels.len() - listed.len();
        let mut in_hand = (None, Vec::new());
        for ((slot, block, position), level) in self.listings.into_iter().zip(levels) {
            if level == Level::Nothing {
                continue;
            }
            let listing: Listing = postcard::from_bytes(&self.shelf.get_bytes(slot)?)?;
            list.add(&draft, &listing.item, level > Level::Listed)?;
            let pieces = match level {
                Level::Nothing | Level::Listed => continue,
                Level::LatestRelease => 1,
                Level::History => 1 + listing.history_pieces,
            };
            let (hash, pages) = (fnv(&listing.purl), (listing.digest, pieces));
            draft.written.0.insert(hash, pages);
            if on_disk.is_some_and(|on_disk| on_disk.0.get(&hash) == Some(&pages)) {
                continue;
            }
            if in_hand.0 != Some(block) {
                in_hand = (Some(block), blocks.pages(block)?);
            }
            let text = in_hand.1[position].text()?;
            for (number, script) in text.split_inclusive('\n').take(pieces).enumerate() {
                draft.write(&format!("data/{}.js", numbered_piece(hash, number)), script)?;
            }
        }
        list.finish(&draft, dataset_version, left_out)?;
        draft.write_page(dataset_version, clones.len())?;
        Ok(draft)
    }
}

impl Draft {
    fn write_page(&self, dataset_version: &str, clone_pieces: usize) -> Result<()> {
        let link = format!("<a href=\"../{}\">Grade a tool list</a>", address::GRADER);
        let link = if grader::is_present(&self.layout) { &link } else { "" };
        for (name, text) in FILES {
            let text = text.replace("DATASET_VERSION", dataset_version);
            let text = text.replace("CLONE_PIECES", &clone_pieces.to_string());
            self.write(name, &text.replace("<!-- grader -->", link))?;
        }
        Ok(())
    }

    fn write_piece(&self, name: &str, data: &str) -> Result<()> {
        self.write(&format!("data/{name}.js"), &script(name, data))
    }

    fn write(&self, name: &str, text: &str) -> Result<()> {
        let path = self.folder.join(name);
        let in_new_folder = |_| {
            fs::create_dir_all(path.parent().unwrap_or(&self.folder))
                .and_then(|()| fs::write(&path, text))
        };
        fs::write(&path, text)
            .or_else(in_new_folder)
            .with_context(|| format!("cannot write {}", path.display()))
    }

    pub fn publish(mut self) -> Result<Written> {
        let reports = self.layout.reports();
        let folder = reports.join(FOLDER);
        if let Some(path) = in_the_way(&folder) {
            reports::note_kept(&path);
            return Ok(Written::default());
        }
        let pages = self.written.0.iter();
        let kept =
            pages.flat_map(|(hash, (_, pieces))| (0..*pieces).map(|it| numbered_piece(*hash, it)));
        remove_pieces(&folder.join("data"), "", &kept.collect());
        durable::move_into(&self.folder, &folder)?;
        reports::write(&reports.join("index.html"), FRONT_PAGE, TITLE)?;
        Ok(std::mem::take(&mut self.written))
    }
}

impl Drop for Draft {
    fn drop(&mut self) {
        _ = fs::remove_dir_all(&self.folder);
    }
}

/// Another's file that the site would replace.
fn in_the_way(folder: &Path) -> Option<PathBuf> {
    if folder.exists() && !folder.is_dir() {
        return Some(folder.into());
    }
    let (&(page, page_text), others) = FILES.split_first()?;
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
    let others = others.iter().map(|(name, text)| (folder.join(name), text));
    others
        .filter(|(path, text)| !is_our_site && !reports::is_ours(path, text, text))
        .map(|(path, _)| path)
        .next()
}

/// Removes the last site's pieces but for those `kept`, and the folders that this leaves empty.
fn remove_pieces(folder: &Path, prefix: &str, kept: &HashSet<String>) {
    let is_number =
        |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_hexdigit());
    let mut has_removed = false;
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let name = format!("{prefix}{}", entry.file_name().to_string_lossy());
        let piece = name.strip_suffix(".js").filter(|piece| !kept.contains(*piece));
        if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            remove_pieces(&entry.path(), &format!("{name}/"), kept);
        } else if let Some(("rows" | "terms" | "words" | "servers" | "figures" | "clones", numbers)) =
            piece.and_then(|piece| piece.split_once('/'))
            && numbers.split(['/', '-']).all(is_number)
        {
            has_removed |= fs::remove_file(entry.path()).is_ok();
        }
    }
    if has_removed {
        _ = fs::remove_dir(folder);
    }
}
