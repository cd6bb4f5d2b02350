//! Core metadata, `pyproject.toml`, setuptools' files, `requirements.txt` and PEP 723 blocks.

use std::collections::BTreeMap;

use mcp_passport_model::{Json, PackageInfo, Purl};

use super::{Folder, Reading, assigned_literal, entries, named, person, string, strings};
use crate::{Files, Unpacked};

type Dependencies = BTreeMap<String, String>;

pub fn wheel_metadata(files: &Files) -> Option<&str> {
    files
        .keys()
        .map(String::as_str)
        .find(|path| path.strip_suffix(".dist-info/METADATA").is_some_and(|top| !top.contains('/')))
}

/// A wheel or an sdist.
pub fn built(folder: Folder) -> Reading {
    let Some(text) = folder.text(wheel_metadata(folder.files).unwrap_or("PKG-INFO")) else {
        return Ok(None);
    };
    let headers: Vec<_> = text
        .lines()
        .take_while(|line| !line.is_empty())
        .filter_map(|line| line.split_once(':'))
        .collect();
    let all = |name: &'static str| {
        let values = headers
            .iter()
            .filter(move |(key, _)| key.eq_ignore_ascii_case(name))
            .map(|(_, value)| value.trim());
        values.filter(|value| !matches!(*value, "" | "UNKNOWN"))
    };
    let first = |name| all(name).next().map(str::to_owned);
    let Some(name) = first("Name") else { return Ok(None) };
    let mut unpacked = named("pypi", &name);
    unpacked.version = first("Version").unwrap_or_default();
    unpacked.package = PackageInfo {
        description: first("Summary"),
        author: person(&first("Author").or_else(|| first("Author-email")).into()),
        homepage_url: first("Home-page"),
        license: first("License-Expression")
            .or_else(|| license(first("License"), all("Classifier"))),
        keywords: strings(&first("Keywords").into()),
        ..PackageInfo::default()
    };
    add_urls(&mut unpacked.package, all("Project-URL").filter_map(|entry| entry.split_once(',')));
    // The public index rejects both such a classifier and a local version.
    unpacked.release.private = unpacked.version.contains('+')
        || all("Classifier").any(|classifier| classifier.starts_with("Private ::"));
    unpacked.release.dependencies = requirements(all("Requires-Dist"));
    if unpacked.release.dependencies.is_empty()
        && let Ok(Some(declared)) = source(folder)
    {
        unpacked.release.dependencies = declared.release.dependencies;
    }
    Ok(Some(unpacked))
}

/// A project as it is in its repository.
pub fn source(folder: Folder) -> Reading {
    let manifest = folder.toml("pyproject.toml")?.unwrap_or_default();
    let poetry = &manifest["tool"]["poetry"];
    let field = |key: &str| {
        Some(&manifest["project"][key]).filter(|value| !value.is_null()).unwrap_or(&poetry[key])
    };
    let setup_script = folder.text("setup.py");
    let setup_config = folder.text("setup.cfg").unwrap_or_default();
    let text = |key: &str| {
        let configured = || {
            string(&config_value(&setup_config, key)?.into())
                .filter(|value| !value.starts_with("attr:"))
        };
        string(field(key))
            .or_else(configured)
            .or_else(|| assigned_literal(setup_script.as_deref()?, key))
    };
    let is_project =
        setup_script.is_some() || manifest["project"].is_object() || poetry.is_object();
    let Some(name) = text("name").or(is_project.then(|| folder.name().into())) else {
        return Ok(None);
    };
    let mut unpacked = named("pypi", &name);
    unpacked.version =
        text("version").or_else(|| dynamic_version(folder, &manifest)).unwrap_or_default();
    let classifiers = strings(field("classifiers"));
    unpacked.package = PackageInfo {
        description: text("description"),
        author: person(&field("authors")[0]).or_else(|| text("author")),
        repository_url: string(&poetry["repository"]),
        homepage_url: string(&poetry["homepage"]).or_else(|| text("url")),
        license: license(
            text("license").or_else(|| string(&field("license")["text"])),
            classifiers.iter().map(|c| &**c),
        ),
        keywords: strings(field("keywords")),
        ..PackageInfo::default()
    };
    add_urls(
        &mut unpacked.package,
        entries(field("urls")).filter_map(|(label, url)| Some((&**label, url.as_str()?))),
    );
    unpacked.release.dependencies = match field("dependencies") {
        Json::Array(lines) => requirements(lines.iter().filter_map(Json::as_str)),
        Json::Object(table) => (table.iter().filter(|(name, _)| *name != "python"))
            .map(|(name, wanted)| (Purl::new("pypi", name).name, super::requirement(wanted)))
            .collect(),
        _ => {
            match (
                config_value(&setup_config, "install_requires"),
                setup_script.as_deref().and_then(install_requires),
            ) {
                (Some(lines), _) => requirements(lines.lines()),
                (_, Some(listed)) => listed,
                _ => requirements_file(folder),
            }
        }
    };
    apply_sources(&manifest, &mut unpacked.release.dependencies);
    Ok(Some(unpacked))
}

