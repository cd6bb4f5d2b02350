//! What `compile` keeps between runs, in `data/work/compile/blocks/`: the rendered blocks, each
//! named by a digest of what it was made from, and the ledger of those in the last snapshot.
//! All of it can be made again from that snapshot.

use std::collections::{BTreeMap, HashSet};
use std::fmt;
use std::fs::{self, File};
use std::io::{self, BufWriter, Read, Seek, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use mcp_passport_store::durable::TEMPORARY_EXTENSION;
use mcp_passport_store::work::COMPILE;
use mcp_passport_store::{Layout, ShortDigest};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::package::Outline;
use crate::render::Body;
use crate::site::{Pages, Written};

const EXTENSION: &str = "block";
const LEDGER: &str = "ledger";

/// A file that cannot be read. It has been removed, so another attempt does without it.
#[derive(Debug)]
pub struct Damaged(PathBuf);

impl fmt::Display for Damaged {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} is damaged or gone", self.0.display())
    }
}

impl std::error::Error for Damaged {}

/// What a snapshot is made of.
#[derive(Serialize, Deserialize)]
pub struct Ledger<O = Outline> {
    /// Each block's key and packages, in purl order.
    pub blocks: Vec<(ShortDigest, Vec<O>)>,
    /// A digest of each member of `passports.json.gz`, by its key.
    pub members: BTreeMap<String, ShortDigest>,
    pub site: Written,
    /// The reports' revision, with the site so written.
    pub reports: String,
}

pub struct Blocks(PathBuf);

impl Blocks {
    pub fn open(layout: &Layout) -> Self {
        Self(layout.work().join(COMPILE).join("blocks"))
    }

    pub fn has(&self, key: ShortDigest) -> bool {
        self.path(key).exists()
    }

    pub fn put(&self, key: ShortDigest, body: &Body, pages: &[Pages]) -> Result<()> {
        self.write(&self.path(key), [postcard::to_stdvec(body)?, postcard::to_stdvec(pages)?])
    }

    pub fn body(&self, key: ShortDigest) -> Result<Body> {
        self.section(key, 0)
    }

    /// Frees most of a block's room. What is left serves for its pages alone.
    pub fn remove_body(&self, key: ShortDigest) -> Result<()> {
        let pages = postcard::to_stdvec(&self.pages(key)?)?;
        self.write(&self.path(key), [Vec::new(), pages])
    }

    /// For each of the block's packages.
    pub fn pages(&self, key: ShortDigest) -> Result<Vec<Pages>> {
        self.section(key, 1)
    }

    /// The ledger, if it is of this snapshot and recipe.
    pub fn ledger(&self, dataset_version: &str, recipe: &str) -> Option<Ledger> {
        let path = self.path(LEDGER);
        let subject: (String, String) = read_section(&path, 0).ok()?;
        (subject == (dataset_version.into(), recipe.into())).then(|| read_section(&path, 1).ok())?
    }

    /// Also removes the blocks that it does not list.
    pub fn save(
        &self,
        ledger: &Ledger<&Outline>,
        dataset_version: &str,
        recipe: &str,
    ) -> Result<()> {
        let subject = postcard::to_stdvec(&(dataset_version, recipe))?;
        self.write(&self.path(LEDGER), [subject, postcard::to_stdvec(ledger)?])?;
        let listed = ledger.blocks.iter().map(|(key, _)| self.path(key));
        let listed: HashSet<_> = listed.chain([self.path(LEDGER)]).collect();
        self.remove_unless(|path| listed.contains(path));
        Ok(())
    }

    /// Tells how many bytes that freed.
    pub fn remove_unless(&self, is_kept: impl Fn(&Path) -> bool) -> u64 {
        let is_ours = |path: &PathBuf| {
            path.extension().is_some_and(|it| it == EXTENSION || it == TEMPORARY_EXTENSION)
        };
        let remove = |path: PathBuf| {
            let bytes = path.metadata().map_or(0, |about| about.len());
            fs::remove_file(path).map_or(0, |()| bytes)
        };
        let files = fs::read_dir(&self.0).into_iter().flatten().flatten().map(|it| it.path());
        files.filter(is_ours).filter(|path| !is_kept(path)).map(remove).sum()
    }

    fn path(&self, name: impl fmt::Display) -> PathBuf {
        self.0.join(format!("{name}.{EXTENSION}"))
    }

    fn section<T: DeserializeOwned>(&self, key: ShortDigest, position: usize) -> Result<T> {
        let path = self.path(key);
        read_section(&path, position).map_err(|_| {
            // What damaged one may have damaged many.
            self.remove_unless(|_| false);
            Damaged(path).into()
        })
    }

    /// Each section has its length and checksum before it. Those stand in for a sync to disk.
    fn write(&self, path: &Path, sections: [Vec<u8>; 2]) -> Result<()> {
        let draft = path.with_added_extension(TEMPORARY_EXTENSION);
        let write = || {
            fs::create_dir_all(&self.0)?;
            let mut file = BufWriter::new(File::create(&draft)?);
            for section in &sections {
                file.write_all(&(section.len() as u64).to_le_bytes())?;
                file.write_all(&crc32fast::hash(section).to_le_bytes())?;
                file.write_all(section)?;
            }
            file.flush()?;
            fs::rename(&draft, path)
        };
        write().with_context(|| format!("cannot write {}", path.display()))
    }
}

fn read_section<T: DeserializeOwned>(path: &Path, position: usize) -> io::Result<T> {
    let mut file = File::open(path)?;
    let mut length = [0; 8];
    let mut checksum = [0; 4];
    for _ in 0..=position {
        file.seek_relative(i64::from_le_bytes(length))?;
        file.read_exact(&mut length)?;
        file.read_exact(&mut checksum)?;
    }
    let mut bytes = vec![0; u64::from_le_bytes(length).min(file.metadata()?.len()) as usize];
    file.read_exact(&mut bytes)?;
    if crc32fast::hash(&bytes).to_le_bytes() != checksum {
        return Err(io::ErrorKind::InvalidData.into());
    }
    postcard::from_bytes(&bytes).map_err(io::Error::other)
}
