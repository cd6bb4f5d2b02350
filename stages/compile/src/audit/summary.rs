//! The audit's findings in sentences.

use mcp_passport_model::EffectKind;
use mcp_passport_model::text::count;
use mcp_passport_store::snapshot::Manifest;

use super::blocks::{Block, Span, sentence};
use super::changes::BREAKING;
use super::clones::WITH_CLONE;
use super::risks::{self, ALL_EFFECTS_KNOWN, HIGH_FINDING, HINT_CONTRADICTED, NOT_CHECKED};
use super::servers::{NO_SERVERS, NOT_READ, POISONED, STARTS, WHOLE};
use super::tally::Base;
use super::{Audit, Tally, method, render};

impl Audit {
    pub(super) fn summary(&self, manifest: &Manifest) -> Vec<Block> {
        let packages = |label| {
            self.linked(Tally::Total, label, count(self.number(Tally::Total, label), "package"))
        };
        let releases = manifest.row_counts.get("releases").copied().unwrap_or_default();
        let scope = sentence![
            format!("Dataset {} has ", manifest.dataset_version),
            self.total(Base::Packages),
            format!(
                " in {}. Reading the source of each latest release found ",
                count(releases, "release")
            ),
            self.total(Base::Servers),
            " with ",
            self.total(Base::Tools),
            ". It found no server in ",
            packages(NO_SERVERS),
            ", and could not tell the tools of ",
            packages(NOT_READ),
            ". Each link lists the packages behind its figure. ",
            Span::from(method::HEADING).to(format!("#{}", render::anchor(method::HEADING))),
            " says how far to trust them.",
        ];
        vec![Block::Heading("Summary"), Block::Text(scope), Block::List(self.findings())]
    }

    fn findings(&self) -> Vec<Vec<Span>> {
        let [_, does_not_start, start_not_known] = STARTS;
        let servers = |label| self.share(Tally::Headline, label);
        let effect = |kind| self.share(Tally::Effect, risks::in_words(kind));
        vec![
            sentence![
                self.share(Tally::Start, does_not_start),
                " can no longer start when freshly installed, because a library has moved on. \
                 Whether it starts is not known for ",
                self.share(Tally::Start, start_not_known),
                ".",
            ],
            sentence![
                "In ",
                self.share(Tally::Finding, HINT_CONTRADICTED),
                " the code contradicts a hint. A tool says that it only reads, or that it stays \
                 away from the outside world, and does otherwise.",
            ],
            sentence![
                effect(EffectKind::Network),
                " can use the network, ",
                effect(EffectKind::FileWrite),
                " can change files and ",
                effect(EffectKind::Process),
                " can start programs. These effects are lower bounds: all the code was followed in ",
                servers(ALL_EFFECTS_KNOWN),
                ".",
            ],
            sentence![
                "There is a high finding in the source of ",
                servers(HIGH_FINDING),
                ", such as a parameter that reaches a shell. Text that tries to steer the model \
                 was rated high in ",
                servers(POISONED),
                ". Both are leads to read, not proofs.",
            ],
            self.advisory_finding(),
            sentence![
                "For ",
                servers(WITH_CLONE),
                " there is a clone: another server with nearly the same code or tools.",
            ],
            self.update_finding(),
            sentence!["Every default tool is known in full for ", servers(WHOLE), "."],
        ]
    }

    fn advisory_finding(&self) -> Vec<Span> {
        let unchecked = self.number(Tally::Advisory, NOT_CHECKED);
        if unchecked == self.number(Tally::Total, Base::Servers.label()) {
            return sentence!["Advisories, the published reports of flaws, were not checked."];
        }
        let mut finding = sentence![
            "An advisory, which is a published report of a flaw, applies to the latest release of ",
            self.share(Tally::Headline, risks::WITH_ADVISORY),
            ".",
        ];
        if unchecked > 0 {
            let rest = self.share(Tally::Advisory, NOT_CHECKED);
            finding.extend(sentence![" Advisories were not checked for ", rest, "."]);
        }
        finding
    }

    fn update_finding(&self) -> Vec<Span> {
        if self.number(Tally::Total, Base::Updates.label()) == 0 {
            return sentence!["No package has two releases to compare."];
        }
        sentence![
            "Of ",
            self.total(Base::Updates),
            " from one release to the next, ",
            self.share(Tally::Drift, BREAKING),
            " made a change that can break a caller.",
        ]
    }
}
