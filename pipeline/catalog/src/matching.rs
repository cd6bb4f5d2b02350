//! Which release a tool list or a hash belongs to.

use std::collections::{BTreeSet, HashMap};

use anyhow::{Result, ensure};
use mcp_passport_model::diff::{self, Change};
use mcp_passport_model::{Passport, Release, Tool, docstring, hash};
use serde::Serialize;

use crate::Catalog;
use crate::index::Space;
use crate::words::query_terms;

pub const DEFAULT_THRESHOLD: f64 = 0.65;
/// How many packages are read in full for one question.
const MAX_PACKAGES: usize = 24;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub enum Layer {
    /// The default tools are the same.
    #[serde(rename = "LAYER_1_EXACT")]
    Exact,
    /// The tools are alike.
    #[serde(rename = "LAYER_2_TOPOLOGY")]
    Topology,
    /// It took the prompts and resources to reach the threshold.
    #[serde(rename = "LAYER_3_CAPABILITY")]
    Capability,
    #[default]
    #[serde(rename = "NONE")]
    None,
}

#[derive(Clone, Copy, Debug)]
pub struct MatchOptions<'a> {
    /// Part of a package's name. It chooses among equals, and never outranks a better match.
    pub server_hint: Option<&'a str>,
    pub threshold: f64,
}

impl Default for MatchOptions<'_> {
    fn default() -> Self {
        Self { server_hint: None, threshold: DEFAULT_THRESHOLD }
    }
}

/// A package that fits as well as any.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Candidate {
    pub package_name: String,
    pub purl: String,
    /// Its releases that fit equally, newest first.
    pub versions: Vec<String>,
    /// For a hash of one tool, that tool.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tool: Option<String>,
}

/// mcp-fingerprints' result, with the ties and the differences added.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Match {
    pub matched: bool,
    /// Absent when several packages tie.
    pub package_name: Option<String>,
    pub purl: Option<String>,
    /// Absent when several releases tie.
    pub matched_version: Option<String>,
    pub confidence_score: f64,
    pub match_layer: Layer,
    pub layer1_exact_match: bool,
    pub layer2_topology_score: f64,
    pub layer3_capability_score: f64,
    pub matched_tool_count: usize,
    pub total_observed_tools: usize,
    pub unmatched_observed_tools: Vec<String>,
    pub missing_expected_tools: Vec<String>,
    /// The key of the hash that was found, such as `toolset_contract_hash`.
    pub matched_by: Option<&'static str>,
    /// The best fits, also when they are below the threshold.
    pub candidates: Vec<Candidate>,
    /// More packages may tie than `candidates` holds.
    pub candidates_truncated: bool,
    /// From the first candidate's newest fitting release to what was observed.
    pub differences: Vec<Change>,
}

/// How well one release fits.
#[derive(Clone, Copy, Default, PartialEq, PartialOrd)]
struct Fit {
    confidence: f64,
    matched_by: Option<&'static str>,
    topology: f64,
    capability: f64,
}

