//! What the audit says, in order. All the shares of one section have one base.

use std::collections::BTreeMap;

use mcp_passport_model::text::count;
use mcp_passport_store::snapshot::Manifest;

use super::blocks::{Block, sentence};
use super::risks::{ADVISORIES, KNOWLEDGE, WITH_CREDENTIAL};
use super::servers::{DEFINITIONS, GRADES, SIZES, STARTS, TOKENS, hint_labels, ranges};
use super::{Audit, Tally, changes, clones};

impl Audit {
    pub(super) fn blocks(&self, manifest: &Manifest, families: Block) -> Vec<Block> {
        let sections = [
            self.summary(manifest),
            self.servers(),
            self.effects(),
            self.flaws(),
            self.descriptions(),
            self.clones(families),
            self.tools(),
            self.updates(),
            self.coverage(),
            self.method(),
        ];
        sections.into_iter().flatten().collect()
    }

    fn servers(&self) -> Vec<Block> {
        let mut text =
            "A server is a package whose latest release lists tools, or is known to list \
                        none."
                .to_owned();
        if let Some((tools, tokens)) = median(&self.tool_counts).zip(median(&self.token_counts)) {
            let (tools, tokens) = (count(tools, "tool"), count(tokens, "token"));
            text += &format!(" Where all tools are known, the medians are {tools} and {tokens}.");
        }
        vec![
            Block::Heading("Servers"),
            Block::text(text),
            self.ordered(
                Tally::Start,
                STARTS,
                "A fresh install takes the newest libraries that the package allows. The page of a \
                 server that does not start names the older library that it needs.",
            ),
            self.ranked(
                Tally::Transport,
                "How a client talks to it: over standard input (stdio) or HTTP. A server may offer \
                 several.",
            ),
            self.ordered(Tally::Size, ranges(&SIZES), "Those that it lists by default."),
            self.ordered(
                Tally::Tokens,
                ranges(&TOKENS),
                "What its tools' names, descriptions and parameters take of a model's context, in \
                 o200k_base tokens.",
            ),
            self.ranked(Tally::Registry, ""),
            self.ranked(Tally::Language, ""),
            self.ranked(Tally::Sdk, "The library with which it speaks MCP."),
            self.ranked(Tally::Script, "Judged by the writing system of its tools' descriptions."),
        ]
    }

    fn effects(&self) -> Vec<Block> {
        vec![
            Block::Heading("Effects"),
            Block::Text(sentence![
                "An effect is something that a server's code can do to the world outside it, on \
                 some path. Code that was not followed may do more. A credential is read by ",
                self.share(Tally::Headline, WITH_CREDENTIAL),
                ".",
            ]),
            self.ranked(Tally::Effect, "In any tool or at start-up. A server may have several."),
            self.ranked(Tally::Startup, "On installing or starting it, before any tool is called."),
            self.ranked(
                Tally::Host,
                "At the default settings. A star stands for an unknown piece.",
            ),
            self.ranked(
                Tally::Secret,
                "An environment variable that is named like a key or token.",
            ),
        ]
    }

    fn flaws(&self) -> Vec<Block> {
        vec![
            Block::Heading("Flaws"),
            self.ranked(
                Tally::Finding,
                "A finding is a lead to read, not a proof. In an injection, a parameter reaches a \
                 shell, SQL or code unchecked. In path traversal it is part of a file's path, and \
                 in request forgery it decides a host. In secret exfiltration a credential goes \
                 to another service's host.",
            ),
            self.ordered(
                Tally::Advisory,
                ADVISORIES,
                "An advisory is a published report of a flaw in the package itself. Its \
                 dependencies are not looked up.",
            ),
            Block::Table {
                title: "The first servers with a high finding in the source",
                note: "",
                columns: vec!["Package", "Where", "Rule", "Finding"],
                rows: self.flawed.clone(),
            },
        ]
    }

    fn descriptions(&self) -> Vec<Block> {
        vec![
            Block::Heading("Descriptions"),
            self.ordered(
                Tally::Grade,
                GRADES,
                "A grade measures how well the tools are described to a model, not whether they \
                 are safe or work. A server is graded only if all its default tools are known.",
            ),
            self.ranked(
                Tally::Poisoning,
                "Poisoning is text in a definition that tries to steer the model against its user. \
                 A finding is a pattern in the text, with its risk: a lead to read, not a verdict.",
            ),
            Block::Table {
                title: "The first servers with a poisoning finding of high risk",
                note: "",
                columns: vec!["Package", "Item", "Rule", "Evidence"],
                rows: self.poisoned.clone(),
            },
        ]
    }

    fn clones(&self, families: Block) -> Vec<Block> {
        let note = "Clones share about 60% or more of their code, or of their tools' words. A clone \
                    may be a fork, a filled-in template, or one server in two registries. That \
                    does not tell which came first.";
        vec![Block::Heading("Clones"), self.ordered(Tally::Clone, clones::KINDS, note), families]
    }

    fn tools(&self) -> Vec<Block> {
        vec![
            Block::Heading("Tools"),
            Block::text("These figures count tools. A link lists the servers that have them."),
            self.ordered(
                Tally::Hint,
                hint_labels(),
                "A hint is a tool's own word on whether it only reads, may destroy data, can be \
                 repeated safely (idempotent) or deals with the outside world. Without one, a \
                 client must assume the worst.",
            ),
            self.ranked(Tally::ToolEffect, "A tool may have several."),
            self.ordered(
                Tally::Definition,
                DEFINITIONS,
                "A definition is a tool's name, description and parameters.",
            ),
            self.ordered(
                Tally::Knowledge,
                KNOWLEDGE,
                "They are all known when all the code that a call can reach was followed.",
            ),
        ]
    }

    fn updates(&self) -> Vec<Block> {
        vec![
            Block::Heading("Updates"),
            Block::text(
                "An update is a release, compared with the one before it. A link lists the packages \
                 that made such an update.",
            ),
            self.ordered(
                Tally::Drift,
                changes::OUTCOMES,
                "A breaking change can fail a call that worked, as when a parameter goes. An \
                 additive one offers more. A textual one only rewords. An internal one is in the \
                 code, effects or dependencies.",
            ),
            self.ranked(
                Tally::Flag,
                "A flag marks a change that a reviewer should read, such as a description that \
                 gains instructions, a stated hint that flips, or a new host. An update may have \
                 several.",
            ),
            self.worst.table(),
        ]
    }

    fn coverage(&self) -> Vec<Block> {
        vec![
            Block::Heading("Coverage"),
            Block::text("These figures count every package of the catalog, server or not."),
            self.ranked(
                Tally::Outcome,
                "Complete: every default tool is known in full. Partial: some of it is not. Failed: \
                 it may be a server, but the analysis did not reach its tools. Remote only and \
                 binary only: it has no source to read.",
            ),
            self.ranked(
                Tally::Blocker,
                "Why a possible server's tools are not all known. There may be several reasons.",
            ),
            self.ranked(Tally::Source, "Where the package was found. It may be in several."),
        ]
    }
}

fn median(counts: &BTreeMap<u64, u64>) -> Option<u64> {
    let middle = counts.values().sum::<u64>().saturating_sub(1) / 2;
    let mut seen = 0;
    counts.iter().find_map(|(value, number)| {
        seen += number;
        (seen > middle).then_some(*value)
    })
}
