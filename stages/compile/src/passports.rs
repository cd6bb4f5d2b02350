//! `passports.json.gz`, written a passport at a time.

use std::io::{BufWriter, Write};
use std::path::Path;

use anyhow::{Context, Result};
use flate2::Compression;
use flate2::write::GzEncoder;
use mcp_passport_model::{Passport, Release};
use mcp_passport_store::durable::{FileDigest, PendingFile};
use mcp_passport_store::snapshot::PASSPORTS;

const FAILURE: &str = "cannot write passports.json.gz";

pub struct PassportFile {
    out: BufWriter<GzEncoder<PendingFile>>,
    full_toolsets: usize,
    separator: &'static str,
}

impl PassportFile {
    pub fn create(folder: &Path, total: usize, full_toolsets: usize) -> Result<Self> {
        let gzip =
            GzEncoder::new(PendingFile::create(&folder.join(PASSPORTS))?, Compression::new(4));
        let mut out = BufWriter::with_capacity(1 << 17, gzip);
        write!(out, r#"{{"version":"1.0.0","total_passports":{total},"passports":{{"#)?;
        Ok(Self { out, full_toolsets, separator: "\n" })
    }

    /// Returns the member that it wrote: the key, a colon and the passport. Each has a line of its
    /// own.
    pub fn add(&mut self, key: &str, mut passport: Passport) -> Result<String> {
        fold_older_toolsets(&mut passport, self.full_toolsets);
        let separator = std::mem::replace(&mut self.separator, ",\n");
        let member =
            format!("{}:{}", serde_json::to_string(key)?, serde_json::to_string(&passport)?);
        write!(self.out, "{separator}{member}").context(FAILURE)?;
        Ok(member)
    }

    pub fn finish(mut self) -> Result<(String, FileDigest)> {
        let gzip = self.out.write_all(b"\n}}\n").and_then(|()| Ok(self.out.into_inner()?));
        Ok((PASSPORTS.into(), gzip.and_then(GzEncoder::finish).context(FAILURE)?.commit()?))
    }
}

/// Leaves only hashes for the releases whose toolset is neither the latest's nor among the newest
/// distinct ones.
fn fold_older_toolsets(passport: &mut Passport, kept: usize) {
    // Within a package, equal definitions are one allocation.
    let toolset = |release: &Release| {
        release
            .tools
            .iter()
            .map(|tool| std::sync::Arc::as_ptr(&tool.definition))
            .collect::<Vec<_>>()
    };
    let mut newest = Vec::new();
    for release in passport
        .latest()
        .into_iter()
        .chain(&passport.versions)
        .filter(|release| !release.tools.is_empty())
    {
        if newest.len() < kept && !newest.contains(&toolset(release)) {
            newest.push(toolset(release));
        }
    }
    for release in
        passport.versions.iter_mut().filter(|release| !newest.contains(&toolset(release)))
    {
        release.fold();
    }
}
