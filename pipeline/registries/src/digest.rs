//! Digests as registries state them, in one spelling: `algorithm:value`.

use std::io::{Cursor, Read};

use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;
use sha2::{Digest, Sha256, Sha384, Sha512};

use crate::{Error, Result};

/// Go's own limit on a module's unpacked size.
const GO_MODULE_LIMIT: u64 = 500 << 20;

pub(crate) fn from_hex(algorithm: &str, value: &str) -> Option<String> {
    spell(algorithm, &hex::decode(value.trim()).ok()?)
}

pub(crate) fn from_base64(algorithm: &str, value: &str) -> Option<String> {
    spell(algorithm, &BASE64.decode(value.trim()).ok()?)
}

/// Every digest of a Subresource Integrity string.
pub(crate) fn from_integrity(integrity: &str) -> impl Iterator<Item = String> {
    integrity.split_whitespace().filter_map(|entry| {
        let (algorithm, value) = entry.split_once('-')?;
        from_base64(algorithm, value.split('?').next()?)
    })
}

fn spell(algorithm: &str, value: &[u8]) -> Option<String> {
    let algorithm = algorithm.to_ascii_lowercase();
    let length = match algorithm.as_str() {
        "sha1" => 20,
        "sha256" => 32,
        "sha384" => 48,
        "sha512" => 64,
        _ => return None,
    };
    (value.len() == length).then(|| format!("{algorithm}:{}", hex::encode(value)))
}

/// Whether two lists of digests for one file contradict each other. Digests of different algorithms
/// cannot.
pub fn contradict(earlier: &[String], later: &[String]) -> bool {
    earlier.iter().any(|old| later.iter().any(|new| algorithm(old) == algorithm(new) && old != new))
}

fn algorithm(digest: &str) -> &str {
    digest.split(':').next().unwrap_or_default()
}

pub(crate) fn sha256(bytes: &[u8]) -> String {
    format!("sha256:{}", hex::encode(Sha256::digest(bytes)))
}

/// Checks `bytes` against every stated digest.
pub(crate) fn verify(stated: &[String], bytes: &[u8]) -> Result<()> {
    for stated in stated {
        let actual = match algorithm(stated) {
            "sha1" => format!("sha1:{}", hex::encode(sha1::Sha1::digest(bytes))),
            "sha256" => sha256(bytes),
            "sha384" => format!("sha384:{}", hex::encode(Sha384::digest(bytes))),
            "sha512" => format!("sha512:{}", hex::encode(Sha512::digest(bytes))),
            "h1" => go_module_hash(bytes)
                .ok_or_else(|| Error::Unavailable("the module zip is unreadable".into()))?,
            other => {
                return Err(Error::Refused(format!("digests of type {other:?} cannot be checked")));
            }
        };
        if actual != *stated {
            return Err(Error::DigestMismatch { stated: stated.clone(), actual });
        }
    }
    Ok(())
}

/// Go's `h1:` hash, which covers a zip's names and contents and not its bytes.
fn go_module_hash(bytes: &[u8]) -> Option<String> {
    let mut archive = zip::ZipArchive::new(Cursor::new(bytes)).ok()?;
    let mut names: Vec<String> = archive.file_names().flatten().map(String::from).collect();
    names.sort();
    let mut summary = Sha256::new();
    let mut room = GO_MODULE_LIMIT;
    let mut piece = vec![0; 64 << 10];
    for name in names {
        let mut file = archive.by_name(&name).ok()?;
        let mut content = Sha256::new();
        while let length @ 1.. = file.read(&mut piece).ok()? {
            room = room.checked_sub(length as u64)?;
            content.update(&piece[..length]);
        }
        summary.update(format!("{}  {name}\n", hex::encode(content.finalize())));
    }
    Some(format!("h1:{}", BASE64.encode(summary.finalize())))
}

#[cfg(test)]
mod tests {
    use super::*;

    const ABC_SHA1: &str = "sha1:a9993e364706816aba3e25717850c26c9cd0d89d";

    #[test]
    fn integrity_strings_and_hex_spell_one_digest() {
        let stated: Vec<_> =
            from_integrity("md5-AAAA sha1-qZk+NkcGgWq6PiVxeFDCbJzQ2J0=?x").collect();
        assert_eq!(stated, [ABC_SHA1]);
        assert_eq!(
            from_hex("SHA1", "A9993E364706816ABA3E25717850C26C9CD0D89D").as_deref(),
            Some(ABC_SHA1)
        );
        assert_eq!(verify(&stated, b"abc"), Ok(()));
        assert!(matches!(verify(&stated, b"abd"), Err(Error::DigestMismatch { .. })));
    }

    #[test]
    fn a_second_algorithm_is_no_contradiction() {
        let old = ["sha1:aa".to_owned()];
        assert!(!contradict(&old, &["sha512:bb".into(), "sha1:aa".into()]));
        assert!(contradict(&old, &["sha512:bb".into(), "sha1:cc".into()]));
    }
}
