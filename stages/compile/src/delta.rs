//! What differs from the previous snapshot: its passports, and its index. Laid over those, they
//! give the new ones.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{BufRead, BufReader, Write};
use std::path::PathBuf;

use anyhow::{Context, Result};
use flate2::{Compression, read::GzDecoder, write::GzEncoder};
use mcp_passport_catalog::Catalog;
use mcp_passport_catalog::index::{self, PatchWriter};
use mcp_passport_store::durable::PendingFile;
use mcp_passport_store::snapshot::deltas::{Kind, Step};
use mcp_passport_store::snapshot::folder::DELTAS;
use mcp_passport_store::snapshot::{PASSPORTS, Snapshot};
use mcp_passport_store::{Layout, ShortDigest};

use crate::render::Body;

const FAILURE: &str = "cannot write the delta";
const PASSPORTS_DRAFT: &str = ".delta";
const INDEX_DRAFT: &str = ".delta-index";

/// A digest of each member of `passports.json.gz`, by its key.
pub type MemberDigests = BTreeMap<String, ShortDigest>;

pub struct Delta {
    from: String,
    /// Each earlier passport, until the new snapshot has that key too.
    earlier: MemberDigests,
    passports: GzEncoder<PendingFile>,
    /// Absent if this release cannot read the earlier index.
    index: Option<PatchWriter<PendingFile>>,
    snapshots: PathBuf,
    separator: &'static str,
}

impl Delta {
    /// `members` are the previous snapshot's, if they are known without reading it.
    pub fn new(
        layout: &Layout,
        previous: &Snapshot,
        members: Option<MemberDigests>,
    ) -> Result<Self> {
        let earlier = members.map_or_else(|| read_members(previous), Ok)?;
        let from = previous.manifest.dataset_version.clone();
        let snapshots = layout.snapshots();
        let draft = PendingFile::create(&snapshots.join(PASSPORTS_DRAFT))?;
        let mut passports = GzEncoder::new(draft, Compression::new(4));
        write!(passports, r#"{{"from":"{from}","passports":{{"#).context(FAILURE)?;
        let patch = |base: Catalog| {
            let draft = PendingFile::create(&snapshots.join(INDEX_DRAFT))?;
            PatchWriter::new(&base, draft, &layout.work())
        };
        let index =
            Catalog::stored(&previous.folder.join(index::FILE_NAME)).map(patch).transpose()?;
        Ok(Self { from, earlier, passports, index, snapshots, separator: "\n" })
    }

    pub fn add(&mut self, block: &Body) -> Result<()> {
        let mut members = Vec::new();
        for (position, package) in block.packages.iter().enumerate() {
            self.index.iter_mut().try_for_each(|index| index.add(&package.entry))?;
            let (key, digest) = &package.member;
            if self.earlier.remove(key) == Some(*digest) {
                continue;
            }
            if members.is_empty() {
                members = block.members.inflate()?;
            }
            let separator = std::mem::replace(&mut self.separator, ",\n");
            write!(self.passports, "{separator}{}", members[position]).context(FAILURE)?;
        }
        Ok(())
    }

    pub fn finish(mut self, to: &str) -> Result<()> {
        if to == self.from {
            return Ok(());
        }
        let step = Step { from: self.from, to: to.into() };
        let folder = self.snapshots.join(DELTAS);
        let keep = |draft: &str, kind| {
            let path = folder.join(step.file_name(kind));
            fs::create_dir_all(&folder).and_then(|()| fs::rename(self.snapshots.join(draft), path))
        };
        if let Some(index) = self.index {
            index.finish(to)?.commit()?;
            keep(INDEX_DRAFT, Kind::Index).context(FAILURE)?;
        }
        let removed = serde_json::to_string(&self.earlier.keys().collect::<Vec<_>>())?;
        writeln!(self.passports, "\n}},\"removed\":{removed},\"to\":\"{to}\"}}")
            .context(FAILURE)?;
        self.passports.finish().context(FAILURE)?.commit()?;
        keep(PASSPORTS_DRAFT, Kind::Passports).context(FAILURE)
    }
}

fn read_members(snapshot: &Snapshot) -> Result<MemberDigests> {
    let mut members = MemberDigests::new();
    let file = File::open(snapshot.folder.join(PASSPORTS))?;
    for line in BufReader::new(GzDecoder::new(file)).lines() {
        let line = line?;
        if let Some(Ok(key)) = serde_json::Deserializer::from_str(&line).into_iter().next() {
            members.insert(key, ShortDigest::of(line.trim_end_matches(',')));
        }
    }
    Ok(members)
}
