//! The pieces that search reads: the rows, the terms and the filters of the listed packages.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use anyhow::Result;
use mcp_passport_catalog::search::{self, FILTERS, Filter, RANKING, Terms, is_whole_word};
use mcp_passport_model::text::excerpt;
use mcp_passport_model::{Json, Passport, Release};
use mcp_passport_store::{Layout, Shelf, Slot};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use serde_bytes::Bytes;
use serde_json::json;

use super::{Draft, fnv};

const ROWS_PER_PIECE: usize = 100;
const TERM_PIECES: usize = 256;
const TERM_BUFFER_BYTES: usize = 32 << 10;
/// Of a filter whose values packages bring, the most common ones are offered.
const MOST_CHOICES: usize = 300;
/// A package's prominence is the character this far above it.
const FIRST_CODE: u32 = 48;
/// What these take beyond their text. Most postings take half of it.
const BYTES_PER_ROW: usize = 16;
const BYTES_PER_TERM: usize = 12;
const BYTES_PER_POSTING: usize = 8;
const VOCABULARY_WORDS: usize = 1 << 19;

/// One package in the list.
#[derive(Serialize, Deserialize)]
pub struct Item {
    /// What its result shows, as JSON.
    row: String,
    prominence: u16,
    /// Each as a [`Term`]. Every run walks them all, and so makes no text of each.
    #[serde(with = "serde_bytes")]
    terms: Vec<u8>,
    facets: Vec<(String, String)>,
}

/// A term's text and its weight.
type Term<'a> = (&'a [u8], u8);

impl Item {
    pub fn new(passport: &Passport, latest: &Release, terms: &Terms) -> Self {
        let facets = search::facets(passport);
        let values = |name: &str| {
            let own = facets.iter().filter(|(filter, _)| *filter == name);
            Json::from_iter(own.map(|(_, value)| value.as_str()))
        };
        let tools = latest.default_tools().count();
        let row = json!({
            "name": passport.package_name,
            "purl": passport.purl,
            "version": latest.version,
            "status": latest.status,
            "description": excerpt(passport.info.description.as_deref().unwrap_or_default(), 160),
            "tools": tools,
            "switched": latest.tool_count().saturating_sub(tools),
            "withdrawn": latest.info.withdrawn.is_some(),
            "grade": latest.report_card.as_ref().and_then(|card| card.grade),
            "effects": values("effect"),
            "findings": values("finding"),
            "advisories": values("advisory"),
            "starts": values("starts")[0],
        });
        Self {
            row: row.to_string(),
            prominence: search::prominence(passport),
            terms: terms
                .iter()
                .flat_map(|term| postcard::to_stdvec(term).unwrap_or_default())
                .collect(),
            facets: facets.into_iter().map(|(filter, value)| (filter.into(), value)).collect(),
        }
    }

    fn terms(&self) -> impl Iterator<Item = Term<'_>> {
        let mut rest = &self.terms[..];
        std::iter::from_fn(move || {
            let term;
            (term, rest) = postcard::take_from_bytes(rest).ok()?;
            Some(term)
        })
    }

    /// What it adds to the site, but for the text of its terms.
    pub fn bytes(&self) -> usize {
        json!(self.row).to_string().len() + BYTES_PER_ROW + self.terms().count() * BYTES_PER_POSTING
    }
}

/// The terms seen so far, as one bit for each hash, so that memory does not follow the dataset.
pub struct Vocabulary(Vec<u64>);

impl Default for Vocabulary {
    fn default() -> Self {
        Self(vec![0; VOCABULARY_WORDS])
    }
}

impl Vocabulary {
    /// Tells how many bytes the item's new terms take, in `terms/` and in `words/`.
    pub fn add(&mut self, item: &Item) -> usize {
        let is_new = |(term, _): &Term| {
            let hash = fnv(term);
            let word = &mut self.0[(hash / 64) as usize % VOCABULARY_WORDS];
            std::mem::replace(word, *word | 1 << (hash % 64)) != *word
        };
        item.terms().filter(is_new).map(|(term, _)| 2 * term.len() + BYTES_PER_TERM).sum()
    }
}

pub struct List {
    packages: usize,
    rows: Vec<String>,
    /// How many packages have each value of each filter.
    counts: BTreeMap<(String, String), usize>,
    prominence: String,
    /// For each piece, its postings as term, package and weight: those on the shelf, and those in
    /// hand.
    postings: Vec<(Vec<Slot>, Vec<u8>)>,
    shelf: Shelf,
}

impl List {
    pub fn new(layout: &Layout) -> Result<Self> {
        let (packages, rows, counts, prominence) = Default::default();
        let postings = vec![Default::default(); TERM_PIECES];
        Ok(Self {
            packages,
            rows,
            counts,
            prominence,
            postings,
            shelf: Shelf::new(&layout.work())?,
        })
    }

