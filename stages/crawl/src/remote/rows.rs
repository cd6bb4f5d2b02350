//! Turns what a registry says into the rows that later stages read.

use mcp_passport_model::secret::redact;
use mcp_passport_model::{PackageInfo, Purl, ReleaseInfo};
use mcp_passport_registries::{
    Measure, OfficialEntry, Package, PackageId, Release, Remote, Source, Usage, Withdrawal,
};
use mcp_passport_store::snapshot::OfficialRow;
use mcp_passport_store::work::{ListedPackage, Listing, Registered};
use mcp_passport_store::{JsonText, Timestamp, stamp};

use super::state::Known;

/// Usage decides the order only among releases that are equally far back in their packages'
/// histories.
const WEIGHT_BITS: u32 = 8;

fn purl(id: &PackageId, package: &Package) -> Purl {
    Purl::new(id.source.ecosystem(), &package.name)
}

/// `usage` is a listing's count, which is fresher than the package's own.
pub fn package_info(source: Source, package: &Package, usage: Option<Usage>) -> PackageInfo {
    let usage = usage.or(package.usage);
    let count = |measures: &[Measure]| {
        usage.filter(|usage| measures.contains(&usage.measure)).map(|usage| usage.count)
    };
    let mut info = PackageInfo {
        description: package.description.clone(),
        repository_url: package.repository.clone(),
        dist_tags: package.tags.clone(),
        sources_merged: vec![source.to_string()],
        downloads: count(&[Measure::MonthlyDownloads, Measure::TotalDownloads]),
        downloads_period: usage.and_then(|usage| match usage.measure {
            Measure::MonthlyDownloads => Some("last_month".into()),
            Measure::TotalDownloads => Some("all_time".into()),
            Measure::Stars => None,
        }),
        stars: count(&[Measure::Stars]),
        ..PackageInfo::default()
    };
    info.redact();
    info
}

pub(super) fn package(known: &Known) -> ListedPackage {
    let key = purl(&known.id, &known.package).package();
    ListedPackage {
        key,
        info: JsonText::of(&package_info(known.id.source, &known.package, known.hints.usage)),
        ..ListedPackage::default()
    }
}

pub(super) fn listings(known: &Known) -> impl Iterator<Item = Listing> {
    let weight = known.hints.usage.or(known.package.usage).map_or(0, |usage| usage.weight());
    // Only the order of magnitude counts, so that a day's downloads do not rewrite every row.
    let weight = i64::from(weight.max(1).ilog2());
    let id = &known.id;
    let package = &known.package;
    let is_unlisted =
        |version: &&String| package.releases.iter().all(|release| release.version != **version);
    let trees = known
        .needed
        .iter()
        .filter(is_unlisted)
        .filter_map(|version| package.release_for(id.source, version));
    let trees = trees.map(|tree| Listing {
        dependency_only: true,
        is_needed: true,
        ..listing(id, package, &tree)
    });
    let listed =
        (0..).zip(package.by_usefulness(id.source)).filter_map(move |(age, release): (i64, _)| {
            let is_wanted = known.is_wanted || known.pinned.contains(&release.version);
            let is_needed = known.needed.contains(&release.version);
            let priority = (if is_needed { 0 } else { age } << WEIGHT_BITS) - weight;
            (is_wanted || is_needed).then(|| Listing {
                priority,
                dependency_only: !is_wanted,
                is_needed,
                ..listing(id, package, release)
            })
        });
    listed.chain(trees.collect::<Vec<_>>())
}

pub fn listing(id: &PackageId, package: &Package, release: &Release) -> Listing {
    let remotes: Vec<_> = release.remotes.iter().map(public).collect();
    let withdrawal = release.withdrawal.as_ref();
    let mut info = ReleaseInfo {
        release_date: release.published.clone(),
        withdrawn: withdrawal.map(|withdrawal| withdrawal.message.clone().unwrap_or_default()),
        withdrawn_as: withdrawal.map(|withdrawal| withdrawal.kind.clone()),
        provenance: release.provenance.clone(),
        remote_endpoint: remotes.first().map(|remote| remote.url.clone()),
        remotes,
        ..ReleaseInfo::default()
    };
    info.redact();
    Listing {
        key: format!("{id}@{}", release.version),
        source: id.source.to_string(),
        location: package.name.clone(),
        revision: stamp(&(&release.file, &release.code)),
        purl: Some(purl(id, package).package()),
        version: Some(release.version.clone()),
        info: JsonText::of(&info),
        release: Some(JsonText::of(release)),
        ..Listing::default()
    }
}

fn public(remote: &Remote) -> Remote {
    Remote { url: redact(&remote.url).into(), ..remote.clone() }
}

/// The registry's new description, with the releases that it has dropped kept and marked.
pub(super) fn with_history(mut new: Package, old: Package, why: Option<&str>) -> Package {
    let mut dropped: std::collections::BTreeMap<_, _> =
        old.releases.into_iter().map(|release| (release.version.clone(), release)).collect();
    for release in &mut new.releases {
        let Some(old) = dropped.remove(&release.version) else { continue };
        // A catalog names the commit of the newest image only, and an image keeps it once a newer
        // one comes.
        let had_commit = old.code.as_ref().is_some_and(|code| code.commit.is_some());
        if had_commit && old.digests == release.digests {
            release.code = old.code;
        }
        // The registry has stopped giving a date, or could not be asked for it this time.
        release.published = release.published.take().or(old.published);
        if new.incomplete.is_some() {
            release.provenance = release.provenance.take().or(old.provenance);
        }
    }
    new.usage = new.usage.or(old.usage);
    let is_listed_whole = new.cut_short.is_none();
    new.releases.extend(dropped.into_values().map(|release| {
        let is_marked =
            release.withdrawal.as_ref().is_some_and(|withdrawal| withdrawal.kind == "removed");
        let is_removed = !is_marked && (why.is_some() || (is_listed_whole && !release.is_floating));
        if is_removed {
            Release { withdrawal: Some(Withdrawal::new("removed", why)), url: None, ..release }
        } else {
            release
        }
    }));
    new
}

pub(super) fn registered(entry: &OfficialEntry) -> Registered {
    let own = PackageId { source: Source::Official, name: entry.name.clone() };

    let ids = entry
        .packages
        .iter()
        .cloned()
        .chain(entry.code_package())
        .chain(entry.is_own_release().then_some(own));
    let packages = ids.map(|id| ("package", id.purl().package()));
    let remotes = entry.remotes.iter().map(|remote| ("remote", public(remote).url));
    let row = |(kind, target): (&str, String)| OfficialRow {
        name: entry.name.clone(),
        version: entry.version.clone(),
        kind: kind.into(),
        target,
        status: entry.status.clone(),
        description: entry.description.clone(),
        repository_url: entry.repository.clone(),
        published_at: entry.published.as_deref().and_then(Timestamp::parse),
    };
    let index: Vec<_> = packages.chain(remotes).map(row).collect();
    Registered {
        key: format!("{}@{}", entry.name, entry.version),
        entry: JsonText::of(entry),
        index: JsonText::of(&index),
    }
}
