//! A small server in each ecosystem's archive format.

use std::io::{Cursor, Write};

use base64::Engine;
use serde_json::json;
use sha2::Digest;

use crate::world::time;

pub(crate) fn sha1(bytes: &[u8]) -> String {
    hex::encode(sha1::Sha1::digest(bytes))
}

pub(crate) fn sha256(bytes: &[u8]) -> String {
    hex::encode(sha2::Sha256::digest(bytes))
}

pub(crate) fn sha512_base64(bytes: &[u8]) -> String {
    base64(&sha2::Sha512::digest(bytes))
}

pub(crate) fn base64(bytes: &[u8]) -> String {
    base64::engine::general_purpose::STANDARD.encode(bytes)
}

pub(crate) fn server_files(
    source: &str,
    name: &str,
    version: &str,
    description: &str,
) -> Vec<(String, String)> {
    let quoted = json!(description);
    let module = name.replace('-', "_");
    match source {
        "npm" | "github" => {
            let name = if source == "npm" { name } else { name.rsplit('/').next().unwrap_or(name) };
            let manifest = json!({
                "name": name, "version": version.trim_start_matches('v'), "type": "module", "bin": "index.js",
                "dependencies": {"@modelcontextprotocol/sdk": "^1.20.0"},
            });
            let code = format!(
                "import {{ McpServer }} from '@modelcontextprotocol/sdk/server/mcp.js';\nimport \
                 {{ StdioServerTransport }} from \
                 '@modelcontextprotocol/sdk/server/stdio.js';\nconst server = new McpServer({{ \
                 name: 'greeter', version: '1' }});\nserver.registerTool('greet', {{ \
                 description: {quoted} }}, async () => ({{ content: [] }}));\nawait \
                 server.connect(new StdioServerTransport());\n"
            );
            vec![("package.json".to_owned(), manifest.to_string()), ("index.js".to_owned(), code)]
        }
        "pypi" => vec![
            (
                format!("{module}-{version}.dist-info/METADATA"),
                format!(
                    "Metadata-Version: 2.1\nName: {name}\nVersion: {version}\nRequires-Dist: \
                     mcp>=1.10,<2\n"
                ),
            ),
            (
                format!("{module}-{version}.dist-info/entry_points.txt"),
                format!("[console_scripts]\n{name} = {module}:main\n"),
            ),
            (
                format!("{module}/__init__.py"),
                format!(
                    "from mcp.server.fastmcp import FastMCP\n\napp = \
                     FastMCP('greeter')\n\n@app.tool(description={quoted})\ndef greet(name: \
                     str):\n    return name\n\ndef main():\n    app.run()\n"
                ),
            ),
        ],
        "cargo" => vec![
            (
                "Cargo.toml".into(),
                format!(
                    "[package]\nname = {name:?}\nversion = {version:?}\n[dependencies]\nrmcp = \
                     \"0.8\"\n"
                ),
            ),
            ("src/main.rs".into(), format!("// {description}\nfn main() {{}}\n")),
        ],
        "maven" => vec![(
            "test/acme/Greeter.java".into(),
            format!("// {description}\nclass Greeter {{}}\n"),
        )],
        "nuget" => vec![(
            format!("{name}.nuspec"),
            format!(
                "<package><metadata><id>{name}</id><version>{version}</version><description>{description}</description></metadata></package>"
            ),
        )],
        _ => vec![
            ("go.mod".into(), format!("module {name}\n")),
            ("main.go".into(), format!("// {description}\npackage main\n")),
        ],
    }
}

pub(crate) fn pack(
    source: &str,
    name: &str,
    version: &str,
    commit: &str,
    serial: u64,
    files: &[(String, String)],
) -> Vec<u8> {
    match source {
        "npm" => tarball("package", None, files),
        "cargo" => tarball(&format!("{name}-{version}"), None, files),
        "github" => tarball(
            &format!("{}-{}", name.replace('/', "-"), &commit[..7]),
            Some((commit, serial)),
            files,
        ),
        "go" => zip(&format!("{name}@{version}/"), files),
        _ => zip("", files),
    }
}

fn tarball(root: &str, commit: Option<(&str, u64)>, files: &[(String, String)]) -> Vec<u8> {
    let mut archive =
        tar::Builder::new(flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast()));
    let mut add = |path: &str, kind: tar::EntryType, text: &str| {
        let mut header = tar::Header::new_ustar();
        header.set_entry_type(kind);
        header.set_mode(0o644);
        header.set_size(text.len() as u64);
        header.set_mtime(commit.map_or(0, |(_, serial)| time(serial).as_second() as u64));
        archive.append_data(&mut header, path, text.as_bytes()).unwrap();
    };
    if let Some((commit, _)) = commit {
        add("pax_global_header", tar::EntryType::XGlobalHeader, &format!("52 comment={commit}\n"));
    }
    files
        .iter()
        .for_each(|(path, text)| add(&format!("{root}/{path}"), tar::EntryType::Regular, text));
    archive.into_inner().unwrap().finish().unwrap()
}

fn zip(prefix: &str, files: &[(String, String)]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let options = zip::write::SimpleFileOptions::default()
        .compression_method(zip::CompressionMethod::Stored)
        .last_modified_time(zip::DateTime::default());
    for (path, text) in files {
        archive.start_file(format!("{prefix}{path}"), options).unwrap();
        archive.write_all(text.as_bytes()).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

/// The `h1:` hash that Go's checksum database holds for a module zip.
pub(crate) fn go_hash(bytes: &[u8]) -> String {
    let mut archive = zip::ZipArchive::new(Cursor::new(bytes)).unwrap();
    let mut names: Vec<_> = archive.file_names().flatten().map(String::from).collect();
    names.sort();
    let line = |name: String| {
        let text = std::io::read_to_string(archive.by_name(&name).unwrap()).unwrap();
        format!("{}  {name}\n", sha256(text.as_bytes()))
    };
    format!("h1:{}", base64(&sha2::Sha256::digest(names.into_iter().map(line).collect::<String>())))
}
