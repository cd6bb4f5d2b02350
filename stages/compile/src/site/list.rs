//! The pieces that search reads: the rows, the terms and the facets of the listed packages.

use std::collections::BTreeMap;
use std::fmt::Write;

use anyhow::Result;
use mcp_passport_model::Json;
use mcp_passport_store::{Layout, Shelf, Slot};
use serde_json::json;

use super::page::Listing;
use super::{Draft, FACETS, fnv};

const ROWS_PER_PIECE: usize = 100;
const TERM_BUFFER_BYTES: usize = 32 << 10;

pub struct List {
    packages: usize,
    rows: Vec<String>,
    /// For each facet, its labels and each package's position among them as a character.
    facets: [(Vec<String>, String); FACETS.len()],
    prominence: String,
    /// For each piece of terms, lines of term, package and weight: those on the shelf, and those in
    /// hand.
    terms: Vec<(Vec<Slot>, String)>,
    shelf: Shelf,
}

fn code(number: usize) -> char {
    char::from_u32(48 + number as u32).unwrap_or('0')
}

impl List {
    pub fn new(layout: &Layout) -> Result<Self> {
        let (packages, rows, facets, prominence) = Default::default();
        let (terms, shelf) = (vec![Default::default(); 256], Shelf::new(&layout.work())?);
        Ok(Self { packages, rows, facets, prominence, terms, shelf })
    }

    pub fn add(&mut self, draft: &Draft, listing: &Listing, has_page: bool) -> Result<()> {
        for ((labels, codes), value) in self.facets.iter_mut().zip(&listing.facets) {
            let position = labels.iter().position(|label| label == value).unwrap_or(labels.len());
            labels.extend((position == labels.len()).then(|| value.clone()));
            codes.push(code(position));
        }
        self.prominence.push(code(listing.prominence));
        for (term, weight) in &listing.terms {
            let start = term.char_indices().nth(2).map_or(&**term, |(end, _)| &term[..end]);
            let (shelved, lines) = &mut self.terms[usize::from(fnv(start) as u8)];
            writeln!(lines, "{term} {}", self.packages * 16 + usize::from(*weight))?;
            if lines.len() >= TERM_BUFFER_BYTES {
                shelved.push(self.shelf.put_bytes(std::mem::take(lines).as_bytes())?);
            }
        }
        self.rows.push(format!("[{},{has_page}]", listing.row));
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
        let mut term_pieces = Vec::new();
        for (piece, (shelved, rest)) in std::mem::take(&mut self.terms).into_iter().enumerate() {
            let earlier = shelved.into_iter().map(|slot| self.shelf.get_bytes(slot));
            let lines = String::from_utf8(earlier.collect::<Result<Vec<_>>>()?.concat())? + &rest;
            let mut postings: BTreeMap<&str, Vec<u64>> = BTreeMap::new();
            for (term, posting) in lines.lines().filter_map(|line| line.split_once(' ')) {
                postings.entry(term).or_default().push(posting.parse()?);
            }
            if !postings.is_empty() {
                let text = serde_json::to_string(&Vec::from_iter(postings))?;
                draft.write_piece(&format!("terms/{piece:02x}"), &text)?;
                term_pieces.push(format!("{piece:02x}"));
            }
        }
        let facets = FACETS.iter().zip(&self.facets).map(
            |(name, (labels, codes))| json!({ "name": name, "labels": labels, "codes": codes }),
        );
        let meta = json!({
            "version": dataset_version,
            "rowsPerPiece": ROWS_PER_PIECE,
            "termPieces": term_pieces,
            "prominence": self.prominence,
            "facets": facets.collect::<Json>(),
            "leftOut": left_out,
        });
        draft.write_piece("meta", &meta.to_string())
    }
}
