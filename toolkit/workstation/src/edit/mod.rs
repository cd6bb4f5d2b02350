//! Putting one release into a client's config: a new entry is added, or the pin of an entry for the
//! same package is moved. Anything else is refused. Errors never quote the file, which holds
//! secrets.

mod add;
mod pin;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use mcp_passport_model::Json;

use crate::discover::place_of;
use crate::formats::{self, Fault, Format};
use crate::rewrite::rewrite;
use crate::runner::Runs;
use crate::shapes::{self, Contents, Found};
use crate::{Machine, Settings, redact};

pub struct ConfigFile {
    path: PathBuf,
    bytes: Vec<u8>,
    text: String,
    /// Unknown for an empty file without a telling ending.
    format: Option<Format>,
    value: Json,
    contents: Contents,
    /// The client that looks where it lies.
    reader: Option<&'static str>,
}

/// A release as one client's entry.
pub struct Wanted<'a> {
    pub name: &'a str,
    /// The user chose the name, so no entry of another name is meant.
    pub is_name_chosen: bool,
    /// The client's key for its map of servers.
    pub section: &'a str,
    pub entry: Json,
    /// The prompts that the entry refers to, for the list `inputs` beside the map of servers.
    pub inputs: Vec<Json>,
    /// A whole config with this entry, if the client's is TOML.
    pub toml: Option<String>,
}

pub struct Edited {
    /// Fit to show.
    pub name: String,
    pub is_changed: bool,
    /// Variables that the release needs, and that an existing entry does not set.
    pub missing_variables: Vec<String>,
}

impl ConfigFile {
    /// A file that does not exist yet is empty.
    pub fn open(path: &Path, machine: &Machine) -> Result<Self> {
        let open = || {
            let bytes = if path.exists() { formats::read_bytes(path)? } else { Vec::new() };
            let text = formats::decode(&bytes)?;
            let format = Format::of(path, &text);
            let value = format.parse(&text)?;
            let is_told = !text.trim().is_empty()
                || format != Format::Toml
                || path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("toml"));
            Ok(Self {
                path: path.into(),
                format: is_told.then_some(format),
                contents: shapes::read(&value, false),
                reader: place_of(path, machine).map(|(client, _)| client),
                bytes,
                text,
                value,
            })
        };
        open().map_err(|Fault { line, message }| {
            let line = line.map(|line| format!(" at line {line}")).unwrap_or_default();
            anyhow!("cannot edit {}: {message}{line}", path.display())
        })
    }

    /// The id of the client whose entries the file takes. The file's own shape counts before
    /// `asked`.
    pub fn client<'a>(&self, asked: Option<&'a str>) -> Option<&'a str> {
        let has_own_section = |client: &&str| ["codex", "zed", "vscode"].contains(client);
        let entries = || self.map().and_then(|it| self.value.pointer(it)?.as_object());
        let has_field = |field: &str| {
            entries().is_some_and(|map| map.values().any(|entry| entry.get(field).is_some()))
        };
        let spelt = [("serverUrl", "windsurf"), ("httpUrl", "gemini-cli")];
        let spelt = spelt.into_iter().find(|(field, _)| has_field(field)).map(|(_, id)| id);
        match self.map() {
            None if self.format == Some(Format::Toml) => asked.or(Some("codex")),
            None => self.reader.filter(has_own_section).or(asked).or(self.reader),
            Some("/mcp_servers") if self.format == Some(Format::Toml) => Some("codex"),
            Some("/context_servers") => Some("zed"),
            Some(map) if map.ends_with("servers") && map != "/mcp_servers" => Some("vscode"),
            Some(_) => {
                [spelt, asked, self.reader].into_iter().flatten().find(|it| !has_own_section(it))
            }
        }
    }

    pub fn put(&self, wanted: &Wanted) -> Result<Edited> {
        self.edit(wanted).with_context(|| format!("{} is left as it was", self.path.display()))
    }

    fn edit(&self, wanted: &Wanted) -> Result<Edited> {
        let release = Settings::read(&wanted.entry).map_err(anyhow::Error::msg)?;
        let (name, text, missing_variables) = match self.existing(wanted, &release)? {
            Some(found) => {
                let name = redact::name(&found.name);
                let context =
                    || format!("its entry `{name}` is not edited (--server NAME adds another)");
                let own =
                    found.settings.as_ref().map_err(|why| anyhow!(*why)).with_context(context)?;
                let text = self.with_pin_moved(own, &release).with_context(context)?;
                let missing = release.env.keys().filter(|name| !own.env.contains_key(*name));
                (name, text, missing.cloned().collect())
            }
            None => (wanted.name, self.with_entry_added(wanted)?, Vec::new()),
        };
        let is_changed = text != self.text;
        if is_changed {
            ensure!(
                self.encoded(&self.text) == self.bytes,
                "its text cannot be written back as it is"
            );
            create_private(&self.path)?;
            rewrite(&self.path, &self.encoded(&text))?;
        }
        Ok(Edited { name: name.to_owned(), is_changed, missing_variables })
    }

    /// The entries of the file itself, without those that it keeps for single projects.
    fn entries(contents: &Contents) -> impl Iterator<Item = &Found> {
        contents.entries.iter().filter(|found| found.project.is_none())
    }

    /// The entry of the wanted name or, failing that, the one for the same package.
    fn existing(&self, wanted: &Wanted, release: &Settings) -> Result<Option<&Found>> {
        let entries = || Self::entries(&self.contents);
        let mut meant = Vec::from_iter(entries().filter(|found| found.name == wanted.name));
        if meant.is_empty() && !wanted.is_name_chosen {
            let is_it = |own: &Settings| match (own.runs(), release.runs()) {
                (Runs::Package(own), Runs::Package(release)) => {
                    pin::is_same_package(&own, &release)
                }
                _ => false,
            };
            meant.extend(entries().filter(|found| found.settings.as_ref().is_ok_and(is_it)));
        }
        if meant.len() > 1 {
            let names = Vec::from_iter(meant.iter().map(|found| redact::name(&found.name)));
            bail!("several entries may be meant ({}); --server NAME picks one", names.join(", "));
        }
        Ok(meant.pop())
    }

    /// The pointer of the map that holds its servers.
    fn map(&self) -> Option<&'static str> {
        let is_filled = |pointer: &&&str| {
            self.value.pointer(pointer).and_then(Json::as_object).is_some_and(|it| !it.is_empty())
        };
        self.contents.maps.iter().find(is_filled).or(self.contents.maps.first()).copied()
    }

    fn encoded(&self, text: &str) -> Vec<u8> {
        let marked = format!("\u{feff}{text}");
        match self.bytes[..] {
            [0xff, 0xfe, ..] => marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            [0xfe, 0xff, ..] => marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            [0xef, 0xbb, 0xbf, ..] => marked.into_bytes(),
            _ => text.into(),
        }
    }
}

/// A new config is for its owner alone, since secrets will be filled in.
fn create_private(path: &Path) -> std::io::Result<()> {
    if path.exists() {
        return Ok(());
    }
    path.parent().map(std::fs::create_dir_all).transpose()?;
    let mut options = std::fs::File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.append(true).create(true).open(path).map(drop)
}
