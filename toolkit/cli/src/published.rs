//! Analysing one release from its registry, without a dataset or any working state.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use mcp_passport_crawl::rows;
use mcp_passport_fetch::archives::{self, Member};
use mcp_passport_model::json::overlay;
use mcp_passport_model::text::visible;
use mcp_passport_model::{Passport, Purl, launch};
use mcp_passport_registries::{
    Hints, Lookup, Network, Overrides, Package, PackageId, Release, Target,
};
use mcp_passport_store::say;
use mcp_passport_unpack::{self as unpack, Unpacked};

use crate::packages::{self, Analysed};

const MAX_DEPENDENCIES: usize = 64;

pub fn analyze(purl: &str, with: &[PathBuf], overrides: &Overrides) -> Result<Vec<Analysed>> {
    let Target { id, version } = purl.parse().map_err(anyhow::Error::msg)?;
    let network = Network::open(Path::new("."), overrides, 1)?;
    let package = describe(&network, &id)?;
    let release = match &version {
        Some(version) => package.release_named(id.source, version),
        None => package.by_usefulness(id.source).into_iter().next().cloned(),
    };
    let release = release
        .with_context(|| format!("{} has no release {}", id.purl(), version.unwrap_or_default()))?;
    let members = download(&network, &id, &package, &release)?;

    let mut dependencies = Vec::new();
    let mut asked = BTreeSet::new();
    let found = loop {
        let subjects = members.iter().map(|member| member.unpacked.clone()).collect();
        let found = packages::analyze_beside(subjects, with, dependencies.clone())?;
        let had = dependencies.len();
        let wanted = found.iter().zip(&members).filter(|(_, member)| !member.is_helper);
        for need in wanted.flat_map(|(analysed, _)| &analysed.needs) {
            if asked.len() < MAX_DEPENDENCIES && asked.insert(need.clone()) {
                match dependency(&network, &need.ecosystem, &need.name, &need.requirement) {
                    Ok(packages) => dependencies.extend(packages),
                    Err(error) => {
                        say!("note: {}", visible(&format!("cannot get {}: {error:#}", need.name)))
                    }
                }
            }
        }
        if dependencies.len() == had {
            break found;
        }
    };

    let listed = rows::listing(&id, &package, &release).info.parse()?;
    let as_listed = |(Analysed { mut passport, needs }, member): (Analysed, &Member)| {
        let purl = Purl::new(id.source.ecosystem(), &member.name);
        let mut analysed = passport.versions.remove(0);
        analysed.version = release.version.clone();
        analysed.info = overlay(&analysed.info, &listed)?;
        analysed.redact();
        launch::set_connections(&purl.ecosystem, &member.name, &mut analysed);
        let is_the_listed_one = member.name == package.name;
        let about = if is_the_listed_one {
            rows::package_info(id.source, &package, None)
        } else {
            Default::default()
        };
        let passport = Passport::new(
            &purl,
            member.name.clone(),
            overlay(&passport.info, &about)?,
            vec![analysed],
        );
        Ok(Analysed { passport, needs })
    };
    found.into_iter().zip(&members).filter(|(_, member)| !member.is_helper).map(as_listed).collect()
}

fn wait<T>(network: &Network, answer: impl Future<Output = T>) -> Result<T> {
    network.wait(answer, || false).context("the network is closed")
}

fn describe(network: &Network, id: &PackageId) -> Result<Package> {
    match wait(network, network.describe(id, None, &Hints::default()))?? {
        Lookup::Found(package) => Ok(*package),
        Lookup::Gone(why) => bail!("cannot get {}: {why}", id.purl()),
        Lookup::Unchanged => bail!("the registry gave no description of {}", id.purl()),
    }
}

fn download(
    network: &Network,
    id: &PackageId,
    package: &Package,
    release: &Release,
) -> Result<Vec<Member>> {
    if let Some(member) = archives::without_archive(&package.name, release) {
        return Ok(vec![member]);
    }
    let options = unpack::Options {
        needs_content: mcp_passport_analyzer::needs_content,
        should_stop: &|| false,
        exclude: &[],
    };
    match wait(network, network.download(id, release))? {
        Ok(download) => Ok(archives::members(id, &package.name, release, download, options)?),
        Err(error) => Ok(vec![archives::failure(&package.name, &error).ok_or(error)?]),
    }
}

fn dependency(
    network: &Network,
    ecosystem: &str,
    name: &str,
    requirement: &str,
) -> Result<Vec<Unpacked>> {
    let id = PackageId::of_dependency(ecosystem, name, requirement)
        .context("no registry can meet its requirement")?;
    let package = describe(network, &id)?;
    let release =
        package.release_for(id.source, requirement).context("no release is in its range")?;
    Ok(download(network, &id, &package, &release)?
        .into_iter()
        .map(|member| member.unpacked)
        .collect())
}

/// Analyses what a package URL or a path names.
pub fn analyze_any(
    target: &Path,
    with: &[PathBuf],
    overrides: &Overrides,
) -> Result<Vec<Analysed>> {
    match target.to_str().filter(|text| text.starts_with("pkg:")) {
        Some(purl) => analyze(purl, with, overrides),
        None => packages::analyze(packages::open(target)?, with),
    }
}