impl Catalog {
    /// Identifies what a server listed; make `observed` with `Release::live`.
    pub fn match_listing(&self, observed: &Release, options: MatchOptions) -> Result<Match> {
        let mut result = Match {
            total_observed_tools: observed.tools.len(),
            unmatched_observed_tools: observed
                .tools
                .iter()
                .map(|tool| tool.name().to_owned())
                .collect(),
            ..Match::default()
        };
        let (passports, truncated) = self.load(self.shortlist(observed)?, options)?;
        let fits: Vec<Vec<_>> = passports
            .iter()
            .map(|p| p.versions.iter().map(|release| fit(observed, release)).collect())
            .collect();
        let Some(&best) = fits
            .iter()
            .flatten()
            .filter(|fit| fit.confidence > 0.0)
            .reduce(|a, b| if b > a { b } else { a })
        else {
            return Ok(result);
        };
        let equals = passports.iter().zip(&fits).filter_map(|(passport, fits)| {
            let releases = passport
                .versions
                .iter()
                .zip(fits)
                .filter(|(_, fit)| fit.confidence == best.confidence);
            candidate(passport, releases.map(|(release, _)| release), None)
        });
        result.set_candidates(
            equals.collect(),
            truncated,
            best.confidence >= options.threshold,
            options,
        );

        let first = &result.candidates[0];
        let passport = passports.iter().find(|passport| {
            passport.purl == first.purl && passport.release(&first.versions[0]).is_some()
        });
        let known = passport
            .and_then(|passport| passport.release(&first.versions[0]))
            .map(|release| release.as_started(observed).into_owned())
            .unwrap_or_default();
        let has = |release: &Release, name: &str| {
            release.tool_summaries().any(|(other, ..)| other == name)
        };
        result.unmatched_observed_tools.retain(|name| !has(&known, name));
        result.missing_expected_tools = (known.tool_summaries())
            .filter(|(name, .., finding)| finding.conditional.is_none() && !has(observed, name))
            .map(|(name, ..)| name.to_owned())
            .collect();
        let is_exact = best.matched_by.is_some();
        Ok(Match {
            confidence_score: best.confidence,
            match_layer: match result.matched {
                false => Layer::None,
                true if is_exact => Layer::Exact,
                true if best.topology >= options.threshold => Layer::Topology,
                true => Layer::Capability,
            },
            layer1_exact_match: is_exact,
            layer2_topology_score: best.topology,
            layer3_capability_score: best.capability,
            matched_tool_count: observed.tools.len() - result.unmatched_observed_tools.len(),
            matched_by: best.matched_by,
            differences: diff::releases(&known, observed).changes,
            ..result
        })
    }

    /// Finds a hash of any kind: of a toolset, a tool, a description or an archive. `sha256:` may
    /// be left off.
    pub fn match_hash(&self, text: &str, options: MatchOptions) -> Result<Match> {
        let wanted =
            format!("sha256:{}", text.trim().to_ascii_lowercase().trim_start_matches("sha256:"));
        ensure!(
            hash::is_well_formed(&wanted),
            "{text:?} is not a hash: expected sha256: and 64 hex digits"
        );
        let packages = self
            .postings(Space::Hash, &wanted)?
            .into_iter()
            .map(|posting| (1.0, posting.package()));
        let (passports, truncated) = self.load(packages.collect(), options)?;
        let mut result = Match::default();
        let mut candidates = Vec::new();
        for passport in &passports {
            let holders: Vec<_> = passport
                .versions
                .iter()
                .filter_map(|release| Some((release, place_of(&wanted, release)?)))
                .collect();
            let place = holders.first().map(|(_, place)| *place);
            result.matched_by = result.matched_by.or(place.map(|(key, _)| key));
            candidates.extend(candidate(
                passport,
                holders.iter().map(|(release, _)| *release),
                place.and_then(|(_, tool)| tool),
            ));
        }
        if !candidates.is_empty() {
            result.set_candidates(candidates, truncated, true, options);
            result.confidence_score = 1.0;
            result.match_layer = Layer::Exact;
            result.layer1_exact_match = true;
        }
        Ok(result)
    }

    /// Packages worth reading, each with a rough score: those with the same contract, else those
    /// with most in common.
    fn shortlist(&self, observed: &Release) -> Result<Vec<(f64, usize)>> {
        let holders = |space, text: &str| {
            Ok::<_, anyhow::Error>(self.postings(space, text)?.into_iter().map(|p| p.package()))
        };
        let mut exact = BTreeSet::new();
        if let Some(contract) = &observed.toolset_contract_hash {
            exact.extend(holders(Space::Hash, contract)?);
        }
        if !exact.is_empty() {
            return Ok(exact.into_iter().map(|package| (1.0, package)).collect());
        }
        let mut shared: HashMap<usize, f64> = HashMap::new();
        for tool in &observed.tools {
            let hashes = [&tool.canonical_hash]
                .into_iter()
                .chain(&tool.contract_hash)
                .chain(&tool.description_hash);
            for (space, text) in hashes
                .map(|hash| (Space::Hash, hash.as_str()))
                .chain([(Space::ToolName, tool.name())])
            {
                let worth = if matches!(space, Space::ToolName) { 3.0 } else { 1.0 };
                holders(space, text)?
                    .for_each(|package| *shared.entry(package).or_default() += worth);
            }
        }
        for (package, score) in &mut shared {
            *score /= (observed.tools.len() + usize::from(self.slots[*package].tools)) as f64;
        }
        holders(Space::Hash, &observed.toolset_canonical_hash)?
            .for_each(|package| *shared.entry(package).or_default() += 100.0);
        Ok(shared.into_iter().map(|(package, score)| (score, package)).collect())
    }

