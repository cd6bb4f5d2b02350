//! Listings that are paths on this machine.

use anyhow::Result;
use mcp_passport_store::work::{FETCH, Fetched, Listing, local_path};
use mcp_passport_store::{Shelf, Slot, Step, Tally, note};
use mcp_passport_unpack::{self as unpack, Unpacked};

use crate::Fetcher;

pub fn read(fetcher: &Fetcher, queue: Vec<(i64, Slot)>, shelf: &mut Shelf) -> Result<Tally> {
    let listings =
        (queue.len() as u64, queue.into_iter().map(|(_, slot)| shelf.get::<Listing>(slot)));
    fetcher.run.drive(FETCH, listings, |listing| {
        let path = local_path(&listing.key).unwrap_or_default();
        let releases = if is_gone(&listing) {
            note(&format!("{} was listed, and is gone", listing.location));
            Ok(Vec::new())
        } else {
            fetcher.unpacking(|options| unpack::path(&path, options))
        };
        let Ok(releases) = releases else { return Ok(Step::Left) };
        if let Some(problem) = releases.iter().find_map(|release| release.problem.as_ref()) {
            note(&format!("cannot use {}: {}", listing.location, problem.reason));
        }
        let rows = releases
            .into_iter()
            .map(|release| row(fetcher, &listing, release))
            .collect::<Result<_>>()?;
        fetcher.store(&listing, rows, Vec::new(), true).map(|()| Step::Done)
    })
}

pub fn is_gone(listing: &Listing) -> bool {
    local_path(&listing.key).is_some_and(|path| !path.exists())
}

fn row(fetcher: &Fetcher, listing: &Listing, unpacked: Unpacked) -> Result<Fetched> {
    let purl = unpacked.purl().package();
    let identity = Fetched {
        // Another shard's package may still be a dependency of this one's.
        dependency_only: listing.dependency_only || !fetcher.run.shard.holds(&purl),
        purl,
        version: unpacked.version.clone(),
        name: unpacked.name.clone(),
        variant: match unpacked.release.artifact_kind.as_deref() {
            None | Some("tree" | "script") => None,
            // A release may rightly have a wheel for each platform.
            Some("wheel") => listing.location.rsplit(['/', '\\']).next().map(str::to_owned),
            Some(kind) => Some(kind.to_owned()),
        },
        ..Fetched::default()
    };
    fetcher.row(listing, unpacked, identity)
}
