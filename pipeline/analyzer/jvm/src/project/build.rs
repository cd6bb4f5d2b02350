//! What the Maven and Gradle files of a package declare.

use mcp_passport_analyzer_engine::Package;
use mcp_passport_manifest::maven::{self, gradle};
use mcp_passport_manifest::xml::Document;

const BUILD_FILES: [&str; 8] = [
    "pom.xml",
    "build.gradle",
    "build.gradle.kts",
    "gradle.properties",
    "libs.versions.toml",
    "MANIFEST.MF",
    "pom.properties",
    "plugin.xml",
];

pub type Version = [u32; 3];

#[derive(Default)]
pub struct Build {
    /// All the build files, without comments.
    pub text: String,
    declared: maven::Build,
    /// Modules of the same project that were not supplied.
    pub missing_modules: Vec<String>,
}

fn without(text: &str, start: &str, end: &str) -> String {
    let mut pieces = text.split(start);
    pieces
        .next()
        .into_iter()
        .chain(pieces.filter_map(|piece| Some(piece.split_once(end)?.1)))
        .collect()
}

/// `name-1.2.jar` as its name and its version.
fn split_jar(file: &str) -> Option<(&str, &str)> {
    let jar = file.strip_suffix(".jar")?;
    let mut splits = jar.match_indices('-').map(|(at, _)| (&jar[..at], &jar[at + 1..]));
    splits.find(|(_, version)| version.starts_with(|c: char| c.is_ascii_digit()))
}

impl Build {
    pub fn read(packages: &[Package]) -> Self {
        let mut build = Build::default();
        let mut modules = Vec::new();
        for package in packages {
            let group = package.name.split_once(':').map_or("", |(group, _)| group);
            // A module's own files come before those that it inherits, whose names start with a
            // dot.
            let (inherited, own): (Vec<&String>, Vec<&String>) =
                package.files.keys().partition(|path| path.starts_with('.'));
            for path in own.into_iter().chain(inherited) {
                let used = build.add_file(package, path, group);
                if !path.starts_with('.') && !path.starts_with("META-INF") {
                    modules.extend(used);
                }
            }
        }
        // An OSGi bundle names the modules that it uses in its manifest.
        let own = &packages[0].name;
        let manifest = packages[0].text("META-INF/MANIFEST.MF").unwrap_or_default();
        let bundles =
            build.declared.listed_modules.iter().filter(|module| manifest.contains(*module));
        modules.extend(
            bundles.filter_map(|module| Some(format!("{}:{module}", own.split_once(':')?.0))),
        );
        modules.retain(|name| !packages.iter().any(|package| package.name == *name));
        Build { missing_modules: modules, ..build }
    }

    /// Gives the modules of the same project that the file uses.
    fn add_file(&mut self, package: &Package, path: &str, group: &str) -> Vec<String> {
        let name = path.rsplit('/').next().unwrap_or(path);
        if let Some((artifact, version)) = split_jar(name) {
            self.declared.add_artifact(&format!(":{artifact}"), version, false);
        }
        let is_program = !path.contains('/') && name.ends_with(".java");
        let is_read = (BUILD_FILES.contains(&name) || is_program) && !path.contains("src/");
        match is_read.then(|| package.text(path)).flatten() {
            Some(text) if name.ends_with(".xml") => return self.add_pom(text, group),
            Some(text) if is_program => self.declared.add_program(text),
            Some(text) => {
                self.text.extend(gradle::statements(text).flat_map(|line| [line, "\n"]));
                self.declared.add_script(text);
            }
            None => {}
        }
        let in_group = |name| format!("{group}:{name}").trim_start_matches(':').to_owned();
        self.declared.used_projects.drain(..).map(in_group).collect()
    }

    fn add_pom(&mut self, text: &str, group: &str) -> Vec<String> {
        self.text += &without(&without(text, "<!--", "-->"), "<exclusions>", "</exclusions>");
        let earlier = self.declared.artifacts.len();
        Document::parse(text).iter().for_each(|pom| self.declared.add_pom(pom));
        let used = self.declared.artifacts[earlier..].iter().filter(|artifact| artifact.is_used);
        let names = used.map(|artifact| artifact.name.clone());
        names.filter(|name| name.starts_with(&format!("{group}:"))).collect()
    }

    /// Whether some artifact's `group:artifact` holds this text.
    pub fn has(&self, text: &str) -> bool {
        self.declared.artifacts.iter().any(|artifact| artifact.name.contains(text))
    }

    /// The first version that is given for an artifact whose name holds one of the texts.
    pub fn version(&self, texts: &[&str]) -> Option<(String, Version)> {
        let artifacts = || self.declared.artifacts.iter();
        let mut named =
            texts.iter().flat_map(|text| artifacts().filter(move |it| it.name.contains(text)));
        named.find_map(|artifact| {
            let version = self.declared.expanded(&artifact.version)?;
            let mut numbers = version.split(['.', '-', '@']).map(|part| part.parse().ok());
            Some((
                version.to_owned(),
                [numbers.next()??, numbers.next()??, numbers.next().flatten().unwrap_or(0)],
            ))
        })
    }

    /// Whether javac is told to keep the names of parameters.
    pub fn keeps_parameter_names(&self) -> bool {
        let signs = [
            "-parameters",
            "parameters>true",
            "spring-boot-starter-parent",
            "'org.springframework.boot'",
            "\"org.springframework.boot\"",
            "io.quarkus",
        ];
        signs.iter().any(|sign| self.text.contains(sign))
    }
}
