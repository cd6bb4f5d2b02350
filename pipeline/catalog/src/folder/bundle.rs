//! A folder of passports as one `passports.json.gz`.
//!
//! Each passport is deflated on its own and ends on a byte boundary, so the pieces can be made on
//! any thread, copied from the last snapshot if their file is unchanged, and joined into one
//! ordinary gzip stream.

use std::cell::RefCell;
use std::collections::{BTreeMap, HashSet};
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::Path;
use std::sync::{Mutex, PoisonError};

use anyhow::{Context, Result};
use flate2::{Compress, Compression, FlushCompress};
use mcp_passport_model::Purl;
use mcp_passport_model::purl::ECOSYSTEMS;
use mcp_passport_store::durable::Replacement;
use serde::{Deserialize, Serialize};

use super::one_line::on_one_line;
use super::{Options, Problem, Scan, Verdict};
use crate::source;

const GZIP_HEADER: [u8; 10] = [0x1f, 0x8b, 8, 0, 0, 0, 0, 0, 0, 0xff];
const FINAL_BLOCK: [u8; 2] = [3, 0];

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Segment {
    offset: u64,
    length: u64,
    text_length: u64,
    crc: u32,
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct Bundled {
    pub total_passports: usize,
    pub bytes: u64,
    /// Files that were not read again.
    pub cached: usize,
    /// Files that are no passport.
    pub unreadable: Vec<Problem>,
    /// Files of a package that another file has with as many releases or more.
    pub duplicates: Vec<String>,
}

/// Equal files give equal bytes. Where names collide, the first ecosystem keeps the name and the
/// others use their purl.
pub fn snapshot(folder: &Path, output: &Path, options: Options) -> Result<Bundled> {
    let scan = Scan::new(folder, options)?;
    let is_intact =
        |file: &File, stat| file.metadata().is_ok_and(|about| source::stat(&about) == stat);
    let earlier = scan
        .cache
        .snapshot
        .as_ref()
        .and_then(|(path, stat)| File::open(path).ok().filter(|file| is_intact(file, *stat)));
    let mut out = Gzip::new(Replacement::create(output)?)?;
    let beside =
        output.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let fresh =
        Mutex::new((tempfile::tempfile_in(beside).context("cannot make a temporary file")?, 0));
    let keep = |verdict: &mut Verdict, text: &str| {
        let (bytes, segment) = deflate(&on_one_line(text))?;
        let (file, end) = &mut *fresh.lock().unwrap_or_else(PoisonError::into_inner);
        file.write_all(&bytes).context("cannot write a temporary file")?;
        verdict.segment =
            Some(Segment { offset: std::mem::replace(end, *end + segment.length), ..segment });
        Ok(())
    };
    let mut verdicts = scan.run(|verdict| earlier.is_some() && verdict.segment.is_some(), keep)?;
    let (fresh, _) = fresh.into_inner().unwrap_or_else(PoisonError::into_inner);

    let (keys, duplicates) = keys(&verdicts);
    let mut segments = vec![None; verdicts.len()];
    let mut write = || -> Result<()> {
        out.text(&format!(
            r#"{{"version":"1.0.0","total_passports":{},"passports":{{"#,
            keys.len()
        ))?;
        for (position, (key, &at)) in keys.iter().enumerate() {
            let (verdict, is_reused) = &verdicts[at];
            out.text(&format!(
                "{}\n{}:",
                if position > 0 { "," } else { "" },
                serde_json::to_string(key)?
            ))?;
            let source = earlier.as_ref().filter(|_| *is_reused).unwrap_or(&fresh);
            segments[at] = verdict.segment.map(|segment| out.copy(source, segment)).transpose()?;
        }
        Ok(out.text("\n}}\n")?)
    };
    write().with_context(|| format!("cannot write {}", output.display()))?;
    let bundled = Bundled {
        total_passports: keys.len(),
        bytes: out.finish()?,
        cached: verdicts.iter().filter(|(_, is_reused)| *is_reused).count(),
        unreadable: verdicts
            .iter()
            .filter(|(v, _)| v.identity.is_none())
            .flat_map(|(v, _)| v.problems().take(1))
            .collect(),
        duplicates,
    };
    let verdicts = verdicts
        .drain(..)
        .zip(segments)
        .map(|((verdict, _), segment)| Verdict { segment, ..verdict })
        .collect();
    scan.save(verdicts, Some((output.canonicalize()?, source::stat(&output.metadata()?))));
    Ok(bundled)
}

/// The position of each key's verdict, and the files that get no key.
fn keys(verdicts: &[(Verdict, bool)]) -> (BTreeMap<String, usize>, Vec<String>) {
    let claim = |(at, (verdict, _)): (usize, &(Verdict, bool))| {
        let identity = verdict.identity.clone()?;
        let purl = identity.purl.parse().unwrap_or_else(|_| Purl::new("generic", &identity.name));
        let rank = ECOSYSTEMS.iter().position(|ecosystem| *ecosystem == purl.ecosystem);
        Some((rank, purl.package(), std::cmp::Reverse(identity.releases), at, identity.name))
    };
    let mut claims: Vec<_> = verdicts.iter().enumerate().filter_map(claim).collect();
    claims.sort_unstable();
    let mut keys = BTreeMap::new();
    let mut duplicates = Vec::new();
    let mut seen = HashSet::new();
    for (_, purl, _, at, name) in claims {
        let free = [name.clone(), purl.clone()].into_iter().find(|key| !keys.contains_key(key));
        match free.filter(|_| seen.insert((purl, name))) {
            Some(key) => _ = keys.insert(key, at),
            None => duplicates.push(verdicts[at].0.file.clone()),
        }
    }
    (keys, duplicates)
}

fn deflate(text: &[u8]) -> io::Result<(Vec<u8>, Segment)> {
    thread_local! {
        // Setting one up costs a tenth of what deflating a passport does.
        static DEFLATER: RefCell<Compress> = Compress::new(Compression::fast(), false).into();
    }
    let mut bytes = Vec::new();
    DEFLATER.with_borrow_mut(|deflater| {
        deflater.reset();
        // It has more to write for as long as it fills the room that it is given.
        while bytes.len() == bytes.capacity() {
            bytes.reserve(text.len() / 2 + 64);
            let rest = &text[deflater.total_in() as usize..];
            deflater.compress_vec(rest, &mut bytes, FlushCompress::Sync)?;
        }
        io::Result::Ok(())
    })?;
    let segment = Segment {
        offset: 0,
        length: bytes.len() as u64,
        text_length: text.len() as u64,
        crc: crc32fast::hash(text),
    };
    Ok((bytes, segment))
}

struct Gzip {
    file: Replacement,
    written: u64,
    text_length: u64,
    crc: crc32fast::Hasher,
}

impl Gzip {
    fn new(file: Replacement) -> io::Result<Self> {
        let mut gzip = Self { file, written: 0, text_length: 0, crc: crc32fast::Hasher::new() };
        gzip.write(&GZIP_HEADER).map(|()| gzip)
    }

    fn write(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.written += bytes.len() as u64;
        self.file.write_all(bytes)
    }

    /// Short text goes in stored blocks.
    fn text(&mut self, text: &str) -> io::Result<()> {
        self.crc.update(text.as_bytes());
        self.text_length += text.len() as u64;
        text.as_bytes().chunks(u16::MAX.into()).try_for_each(|block| {
            let length = block.len() as u16;
            self.write(&[&[0][..], &length.to_le_bytes(), &(!length).to_le_bytes(), block].concat())
        })
    }

    /// Returns where the segment now is.
    fn copy(&mut self, mut source: &File, segment: Segment) -> io::Result<Segment> {
        let mut bytes = vec![0; segment.length as usize];
        let offset = self.written;
        source.seek(SeekFrom::Start(segment.offset))?;
        source.read_exact(&mut bytes)?;
        self.crc
            .combine(&crc32fast::Hasher::new_with_initial_len(segment.crc, segment.text_length));
        self.text_length += segment.text_length;
        self.write(&bytes).map(|()| Segment { offset, ..segment })
    }

    fn finish(mut self) -> Result<u64> {
        let trailer = [self.crc.clone().finalize(), self.text_length as u32].map(u32::to_le_bytes);
        self.write(&[&FINAL_BLOCK[..], &trailer[0], &trailer[1]].concat())?;
        self.file.commit()?;
        Ok(self.written)
    }
}
