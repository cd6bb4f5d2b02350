//! A baseline: one machine's servers at one time, with keyed digests of what is withheld.

use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};
use mcp_passport_model::hash::ToolsetHashes;
use mcp_passport_model::json::rfc8785;
use mcp_passport_model::{Json, hash};
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::compare::{Author, Comparison, Record, compare};
use crate::keys::{DIGEST_KEY_VARIABLE, DigestKey, PublicKey, SigningKey};
use crate::redact::{Published, WITHHELD};
use crate::{Coverage, Entry, Machine, Scope, Settings, formats};

const FORMAT: u32 = 1;

pub struct Baseline {
    servers: Vec<Record>,
    author: Author,
    /// What it holds that cannot be compared.
    unusable: Vec<String>,
    /// The key of its digests, if that is at hand.
    pub key: Option<DigestKey>,
    pub is_signed: bool,
}

/// mcp-fingerprints' keys beside ours.
#[derive(Serialize, Deserialize)]
struct Stored {
    server_name: String,
    client_name: String,
    package_name: Option<String>,
    version: Option<String>,
    tools: Vec<Json>,
    toolset_canonical_hash: Option<String>,
    #[serde(flatten)]
    record: Record,
}

/// The file's content. `timestamp` is RFC 3339.
pub fn to_json(
    servers: &[Record],
    key: &DigestKey,
    timestamp: &str,
    signer: Option<&SigningKey>,
) -> Json {
    let stored = |record: &Record| {
        // The hashes of a masked list would not be the server's.
        let as_sent =
            record.live.as_ref().filter(|lists| !json!(lists.tools).to_string().contains(WITHHELD));
        let tools = as_sent.map(|lists| ToolsetHashes::of(&lists.tools));
        let package = record.shown.package.as_ref();
        Stored {
            server_name: record.shown.name.clone(),
            client_name: record.shown.client.clone(),
            package_name: package.map(|package| package.name.clone()),
            version: package.and_then(|package| package.version.clone()),
            tools: tools.iter().flat_map(|hashes| &hashes.tools).map(|tool| json!(tool)).collect(),
            toolset_canonical_hash: tools.map(|hashes| hashes.toolset_canonical_hash),
            record: record.clone(),
        }
    };
    let mut file = json!({
        "snapshot_version": "1.0.0",
        "baseline_format": FORMAT,
        "hash_version": hash::RECIPE_VERSION,
        "timestamp": timestamp,
        "host_identifier": "local",
        "digest_key": key.id(),
        "servers": Vec::from_iter(servers.iter().map(stored)),
    });
    if let Some(signer) = signer {
        file["public_key"] = json!(signer.public());
        file["signature"] = signer.sign(&rfc8785(&file)).into();
    }
    file
}

impl Baseline {
    /// Reads a baseline of ours or of mcp-fingerprints. With `signer`, it must be signed by that
    /// key.
    pub fn read(path: &Path, machine: &Machine, signer: Option<&PublicKey>) -> Result<Self> {
        let read = || -> Result<Self> {
            let mut file = formats::read_strict(path)?;
            ensure!(
                file["servers"].is_array() && file["snapshot_version"].is_string(),
                "it has no `snapshot_version` and `servers`"
            );
            let is_signed = check_signature(&mut file, signer)?;
            let baseline = if file["baseline_format"].is_null() {
                Self::imported(&file, machine)
            } else {
                Self::ours(&file, machine)
            }?;
            Ok(Self { is_signed, ..baseline })
        };
        read().with_context(|| format!("cannot use the baseline {}", path.display()))
    }

    fn ours(file: &Json, machine: &Machine) -> Result<Self> {
        ensure!(
            file["baseline_format"] == FORMAT,
            "it is in a format of a later release; update mcp-passport"
        );
        let mut servers = records(file, |server| {
            Stored::deserialize(server)
                .ok()
                .map(|stored| stored.record)
                .filter(|record| !record.digests.is_empty())
        })?;
        let key = DigestKey::find(machine)?.filter(|key| file["digest_key"] == key.id());
        let mut unusable = Vec::new();
        if key.is_none() {
            servers.iter_mut().for_each(|server| server.digests.clear());
            unusable.push(format!(
                "withheld values, as the baseline was made with another key; \
                 {DIGEST_KEY_VARIABLE} shares one"
            ));
        }
        Ok(Self { servers, author: Author::Ourselves, unusable, key, is_signed: false })
    }

    /// Its values are in clear, so they pass the allow-list as a config's do.
    fn imported(file: &Json, machine: &Machine) -> Result<Self> {
        ensure!(file["digest_key"].is_null(), "it has lost its `baseline_format`");
        let key = DigestKey::temporary()?;
        let mut unusable = Vec::new();
        let servers = records(file, |server| {
            let client = server["client_name"].as_str()?;
            let name = server["server_name"].as_str()?;
            // It keeps the arguments of an entry whose command it did not understand.
            let is_bare = server["command"].is_null() && server["url"].is_null();
            let settings =
                if is_bare { Settings::default() } else { Settings::read(server).ok()? };
            let entry = Entry {
                client: client.into(),
                scope: Scope::Given,
                source: client.into(),
                name: name.into(),
                settings,
            };
            let shown = entry.shown(machine, &|_| Published::Nothing);
            let mut digests = key.digests(&entry);
            digests.remove("other_settings");
            if server["tools"].as_array().is_some_and(|tools| !tools.is_empty()) {
                unusable.push(format!(
                    "{}: its tools, which mcp-fingerprints does not record in full",
                    shown.id
                ));
            }
            Some(Record { shown, digests, ..Record::default() })
        })?;
        Ok(Self {
            servers,
            author: Author::McpFingerprints,
            unusable,
            key: Some(key),
            is_signed: false,
        })
    }

    /// `found` has its digests from [`Baseline::key`].
    pub fn compare(&self, found: &[Record], coverage: &Coverage) -> Comparison {
        let mut comparison = compare(&self.servers, found, coverage, self.author);
        comparison.not_compared.extend(self.unusable.iter().cloned());
        comparison
    }
}

fn records(file: &Json, mut read: impl FnMut(&Json) -> Option<Record>) -> Result<Vec<Record>> {
    let record = |(index, server): (usize, &Json)| {
        read(server)
            .filter(|record| !record.shown.id.is_empty())
            .ok_or_else(|| anyhow!("server {} is damaged", index + 1))
    };
    file["servers"].as_array().into_iter().flatten().enumerate().map(record).collect()
}

/// Says whether there is a signature. One that does not hold is an error even when no signer is
/// asked for.
fn check_signature(file: &mut Json, signer: Option<&PublicKey>) -> Result<bool> {
    let Some(signature) = file.as_object_mut().and_then(|fields| fields.remove("signature")) else {
        ensure!(signer.is_none() && file["public_key"].is_null(), "it is not signed");
        return Ok(false);
    };
    let key = PublicKey::deserialize(&file["public_key"]).ok();
    let key =
        key.filter(|key| key.has_signed(&rfc8785(file), signature.as_str().unwrap_or_default()));
    let key = key.context("its signature does not hold: it was changed after it was signed")?;
    ensure!(signer.is_none_or(|signer| *signer == key), "it was signed with another key");
    Ok(true)
}
