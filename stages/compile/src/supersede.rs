//! One record from two of the same release, by the order in `model::precedence`.

use anyhow::Result;
use mcp_passport_model::json::overlay;
use mcp_passport_model::precedence::{self, Authority, Order, Standing};
use mcp_passport_model::{PackageInfo, Release};
use mcp_passport_store::snapshot::ReleaseRecord;

pub fn supersede(
    earlier: ReleaseRecord,
    later: ReleaseRecord,
    order: Order,
) -> Result<ReleaseRecord> {
    let stated = &precedence::on_withdrawal(&later.release, &earlier.release, order).info;
    let withdrawn = stated.withdrawn.clone();
    let withdrawn_as = stated.withdrawn_as.clone();
    let is_replaced = precedence::replaces(&later.release, &earlier.release, order);
    let (mut winner, loser) = if is_replaced { (later, earlier) } else { (earlier, later) };

    winner.release.info.other_digests = precedence::other_digests(&winner.release, &loser.release);
    winner.release.info.withdrawn = withdrawn;
    winner.release.info.withdrawn_as = withdrawn_as;
    // What a registry lists is news even when its archive could not be read.
    if !is_replaced
        && order == Order::Known
        && loser.release.info.authority() == Authority::Registry
    {
        take_listing(&mut winner.release, &loser.release);
        let listed = PackageInfo {
            aliases: winner.package.aliases.clone(),
            sources_merged: winner.package.sources_merged.clone(),
            ..loser.package.clone()
        };
        winner.package = overlay(&winner.package, &listed)?;
    }
    if winner.release.info.artifact_digest == loser.release.info.artifact_digest {
        winner.code_sketch = winner.code_sketch.or(loser.code_sketch);
    }
    winner.package.aliases.extend(loser.package.aliases);
    if !loser.release.info.imported {
        winner.package.sources_merged.extend(loser.package.sources_merged);
    }
    Ok(winner)
}

fn take_listing(release: &mut Release, listed: &Release) {
    let info = &mut release.info;
    info.release_date = listed.info.release_date.clone().or(info.release_date.take());
    info.provenance = info.provenance.take().or(listed.info.provenance.clone());
    if !listed.info.remotes.is_empty() {
        info.remotes.clone_from(&listed.info.remotes);
        info.remote_endpoint.clone_from(&listed.info.remote_endpoint);
    }
}

/// The facts of the newest release that could be read, a registry's before any other, with the
/// aliases and sources of all.
pub fn package_info(newest_first: &[ReleaseRecord]) -> PackageInfo {
    let rank = |record: &&ReleaseRecord| {
        let is_listed = Standing::of(&record.release).authority == Authority::Registry;
        (!is_listed, record.release.server.analyzer_version.is_none())
    };
    let all = |names: fn(&PackageInfo) -> &Vec<String>| {
        let names = newest_first.iter().flat_map(|record| names(&record.package)).cloned();
        Vec::from_iter(names.collect::<std::collections::BTreeSet<_>>())
    };
    PackageInfo {
        aliases: all(|info| &info.aliases),
        sources_merged: all(|info| &info.sources_merged),
        ..newest_first.iter().min_by_key(rank).map(|it| it.package.clone()).unwrap_or_default()
    }
}
