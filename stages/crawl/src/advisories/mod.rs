//! OSV as a source: dumps and local copies, into the table that `compile` matches releases with.

mod record;

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{BufReader, Cursor, Read, Seek};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use mcp_passport_model::json::without_lone_surrogates;
use mcp_passport_model::text::{self, count, visible};
use mcp_passport_model::{Json, yaml};
use mcp_passport_registries::{Network, OSV, Overrides, Settings};
use mcp_passport_store::advisories::Records;
use mcp_passport_store::snapshot::AdvisoryRecordRow;
use mcp_passport_store::table::{Row, TableWriter};
use mcp_passport_store::{Run, durable, say};

const MOST_RECORD_BYTES: u64 = 32 << 20;

#[derive(Clone, Debug, Default, clap::Args)]
#[group(id = "advisory-sources")]
pub struct AdvisorySources {
    /// OSV records to match releases with: a folder, a zip or one file
    #[arg(long, value_name = "PATH", num_args = 1..)]
    pub advisories: Vec<PathBuf>,
    /// Download OSV's dumps of advisories; giving the endpoint `osv` an address does so too
    #[arg(long)]
    pub osv: bool,
}

/// What each dump was when it was last read, by OSV's name for its ecosystem.
type Validators = BTreeMap<String, String>;

#[derive(Default)]
struct Reader {
    records: Records,
    read: usize,
    /// What could not be read, each with why.
    faults: Vec<String>,
}

impl AdvisorySources {
    /// Adds to the records that the root has. Returns what could not be read, which costs no other
    /// record.
    pub fn run(&self, run: &Run, overrides: &Overrides) -> Result<Vec<String>> {
        let root = &run.layout.0;
        let has_address = |it: Settings| it.is_given(OSV.name) && it.endpoint(OSV.name).is_ok();
        let downloads = self.osv || Settings::load(root, overrides).is_ok_and(has_address);
        if self.advisories.is_empty() && !downloads {
            return Ok(Vec::new());
        }
        let table = run.layout.advisory_records();
        let validators_file = table.with_file_name("validators.json");
        let mut reader = Reader::default();
        // Without the table, the last snapshot's records stand, and the dumps are read again.
        let is_whole = table.exists() && reader.records.add_file(&table).is_ok();
        let stored = durable::read_json(&validators_file).ok().flatten().filter(|_| is_whole);
        let mut validators: Validators = stored.unwrap_or_default();
        for path in &self.advisories {
            let before = reader.read + reader.faults.len();
            reader.path(path).with_context(|| format!("cannot read {}", path.display()))?;
            let is_empty = reader.read + reader.faults.len() == before;
            ensure!(!is_empty, "{} holds no OSV record", path.display());
        }
        if downloads {
            let network = Network::open(root, overrides, run.shard.count())?;
            if let Err(error) = reader.download(run, &network, &mut validators) {
                reader.faults.push(format!("OSV: {error:#}"));
            }
        }
        say!("advisories: {} read", count(reader.read, "record"));
        if reader.read > 0 {
            table.parent().map(fs::create_dir_all).transpose()?;
            let mut writer = TableWriter::create(&table, AdvisoryRecordRow::COLUMNS)?;
            reader.records.sorted().rows.into_iter().try_for_each(|row| writer.push(row))?;
            writer.finish()?;
            durable::write_json(&validators_file, &validators)?;
        }
        let sources = count(reader.faults.len(), "source");
        let first = reader.faults.first().map(|fault| visible(fault));
        Ok(Vec::from_iter(first.map(|it| format!("{sources} of advisories not read, first {it}"))))
    }
}

impl Reader {
    fn download(
        &mut self,
        run: &Run,
        network: &Network,
        validators: &mut Validators,
    ) -> Result<()> {
        let is_late = || run.budget.is_spent();
        let late = "the time ran out";
        for ecosystem in network.wait(network.osv_ecosystems(), is_late).context(late)?? {
            let known = validators.get(&ecosystem).map(String::as_str);
            let dump =
                network.wait(network.osv_dump(&ecosystem, known), is_late).context(late)??;
            if let Some((bytes, validator)) = dump {
                self.zip(&ecosystem, Cursor::new(&*bytes))?;
                validators.extend(validator.map(|validator| (ecosystem, validator)));
            }
        }
        Ok(())
    }

    fn path(&mut self, path: &Path) -> Result<()> {
        let name = path.display().to_string();
        if path.metadata()?.is_dir() {
            let mut entries = fs::read_dir(path)?.collect::<Result<Vec<_>, _>>()?;
            entries.sort_by_key(fs::DirEntry::file_name);
            for entry in entries {
                let is_hidden = entry.file_name().as_encoded_bytes().starts_with(b".");
                if !is_hidden && (entry.file_type()?.is_dir() || entry.path().is_file()) {
                    self.path(&entry.path())?;
                }
            }
        } else if has_ending(&name, &["zip"]) {
            self.zip(&name, BufReader::new(File::open(path)?))?;
        } else if is_document(&name) {
            self.document(&name, File::open(path)?);
        }
        Ok(())
    }

    fn zip(&mut self, name: &str, source: impl Read + Seek) -> Result<()> {
        let mut zip = zip::ZipArchive::new(source).with_context(|| format!("{name} is no zip"))?;
        for at in 0..zip.len() {
            let member = zip.by_index(at)?;
            let path = String::from_utf8_lossy(member.name_raw()).into_owned();
            if is_document(&path) && !path.starts_with("__MACOSX/") {
                self.document(&format!("{name}/{path}"), member);
            }
        }
        Ok(())
    }

    /// One record, a list of them, or an answer of OSV's query API.
    fn document(&mut self, name: &str, source: impl Read) {
        let add_all = || -> Result<()> {
            let document = parse(name, source)?;
            let list = document.as_array().or(document["vulns"].as_array());
            for record in list.map_or(std::slice::from_ref(&document), Vec::as_slice) {
                self.read += usize::from(record::add(record, &mut self.records)?);
            }
            Ok(())
        };
        if let Err(error) = add_all() {
            self.faults.push(format!("{name}: {error}"));
        }
    }
}

fn has_ending(name: &str, endings: &[&str]) -> bool {
    name.rsplit_once('.').is_some_and(|(_, ending)| endings.contains(&&*ending.to_lowercase()))
}

fn is_document(name: &str) -> bool {
    has_ending(name, &["json", "yaml", "yml"])
}

fn parse(name: &str, source: impl Read) -> Result<Json> {
    let mut bytes = Vec::new();
    source.take(MOST_RECORD_BYTES + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > MOST_RECORD_BYTES {
        bail!("it is larger than {} MiB", MOST_RECORD_BYTES >> 20);
    }
    let text = text::decode(&bytes).context("it is neither UTF-8 nor UTF-16")?;
    if has_ending(name, &["json"]) {
        return Ok(serde_json::from_str(&without_lone_surrogates(&text))?);
    }
    yaml::check_nesting(&text).map_err(anyhow::Error::msg)?;
    Ok(serde_yaml_ng::from_str(&text)?)
}
