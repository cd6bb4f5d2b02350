//! Moving an entry's pin. The version is replaced in the file's text, in any format, and the result
//! is read back: it counts only if that one entry now runs the release and nothing else differs.

use anyhow::{Context, Result, bail, ensure};
use mcp_passport_model::{Json, Purl};

use super::ConfigFile;
use crate::runner::{self, Package, Runs};
use crate::{Settings, shapes};

/// Each place costs a reading of the file.
const MOST_PLACES: usize = 256;

pub fn is_same_package(one: &Package, other: &Package) -> bool {
    let purl = |package: &Package| Purl::new(&package.ecosystem, &package.name).package();
    let ignores_case = one.ecosystem == "nuget";
    purl(one) == purl(other) || ignores_case && purl(one).eq_ignore_ascii_case(&purl(other))
}

impl ConfigFile {
    pub(super) fn with_pin_moved(&self, own: &Settings, release: &Settings) -> Result<String> {
        let (package, wanted) = match (own.runs(), release.runs()) {
            (Runs::Package(package), Runs::Package(wanted)) => (package, wanted),
            _ if starts_the_same(own, release) => return Ok(self.text.clone()),
            _ if address(own).is_some() => bail!("it is for a server at another address"),
            (_, Runs::Package(_)) => bail!("its command names no package in a way that is known"),
            _ => bail!("this release is fetched from no registry, so there is no pin to move"),
        };
        ensure!(is_same_package(&package, &wanted), "it runs another package, {package}");
        ensure!(package.public, "it takes its package from an index of its own");
        if package.version == wanted.version {
            return Ok(self.text.clone());
        }
        ensure!(
            wanted.pinned || package.ecosystem != "docker" || !package.pinned,
            "it is pinned to a digest, and the release has only a tag, which can be moved"
        );
        let version = wanted.version.as_deref().unwrap_or_default();
        let command = own.command.as_deref().unwrap_or_default();
        let (old, new) = runner::respelling(command, &own.args, version)
            .context("its command names no package in a way that is known")?;
        let moved = Runs::Package(Package { name: package.name, ..wanted });
        // Some writers of JSON escape every slash.
        let escaped = |text: &str| text.replace('/', r"\/");
        let spellings = [(escaped(&old), escaped(&new)), (old, new)];
        let candidates = spellings.iter().flat_map(|(old, new)| replacements(&self.text, old, new));
        candidates
            .take(MOST_PLACES)
            .find(|text| self.moves_only(text, own, &moved))
            .context("its version cannot be changed alone: it is spelt with escapes, or shared")
    }

    fn moves_only(&self, text: &str, own: &Settings, moved: &Runs) -> bool {
        let Some(Ok(value)) = self.format.map(|format| format.parse(text)) else { return false };
        let after = shapes::read(&value, false);
        let position = Self::entries(&self.contents)
            .position(|found| found.settings.as_ref().is_ok_and(|it| std::ptr::eq(it, own)));
        let edited = position.and_then(|at| Self::entries(&after).nth(at)?.settings.as_ref().ok());
        differing_values(&self.value, &value) == 1 && edited.is_some_and(|it| it.runs() == *moved)
    }
}

/// Where it reaches its server, directly or through a bridge.
fn address(settings: &Settings) -> Option<String> {
    match settings.runs() {
        Runs::Bridge(url) => Some(url),
        _ => settings.url.clone().filter(|_| settings.is_remote()),
    }
}

fn starts_the_same(own: &Settings, release: &Settings) -> bool {
    match address(release) {
        Some(url) => address(own) == Some(url),
        None => own.command == release.command && own.args.starts_with(&release.args),
    }
}

/// The text with one whole occurrence of `old` replaced, for each of them.
fn replacements(text: &str, old: &str, new: &str) -> impl Iterator<Item = String> {
    let continues_a_name = |c: char| c.is_alphanumeric() || "._-/@".contains(c);
    text.match_indices(old).filter_map(move |(at, _)| {
        let before = &text[..at];
        let after = &text[at + old.len()..];
        let is_whole = !before.ends_with(continues_a_name) && !after.starts_with(continues_a_name);
        is_whole.then(|| format!("{before}{new}{after}"))
    })
}

/// A change of shape counts as many.
fn differing_values(before: &Json, after: &Json) -> usize {
    match (before, after) {
        (Json::Object(old), Json::Object(new)) if old.keys().eq(new.keys()) => {
            old.values().zip(new.values()).map(|(old, new)| differing_values(old, new)).sum()
        }
        (Json::Array(old), Json::Array(new)) if old.len() == new.len() => {
            old.iter().zip(new).map(|(old, new)| differing_values(old, new)).sum()
        }
        _ if before == after => 0,
        (Json::String(_), Json::String(_)) => 1,
        _ => 2,
    }
}
