//! The user's keys: one for digests of withheld values, and an Ed25519 pair for signing baselines.

use std::collections::BTreeSet;
use std::fs;
use std::io::{ErrorKind, Write};
use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use mcp_passport_model::Json;
use mcp_passport_model::json::rfc8785;
use ring::rand::SystemRandom;
use ring::signature::{ED25519, Ed25519KeyPair, KeyPair, UnparsedPublicKey};
use ring::{hmac, rand};
use serde_json::json;

use crate::compare::{Digests, FOLDERS, FOLDERS_ABOVE};
use crate::{Entry, Machine, formats};

/// Stands in for the key file, so that several machines can compare one baseline.
pub const DIGEST_KEY_VARIABLE: &str = "MCP_PASSPORT_DIGEST_KEY";
const DIGEST_KEY_FILE: &str = "digest.key";

/// The DER that comes before the 32 bytes of an Ed25519 key (RFC 8410).
const PRIVATE_PREFIX: &[u8] = b"\x30\x2e\x02\x01\x00\x30\x05\x06\x03\x2b\x65\x70\x04\x22\x04\x20";
const PUBLIC_PREFIX: &[u8] = b"\x30\x2a\x30\x05\x06\x03\x2b\x65\x70\x03\x21\x00";

/// A plain hash of a short secret could be guessed, so digests are keyed, and the key stays out of
/// the baseline.
pub struct DigestKey(hmac::Key);

impl DigestKey {
    pub fn new(secret: &[u8]) -> Self {
        Self(hmac::Key::new(hmac::HMAC_SHA256, secret))
    }

    /// The user's key, if there is one.
    pub fn find(machine: &Machine) -> Result<Option<Self>> {
        let path = machine.own_folder().join(DIGEST_KEY_FILE);
        let secret = match machine.variable(DIGEST_KEY_VARIABLE).filter(|secret| !secret.is_empty())
        {
            Some(secret) => secret.to_owned(),
            None if path.exists() => read_text(&path)?,
            None => return Ok(None),
        };
        ensure!(
            !secret.trim().is_empty(),
            "the digest key is empty; delete {} to get a new one",
            machine.shown(&path)
        );
        Ok(Some(Self::new(secret.trim().as_bytes())))
    }

    pub fn find_or_create(machine: &Machine) -> Result<Self> {
        if Self::find(machine)?.is_none() {
            create_private(
                &machine.own_folder().join(DIGEST_KEY_FILE),
                &(STANDARD.encode(random()?) + "\n"),
            )?;
        }
        Self::find(machine)?.context("the digest key is gone")
    }

    /// A key for one comparison, whose digests are never stored.
    pub fn temporary() -> Result<Self> {
        Ok(Self::new(&random()?))
    }

    fn digest(&self, text: &str) -> String {
        hmac::sign(&self.0, text.as_bytes()).as_ref()[..16]
            .iter()
            .map(|byte| format!("{byte:02x}"))
            .collect()
    }

    pub fn digests(&self, entry: &Entry) -> Digests {
        let settings = &entry.settings;
        let parts = [
            ("name", json!(entry.name)),
            ("command", json!(settings.command)),
            ("args", json!(settings.args)),
            ("env", json!(settings.env)),
            ("url", json!(settings.url)),
            ("headers", json!(settings.headers)),
            ("other_settings", json!(settings.other)),
        ];
        // With the name in it, equal digests do not tell that two servers share a secret.
        let digest =
            |part: &str, value: Json| self.digest(&rfc8785(&json!([entry.name, part, value])));
        let mut digests =
            Digests::from(parts.map(|(part, value)| (part.to_owned(), digest(part, value))));
        for (part, folders) in [(FOLDERS, entry.folders()), (FOLDERS_ABOVE, entry.folders_above())]
        {
            let each = BTreeSet::from_iter(folders.iter().map(|it| digest(FOLDERS, json!(it))));
            if !each.is_empty() {
                digests.insert(part.to_owned(), Vec::from_iter(each).join(" "));
            }
        }
        digests
    }

