//! A working copy's name is only a claim. It has the name while nothing else does, and is
//! otherwise published beside it, as `pkg:generic/local/INPUT/NAME`.

use std::collections::BTreeMap;

use mcp_passport_model::precedence::{Authority, Standing};
use mcp_passport_model::text::visible;
use mcp_passport_model::{Purl, Release};
use mcp_passport_store::note;
use mcp_passport_store::snapshot::ReleaseRecord;

use crate::layers::Layer;

pub struct Claim {
    pub purl: String,
    pub layer: Layer,
    pub record: ReleaseRecord,
    /// In a last snapshot whose records are lost.
    pub had_name: bool,
}

impl Claim {
    fn release(&self) -> &Release {
        &self.record.release
    }

    fn was_read(&self) -> bool {
        Standing::of(self.release()).was_read
    }

    fn input(&self) -> Option<&str> {
        self.release().info.local_input.as_deref()
    }

    fn seniority(&self) -> impl Ord + use<'_> {
        (self.layer, !self.had_name, self.input())
    }

    fn has_content_of(&self, other: &Self) -> bool {
        self.release().info.artifact_digest == other.release().info.artifact_digest
    }

    /// An input's name grows at the front when another one has the same.
    fn has_input_of(&self, earlier: &Self) -> bool {
        self.input().zip(earlier.input()).is_none_or(|(own, earlier)| {
            own.strip_suffix(earlier).is_some_and(|rest| rest.is_empty() || rest.ends_with('/'))
        })
    }

    fn step_aside(&mut self, why: &str) {
        let claimed = std::mem::take(&mut self.record.package_name);
        let input = input_of(&self.record).unwrap_or("unnamed");
        let last = input.rsplit('/').next().unwrap_or(input);
        let says_name = last == claimed || last.rsplit_once('.').is_some_and(|it| it.0 == claimed);
        let path = if says_name { input.to_owned() } else { format!("{input}/{claimed}") };
        let parts = path.split('/').filter(|part| !matches!(part.trim(), "" | "." | ".."));
        let name = ["local".into()].into_iter().chain(parts.map(visible)).collect::<Vec<_>>();
        let name = name.join("/");
        let id = Purl::release_id(&self.purl, &self.release().version);
        note(&format!("{input} calls itself {id}, but {why}; it is published as {name}"));
        self.purl = Purl::new("generic", &name).package();
        self.record.package_name = name;
        self.record.package.aliases.push(claimed);
    }
}

/// The input that a local record was read from. Older records name only a tree's folder.
pub fn input_of(record: &ReleaseRecord) -> Option<&str> {
    record.release.info.local_input.as_deref().or(record.package.aliases.last().map(|it| &**it))
}

/// Gives each of the working copies that claim one package its place. `others` are the version and
/// standing of the package's other records.
pub fn settle(mut claims: Vec<Claim>, others: &[(String, Standing)]) -> Vec<Claim> {
    if others.iter().any(|(_, standing)| standing.authority == Authority::Registry) {
        claims.iter_mut().for_each(|claim| claim.step_aside("a registry has that package"));
        return claims;
    }
    claims.sort_by(|a, b| a.seniority().cmp(&b.seniority()));
    let mut by_version = BTreeMap::<_, Vec<_>>::new();
    for claim in claims.iter_mut().filter(|claim| claim.was_read()) {
        by_version.entry(claim.release().version.clone()).or_default().push(claim);
    }
    for (version, mut rivals) in by_version {
        let is_archived = others.iter().any(|(other, standing)| {
            *other == version && standing.was_read && standing.authority == Authority::LocalArchive
        });
        let keepers = if is_archived { Vec::new() } else { line_of_heirs(&rivals) };
        for (_, claim) in rivals.iter_mut().enumerate().filter(|(at, _)| !keepers.contains(at)) {
            claim.step_aside("another input has that name and version");
        }
    }
    claims
}

/// The first claim, and in each later layer the one that is the same input, perhaps edited.
fn line_of_heirs(rivals: &[&mut Claim]) -> Vec<usize> {
    let positions: Vec<_> = (0..rivals.len()).collect();
    let mut heirs = vec![0];
    for layer in positions.chunk_by(|&a, &b| rivals[a].layer == rivals[b].layer).skip(1) {
        let holder = &*rivals[heirs[heirs.len() - 1]];
        let same = layer.iter().find(|&&at| rivals[at].has_content_of(holder));
        let edited = layer.iter().find(|&&at| rivals[at].has_input_of(holder));
        if let (None, Some(&at)) = (same, edited) {
            note_if_unlike(&*rivals[at], holder);
        }
        heirs.extend(same.or(edited));
    }
    heirs
}

/// Without the working state, or the earlier input, an edit looks like another project's folder of
/// the same name.
fn note_if_unlike(heir: &Claim, holder: &Claim) {
    let has = |name: &String| holder.release().tool_refs.iter().any(|tool| tool.name == *name);
    let tools = &heir.release().tool_refs;
    if !holder.release().tool_refs.is_empty() && !tools.iter().any(|tool| has(&tool.name)) {
        note(&format!(
            "{} is taken for an edit of {}, though it has none of its tools",
            heir.input().unwrap_or_default(),
            Purl::release_id(&heir.purl, &heir.release().version),
        ));
    }
}
