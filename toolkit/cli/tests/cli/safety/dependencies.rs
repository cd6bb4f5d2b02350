//! In a bill of materials, only a dependency from the registry has the registry's purl.

use super::run;
use crate::support::Scratch;

const NPM: &str = r#"{"name": "kit", "version": "1.0.0", "bin": "index.js", "dependencies": {
    "a": "npm:@real/one@^1", "b": "file:../b", "c": "acme/c", "d": "workspace:*",
    "e": "https://host.invalid/e.tgz", "f": "../f"}}"#;
const UV: &str = "[project]\nname = 'kit'\nversion = '1'\n\
    dependencies = ['real>=1', 'b @ git+https://host.invalid/b', 'C_c', 'd']\n\
    [tool.uv.sources]\nc-c = {path = '../c'}\nd = {workspace = true}";
const POETRY: &str = "[tool.poetry]\nname = 'kit'\nversion = '1'\n[tool.poetry.dependencies]\n\
    real = '^1'\nb = {git = 'https://host.invalid/b'}\nc = {version = '1', source = 'own'}";
const CARGO: &str = "[package]\nname = 'kit'\nversion = '1.0.0'\n[dependencies]\n\
    a = {package = 'real', version = '1'}\nb = {path = '../b', version = '1'}\nc = '1'\n\
    [patch.any]\nc = {git = 'https://host.invalid/c'}";
const GO: &str = "module host.invalid/kit\nrequire (\nhost.invalid/a v1.0.0\nhost.invalid/b v1.0.0\n)\n\
    replace host.invalid/a => host.invalid/real v2.0.0\nreplace host.invalid/b => ../b";
const DOTNET: &str = r#"<Project><ItemGroup><PackageReference Include="Real" Version="1.0" />
    <ProjectReference Include="../B/B.csproj" /></ItemGroup></Project>"#;

#[test]
fn an_alias_names_its_package_and_a_path_or_address_none() {
    for (manifest, content, source, purl, others) in [
        ("package.json", NPM, "index.js", "pkg:npm/%40real/one", 5),
        ("pyproject.toml", UV, "server.py", "pkg:pypi/real", 3),
        ("pyproject.toml", POETRY, "server.py", "pkg:pypi/real", 2),
        ("Cargo.toml", CARGO, "src/main.rs", "pkg:cargo/real", 2),
        ("go.mod", GO, "main.go", "pkg:golang/host.invalid/real", 1),
        ("kit.csproj", DOTNET, "Program.cs", "pkg:nuget/Real", 1),
    ] {
        let scratch = Scratch::new();
        scratch.write(&format!("tree/{manifest}"), content);
        scratch.write(&format!("tree/{source}"), "");
        scratch.write("passport.json", run(&scratch, "analyze tree --json").stdout);
        let document = run(&scratch, "export-sbom passport.json").json(0);
        let libraries = &document["components"].as_array().unwrap()[1..];
        let purls = Vec::from_iter(libraries.iter().filter_map(|it| it["purl"].as_str()));
        assert_eq!(purls, [purl], "{content}");
        assert_eq!(libraries.len(), 1 + others, "{content}");
    }
}
