//! `passports.json.gz`: one gzip member, joined from stretches that were deflated apart.

use std::collections::HashMap;
use std::io::{Read, Write};
use std::path::Path;

use anyhow::{Context, Result};
use flate2::Compression;
use flate2::read::DeflateDecoder;
use flate2::write::DeflateEncoder;
use mcp_passport_model::Passport;
use mcp_passport_store::durable::{FileDigest, PendingFile};
use mcp_passport_store::snapshot::PASSPORTS;
use serde::{Deserialize, Serialize};

const FAILURE: &str = "cannot write passports.json.gz";
/// Deflate, with no name, time or system.
const GZIP_HEADER: [u8; 10] = [0x1f, 0x8b, 8, 0, 0, 0, 0, 0, 0, 255];
/// An empty block that is marked as the last.
const LAST_BLOCK: [u8; 2] = [3, 0];
/// Each member has a line of its own.
const SEPARATOR: &str = ",\n";

/// Deflated text that ends on a whole byte and refers to nothing before it.
#[derive(Serialize, Deserialize)]
pub struct Members {
    #[serde(with = "serde_bytes")]
    deflated: Vec<u8>,
    length: u64,
    checksum: u32,
}

impl Members {
    pub fn compress(members: &[impl AsRef<str>]) -> Result<Self> {
        let mut encoder = DeflateEncoder::new(Vec::new(), Compression::new(4));
        let mut checksum = crc32fast::Hasher::new();
        let texts = members.iter().flat_map(|member| [SEPARATOR, member.as_ref()]).skip(1);
        for text in texts {
            encoder.write_all(text.as_bytes())?;
            checksum.update(text.as_bytes());
        }
        encoder.flush()?;
        let deflated = std::mem::take(encoder.get_mut());
        Ok(Self { deflated, length: encoder.total_in(), checksum: checksum.finalize() })
    }

    pub fn inflate(&self) -> Result<Vec<String>> {
        let text = std::io::read_to_string(DeflateDecoder::new(&*self.deflated).take(self.length))?;
        Ok(text.split(SEPARATOR).map(str::to_owned).collect())
    }
}

pub struct PassportFile {
    out: PendingFile,
    checksum: crc32fast::Hasher,
    length: u64,
    /// Absent until a member has been added.
    separator: Option<Members>,
}

impl PassportFile {
    pub fn create(folder: &Path, total: usize) -> Result<Self> {
        let mut out = PendingFile::create(&folder.join(PASSPORTS))?;
        out.write_all(&GZIP_HEADER).context(FAILURE)?;
        let mut file = Self { out, checksum: crc32fast::Hasher::new(), length: 0, separator: None };
        let start = format!(r#"{{"version":"1.0.0","total_passports":{total},"passports":{{"#);
        file.append(&Members::compress(&[start + "\n"])?)?;
        Ok(file)
    }

    pub fn add(&mut self, members: &Members) -> Result<()> {
        let separator = match self.separator.take() {
            Some(separator) => self.append(&separator).map(|()| separator)?,
            None => Members::compress(&[SEPARATOR])?,
        };
        self.separator = Some(separator);
        self.append(members)
    }

    /// Of what has been added.
    pub fn digest(&self) -> FileDigest {
        self.out.digest()
    }

    pub fn finish(mut self, dataset_version: &str) -> Result<FileDigest> {
        let end = format!("\n}},\"dataset_version\":\"{dataset_version}\"}}\n");
        self.append(&Members::compress(&[end])?)?;
        let checksum = self.checksum.finalize().to_le_bytes();
        // gzip keeps the length modulo 2^32.
        let trailer = [&LAST_BLOCK[..], &checksum, &(self.length as u32).to_le_bytes()].concat();
        self.out.write_all(&trailer).context(FAILURE)?;
        self.out.commit()
    }

    fn append(&mut self, Members { deflated, length, checksum }: &Members) -> Result<()> {
        self.checksum.combine(&crc32fast::Hasher::new_with_initial_len(*checksum, *length));
        self.length += length;
        self.out.write_all(deflated).context(FAILURE)
    }
}

/// The key, a colon and the passport. It spells out the latest toolset and the newest distinct
/// ones, each once.
pub fn member(key: &str, whole: Passport, mut folded: Passport, toolsets: usize) -> Result<String> {
    let latest = whole.latest().map(|latest| latest.version.clone());
    let mut releases = Vec::from_iter(folded.versions.iter_mut().zip(whole.versions).enumerate());
    releases.sort_by_key(|(_, (release, _))| Some(&release.version) != latest.as_ref());
    let mut spelled = HashMap::new();
    for (position, (release, whole)) in releases.into_iter().filter(|it| it.1.0.is_folded()) {
        let ids = Vec::from_iter(release.tool_refs.iter().map(|tool| tool.tool_id.clone()));
        if spelled.len() < toolsets {
            spelled.entry(ids.clone()).or_insert_with(|| release.version.clone());
        }
        match spelled.get(&ids) {
            // mcp-fingerprints' readers take the first for the latest.
            Some(version) if *version == release.version || position == 0 => *release = whole,
            version => release.same_tools_as = version.cloned(),
        }
    }
    Ok(format!("{}:{}", serde_json::to_string(key)?, serde_json::to_string(&folded)?))
}
