//! The index of library models, and the choice of a version for each.

pub mod lazy;

use std::sync::OnceLock;

use mcp_passport_manifest::versions::{self, ChosenBy, Version as _};
use nodejs_semver::Version;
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
    fn constraints(&self, user: &Installed) -> Vec<&'static str> {
        let others = all().iter().filter(|other| {
            other.package != self.package && user.declared(&other.package).is_some()
        });
        let fits = others.flat_map(|other| {
            other.fits.iter().filter(|fit| fit.package == self.package).map(move |fit| (other, fit))
        });
        let applies = |(other, fit): &(&Model, &Fit)| {
            fit.when.as_ref().is_none_or(|when| {
                other.choose(user).version.is_some_and(|version| is_within(&version, when))
            })
        };
        fits.filter(applies).map(|(_, fit)| fit.range.as_str()).collect()
    }

    pub fn choose(&self, user: &Installed) -> Library {
        self.choose_among(user, &self.constraints(user))
    }

    /// The version that an installer would take, which knows nothing of what fits together.
    pub fn choose_afresh(&self, user: &Installed) -> Library {
        self.choose_among(user, &[])
    }

    fn choose_among(&self, user: &Installed, fits: &[&str]) -> Library {
        let name = user.declared(&self.package).map_or(&self.package, |it| &it.name);
        let wanted = user.dependencies.wanted(name, &self.package);
        let choice = versions::choose::<Version>(&wanted, &self.versions, fits);
        let chosen_by = choice.as_ref().map_or(ChosenBy::Newest, |choice| choice.chosen_by);
        let version = choice.map(|choice| choice.version.to_string());
        Library::modelled(&self.package, &self.role, version, chosen_by)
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

fn is_within(version: &str, range: &str) -> bool {
    Version::parse(version).is_ok_and(|version| version.is_in(range) == Some(true))
}