    /// The passports of the best-scored packages, and whether one as good as the best was left out.
    fn load(
        &self,
        mut scored: Vec<(f64, usize)>,
        options: MatchOptions,
    ) -> Result<(Vec<Passport>, bool)> {
        scored.sort_unstable_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));
        let tied = scored.iter().take_while(|(score, _)| *score == scored[0].0).count();
        let mut packages: Vec<_> =
            scored.into_iter().take(tied.max(MAX_PACKAGES)).map(|(_, package)| package).collect();
        if tied > MAX_PACKAGES && options.server_hint.is_some() {
            let ranked = packages
                .iter()
                .map(|&package| Ok((hint_rank(&self.name(package)?, options), package)));
            packages = ranked
                .collect::<Result<BTreeSet<_>>>()?
                .into_iter()
                .map(|(_, package)| package)
                .collect();
        }
        let passports =
            packages.into_iter().take(MAX_PACKAGES).map(|package| self.passport(package));
        Ok((passports.collect::<Result<_>>()?, tied > MAX_PACKAGES))
    }
}

impl Match {
    fn set_candidates(
        &mut self,
        mut candidates: Vec<Candidate>,
        truncated: bool,
        matched: bool,
        options: MatchOptions,
    ) {
        let closest =
            candidates.iter().map(|candidate| hint_rank(&candidate.package_name, options)).min();
        candidates.retain(|candidate| Some(hint_rank(&candidate.package_name, options)) == closest);
        candidates.dedup();
        self.candidates_truncated =
            truncated && (closest == Some(NOT_HINTED) || candidates.len() == MAX_PACKAGES);
        if let ([only], true) = (&candidates[..], matched && !self.candidates_truncated) {
            self.package_name = Some(only.package_name.clone());
            self.purl = Some(only.purl.clone());
            self.matched_version = (only.versions.len() == 1).then(|| only.versions[0].clone());
        }
        self.matched = matched;
        self.candidates = candidates;
    }
}

const NOT_HINTED: u8 = 2;

fn hint_rank(name: &str, options: MatchOptions) -> u8 {
    match (name.to_lowercase(), options.server_hint.map(str::to_lowercase)) {
        (name, Some(hint)) if name == hint => 0,
        (name, Some(hint)) if name.contains(&hint) => 1,
        _ => NOT_HINTED,
    }
}

fn candidate<'a>(
    passport: &Passport,
    releases: impl Iterator<Item = &'a Release>,
    tool: Option<&str>,
) -> Option<Candidate> {
    let versions: Vec<_> = releases.map(|release| release.version.clone()).collect();
    let package_name = passport.package_name.clone();
    let purl = passport.purl.clone();
    (!versions.is_empty()).then(|| Candidate {
        package_name,
        purl,
        versions,
        tool: tool.map(Into::into),
    })
}

/// The key under which a release has a hash, and the tool if it is a tool's.
fn place_of<'a>(wanted: &str, release: &'a Release) -> Option<(&'static str, Option<&'a str>)> {
    let toolset = [
        ("toolset_contract_hash", release.toolset_contract_hash.as_deref(), None),
        ("toolset_canonical_hash", Some(release.toolset_canonical_hash.as_str()), None),
        ("artifact_digest", release.info.artifact_digest.as_deref(), None),
    ];
    let tools = release.tool_summaries().flat_map(|(name, canonical, contract, _)| {
        [("contract_hash", contract, Some(name)), ("canonical_hash", Some(canonical), Some(name))]
    });
    let descriptions = release
        .tools
        .iter()
        .map(|tool| ("description_hash", tool.description_hash.as_deref(), Some(tool.name())));
    let stored = toolset
        .into_iter()
        .chain(tools)
        .chain(descriptions)
        .find(|(_, hash, _)| *hash == Some(wanted));
    stored.map(|(key, _, tool)| (key, tool)).or_else(|| {
        let tool = release.tools.iter().find(|tool| hash::wire_hash(&tool.definition) == wanted)?;
        Some(("wire_hash", Some(tool.name())))
    })
}

