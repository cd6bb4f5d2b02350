//! What the audit says, in order.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use mcp_passport_model::text::count;
use mcp_passport_store::snapshot::Manifest;

use super::render::{Block, percent};
use super::{Audit, Tally};

const MAX_ROWS: usize = 15;
const REGISTRIES: [&str; 8] =
    ["npm", "pypi", "cargo", "golang", "maven", "nuget", "docker", "github"];

impl Audit {
    pub(super) fn blocks(&self, manifest: &Manifest) -> Vec<Block> {
        let rows = |table: &str| manifest.row_counts.get(table).copied().unwrap_or_default();
        let overview = format!(
            "Dataset {}: {} in {}, with {}. A server is a package whose latest release lists tools, or is known to list none. \
             Figures are over latest releases and default tools, except under Drift.",
            manifest.dataset_version,
            count(self.packages, "package"),
            count(rows("releases"), "release"),
            count(rows("tools"), "distinct tool definition"),
        );
        let coverage = format!(
            "The whole toolset is known for {} of {} ({}). Of the {} found, {} ({}) are complete.",
            self.hashed_servers,
            count(self.servers, "server"),
            percent(self.hashed_servers, self.servers),
            count(self.tools, "tool"),
            self.complete_tools,
            percent(self.complete_tools, self.tools),
        );
        let sizes = format!(
            "Among servers whose whole toolset is known, the median has {} and costs about {}. \
             Tokens are the o200k_base count of each tool's name, description and input schema.",
            count(median(&self.tool_counts), "tool"),
            count(median(&self.token_counts), "token"),
        );
        let secrets = format!(
            "{} of {} read a variable that is named like a credential while starting.",
            self.servers_with_secrets,
            count(self.servers, "server")
        );
        let of_definitions = [
Block::Text(overview),
            Block::Heading("Servers"),
            self.ranked("By registry", Tally::Ecosystem, self.servers),
            self.ranked("By programming language", Tally::Language, self.servers),
            self.ranked("By SDK", Tally::Sdk, self.servers),
            self.ranked("By human language", Tally::Script, self.servers),
            self.ranked("By transport offered", Tally::Transport, self.servers),
            Block::Heading("Coverage"),
            Block::Text(coverage),
            self.ranked("Packages by outcome", Tally::Outcome, self.packages),
            self.ranked("Packages by what blocks the rest", Tally::Blocker, self.packages),
            Block::Heading("Tools"),
            Block::Text(sizes),
            histogram("Servers by number of tools", &self.tool_counts, &[0, 5, 10, 20, 40, 100]),
            histogram("Servers by token cost", &self.token_counts, &[500, 2_000, 10_000, 50_000]),
            self.ranked("Complete tools by hint stated", Tally::Hint, self.complete_tools),
            Block::Heading("Report cards"),
            self.ranked("Servers by grade", Tally::Grade, self.servers),
            Block::Text("A poisoning finding is a pattern in a server's text: a lead to read, not a verdict.".into()),
            self.ranked("Servers by poisoning finding", Tally::Poisoning, self.servers),
            Block::Table {
                title: "The first findings of high risk",
                columns: &["Package", "Release", "Item", "Rule", "Evidence"],
                rows: self.poisoned.clone(),
            },
            ];
        let rest = [
            Block::Heading("Secrets"),
            Block::Text(secrets),
            self.ranked("Servers by variable", Tally::Secret, self.servers),
            Block::Heading("Drift"),
            Block::Text(format!(
                "{} have an earlier release to compare with.",
                count(self.release_pairs, "release")
            )),
            self.ranked("Releases by what they changed", Tally::Drift, self.release_pairs),
            self.ranked("Releases by flag for review", Tally::Flag, rows("releases")),
            self.severe_changes(),
            Block::Heading("Identical toolsets"),
            self.identical_toolsets(),
            Block::Heading("Sources"),
            self.ranked("Packages by source", Tally::Source, self.packages),
            Block::Text(self.sources_not_covered()),
        ];
        of_definitions.into_iter().chain(self.risk_blocks()).chain(rest).collect()
    }

    pub(super) fn ranked(&self, title: &'static str, tally: Tally, total: u64) -> Block {
        let mut bars: Vec<_> =
            self.tallies.get(&tally).cloned().unwrap_or_default().into_iter().collect();
        bars.sort_by_key(|(_, number)| Reverse(*number));
        let omitted = bars.len().saturating_sub(MAX_ROWS);
        bars.truncate(MAX_ROWS);
        Block::Chart { title, bars, total, omitted }
    }

    fn severe_changes(&self) -> Block {
        let row = |(Reverse((severity, date)), cells): &super::SevereChange| {
            [severity.to_string(), date.map(|date| date.date()).unwrap_or_default()]
                .into_iter()
                .chain(cells.clone())
                .collect()
        };
        let columns = &["Severity", "Date", "Package", "Release", "Change", "Flags"];
        Block::Table {
            title: "The most severe changes, newest first",
            columns,
            rows: self.severe_changes.iter().map(row).collect(),
        }
    }

    fn identical_toolsets(&self) -> Block {
        let mut shared: Vec<_> =
            self.toolsets.values().filter(|(packages, ..)| *packages > 1).collect();
        shared.sort_by_key(|(packages, size, names)| (Reverse((*packages, *size)), names));
        let row = |(packages, size, names): &(u64, usize, Vec<String>)| {
            let more = if *packages > names.len() as u64 { ", …" } else { "" };
            vec![packages.to_string(), size.to_string(), names.join(", ") + more]
        };
        let rows = shared.into_iter().take(MAX_ROWS).map(row).collect();
        Block::Table {
            title: "One toolset under several names",
            columns: &["Packages", "Tools", "Names"],
            rows,
        }
    }

    fn sources_not_covered(&self) -> String {
        let listed = self.tallies.get(&Tally::Source).cloned().unwrap_or_default();
        // Sources are named after their ecosystem or, like `go` and `dockerhub`, share the start of
        // its name.
        let is_covered = |registry: &&str| {
            listed.keys().any(|source| source.starts_with(registry) || registry.starts_with(source))
        };
        let missing: Vec<_> =
            REGISTRIES.into_iter().filter(|registry| !is_covered(registry)).collect();
        if missing.is_empty() {
            return "Every supported registry listed packages for this dataset.".into();
        }
        format!(
            "Not covered: no package here was listed by {}. The figures above say nothing of those registries as a whole.",
            missing.join(", ")
        )
    }
}

fn median(counts: &BTreeMap<u64, u64>) -> u64 {
    let middle = counts.values().sum::<u64>().saturating_sub(1) / 2;
    let mut seen = 0;
    counts
        .iter()
        .find_map(|(value, number)| {
            seen += number;
            (seen > middle).then_some(*value)
        })
        .unwrap_or_default()
}

/// One bar up to each bound, and one beyond the last.
fn histogram(title: &'static str, counts: &BTreeMap<u64, u64>, bounds: &[u64]) -> Block {
    let starts = [0].into_iter().chain(bounds.iter().map(|bound| bound + 1));
    let bar = |(start, end): (u64, u64)| {
        let label = match end {
            u64::MAX => format!("{start} or more"),
            end if end == start => end.to_string(),
            end => format!("{start} to {end}"),
        };
        (label, counts.range(start..=end).map(|(_, number)| number).sum())
    };
    let bars = starts.zip(bounds.iter().copied().chain([u64::MAX])).map(bar).collect();
    Block::Chart { title, bars, total: counts.values().sum(), omitted: 0 }
}
