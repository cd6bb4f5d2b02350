//! The dependencies in `package.json`, with its workspace's catalogs, overrides, patches and lock.

mod lock;

use std::collections::BTreeMap;

use serde_json::Value as Json;

use crate::{Dependencies, Folder, Requirement, entries};
use lock::Lock;

/// The locks that count in a source tree. An installer takes no notice of them in a tarball.
pub const TREE_LOCKS: [&str; 4] = ["package-lock.json", "pnpm-lock.yaml", "yarn.lock", "bun.lock"];
/// The group of `devDependencies`, and that of peers which are not installed.
const DEVELOPMENT: &str = "dev";
const OPTIONAL_PEERS: &str = "peer";
/// The YAML parser's time grows with the square of the nesting.
const MOST_BRACKETS: usize = 1000;

/// Reads the packages of one tree, and what they share only once.
#[derive(Default)]
pub struct Reader {
    /// By folder.
    roots: BTreeMap<String, Root>,
}

/// What a folder settles for the packages in and below it.
#[derive(Default)]
struct Root {
    manifest: Json,
    /// `pnpm-workspace.yaml` or `.yarnrc.yml`.
    settings: Json,
    lock: Option<Lock>,
    /// Packages that an install script patches.
    patched: Vec<String>,
}

impl Reader {
    /// `manifest` is the folder's `package.json`.
    pub fn dependencies(&mut self, folder: Folder, manifest: &Json) -> Dependencies {
        if let Some(resolved) = Dependencies::resolved(folder) {
            return resolved;
        }
        for outer in folder.outwards() {
            self.roots.entry(outer.path.to_owned()).or_insert_with(|| Root::read(outer));
        }
        let roots = folder.outwards().map(|outer| (&self.roots[outer.path], outer.path));
        let roots =
            roots.map(|(root, path)| (root, folder.path[path.len()..].trim_end_matches('/')));
        let roots: Vec<_> = roots.filter(|(root, member)| root.holds(member)).collect();

        let mut dependencies = Dependencies::default();
        let lists = ["dependencies", "optionalDependencies", "peerDependencies", "devDependencies"];
        for (list, (name, written)) in
            lists.iter().flat_map(|list| entries(&manifest[list]).map(move |entry| (*list, entry)))
        {
            let written = written.as_str().unwrap_or_default().trim();
            let listed = roots.iter().find_map(|(root, _)| root.in_catalog(name, written));
            let is_optional = manifest["peerDependenciesMeta"][name]["optional"] == true;
            let group = match list {
                "devDependencies" => Some(DEVELOPMENT.to_owned()),
                "peerDependencies" if is_optional => Some(OPTIONAL_PEERS.to_owned()),
                _ => None,
            };
            let requirement = requirement(name, listed.unwrap_or(written));
            dependencies.requirements.push(Requirement { group, ..requirement });
        }
        roots.iter().for_each(|(root, _)| root.apply_overrides(&mut dependencies));
        let locks = roots.iter().find_map(|(root, member)| Some((root.lock.as_ref()?, member)));
        if let Some((lock, member)) = locks {
            dependencies.locked = lock.versions(member, &dependencies.requirements);
        }
        dependencies
    }
}

/// By name, the dependencies as a passport lists them: optional peers too.
pub fn declared(dependencies: &Dependencies) -> BTreeMap<String, String> {
    let shipped = dependencies.requirements.iter().rev();
    let shipped = shipped.filter(|it| it.group.as_deref() != Some(DEVELOPMENT));
    shipped.map(|it| (it.name.clone(), it.written.clone())).collect()
}

fn requirement(name: &str, written: &str) -> Requirement {
    let mut requirement = Requirement {
        name: name.to_owned(),
        written: written.to_owned(),
        ..Requirement::default()
    };
    if let Some(target) = written.strip_prefix("npm:") {
        // Yarn writes a plain range so too.
        let is_range = !target.starts_with(|c: char| c == '@' || c.is_ascii_alphabetic());
        let (package, range) = if is_range { (name, target) } else { split_version(target) };
        requirement.alias_of = (package != name).then(|| package.to_owned());
        requirement.range = range.to_owned();
    } else if !written.contains([':', '/']) {
        requirement.range = written.to_owned();
    } else if !written.starts_with("catalog:") {
        requirement.place = Some(written.to_owned());
    }
    requirement
}