    /// Tells keys apart without giving one away.
    pub fn id(&self) -> String {
        self.digest("key id")
    }
}

pub struct SigningKey(Ed25519KeyPair);

impl SigningKey {
    /// Reads the PEM key at `path`, or makes one there. Its public half is written beside it, with
    /// `.pub` added.
    pub fn open(path: &Path) -> Result<Self> {
        let public = path.with_added_extension("pub");
        if !path.exists() {
            ensure!(
                !public.exists(),
                "{} is missing, though its public half is there",
                path.display()
            );
            create_private(path, &pem("PRIVATE", PRIVATE_PREFIX, &random()?))?;
        }
        let pair =
            read_pem(path)?.and_then(|der| Ed25519KeyPair::from_pkcs8_maybe_unchecked(&der).ok());
        let pair =
            pair.with_context(|| format!("{} is no Ed25519 private key in PEM", path.display()))?;
        if !public.exists() {
            fs::write(&public, pem("PUBLIC", PUBLIC_PREFIX, pair.public_key().as_ref()))
                .with_context(|| format!("cannot write {}", public.display()))?;
        }
        Ok(Self(pair))
    }

    pub(crate) fn public(&self) -> PublicKey {
        PublicKey(STANDARD.encode(self.0.public_key()))
    }

    pub(crate) fn sign(&self, message: &str) -> String {
        STANDARD.encode(self.0.sign(message.as_bytes()))
    }
}

/// Its 32 bytes, in base64.
#[derive(PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct PublicKey(String);

impl PublicKey {
    pub fn open(path: &Path) -> Result<Self> {
        let key =
            read_pem(path)?.and_then(|der| Some(STANDARD.encode(der.strip_prefix(PUBLIC_PREFIX)?)));
        key.map(Self).with_context(|| format!("{} is no Ed25519 public key in PEM", path.display()))
    }

    pub(crate) fn has_signed(&self, message: &str, signature: &str) -> bool {
        let (Ok(key), Ok(signature)) = (STANDARD.decode(&self.0), STANDARD.decode(signature))
        else {
            return false;
        };
        UnparsedPublicKey::new(&ED25519, key).verify(message.as_bytes(), &signature).is_ok()
    }
}

fn random() -> Result<[u8; 32]> {
    Ok(rand::generate(&SystemRandom::new())
        .map_err(|_| anyhow!("the system gave no random bytes"))?
        .expose())
}

fn read_text(path: &Path) -> Result<String> {
    formats::read_text(path).map_err(|fault| anyhow!("{} {}", path.display(), fault.message))
}

fn pem(kind: &str, prefix: &[u8], key: &[u8]) -> String {
    format!(
        "-----BEGIN {kind} KEY-----\n{}\n-----END {kind} KEY-----\n",
        STANDARD.encode([prefix, key].concat())
    )
}

fn read_pem(path: &Path) -> Result<Option<Vec<u8>>> {
    let text = read_text(path)?;
    Ok(STANDARD
        .decode(String::from_iter(
            text.lines().map(str::trim).filter(|line| !line.starts_with('-')),
        ))
        .ok())
}

/// The file is readable by its owner alone. Of two runs that race, the first one's key stands.
fn create_private(path: &Path, text: &str) -> Result<()> {
    let create = || {
        let folder = path.parent().filter(|folder| *folder != "").unwrap_or(Path::new("."));
        fs::create_dir_all(folder)?;
        let mut file = tempfile::NamedTempFile::new_in(folder)?;
        file.write_all(text.as_bytes())?;
        file.as_file().sync_data()?;
        match file.persist_noclobber(path) {
            Err(failure) if failure.error.kind() != ErrorKind::AlreadyExists => Err(failure.error),
            _ => Ok(()),
        }
    };
    create().with_context(|| format!("cannot create the key {}", path.display()))
}
