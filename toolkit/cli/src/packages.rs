//! Analysing the packages at a path, without a dataset or any working state.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use mcp_passport_analyzer::Need;
use mcp_passport_extract::resolve::{Candidate, Candidates};
use mcp_passport_extract::worker::Workers;
use mcp_passport_extract::{Extraction, wrapper};
use mcp_passport_model::precedence::Authority;
use mcp_passport_model::{Passport, Release, analysis, launch};
use mcp_passport_store::bundle::Bundle;
use mcp_passport_store::{Budget, ShortDigest};
use mcp_passport_unpack::{self as unpack, Unpacked};

/// A passport with one release.
pub struct Analysed {
    pub passport: Passport,
    /// Dependencies whose source may close a gap.
    pub needs: Vec<Need>,
}

/// The packages that analysis may read, with their bundles in memory.
#[derive(Default)]
struct Shelf {
    candidates: Candidates,
    bundles: HashMap<String, Vec<u8>>,
}

/// The packages in an archive, a script or a folder.
pub fn open(path: &Path) -> Result<Vec<Unpacked>> {
    let about = path.metadata().with_context(|| format!("cannot read {}", path.display()))?;
    ensure!(about.is_file() || about.is_dir(), "{} is neither a file nor a folder", path.display());
    let options = unpack::Options {
        needs_content: mcp_passport_analyzer::needs_content,
        should_stop: &|| false,
        exclude: &[],
    };
    Ok(unpack::path(path, options)?)
}

/// Analyses each of `subjects`. Their dependencies are looked for among them, and at the paths in
/// `with`.
pub fn analyze(subjects: Vec<Unpacked>, with: &[PathBuf]) -> Result<Vec<Analysed>> {
    analyze_beside(subjects, with, Vec::new())
}

/// The same, with more dependencies that are already in memory.
pub fn analyze_beside(
    mut subjects: Vec<Unpacked>,
    with: &[PathBuf],
    more: Vec<Unpacked>,
) -> Result<Vec<Analysed>> {
    let mut shelf = Shelf::default();
    let mut supplied = Vec::new();
    for mut dependency in more.into_iter().filter(|dependency| dependency.problem.is_none()) {
        supplied.push(shelf.add(&mut dependency, "dependency")?);
    }
    let indices = subjects
        .iter_mut()
        .map(|subject| shelf.add(subject, "subject"))
        .collect::<Result<Vec<_>>>()?;
    for path in with {
        for mut dependency in open(path)? {
            if let Some(problem) = &dependency.problem {
                bail!("cannot use {}: {}", path.display(), problem.reason);
            }
            supplied.push(shelf.add(&mut dependency, "dependency")?);
        }
    }
    for &index in &indices {
        if let Some(tree) = shelf.candidates[index].source.clone() {
            shelf.candidates.supply_tree(&tree, supplied.iter().copied());
        }
    }
    let workers = Workers::new()?;
    let analyze_one = |(subject, index): (Unpacked, usize)| {
        let purl = subject.purl();
        let (found, needs) = match subject.problem {
            Some(problem) => (Release::unknown(problem.status, problem.reason), Vec::new()),
            None => shelf.analyze(&workers, index)?,
        };
        let mut release = Release { version: subject.version, info: subject.release, ..found };
        release.redact();
        launch::set_connections(&purl.ecosystem, &subject.name, &mut release);
        Ok(Analysed {
            passport: Passport::new(&purl, subject.name, subject.package, vec![release]),
            needs,
        })
    };
    subjects.into_iter().zip(indices).map(analyze_one).collect()
}

/// The passport of the one server at a path.
pub fn only_server(path: &Path, with: &[PathBuf]) -> Result<Passport> {
    server_among(path, analyze(open(path)?, with)?)
}

/// The same, among packages that are already analysed.
pub fn server_among(path: &Path, found: Vec<Analysed>) -> Result<Passport> {
    let (mut servers, others): (Vec<_>, Vec<_>) = (found.into_iter())
        .map(|analysed| analysed.passport)
        .partition(|passport| passport.versions[0].status.has_lists());
    let names: Vec<_> = servers.iter().map(|passport| passport.package_name.as_str()).collect();
    ensure!(
        names.len() < 2,
        "{} holds several servers ({}); name the folder of one",
        path.display(),
        names.join(", ")
    );
    servers
        .pop()
        .or(others.into_iter().next())
        .with_context(|| format!("{} holds no package", path.display()))
}

impl Shelf {
    fn add(&mut self, package: &mut Unpacked, origin: &str) -> Result<usize> {
        let ecosystem = package.ecosystem.clone();
        let name = package.name.clone();
        let version = package.version.clone();
        let key = self.bundles.len().to_string();
        let mut compressed = Vec::new();
        Bundle { ecosystem, name, version, files: std::mem::take(&mut package.files) }
            .compress(&mut compressed)?;
        self.bundles.insert(key.clone(), compressed);
        let purl = package.purl();
        let origin = ShortDigest::of(origin);
        let source = wrapper::source_tree(&purl, &package.package, &package.release).map(Box::new);
        // The user has named each of them, so any may serve any other.
        let authority = Authority::LocalArchive;
        Ok(self.candidates.add(Candidate { purl, bundle: key, origin, source, authority }))
    }

    fn analyze(&self, workers: &Workers, index: usize) -> Result<(Release, Vec<Need>)> {
        let subject = &self.candidates[index];
        let load = |key: &str| self.bundles.get(key).cloned();
        match mcp_passport_extract::analyze(
            workers,
            subject,
            &self.candidates,
            load,
            &Budget::default(),
        )? {
            Extraction::Finished { asked, report, .. } => {
                Ok((analysis::normalize(&report.0), self.candidates.unmet(subject, &asked)))
            }
            _ => bail!("the analysis of {} was ended from outside", subject.purl),
        }
    }
}