/// `NAME@REST`, where the name may begin with `@`.
fn split_version(text: &str) -> (&str, &str) {
    let at = text.match_indices('@').map(|(at, _)| at).find(|at| *at > 0);
    at.map_or((text, ""), |at| (&text[..at], &text[at + 1..]))
}

impl Root {
    fn read(folder: Folder) -> Self {
        let settings = ["pnpm-workspace.yaml", ".yarnrc.yml"].iter().find_map(|it| folder.text(it));
        let settings = settings.filter(|text| text.matches(['[', '{']).count() <= MOST_BRACKETS);
        let manifest = folder.json("package.json");
        let runs_patches = entries(&manifest["scripts"])
            .any(|(_, command)| command.as_str().is_some_and(|it| it.contains("patch-package")));
        // patch-package names its files `@scope+name+version.patch`.
        let patches = folder.paths().filter_map(|path| path.strip_prefix("patches/"));
        let patches = patches.take_while(|_| runs_patches).filter_map(|file| file.rsplit_once('+'));
        Root {
            patched: patches.map(|(name, _)| name.replace('+', "/")).collect(),
            settings: settings.and_then(|it| serde_yaml_ng::from_str(&it).ok()).unwrap_or_default(),
            lock: Lock::read(folder),
            manifest,
        }
    }

    /// Whether the package at this relative path is the root's own, or one of its workspace.
    fn holds(&self, member: &str) -> bool {
        let workspaces = &self.manifest["workspaces"];
        let lists = [workspaces, &workspaces["packages"], &self.settings["packages"]];
        let patterns = || lists.into_iter().flat_map(crate::texts);
        let is_excluded =
            patterns().filter_map(|it| it.strip_prefix('!')).any(|it| matches(it, member));
        member.is_empty() || !is_excluded && patterns().any(|pattern| matches(pattern, member))
    }

    /// The range that `catalog:` or `catalog:NAME` stands for.
    fn in_catalog(&self, package: &str, written: &str) -> Option<&str> {
        let catalog = written.strip_prefix("catalog:")?.trim();
        let homes = [&self.settings, &self.manifest["workspaces"], &self.manifest];
        homes.into_iter().find_map(|home| match catalog {
            "" | "default" => {
                home["catalog"][package].as_str().or(home["catalogs"]["default"][package].as_str())
            }
            named => home["catalogs"][named][package].as_str(),
        })
    }

    fn apply_overrides(&self, dependencies: &mut Dependencies) {
        let pnpm = &self.manifest["pnpm"];
        let tables = [&self.manifest, pnpm, &self.settings].map(|home| &home["overrides"]);
        for (name, written) in
            tables.into_iter().chain([&self.manifest["resolutions"]]).flat_map(entries)
        {
            // `$name` repeats the package's own requirement.
            let Some(written) = written.as_str().filter(|it| !it.starts_with('$')) else {
                continue;
            };
            let name = name.trim_start_matches("**/");
            let overriding = requirement(name, self.in_catalog(name, written).unwrap_or(written));
            for own in dependencies.requirements.iter_mut().filter(|own| own.name == name) {
                *own = Requirement { group: own.group.take(), ..overriding.clone() };
            }
            dependencies.constraints.push(overriding);
        }
        let homes = [&self.manifest, pnpm, &self.settings];
        let listed = homes.into_iter().flat_map(|home| entries(&home["patchedDependencies"]));
        let listed = listed.map(|(key, _)| split_version(key).0);
        for name in listed.chain(self.patched.iter().map(String::as_str)) {
            let place = Some("a patch".to_owned());
            dependencies.constraints.push(Requirement { place, ..requirement(name, "") });
        }
    }
}

/// Whether a folder fits a workspace's pattern, in which `*` is any name and `**` any folders.
fn matches(pattern: &str, folder: &str) -> bool {
    let mut names = folder.split('/');
    for part in pattern.split('/').filter(|part| !matches!(*part, "" | ".")) {
        if part == "**" {
            return true;
        }
        let fits = |name: &str| match part.split_once('*') {
            Some((start, end)) => name.starts_with(start) && name.ends_with(end),
            None => name == part,
        };
        if !names.next().is_some_and(fits) {
            return false;
        }
    }
    names.next().is_none()
}
