//! How the audit's figures come about, and how accurate they are.

use super::blocks::{Block, Span};
use super::{Audit, Tally};
use crate::documents::ACCURACY;

pub const HEADING: &str = "Method and accuracy";
const REGISTRIES: [&str; 8] =
    ["npm", "pypi", "cargo", "golang", "maven", "nuget", "docker", "github"];

impl Audit {
    pub(super) fn method(&self) -> Vec<Block> {
        let tables = || ACCURACY.split("\n\n").filter(|table| table.starts_with("| Servers"));
        let mut blocks = vec![
            Block::Heading(HEADING),
            Block::text(
                "No server was run. An evaluator reads each release's source, follows its start-up, \
                 asks it for its tools and follows a call of each. What it cannot work out is \
                 recorded as not known, and is never counted as absent. A passport that was \
                 imported from another tool counts as a server that is known in part.",
            ),
            Block::text(
                "Figures are about each package's latest release, except under Updates. Tools are \
                 those that a server lists with its default settings. A server's effects and \
                 findings also cover the tools that other settings bring. The packages are not a \
                 random sample, and each counts once, however much it is used.",
            ),
            Block::text(self.sources_not_covered()),
            Block::text(
                "The tables below compare the evaluator's tool lists with those of running servers. \
                 They were measured on a fixed set of servers, not on this dataset, and say \
                 nothing of effects or findings.",
            ),
        ];
        blocks.extend(tables().last().map(|table| {
            let note = "Named: true tools that were found by name. Exact: true tools whose \
                        definition is right. Whole: servers with every tool exact. Claimed: true \
                        tools given as known in full. False: such claims that were wrong.";
            accuracy("Accuracy on servers that were chosen before any was analysed", note, table)
        }));
        blocks.extend(tables().next().map(|table| {
            let note = "The evaluator was developed on these, so they flatter it.";
            accuracy("Accuracy on the servers used in development", note, table)
        }));
        blocks
    }

    fn sources_not_covered(&self) -> String {
        let sources = || self.tallies.get(&Tally::Source).into_iter().flat_map(|it| it.keys());
        // Sources are named after their ecosystem or, like `go` and `dockerhub`, share the start of
        // its name.
        let is_covered = |registry: &&str| {
            sources().any(|source| source.starts_with(registry) || registry.starts_with(source))
        };
        let missing = Vec::from_iter(REGISTRIES.into_iter().filter(|it| !is_covered(it)));
        if missing.is_empty() {
            return "Every supported registry listed packages for this dataset.".into();
        }
        format!(
            "Not covered: no package here was listed by {}. The figures say nothing of those \
             registries as a whole.",
            missing.join(", ")
        )
    }
}

/// `table` is Markdown with no markup in its cells.
fn accuracy(title: &'static str, note: &'static str, table: &'static str) -> Block {
    let mut lines = table.lines().map(|line| line.trim_matches('|').split('|').map(str::trim));
    let columns = lines.next().into_iter().flatten().collect();
    let rows = lines.skip(1).map(|cells| cells.map(Span::from).collect()).collect();
    Block::Table { title, note, columns, rows }
}
