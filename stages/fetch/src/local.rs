//! Listings that are paths on this machine.

use std::path::Path;

use anyhow::Result;
use mcp_passport_model::text::visible;
use mcp_passport_store::work::{FETCH, Fetched, Listing};
use mcp_passport_store::{Shelf, Slot, Step, Tally, say};
use mcp_passport_unpack::{self as unpack, Unpacked};

use crate::Fetcher;

pub fn read(fetcher: &Fetcher, queue: Vec<(i64, Slot)>, shelf: &mut Shelf) -> Result<Tally> {
    let listings =
        (queue.len() as u64, queue.into_iter().map(|(_, slot)| shelf.get::<Listing>(slot)));
    fetcher.run.drive(FETCH, listings, |listing| {
        let path = Path::new(&listing.location);
        let releases = if path.exists() {
            fetcher.unpacking(|options| unpack::path(path, options))
        } else {
            say!("note: {} was listed, and is gone", visible(&listing.location));
            Ok(Vec::new())
        };
        let Ok(releases) = releases else { return Ok(Step::Left) };
        let rows = releases
            .into_iter()
            .map(|release| row(fetcher, &listing, release))
            .collect::<Result<_>>()?;
        fetcher.store(&listing, rows, Vec::new(), true).map(|()| Step::Done)
    })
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
