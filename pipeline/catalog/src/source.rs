//! Passports as files: a folder of them, or one JSON file, gzipped or not, in any shape that
//! mcp-fingerprints reads.

use std::fmt;
use std::fs::{self, File, Metadata};
use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use anyhow::{Context, Result, anyhow, ensure};
use mcp_passport_model::json::without_lone_surrogates;
use mcp_passport_model::{Json, Object, Passport, text};
use serde::de::{DeserializeSeed, Deserializer, Error, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;
use twox_hash::XxHash64;

pub const MAX_PASSPORT_BYTES: u64 = 256 << 20;
const SIDE_FILES: [&str; 3] = ["index.json", "sync_state.json", ".passport_cache.json"];

/// A file's modification time in nanoseconds, and its size.
pub fn stat(about: &Metadata) -> (u64, u64) {
    let modified = about.modified().ok().and_then(|time| time.duration_since(UNIX_EPOCH).ok());
    (modified.unwrap_or_default().as_nanos() as u64, about.len())
}

/// Visits each passport file below a folder, in no set order. Links to files count; links to
/// folders do not.
fn walk(folder: &Path, visit: &mut impl FnMut(&Path, &std::ffi::OsStr, &Metadata)) -> Result<()> {
    let failure = || format!("cannot read {}", folder.display());
    for entry in fs::read_dir(folder).with_context(failure)? {
        let entry = entry.with_context(failure)?;
        let name = entry.file_name();
        let kind = entry.file_type().with_context(failure)?;
        if kind.is_dir() {
            walk(&entry.path(), visit)?;
        } else if name.as_encoded_bytes().ends_with(b".json")
            && !SIDE_FILES.iter().any(|side| name == *side)
        {
            let about =
                if kind.is_symlink() { fs::metadata(entry.path()) } else { entry.metadata() };
            if let Some(about) = about.ok().filter(Metadata::is_file) {
                visit(folder, &name, &about);
            }
        }
    }
    Ok(())
}

/// The passport files below a folder, in path order, each with its `stat`.
pub fn files(folder: &Path) -> Result<Vec<(PathBuf, (u64, u64))>> {
    let mut files = Vec::new();
    walk(folder, &mut |folder, name, about| files.push((folder.join(name), stat(about))))?;
    files.sort_unstable();
    Ok(files)
}

/// Changes when the file does, or any passport file below the folder. It reads no contents.
pub fn revision(path: &Path) -> Result<u64> {
    let about = path.metadata().with_context(|| format!("cannot read {}", path.display()))?;
    let mix = |about: &Metadata, name: &[u8]| {
        XxHash64::oneshot(stat(about).0 ^ stat(about).1.rotate_left(40), name)
    };
    if !about.is_dir() {
        return Ok(mix(&about, b""));
    }
    let mut sum = 1u64;
    walk(path, &mut |_, name, about| sum = sum.wrapping_add(mix(about, name.as_encoded_bytes())))?;
    Ok(sum)
}

/// The bytes of a file that holds one passport.
pub fn read_bytes(path: &Path) -> Result<Vec<u8>> {
    let mut file = File::open(path)?;
    let length = file.metadata()?.len();
    ensure!(length <= MAX_PASSPORT_BYTES, "it is larger than {} MiB", MAX_PASSPORT_BYTES >> 20);
    let mut bytes = Vec::new();
    file.read_to_end(&mut bytes)?;
    Ok(bytes)
}

pub fn read_passport(path: &Path) -> Result<Passport> {
    let bytes = read_bytes(path)?;
    let text = text::decode(&bytes).context("it is neither UTF-8 nor UTF-16")?;
    parse(&text)
}

/// Every passport is read from text, because each other way would compile its reader again.
fn parse(text: &str) -> Result<Passport> {
    let mut passport: Passport = serde_json::from_str(&without_lone_surrogates(text))?;
    ensure!(!passport.package_name.is_empty(), "it has no package_name, so it is not a passport");
    ensure!(
        !passport.versions.is_empty(),
        "the passport of {} has no versions",
        passport.package_name
    );
    spell_out_repeats(&mut passport);
    Ok(passport)
}

/// Gives each release with `same_tools_as` the definitions that it refers to.
fn spell_out_repeats(passport: &mut Passport) {
    for at in 0..passport.versions.len() {
        let Some(version) = passport.versions[at].same_tools_as.take() else { continue };
        let tools = passport.release(&version).map(|it| it.tools.clone()).unwrap_or_default();
        let release = &mut passport.versions[at];
        let hashes = release.tool_refs.iter().map(|tool| &tool.canonical_hash);
        if hashes.eq(tools.iter().map(|tool| &tool.canonical_hash)) {
            let pairs = std::mem::take(&mut release.tool_refs).into_iter().zip(tools);
            release.tools.extend(pairs.map(|(own, tool)| own.with_definition(tool.definition)));
        }
    }
}

/// Streams the passports of a file: `{"passports": ...}` with a map or a list, a bare list, or one
/// passport.
pub fn each_in_file(path: &Path, visit: &mut dyn FnMut(Passport) -> Result<()>) -> Result<()> {
    let mut read = || -> Result<()> {
        let mut file = BufReader::new(File::open(path)?);
        let source: Box<dyn Read> = match file.fill_buf()? {
            [0x1f, 0x8b, ..] => Box::new(flate2::bufread::MultiGzDecoder::new(file)),
            [0xef | 0xfe | 0xff, ..] => {
                let text = text::decode(&read_bytes(path)?)
                    .context("it is neither UTF-8 nor UTF-16")?
                    .into_owned();
                Box::new(std::io::Cursor::new(text))
            }
            _ => Box::new(file),
        };
        let mut failure = None;
        let mut number = 0;
        let mut sink = |text: &str| {
            number += 1;
            let passport = parse(text).with_context(|| format!("in passport number {number}"));
            passport.and_then(&mut *visit).map_err(|error| failure = Some(error))
        };
        let mut json =
            serde_json::Deserializer::from_reader(BufReader::with_capacity(1 << 16, source));
        let parsed = Passports { sink: &mut sink, is_outermost: true }
            .deserialize(&mut json)
            .and_then(|()| json.end());
        failure.map_or_else(|| parsed.map_err(|error| anyhow!(error)), Err)
    };
    read().with_context(|| format!("cannot read the passports in {}", path.display()))
}

struct Passports<'a> {
    sink: &'a mut dyn FnMut(&str) -> Result<(), ()>,
    is_outermost: bool,
}

impl<'de> DeserializeSeed<'de> for Passports<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Passports<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a snapshot, a list of passports or a passport")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<(), A::Error> {
        while let Some(passport) = list.next_element::<Box<RawValue>>()? {
            (self.sink)(passport.get()).map_err(|()| A::Error::custom("stopped"))?;
        }
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        let mut fields = Object::new();
        let mut is_passport = self.is_outermost;
        while let Some(key) = map.next_key::<String>()? {
            if !self.is_outermost {
                let passport: Box<RawValue> = map.next_value()?;
                (self.sink)(passport.get()).map_err(|()| A::Error::custom("stopped"))?;
            } else if key == "passports" {
                map.next_value_seed(Passports { sink: self.sink, is_outermost: false })?;
                is_passport = false;
            } else {
                fields.insert(key, map.next_value()?);
            }
        }
        if is_passport {
            let passport = Json::Object(fields).to_string();
            (self.sink)(&passport).map_err(|()| A::Error::custom("stopped"))?;
        }
        Ok(())
    }
}
