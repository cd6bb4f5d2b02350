//! What a release lists when it is started with other settings than the default ones.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::{Release, Tool};

/// The paths of the gaps that an unfinished search for switches leaves: on the tools, and on the
/// prompts, resources and instructions.
const CONDITIONAL_TOOLS: &str = "/conditionalTools";
const CONDITIONAL_EXTRAS: &str = "/conditionalExtras";

/// Default tools that are not listed while a guard holds.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Removal {
    pub guard: String,
    pub tools: Vec<String>,
}

impl Release {
    /// Whether it may list a tool that is not recorded, by default or under other settings.
    pub fn may_hide_tools(&self) -> bool {
        !self.knows("/tools") || !self.knows(CONDITIONAL_TOOLS)
    }

    /// Whether all is recorded that other settings than the default ones can bring.
    pub fn knows_switches(&self) -> bool {
        self.knows(CONDITIONAL_TOOLS) && self.knows(CONDITIONAL_EXTRAS)
    }

    /// How many tools it has, by default or behind a switch. Each name counts once.
    pub fn tool_count(&self) -> usize {
        BTreeSet::from_iter(self.tool_summaries().map(|(name, ..)| name)).len()
    }

    /// The release as a server that lists `observed` seems to have been started: with one
    /// definition of each tool that a switch alters, and without the tools that a switch has
    /// removed. Its toolset hashes stay those of the default tools.
    pub fn as_started(&self, observed: &Release) -> Cow<'_, Release> {
        let seen: BTreeMap<&str, &Tool> =
            observed.tools.iter().map(|tool| (tool.name(), tool)).collect();
        let removed: BTreeSet<&str> = (self.server.removals.iter())
            .filter(|removal| removal.tools.iter().all(|name| !seen.contains_key(name.as_str())))
            .flat_map(|removal| removal.tools.iter().map(String::as_str))
            .collect();
        let closest = self.closest_definitions(&seen);
        let is_kept = |(at, (name, ..)): (usize, (&str, _, _, _))| {
            !removed.contains(name) && closest.get(name).is_none_or(|closest| *closest == at)
        };
        let kept: Vec<bool> = self.tool_summaries().enumerate().map(is_kept).collect();
        if !kept.contains(&false) {
            return Cow::Borrowed(self);
        }
        let mut release = self.clone();
        let mut kept = kept.into_iter();
        release.tools.retain(|_| kept.next() == Some(true));
        release.tool_refs.retain(|_| kept.next() == Some(true));
        Cow::Owned(release)
    }

    /// For each observed tool that has a definition behind a switch, the position of the definition
    /// that it is most like. One with a gap fits too much, so it comes last.
    fn closest_definitions<'a>(&'a self, seen: &BTreeMap<&str, &Tool>) -> BTreeMap<&'a str, usize> {
        let switched: BTreeSet<&str> = (self.tool_summaries())
            .filter(|(.., finding)| finding.conditional.is_some())
            .map(|(name, ..)| name)
            .collect();
        let mut best = BTreeMap::new();
        for (at, (name, canonical, contract, finding)) in self.tool_summaries().enumerate() {
            let Some(tool) = seen.get(name).filter(|_| switched.contains(name)) else { continue };
            let whole = self.tools.get(at);
            let is_default = finding.conditional.is_none();
            let fit = [
                is_default || finding.gaps.is_empty(),
                whole.is_some_and(|own| own.definition == tool.definition),
                contract.is_some() && contract == tool.contract_hash.as_deref(),
                whole.is_some_and(|own| own.description_hash == tool.description_hash),
                canonical == tool.canonical_hash,
                is_default,
            ];
            let entry = best.entry(name).or_insert((fit, at));
            if fit > entry.0 {
                *entry = (fit, at);
            }
        }
        best.into_iter().map(|(name, (_, at))| (name, at)).collect()
    }
}
