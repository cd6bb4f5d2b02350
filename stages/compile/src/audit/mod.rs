//! The ecosystem audit: figures gathered a package at a time, then written as Markdown and as one
//! HTML page. Each figure knows its packages, so the catalog lists exactly those that were counted.

mod blocks;
mod changes;
mod clones;
mod method;
mod render;
mod risks;
mod sections;
mod servers;
mod summary;
mod tally;

use std::collections::{BTreeMap, BTreeSet, HashMap};

use anyhow::Result;
use mcp_passport_model::Passport;
use mcp_passport_model::diff::History;
use mcp_passport_store::snapshot::Manifest;
use mcp_passport_store::{Layout, ShortDigest};
use serde::{Deserialize, Serialize};

use crate::reports;
use crate::similar::Similar;
use crate::site::{Figure, grader};
use blocks::{Block, Link, Span};
use changes::Worst;
use tally::{Count, Tally};

const MARKDOWN: &str = "ecosystem-audit.md";
const HTML: &str = "ecosystem-audit.html";
const MOST_ROWS: usize = 15;

/// A package is named by its position in the dataset.
#[derive(Default, Serialize, Deserialize)]
pub struct Audit {
    packages: usize,
    tallies: BTreeMap<Tally, BTreeMap<String, Count>>,
    /// Of the servers whose whole toolset is known: how many have each number of tools, and of
    /// tokens.
    tool_counts: BTreeMap<u64, u64>,
    token_counts: BTreeMap<u64, u64>,
    /// The first few findings of high risk, in descriptions and in the source.
    poisoned: Vec<Vec<Span>>,
    flawed: Vec<Vec<Span>>,
    worst: Worst,
    /// The packages that have each toolset.
    toolsets: HashMap<ShortDigest, Vec<usize>>,
}

/// The finished audit.
pub struct Report {
    blocks: Vec<Block>,
    /// Those that it links to.
    pub figures: Vec<Figure>,
}

impl Audit {
    pub fn add(&mut self, passport: &Passport, history: &History) {
        self.add_package(passport);
        self.add_history(passport, history);
        self.packages += 1;
    }

    /// Takes in the figures of the packages that come next.
    pub fn join(&mut self, later: Self) {
        fn add_up(totals: &mut BTreeMap<u64, u64>, counts: BTreeMap<u64, u64>) {
            counts.into_iter().for_each(|(key, count)| *totals.entry(key).or_default() += count);
        }
        let Self {
            packages,
            tallies,
            tool_counts,
            token_counts,
            poisoned,
            flawed,
            worst,
            toolsets,
        } = later;
        let first = self.packages;
        for (tally, counts) in tallies {
            let totals = self.tallies.entry(tally).or_default();
            for (label, count) in counts {
                totals.entry(label).or_default().join(count, first);
            }
        }
        add_up(&mut self.tool_counts, tool_counts);
        add_up(&mut self.token_counts, token_counts);
        for (rows, more) in [(&mut self.poisoned, poisoned), (&mut self.flawed, flawed)] {
            rows.extend(more);
            rows.truncate(MOST_ROWS);
        }
        self.worst.join(worst);
        for (hash, packages) in toolsets {
            self.toolsets.entry(hash).or_default().extend(packages.iter().map(|it| first + it));
        }
        self.packages += packages;
    }

    pub fn into_report(mut self, manifest: &Manifest, similar: &Similar) -> Report {
        let families = self.add_clones(similar);
        let blocks = self.blocks(manifest, families);
        let linked = blocks.iter().flat_map(Block::spans).filter_map(|span| match &span.link {
            Some(Link::Figure(tally, label)) => Some((*tally, label)),
            _ => None,
        });
        let figure = |(tally, label): (Tally, &String)| Figure {
            chart: tally.key(),
            label: label.clone(),
            title: tally.title(),
            packages: self.tallies[&tally][label].packages().collect(),
        };
        let figures = BTreeSet::from_iter(linked).into_iter().map(figure).collect();
        Report { blocks, figures }
    }
}

impl Report {
    pub fn write(&self, layout: &Layout) -> Result<()> {
        let write =
            |name, text: String| reports::write(&layout.reports().join(name), &text, render::TITLE);
        write(MARKDOWN, render::markdown(&self.blocks))?;
        write(HTML, render::html(&self.blocks, grader::is_present(layout)))
    }
}
