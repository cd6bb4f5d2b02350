//! Installing a published snapshot, or as much of one as the commands read.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use mcp_passport_catalog::{Catalog, index};
use mcp_passport_store::durable::{self, FileDigest, PendingFile};
use mcp_passport_store::snapshot::deltas::{self, Kind, Step};
use mcp_passport_store::snapshot::folder::{DELTAS, LATEST};
use mcp_passport_store::snapshot::{
    self, AdvisoryRecordRow, MANIFEST, Manifest, PASSPORTS, Snapshot, file_name,
};
use reqwest::Client;

use super::{MAX_FILE_BYTES, Publication, get, is_absent, part_name, receive, run};

const MAX_LIST_BYTES: u64 = 1 << 20;

/// What the commands read, and the terms that it comes under.
fn is_needed(name: &str) -> bool {
    [index::FILE_NAME, &file_name::<AdvisoryRecordRow>(), "DATA-LICENSE.md"].contains(&name)
}

#[derive(Clone, Copy, PartialEq)]
pub enum Extent {
    /// What the commands read.
    Needed,
    /// Every file, and the deltas, which a build goes on from.
    Whole,
}

/// Makes a published snapshot the latest below `snapshots`, if every file matches its manifest.
/// Tells whether anything was downloaded.
pub fn update(
    publication: &Publication,
    snapshots: &Path,
    extent: Extent,
) -> Result<(Manifest, bool)> {
    run(publication.redirects(), async |client| {
        let source = Source { publication, client: &client };
        let text = source.small_file(MANIFEST).await?;
        let manifest: Manifest =
            serde_json::from_slice(&text).context("manifest.json is not a snapshot's manifest")?;
        manifest.check().context("cannot use the published snapshot")?;
        let current = Snapshot::open(&snapshots.join(LATEST)).ok().flatten();
        let same = current.as_ref().filter(|current| current.manifest == manifest);
        let is_held = |name: &str, stated: &FileDigest| {
            same.is_some_and(|same| stated.check(&same.folder.join(name)).is_ok())
        };
        let staging = Staging::new(snapshots)?;
        let is_wanted = |name: &str| extent == Extent::Whole || is_needed(name);
        for (name, stated) in &manifest.files {
            if !is_wanted(name) || is_held(name, stated) {
                continue;
            }
            let base = current.as_ref().filter(|_| name == index::FILE_NAME);
            let is_patched = match base {
                Some(base) => source.patch_index(base, &manifest, &staging.0).await.is_ok(),
                None => false,
            };
            if !is_patched {
                source.download(name, stated, &staging.0).await?;
            }
        }
        // An index that this release cannot read is built again from the passports.
        let folders = same.map(|same| &same.folder).into_iter().chain([&staging.0]);
        let has_index =
            folders.into_iter().any(|it| Catalog::stored(&it.join(index::FILE_NAME)).is_some());
        let passports = &manifest.files[PASSPORTS];
        if !has_index && !is_wanted(PASSPORTS) && !is_held(PASSPORTS, passports) {
            source.download(PASSPORTS, passports, &staging.0).await?;
        }
        if !staging.0.exists() {
            return Ok((manifest, false));
        }
        if extent == Extent::Whole {
            source.download_deltas(&snapshots.join(DELTAS)).await;
        }
        durable::write(&staging.0.join(MANIFEST), &text)?;
        match same {
            Some(same) => durable::move_into(&staging.0, &same.folder),
            None => snapshot::install(&staging.0, snapshots, &manifest.dataset_version),
        }?;
        Ok((manifest, true))
    })
}

struct Source<'a> {
    publication: &'a Publication<'a>,
    client: &'a Client,
}

impl Source<'_> {
    async fn append(&self, name: &str, out: &mut impl Write, limit: u64) -> Result<()> {
        receive(get(self.publication.request(self.client, name)?).await?, out, limit).await
    }

    async fn small_file(&self, name: &str) -> Result<Vec<u8>> {
        let mut text = Vec::new();
        let received = self.append(name, &mut text, MAX_LIST_BYTES).await;
        received.map(|()| text).with_context(|| format!("cannot download {name}"))
    }

    /// Takes the file whole, or else in parts.
    async fn download(&self, name: &str, stated: &FileDigest, folder: &Path) -> Result<()> {
        let limit = stated.bytes.min(MAX_FILE_BYTES);
        let mut file = PendingFile::create(&folder.join(name))?;
        let mut outcome = self.append(name, &mut file, limit).await;
        if outcome.as_ref().is_err_and(is_absent) {
            for part in 1.. {
                let before = file.digest().bytes;
                match self.append(&part_name(name, part), &mut file, limit - before).await {
                    Err(error) if part == 1 && is_absent(&error) => break,
                    received => outcome = received,
                }
                if outcome.is_err() || [before, limit].contains(&file.digest().bytes) {
                    break;
                }
            }
        }
        outcome.with_context(|| format!("cannot download {name}"))?;
        ensure!(
            file.digest().sha256 == stated.sha256,
            "{name} does not match the manifest, so nothing was installed"
        );
        file.commit().map(drop)
    }

    async fn deltas(&self) -> Result<deltas::List> {
        Ok(serde_json::from_slice(&self.small_file(deltas::LIST).await?)?)
    }

    /// Makes the published index from an earlier one. If this fails, it is downloaded whole.
    async fn patch_index(&self, base: &Snapshot, next: &Manifest, folder: &Path) -> Result<()> {
        let open = |path: &Path| Catalog::from_index(File::open(path)?, path);
        let mut index = open(&base.folder.join(index::FILE_NAME))?;
        let list = self.deltas().await?;
        let steps = Vec::from_iter(list.keys().filter_map(|name| Step::parse(name, Kind::Index)));
        let way = Step::leading_to(&steps, &next.dataset_version);
        let first = way.iter().position(|step| step.from == base.manifest.dataset_version);
        let way = &way[..=first.context("no deltas lead from it")?];
        let names = Vec::from_iter(way.iter().rev().map(|step| step.file_name(Kind::Index)));
        let stated = &next.files[index::FILE_NAME];
        let bytes = names.iter().map(|name| list[name].bytes).fold(0, u64::saturating_add);
        ensure!(bytes < stated.bytes, "the deltas are no saving");
        let scratch = Staging::new(folder)?;
        let mut path = PathBuf::new();
        for name in names {
            self.download(&name, &list[&name], &scratch.0).await?;
            path = scratch.0.join(&name).with_added_extension("applied");
            let patch = open(&scratch.0.join(name))?;
            index.patched(&patch, PendingFile::create(&path)?, &scratch.0)?.commit()?;
            index = open(&path)?;
        }
        stated.check(&path)?;
        Ok(fs::rename(path, folder.join(index::FILE_NAME))?)
    }

    /// So that the next export can pass them on. Without them, it only has fewer.
    async fn download_deltas(&self, folder: &Path) {
        for (name, stated) in self.deltas().await.unwrap_or_default() {
            let is_a_delta = Kind::ALL.iter().any(|kind| Step::parse(&name, *kind).is_some());
            if is_a_delta && !folder.join(&name).exists() {
                _ = self.download(&name, &stated, folder).await;
            }
        }
    }
}

/// A folder that is removed unless it was moved away.
struct Staging(PathBuf);

impl Staging {
    fn new(parent: &Path) -> Result<Self> {
        let folder = parent.join(format!(".download-{}", std::process::id()));
        durable::remove_folder(&folder).map(|()| Self(folder))
    }
}

impl Drop for Staging {
    fn drop(&mut self) {
        _ = durable::remove_folder(&self.0);
    }
}