/// A folder of scripts beside a `requirements.txt`.
pub fn by_requirements(folder: Folder) -> Option<Unpacked> {
    folder.text("requirements.txt")?;
    let is_script = |path: &str| path.ends_with(".py") && path != "conf.py";
    let mut unpacked = folder.paths().any(is_script).then(|| named("generic", folder.name()))?;
    unpacked.release.dependencies = requirements_file(folder);
    Some(unpacked)
}

pub fn requirements_file(folder: Folder) -> Dependencies {
    requirements(folder.text("requirements.txt").unwrap_or_default().lines())
}

/// The dependencies in a script's PEP 723 block.
pub fn script_dependencies(source: &str) -> Dependencies {
    let block = source.lines().skip_while(|line| line.trim_end() != "# /// script").skip(1);
    let block = block
        .take_while(|line| line.trim_end() != "# ///")
        .map_while(|line| line.strip_prefix('#'));
    let metadata: Json = toml::from_str(&block.collect::<Vec<_>>().join("\n")).unwrap_or_default();
    let mut declared = requirements(strings(&metadata["dependencies"]).iter().map(String::as_str));
    apply_sources(&metadata, &mut declared);
    declared
}

/// uv takes these dependencies from elsewhere than the index.
fn apply_sources(manifest: &Json, dependencies: &mut Dependencies) {
    for (name, source) in entries(&manifest["tool"]["uv"]["sources"]) {
        let place = super::requirement(source);
        let declared = dependencies.get_mut(&Purl::new("pypi", name).name);
        if let Some(declared) = declared.filter(|_| !place.is_empty()) {
            *declared = place;
        }
    }
}

/// Version specifiers by normalised name, without those that only an extra needs.
fn requirements<'a>(lines: impl Iterator<Item = &'a str>) -> Dependencies {
    let parse = |line: &str| {
        let line = line.split(" #").next()?.trim().trim_end_matches('\\');
        let (requirement, marker) = line.split_once(';').unwrap_or((line, ""));
        let end = requirement
            .find(|c: char| !c.is_ascii_alphanumeric() && !"._-".contains(c))
            .unwrap_or(requirement.len());
        let (name, rest) = requirement.split_at(end);
        let specifier =
            rest.split_once(']').map_or(rest, |(_, rest)| rest).trim().trim_matches(['(', ')']);
        let is_named = name.starts_with(|c: char| c.is_ascii_alphanumeric())
            && !rest.starts_with([':', '+', '/']);
        (is_named && !marker.contains("extra"))
            .then(|| (Purl::new("pypi", name).name, specifier.to_owned()))
    };
    lines.filter_map(parse).collect()
}

fn install_requires(script: &str) -> Option<Dependencies> {
    let (_, rest) = script.split_once("install_requires")?;
    let mut pieces = rest.trim_start_matches([' ', '=']).strip_prefix('[')?.split(['"', '\'']);
    let literals = std::iter::from_fn(|| {
        pieces.next().filter(|between| !between.contains(']')).and_then(|_| pieces.next())
    });
    Some(requirements(literals))
}

/// A value of `setup.cfg`'s `[metadata]` or `[options]`, with its continuation lines.
fn config_value(config: &str, key: &str) -> Option<String> {
    let mut section = "";
    let mut lines = config.lines();
    let first = lines.find_map(|line| {
        section = if line.starts_with('[') { line.trim() } else { section };
        let (name, value) = line.split_once('=')?;
        (matches!(section, "[metadata]" | "[options]") && name.trim_end() == key).then_some(value)
    })?;
    Some(
        lines
            .take_while(|line| line.starts_with([' ', '\t']))
            .fold(first.to_owned(), |all, line| all + "\n" + line),
    )
}

/// The version in the file that hatch or setuptools is told to read.
fn dynamic_version(folder: Folder, manifest: &Json) -> Option<String> {
    let attribute =
        string(&manifest["tool"]["setuptools"]["dynamic"]["version"]["attr"]).unwrap_or_default();
    let (module, variable) = attribute.rsplit_once('.').unwrap_or(("", "__version__"));
    let module = module.replace('.', "/");
    let modules = ["", "src/"]
        .map(|root| [format!("{root}{module}.py"), format!("{root}{module}/__init__.py")]);
    let mut files = string(&manifest["tool"]["hatch"]["version"]["path"])
        .into_iter()
        .chain(modules.into_iter().flatten());
    files.find_map(|file| assigned_literal(&folder.text(&file)?, variable))
}

/// The field often holds a licence's whole text; a classifier then names it better.
fn license<'a>(
    stated: Option<String>,
    mut classifiers: impl Iterator<Item = &'a str>,
) -> Option<String> {
    let classified = || {
        classifiers.find(|c| c.starts_with("License ::"))?.rsplit(":: ").next().map(str::to_owned)
    };
    stated.filter(|text| text.len() <= 60 && !text.starts_with("Copyright")).or_else(classified)
}

fn add_urls<'a>(package: &mut PackageInfo, urls: impl Iterator<Item = (&'a str, &'a str)>) {
    for (label, url) in urls {
        let field = match &*label.to_lowercase().replace([' ', '-', '_'], "") {
            "homepage" | "home" => &mut package.homepage_url,
            "repository" | "source" | "sourcecode" | "code" | "github" => {
                &mut package.repository_url
            }
            _ => continue,
        };
        field.get_or_insert_with(|| url.trim().to_owned());
    }
}