fn fit(observed: &Release, known: &Release) -> Fit {
    let extras = |release: &Release| -> BTreeSet<String> {
        let prompts = release.prompts.iter().map(|prompt| prompt.name.clone());
        prompts
            .chain(release.resources.iter().map(|resource| resource.uri_template.clone()))
            .collect()
    };
    let capability = if observed.knows("/prompts") || observed.knows("/resources") {
        overlap(&extras(observed), &extras(known))
    } else {
        0.0
    };
    if observed.tools.is_empty() {
        return Fit::default();
    }
    if known.toolset_contract_hash.is_some()
        && known.toolset_contract_hash == observed.toolset_contract_hash
    {
        return Fit {
            confidence: 1.0,
            matched_by: Some("toolset_contract_hash"),
            topology: 1.0,
            capability,
        };
    }
    // The blind hash is all that an imported passport has, but where it has descriptions they must
    // agree too.
    let agrees = |tool: &Tool| {
        tool.description().is_empty()
            || observed.tools.iter().any(|seen| {
                seen.description_hash == tool.description_hash
                    || docstring::are_the_same(tool.description(), seen.description())
            })
    };
    if known.is_second_hand()
        && known.toolset_canonical_hash == observed.toolset_canonical_hash
        && known.tools.iter().all(agrees)
    {
        return Fit {
            confidence: 1.0,
            matched_by: Some("toolset_canonical_hash"),
            topology: 1.0,
            capability,
        };
    }
    let known = known.as_started(observed);
    let mut expected =
        known.tool_summaries().filter(|(.., finding)| finding.conditional.is_none()).count();
    let mut alike = 0.0;
    for tool in &observed.tools {
        let Some((at, (_, canonical, contract, finding))) =
            known.tool_summaries().enumerate().find(|(_, (name, ..))| *name == tool.name())
        else {
            continue;
        };
        expected += usize::from(finding.conditional.is_some());
        alike += if contract.is_some() && contract == tool.contract_hash.as_deref() {
            1.0
        } else {
            0.5 + if canonical == tool.canonical_hash { 0.1 } else { 0.0 }
                + known.tools.get(at).map_or(0.2, |other| likeness(tool, other))
        };
    }
    let rounded = |score: f64| (score * 10_000.0).round() / 10_000.0;
    let topology = rounded((2.0 * alike / (observed.tools.len() + expected) as f64).min(1.0));
    let has_extras = !observed.prompts.is_empty() || !observed.resources.is_empty();
    let blended = if has_extras && alike > 0.0 {
        topology.max(0.7 * topology + 0.3 * capability)
    } else {
        topology
    };
    Fit {
        confidence: rounded(blended * 0.99),
        matched_by: None,
        topology,
        capability: rounded(capability),
    }
}

/// Up to 0.38, for two tools of one name: how far their parameters and words agree.
fn likeness(a: &Tool, b: &Tool) -> f64 {
    let parameters =
        |tool: &Tool| tool.parameters().iter().map(|parameter| parameter.name.to_owned()).collect();
    let words = |tool: &Tool| query_terms(tool.description()).into_iter().collect();
    let same_words = if docstring::are_the_same(a.description(), b.description()) {
        1.0
    } else {
        0.9 * overlap(&words(a), &words(b))
    };
    0.24 * overlap(&parameters(a), &parameters(b)) + 0.14 * same_words
}

fn overlap(a: &BTreeSet<String>, b: &BTreeSet<String>) -> f64 {
    if a == b { 1.0 } else { a.intersection(b).count() as f64 / a.union(b).count() as f64 }
}
