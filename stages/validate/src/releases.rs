//! Joins what the sources said of each release with what its own manifest says.

use std::collections::{HashMap, HashSet};

use anyhow::Result;
use mcp_passport_model::json::overlay;
use mcp_passport_model::precedence::Authority;
use mcp_passport_model::{PackageInfo, Purl, ReleaseInfo};
use mcp_passport_store::checkpoint::Checkpoint;
use mcp_passport_store::current::{self, Current};
use mcp_passport_store::work::{CheckedRelease, ListedPackage, Listing};
use mcp_passport_store::{JsonText, Layout, Shelf, ShortDigest, Slot};

/// One row for each release that was fetched, or only listed so far, after the keys of all.
pub fn gather(
    layout: &Layout,
    crawl: &Checkpoint,
    fetch: &Checkpoint,
) -> Result<(HashSet<ShortDigest>, impl Iterator<Item = Result<CheckedRelease>> + Send + use<>)> {
    let mut shelf = Shelf::new(&layout.work())?;
    let mut listed: HashMap<ShortDigest, Slot> = HashMap::new();
    for package in crawl.rows::<ListedPackage>()?.1 {
        let package = package?;
        listed.insert(
            ShortDigest::of(&package.key),
            shelf.put(&package.info.parse::<PackageInfo>()?)?,
        );
    }
    let mut unfetched = HashMap::new();
    for listing in crawl.rows::<Listing>()?.1 {
        let Listing {
            purl: Some(purl),
            version: Some(version),
            dependency_only: false,
            info,
            source,
            ..
        } = listing?
        else {
            continue;
        };
        let key = Purl::release_id(&purl, &version);
        let id = ShortDigest::of(&key);
        listed.insert(id, shelf.put(&info.parse::<ReleaseInfo>()?)?);
        let name = purl.parse::<Purl>().map_or(purl.clone(), |purl| purl.name);
        let package =
            JsonText::of(&PackageInfo { sources_merged: vec![source], ..PackageInfo::default() });
        unfetched.insert(
            id,
            shelf.put(&CheckedRelease {
                key,
                purl,
                version,
                name,
                package,
                ..CheckedRelease::default()
            })?,
        );
    }

    let mut slots = Vec::new();
    let mut keys: HashSet<_> = unfetched.keys().copied().collect();
    for current in current::releases(fetch)? {
        let Current { key, row, displaced, .. } = current?;
        if !row.dependency_only {
            for digest in displaced {
                let reason = format!(
                    "another input has the name and version of {}, with other content",
                    row.id()
                );
                let key = format!("{}?checksum={digest}", row.id());
                keys.insert(ShortDigest::of(&key));
                slots.push(shelf.put(&CheckedRelease {
                    key,
                    quarantine_reason: Some(reason),
                    ..CheckedRelease::default()
                })?);
            }
            keys.insert(ShortDigest::of(&key));
            unfetched.remove(&ShortDigest::of(&key));
            slots.push(shelf.put(&CheckedRelease {
                key,
                purl: row.purl,
                version: row.version,
                name: row.name,
                bundle: row.bundle,
                status: row.status,
                reason: row.reason,
                package: row.package,
                release: row.release,
                code_sketch: row.code_sketch,
                manifest_purl: row.known_as,
                ..CheckedRelease::default()
            })?);
        }
    }
    slots.extend(unfetched.into_values());
    slots.sort_unstable();

    let rows = slots.into_iter().map(move |slot| {
        let mut row: CheckedRelease = shelf.get(slot)?;
        let info = row.release.parse::<ReleaseInfo>();
        if info.is_ok_and(|info| info.authority() == Authority::WorkingCopy) {
            return Ok(row);
        }
        if let Some(slot) = listed.get(&ShortDigest::of(&row.purl)) {
            row.package =
                JsonText::of(&overlay::<PackageInfo>(&row.package.parse()?, &shelf.get(*slot)?)?);
        }
        // A repository's folders share its tags, its stars and the state of its releases.
        let whole = Purl::published_with(&row.purl);
        if let Some(slot) = listed.get(&ShortDigest::of(whole)).filter(|_| whole != row.purl) {
            let PackageInfo { dist_tags, stars, .. } = shelf.get(*slot)?;
            row.package = JsonText::of(&PackageInfo { dist_tags, stars, ..row.package.parse()? });
        }
        if let Some(slot) = listed.get(&ShortDigest::of(&Purl::release_id(whole, &row.version))) {
            row.release =
                JsonText::of(&overlay::<ReleaseInfo>(&row.release.parse()?, &shelf.get(*slot)?)?);
        }
        Ok(row)
    });
    Ok((keys, rows))
}