    pub fn add(&mut self, draft: &Draft, item: &Item, has_page: bool) -> Result<()> {
        item.facets.iter().for_each(|facet| *self.counts.entry(facet.clone()).or_default() += 1);
        self.prominence.extend(char::from_u32(FIRST_CODE + u32::from(item.prominence)));
        for (term, weight) in item.terms() {
            let (shelved, in_hand) = &mut self.postings[fnv(term) as usize % TERM_PIECES];
            postcard::to_io(&(Bytes::new(term), self.packages, weight), &mut *in_hand)?;
            if in_hand.len() >= TERM_BUFFER_BYTES {
                shelved.push(self.shelf.put_bytes(&std::mem::take(in_hand))?);
            }
        }
        self.rows.push(format!("[{},{has_page}]", item.row));
        self.packages += 1;
        if self.rows.len() == ROWS_PER_PIECE { self.write_rows(draft) } else { Ok(()) }
    }

    fn write_rows(&mut self, draft: &Draft) -> Result<()> {
        let name = format!("rows/{}", self.packages.saturating_sub(1) / ROWS_PER_PIECE);
        draft.write_piece(&name, &format!("[{}]", std::mem::take(&mut self.rows).join(",")))
    }

    /// `left_out` packages are not listed.
    pub fn finish(mut self, draft: &Draft, dataset_version: &str, left_out: usize) -> Result<()> {
        if !self.rows.is_empty() {
            self.write_rows(draft)?;
        }
        let pieces = self.write_terms(draft)?;
        let meta = json!({
            "version": dataset_version,
            "rowsPerPiece": ROWS_PER_PIECE,
            "pieces": pieces,
            "prominence": self.prominence,
            "rules": serde_json::from_str::<Json>(RANKING)?,
            "filters": Json::from_iter(FILTERS.iter().map(|filter| self.describe(filter))),
            "leftOut": left_out,
        });
        draft.write_piece("meta", &meta.to_string())
    }

    /// Returns the names of the pieces that it wrote.
    fn write_terms(&mut self, draft: &Draft) -> Result<Vec<String>> {
        let mut names = Vec::new();
        let mut write =
            |name: String, data: String| draft.write_piece(&name, &data).map(|()| names.push(name));
        let mut words_by_length: BTreeMap<usize, String> = BTreeMap::new();
        for (piece, (shelved, in_hand)) in
            std::mem::take(&mut self.postings).into_iter().enumerate()
        {
            let earlier = shelved.into_iter().map(|slot| self.shelf.get_bytes(slot));
            let bytes = earlier.chain([Ok(in_hand)]).collect::<Result<Vec<_>>>()?.concat();
            let terms = by_term(&bytes)?;
            for (term, _) in terms.iter().filter(|(term, it)| it.is_whole_word && term.is_ascii()) {
                words_by_length.entry(term.len()).or_default().extend([term, " "]);
            }
            if !terms.is_empty() {
                let lists = Vec::from_iter(terms.iter().map(|(term, it)| (term, &it.numbers)));
                write(format!("terms/{piece:02x}"), serde_json::to_string(&lists)?)?;
            }
        }
        for (length, words) in words_by_length {
            write(format!("words/{length}"), json!(words).to_string())?;
        }
        Ok(names)
    }

    /// With the values that packages have, and how many have each.
    fn describe(&self, Filter { name, label, help, values }: &Filter) -> Json {
        let own = self.counts.iter().filter(|((filter, _), _)| filter == name);
        let mut choices = Vec::from_iter(own.map(|((_, value), count)| (value, *count)));
        let is_cut = choices.len() > MOST_CHOICES;
        let place = |value: &str| values.split(' ').position(|known| known == value);
        choices.sort_by_key(|(value, count)| (place(value), Reverse(*count)));
        choices.truncate(MOST_CHOICES);
        json!({ "name": name, "label": label, "help": help, "choices": choices, "isCut": is_cut })
    }
}

#[derive(Default)]
struct Postings {
    /// For each package: 256 times its distance from the one before, and its weight.
    numbers: Vec<usize>,
    last_package: usize,
    is_whole_word: bool,
}

fn by_term(mut bytes: &[u8]) -> Result<BTreeMap<&str, Postings>> {
    let mut terms: FxHashMap<&[u8], Postings> = FxHashMap::default();
    while !bytes.is_empty() {
        let ((term, package, weight), rest): ((&[u8], usize, u8), _) =
            postcard::take_from_bytes(bytes)?;
        let postings = terms.entry(term).or_default();
        postings.numbers.push((package - postings.last_package) * 256 + usize::from(weight));
        postings.last_package = package;
        postings.is_whole_word |= is_whole_word(weight);
        bytes = rest;
    }
    terms.into_iter().map(|(term, postings)| Ok((str::from_utf8(term)?, postings))).collect()
}
