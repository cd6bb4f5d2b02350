//! The passports that differ from the previous snapshot's. Laid over those, they give the new ones.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{BufRead, BufReader, Write};
use std::path::PathBuf;

use anyhow::{Context, Result};
use flate2::{Compression, read::GzDecoder, write::GzEncoder};
use mcp_passport_store::durable::PendingFile;
use mcp_passport_store::snapshot::folder::DELTAS;
use mcp_passport_store::snapshot::{PASSPORTS, Snapshot};
use mcp_passport_store::{Layout, ShortDigest};

const FAILURE: &str = "cannot write the delta";

pub struct Delta {
    from: String,
    /// Each earlier passport by its key, until the new snapshot has that key too.
    earlier: BTreeMap<String, ShortDigest>,
    out: GzEncoder<PendingFile>,
    draft: PathBuf,
    separator: &'static str,
}

impl Delta {
    pub fn new(layout: &Layout, previous: &Snapshot) -> Result<Self> {
        let mut earlier = BTreeMap::new();
        for line in
            BufReader::new(GzDecoder::new(File::open(previous.folder.join(PASSPORTS))?)).lines()
        {
            let line = line?;
            if let Some(Ok(key)) =
                serde_json::Deserializer::from_str(&line).into_iter::<String>().next()
            {
                earlier.insert(key, ShortDigest::of(line.trim_end_matches(',')));
            }
        }
        let from = previous.manifest.dataset_version.clone();
        let draft = layout.snapshots().join(".delta");
        let mut out = GzEncoder::new(PendingFile::create(&draft)?, Compression::new(4));
        write!(out, r#"{{"from":"{from}","passports":{{"#).context(FAILURE)?;
        Ok(Self { from, earlier, out, draft, separator: "\n" })
    }

    /// `member` is as `passports.json.gz` has it.
    pub fn add(&mut self, key: &str, member: &str) -> Result<()> {
        if self.earlier.remove(key) != Some(ShortDigest::of(member)) {
            write!(self.out, "{}{member}", std::mem::replace(&mut self.separator, ",\n"))
                .context(FAILURE)?;
        }
        Ok(())
    }

    pub fn finish(mut self, to: &str) -> Result<()> {
        if to == self.from {
            return Ok(());
        }
        let removed = serde_json::to_string(&self.earlier.keys().collect::<Vec<_>>())?;
        writeln!(self.out, "\n}},\"removed\":{removed},\"to\":\"{to}\"}}").context(FAILURE)?;
        self.out.finish().context(FAILURE)?.commit()?;
        let folder = self.draft.with_file_name(DELTAS);
        let path = folder.join(format!("{}_{to}.json.gz", self.from));
        fs::create_dir_all(&folder).and_then(|()| fs::rename(&self.draft, path)).context(FAILURE)
    }
}
