//! Finds, among the packages at hand, the dependencies that an analysis asks for.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use mcp_passport_analyzer::Need;
use mcp_passport_model::precedence::Authority;
use mcp_passport_model::{Purl, version};
use mcp_passport_store::ShortDigest;

use crate::wrapper::{TREE, is_native};

/// Requirements that only a member of the same workspace can meet.
const WORKSPACE_PROTOCOLS: [&str; 5] = ["workspace:", "file:", "link:", "portal:", "@ file:"];

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Candidate {
    /// With its version.
    pub purl: Purl,
    /// The bundle's digest.
    pub bundle: String,
    /// Equal for the packages of one source tree.
    pub origin: ShortDigest,
    /// Where to look if it only wraps a binary.
    pub source: Option<Box<Need>>,
    pub authority: Authority,
}

impl Candidate {
    fn version(&self) -> &str {
        self.purl.version.as_deref().unwrap_or_default()
    }
}

#[derive(Default)]
pub struct Candidates {
    all: Vec<Candidate>,
    by_package: HashMap<ShortDigest, Vec<usize>>,
    /// Packages of downloaded trees, by their origin and their manifest's purl.
    members: HashMap<(ShortDigest, ShortDigest), usize>,
    /// The compiled packages of each tree, by its repository and revision.
    trees: HashMap<ShortDigest, Vec<usize>>,
}

fn tree_key(repository: &str, revision: &str) -> ShortDigest {
    ShortDigest::of(&format!("{repository}@{revision}"))
}

impl Candidates {
    /// Returns its index.
    pub fn add(&mut self, candidate: Candidate) -> usize {
        self.by_package
            .entry(ShortDigest::of(&candidate.purl.package()))
            .or_default()
            .push(self.all.len());
        self.all.push(candidate);
        self.all.len() - 1
    }

    /// Lets the other packages of a candidate's tree, and no others, find it under its manifest's
    /// purl.
    pub fn name_member(&mut self, index: usize, package: &str) {
        self.members.insert((self.all[index].origin, ShortDigest::of(package)), index);
        let member = &self.all[index];
        if member.purl.ecosystem == TREE
            && package.parse().is_ok_and(|purl: Purl| is_native(&purl.ecosystem))
        {
            let repository = member.purl.name.split('/').take(2).collect::<Vec<_>>().join("/");
            self.trees.entry(tree_key(&repository, member.version())).or_default().push(index);
        }
    }

    /// Takes the compiled ones among these candidates for the tree that a wrapper asks for.
    pub fn supply_tree(&mut self, tree: &Need, members: impl Iterator<Item = usize>) {
        let members = members.filter(|&index| is_native(&self.all[index].purl.ecosystem)).collect();
        self.trees.insert(tree_key(&tree.name, &tree.requirement), members);
    }

    /// In purl order. Nothing, for a need that is no tree.
    pub fn tree(&self, need: &Need) -> impl Iterator<Item = &Candidate> + use<'_> {
        let members = self
            .trees
            .get(&tree_key(&need.name, &need.requirement))
            .filter(|_| need.ecosystem == TREE);
        let members =
            members.into_iter().flatten().map(|&index| (&self.all[index].purl, &self.all[index]));
        members.collect::<BTreeMap<_, _>>().into_values()
    }

    pub fn is_sibling(&self, subject: &Candidate, need: &Need) -> bool {
        self.resolve(subject, need).is_some_and(|found| found.origin == subject.origin)
    }

    /// What an install would pick: a member of the subject's own tree, else the highest release in
    /// range.
    fn resolve(&self, subject: &Candidate, need: &Need) -> Option<&Candidate> {
        if need.ecosystem == TREE {
            return self.tree(need).next();
        }
        let package = Purl::new(&need.ecosystem, &need.name);
        if let Some(&member) =
            self.members.get(&(subject.origin, ShortDigest::of(&package.package())))
        {
            return Some(&self.all[member]).filter(|member| *member != subject);
        }
        let is_local =
            WORKSPACE_PROTOCOLS.iter().any(|protocol| need.requirement.starts_with(protocol));
        let is_sibling = |candidate: &Candidate| candidate.origin == subject.origin;
        let fits = |candidate: &&Candidate| match is_sibling(candidate) {
            true if is_local || candidate.version() == version::UNVERSIONED => true,
            _ => {
                !is_local
                    && version::satisfies(
                        &package.ecosystem,
                        candidate.version(),
                        &need.requirement,
                    )
            }
        };
        let releases = self
            .by_package
            .get(&ShortDigest::of(&package.package()))?
            .iter()
            .map(|&index| &self.all[index]);
        // Whoever installs a registry's release gets the registry's dependency, not a local fork.
        let may_serve = |candidate: &&Candidate| {
            subject.authority != Authority::Registry
                || candidate.authority != Authority::WorkingCopy
        };
        releases
            .filter(|candidate| *candidate != subject)
            .filter(may_serve)
            .filter(fits)
            .max_by_key(|candidate| {
                let key = version::sort_key(&package.ecosystem, candidate.version());
                (
                    is_sibling(candidate),
                    !key.is_prerelease(),
                    key,
                    candidate.authority,
                    &candidate.bundle,
                )
            })
    }

    /// In purl order, each once.
    pub fn resolve_all(&self, subject: &Candidate, needs: &BTreeSet<Need>) -> Vec<&Candidate> {
        let found = needs
            .iter()
            .flat_map(|need| self.resolve(subject, need).into_iter().chain(self.tree(need)));
        found
            .map(|candidate| (&candidate.purl, candidate))
            .collect::<BTreeMap<_, _>>()
            .into_values()
            .collect()
    }

    pub fn unmet(&self, subject: &Candidate, needs: &BTreeSet<Need>) -> Vec<Need> {
        needs.iter().filter(|need| self.resolve(subject, need).is_none()).cloned().collect()
    }
}

impl std::ops::Index<usize> for Candidates {
    type Output = Candidate;

    fn index(&self, index: usize) -> &Candidate {
        &self.all[index]
    }
}
