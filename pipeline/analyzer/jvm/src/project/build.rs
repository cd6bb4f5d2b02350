//! What the Maven and Gradle files of a package declare.

use std::collections::BTreeMap;

use mcp_passport_analyzer_engine::Package;
use roxmltree::{Document, Node};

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
const MOST_EXPANSIONS: usize = 8;

pub type Version = [u32; 3];

#[derive(Default)]
pub struct Build {
    /// All the build files, without comments.
    pub text: String,
    properties: BTreeMap<String, String>,
    /// Each `group:artifact` that is named, with its version as written.
    artifacts: Vec<(String, String)>,
    /// The modules that the POMs list.
    listed_modules: Vec<String>,
    /// Modules of the same project that were not supplied.
    pub missing_modules: Vec<String>,
}

/// The elements of a name below `node`, but for exclusions, which name what is not wanted.
fn elements<'a, 'x>(node: Node<'a, 'x>, name: &str) -> impl Iterator<Item = Node<'a, 'x>> {
    node.descendants()
        .filter(move |node| node.has_tag_name(name) && !is_inside(*node, "exclusions"))
}

fn is_inside(node: Node, name: &str) -> bool {
    node.ancestors().any(|outer| outer.has_tag_name(name))
}

fn text_of<'a>(node: Node<'a, '_>) -> &'a str {
    node.text().unwrap_or_default().trim()
}

fn without(text: &str, start: &str, end: &str) -> String {
    let mut pieces = text.split(start);
    pieces
        .next()
        .into_iter()
        .chain(pieces.filter_map(|piece| Some(piece.split_once(end)?.1)))
        .collect()
}

