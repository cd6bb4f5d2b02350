//! The index of library models, and the choice of a version for each.

pub mod lazy;

use std::sync::OnceLock;

use nodejs_semver::{Range, Version};
use serde::Deserialize;

use crate::engine::{Library, Models};
use crate::project::manifest::Installed;

#[derive(rust_embed::Embed)]
#[folder = "models"]
pub struct ModelFiles;

const FOLDER: &str = "libraries/";
const INDEX: &str = "model.json";

#[derive(Deserialize)]
pub struct Model {
    pub package: String,
    pub role: String,
    /// The versions that the model was checked against.
    versions: Vec<String>,
    modules: Vec<Module>,
    #[serde(default)]
    fits: Vec<Fit>,
    #[serde(skip)]
    folder: String,
}

/// The versions of another library that this one works with.
#[derive(Deserialize)]
struct Fit {
    package: String,
    range: String,
    /// The versions of this library of which that is true; all, if absent.
    when: Option<String>,
}

#[derive(Deserialize)]
struct Module {
    /// May end in `*`.
    subpath: String,
    range: Option<String>,
    file: String,
}

pub fn all() -> &'static [Model] {
    static MODELS: OnceLock<Vec<Model>> = OnceLock::new();
    MODELS.get_or_init(|| {
        let read = |path: String| {
            let text = ModelFiles::source(&path).unwrap_or_default();
            let listed: Vec<Model> =
                serde_json::from_str(&text).unwrap_or_else(|error| panic!("{path}: {error}"));
            listed.into_iter().map(move |model| Model {
                folder: path.trim_end_matches(INDEX).to_owned(),
                ..model
            })
        };
        ModelFiles::paths(FOLDER, INDEX).into_iter().flat_map(read).collect()
    })
}

pub fn find(package: &str) -> Option<&'static Model> {
    all().iter().find(|model| model.package == package)
}

impl Model {
    /// The ranges of this library that the package's other dependencies work with.
    fn constraints(&self, user: &Installed) -> Vec<Range> {
        let others = all().iter().filter(|other| {
            other.package != self.package && user.declared_range(&other.package).is_some()
        });
        let fits = others.flat_map(|other| {
            other.fits.iter().filter(|fit| fit.package == self.package).map(move |fit| (other, fit))
        });
        let applies = |(other, fit): &(&Model, &Fit)| {
            fit.when.as_ref().is_none_or(|when| {
                other.choose(user).version.is_some_and(|version| is_within(&version, when))
            })
        };
        fits.filter(applies).filter_map(|(_, fit)| Range::parse(&fit.range).ok()).collect()
    }

    /// The locked version, else the newest checked one in the declared range that fits the
    /// package's other dependencies, else the range's lowest.
    pub fn choose(&self, user: &Installed) -> Library {
        let checked: Vec<Version> =
            self.versions.iter().filter_map(|version| version.parse().ok()).collect();
        let range = user.declared_range(&self.package).and_then(|range| Range::parse(range).ok());
        let is_declared = range.is_some();
        let narrowed =
            self.constraints(user).iter().fold(range.unwrap_or_else(Range::any), |range, fit| {
                range.intersect(fit).unwrap_or(range)
            });
        let in_range =
            narrowed.max_satisfying(&checked).cloned().or_else(|| narrowed.min_version());
        let (version, chosen_by) = match (user.locked_version(&self.package), in_range) {
            (Some(version), _) => (Some(version.to_owned()), "lock file"),
            (_, version) => (
                version.map(|version| version.to_string()),
                if is_declared { "declared range" } else { "newest modelled" },
            ),
        };
        Library {
            name: self.package.clone(),
            version,
            role: self.role.clone(),
            chosen_by: chosen_by.to_owned(),
        }
    }

    /// The path under `models/` of the file that stands for a subpath at a version.
    pub fn file(&self, subpath: &str, version: &str) -> Option<String> {
        let subpath = ["dist/esm/", "dist/cjs/"]
            .iter()
            .find_map(|folder| subpath.strip_prefix(folder))
            .unwrap_or(subpath);
        let subpath = [".js", ".mjs", ".cjs"]
            .iter()
            .find_map(|ending| subpath.strip_suffix(ending))
            .unwrap_or(subpath);
        let subpath =
            if subpath == "index" { "" } else { subpath.strip_suffix("/index").unwrap_or(subpath) };
        let module = self.modules.iter().find(|module| {
            module
                .subpath
                .strip_suffix('*')
                .map_or(module.subpath == subpath, |start| subpath.starts_with(start))
                && module.range.as_ref().is_none_or(|range| is_within(version, range))
        })?;
        Some(format!("{}{}", self.folder, module.file))
    }
}

/// A pre-release has the API of the release that it leads to.
fn is_within(version: &str, range: &str) -> bool {
    let release = Version::parse(version.split('-').next().unwrap_or_default());
    release.is_ok_and(|release| Range::parse(range).is_ok_and(|range| range.satisfies(&release)))
}