fn quoted(line: &str) -> Vec<&str> {
    line.split(['"', '\'']).skip(1).step_by(2).collect()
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
                let name = path.rsplit('/').next().unwrap_or(path);
                let is_script = !path.contains('/') && name.ends_with(".java");
                if let Some((artifact, version)) = name.strip_suffix(".jar").and_then(|jar| {
                    jar.split_at_checked(
                        jar.match_indices('-')
                            .find(|(at, _)| {
                                jar[at + 1..].starts_with(|c: char| c.is_ascii_digit())
                            })?
                            .0,
                    )
                }) {
                    build.artifacts.push((format!(":{artifact}"), version[1..].to_owned()));
                }
                let Some(text) = package.text(path).filter(|_| {
                    (BUILD_FILES.contains(&name) || is_script) && !path.contains("src/")
                }) else {
                    continue;
                };
                let found = if name.ends_with(".xml") {
                    build.read_pom(text, group)
                } else {
                    build.read_script(text, group, is_script)
                };
                modules.extend(
                    found
                        .into_iter()
                        .filter(|_| !path.starts_with('.') && !path.starts_with("META-INF")),
                );
            }
        }
        // An OSGi bundle names the modules that it uses in its manifest.
        let own = &packages[0].name;
        let manifest = packages[0].text("META-INF/MANIFEST.MF").unwrap_or_default();
        let bundles = build.listed_modules.iter().filter(|module| manifest.contains(*module));
        modules.extend(
            bundles.filter_map(|module| Some(format!("{}:{module}", own.split_once(':')?.0))),
        );
        modules.retain(|name| !packages.iter().any(|package| package.name == *name));
        Build { missing_modules: modules, ..build }
    }

    fn read_pom(&mut self, text: &str, group: &str) -> Vec<String> {
        self.text += &without(&without(text, "<!--", "-->"), "<exclusions>", "</exclusions>");
        let text = mcp_passport_model::xml::mended(text).unwrap_or_default();
        let Ok(document) = Document::parse(&text) else { return Vec::new() };
        let all = |name| elements(document.root(), name);
        for property in
            all("properties").flat_map(|block| block.descendants().skip(1)).filter(Node::is_element)
        {
            let name = property.tag_name().name().to_owned();
            self.properties.entry(name).or_insert_with(|| text_of(property).to_owned());
        }
        self.listed_modules
            .extend(all("module").map(text_of).filter(|name| !name.is_empty()).map(str::to_owned));
        let coordinates = |block: Node| {
            let value = |name| elements(block, name).next().map_or("", text_of);
            let name = format!(
                "{}:{}",
                value("groupId").replace("${project.groupId}", group),
                value("artifactId")
            );
            (value("scope") != "test").then(|| (name, value("version").to_owned()))
        };
        self.artifacts.extend(all("dependency").chain(all("parent")).filter_map(coordinates));
        let used = all("dependency")
            .filter(|node| !is_inside(*node, "dependencyManagement") && !is_inside(*node, "build"));
        let names = used.filter_map(coordinates).map(|(name, _)| name);
        names.filter(|name| name.starts_with(&format!("{group}:"))).collect()
    }

    fn read_script(&mut self, text: &str, group: &str, is_program: bool) -> Vec<String> {
        let mut modules = Vec::new();
        for line in text.lines().map(str::trim) {
            if let Some(dependencies) = line.strip_prefix("//DEPS ") {
                let named =
                    dependencies.split_whitespace().filter_map(|name| name.rsplit_once(':'));
                self.artifacts
                    .extend(named.map(|(name, version)| (name.to_owned(), version.to_owned())));
            }
            if is_program
                || line.starts_with("//")
                || line.starts_with('#')
                || line.starts_with("test")
            {
                continue;
            }
            self.text.extend([line, "\n"]);
            let words = quoted(line);
            let setting = line.split_once('=').map(|(name, value)| {
                (
                    name.split_whitespace().last().unwrap_or_default(),
                    words.last().copied().unwrap_or(value.trim()),
                )
            });
            match (setting, &words[..]) {
                (_, [path])
                    if line.contains("project(")
                        && (line.starts_with("implementation") || line.starts_with("api")) =>
                {
                    modules.push(
                        format!("{group}:{}", path.rsplit(':').next().unwrap_or(path))
                            .trim_start_matches(':')
                            .to_owned(),
                    );
                }
                (_, [name, .., version]) if line.contains("module") || line.contains("group") => {
                    let name = if name.contains(':') {
                        (*name).to_owned()
                    } else {
                        format!("{name}:{}", words[1])
                    };
                    self.artifacts.push((
                        name,
                        if line.contains("version.ref") {
                            format!("${{{version}}}")
                        } else {
                            (*version).to_owned()
                        },
                    ));
                }
                (_, [coordinates, rest @ ..]) if coordinates.contains(':') => {
                    let mut parts = coordinates.splitn(3, ':');
                    let name = format!(
                        "{}:{}",
                        parts.next().unwrap_or_default(),
                        parts.next().unwrap_or_default()
                    );
                    let version = match line.split_once("property(") {
                        Some((_, name)) => {
                            format!("${{{}}}", quoted(name).first().or(rest.first()).unwrap_or(&""))
                        }
                        None => parts.next().unwrap_or_default().to_owned(),
                    };
                    self.artifacts.push((name, version));
                }
                (_, [name, value]) => {
                    self.properties
                        .entry((*name).to_owned())
                        .or_insert_with(|| (*value).to_owned());
                }
                (Some((name, value)), _) => {
                    self.properties.entry(name.to_owned()).or_insert_with(|| value.to_owned());
                }
                _ => {}
            }
        }
        modules
    }

    pub fn property(&self, name: &str) -> Option<&str> {
        // A version catalog's names are written with dots in a script.
        let own = name
            .trim_start_matches("libs.versions.")
            .trim_start_matches("project.")
            .trim_end_matches(".get()");
        [name.to_owned(), own.to_owned(), own.replace('.', "-")]
            .iter()
            .find_map(|name| self.properties.get(name))
            .map(String::as_str)
    }

    /// Whether some artifact's `group:artifact` holds this text.
    pub fn has(&self, text: &str) -> bool {
        self.artifacts.iter().any(|(name, _)| name.contains(text))
    }

    /// The first version that is given for an artifact whose name holds one of the texts.
    pub fn version(&self, texts: &[&str]) -> Option<(String, Version)> {
        let mut named = texts
            .iter()
            .flat_map(|text| self.artifacts.iter().filter(move |(name, _)| name.contains(text)));
        named.find_map(|(_, written)| {
            let mut version = written.as_str();
            for _ in 0..MOST_EXPANSIONS {
                let Some(name) = version.strip_prefix('$') else { break };
                version = self.property(name.trim_matches(['{', '}']))?;
            }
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
