use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use flate2::read::GzDecoder;
use serde_json::Value as Json;

pub const BINARY: &str = env!("CARGO_BIN_EXE_mcp-passport");
pub const SAMPLES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../data/samples");

/// A scratch folder that commands run in.
pub struct Scratch(tempfile::TempDir);

impl Scratch {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
    }

    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = Command::new(BINARY);
        command.args(args).current_dir(&self.0).env_clear().env("HOME", self.path("home"));
        // Windows has no sockets and no temporary folder without these.
        for name in ["SystemRoot", "TEMP"] {
            command.envs(std::env::var_os(name).map(|value| (name, value)));
        }
        command
    }

    pub fn run(&self, args: &[&str]) -> Output {
        self.command(args).output().unwrap()
    }

    /// The standard output of a command that must succeed.
    #[track_caller]
    pub fn text(&self, args: &[&str]) -> String {
        let output = self.run(args);
        assert!(output.status.success(), "{args:?}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    #[track_caller]
    pub fn json(&self, args: &[&str]) -> Json {
        serde_json::from_str(&self.text(&[args, &["--json"]].concat())).unwrap()
    }

    /// The standard error of a command that must exit 1.
    #[track_caller]
    pub fn error(&self, args: &[&str]) -> String {
        let output = self.run(args);
        assert_eq!(output.status.code(), Some(1), "{args:?}");
        String::from_utf8(output.stderr).unwrap()
    }

    /// The passports of the latest snapshot below a root.
    pub fn passports(&self, root: &str) -> Json {
        let file =
            fs::File::open(self.path(root).join("snapshots/latest/passports.json.gz")).unwrap();
        serde_json::from_reader::<_, Json>(std::io::BufReader::new(GzDecoder::new(file))).unwrap()["passports"].take()
    }

    /// The digest of each file of the latest snapshot below a root.
    pub fn snapshot(&self, root: &str) -> BTreeMap<String, String> {
        let files =
            fs::read_dir(self.path(root).join("snapshots/latest")).unwrap().map(Result::unwrap);
        let digest = |path: &Path| mcp_passport_model::hash::sha256(fs::read(path).unwrap());
        files.map(|file| (file.file_name().into_string().unwrap(), digest(&file.path()))).collect()
    }

    /// Writes an npm tarball of a low-level server that lists these tools.
    pub fn npm_server(&self, file: &str, name: &str, version: &str, tools: &Json) {
        let [manifest, source] = server_files(name, version, &tools.to_string());
        self.npm_tarball(file, &[("package.json", &manifest), ("index.js", &source)]);
    }

    /// Writes the same as a source tree.
    pub fn npm_tree(&self, folder: &str, name: &str, version: &str, tools: &Json) {
        let [manifest, source] = server_files(name, version, &tools.to_string());
        self.write(&format!("{folder}/package.json"), manifest);
        self.write(&format!("{folder}/index.js"), source);
    }

    /// Writes the tarballs of a server, and of the dependency that holds its one tool.
    pub fn npm_server_with_library(&self, file: &str, library_file: &str, name: &str) {
        let library = format!("{name}-tools");
        let [manifest, source] = server_files(name, "1.0.0", &format!("require('{library}')"));
        let mut manifest: Json = serde_json::from_str(&manifest).unwrap();
        manifest["dependencies"][&library] = "^1.0.0".into();
        self.npm_tarball(file, &[("package.json", &manifest.to_string()), ("index.js", &source)]);
        let manifest = serde_json::json!({"name": library, "version": "1.0.0"}).to_string();
        let source = format!("module.exports = [{}];", tool("lent", name));
        self.npm_tarball(library_file, &[("package.json", &manifest), ("index.js", &source)]);
    }

    pub fn npm_tarball(&self, file: &str, files: &[(&str, &str)]) {
        let mut tar = tar::Builder::new(flate2::write::GzEncoder::new(
            Vec::new(),
            flate2::Compression::fast(),
        ));
        for (name, text) in files {
            let mut header = tar::Header::new_gnu();
            header.set_size(text.len() as u64);
            tar.append_data(&mut header, format!("package/{name}"), text.as_bytes()).unwrap();
        }
        self.write(file, tar.into_inner().unwrap().finish().unwrap());
    }
}

/// The manifest and the source of a low-level server. `tools` is an expression in JavaScript.
pub fn server_files(name: &str, version: &str, tools: &str) -> [String; 2] {
    let manifest = serde_json::json!({
        "name": name, "version": version, "bin": "index.js",
        "dependencies": {"@modelcontextprotocol/sdk": "^1.20.0"},
    });
    let source = format!(
        r#"const {{ Server }} = require("@modelcontextprotocol/sdk/server/index.js");
        const {{ StdioServerTransport }} = require("@modelcontextprotocol/sdk/server/stdio.js");
        const {{ ListToolsRequestSchema }} = require("@modelcontextprotocol/sdk/types.js");
        const server = new Server({{ name: "s", version: "1" }}, {{ capabilities: {{ tools: {{}} }} }});
        server.setRequestHandler(ListToolsRequestSchema, () => ({{ tools: {tools} }}));
        server.connect(new StdioServerTransport());"#
    );
    [manifest.to_string(), source]
}

pub fn tool(name: &str, description: &str) -> Json {
    serde_json::json!({ "name": name, "description": description, "inputSchema": { "type": "object" } })
}

/// A passport as mcp-fingerprints writes it.
pub fn foreign_passport(name: &str, description: &str, tools: &[Json]) -> Json {
    let hashes = mcp_passport_model::hash::ToolsetHashes::of(tools);
    let signature = |(tool, hashes): (&Json, &mcp_passport_model::hash::ToolHashes)| {
        let mut signature = tool.clone();
        signature["canonical_hash"] = hashes.canonical_hash.as_str().into();
        signature["description_hash"] = hashes.description_hash.clone().into();
        signature
    };
    serde_json::json!({
        "package_name": name, "purl": format!("pkg:npm/{}", name.replace('/', "%2F")), "ecosystem": "npm",
        "description": description, "license": null,
        "versions": [{
            "version": "1.0.0", "toolset_canonical_hash": hashes.toolset_canonical_hash, "release_date": null,
            "tool_signatures": tools.iter().zip(&hashes.tools).map(signature).collect::<Json>(),
        }],
    })
}

/// Serves the files of a folder on loopback. Returns its address, and the bodies that are posted to
/// it.
pub fn serve(folder: PathBuf) -> (String, std::sync::mpsc::Receiver<Json>) {
    use std::io::{BufRead, BufReader, Read, Write};
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let address = format!("http://{}", listener.local_addr().unwrap());
    let (sender, posted) = std::sync::mpsc::channel();
    std::thread::spawn(move || {
        for mut stream in listener.incoming().map(|stream| BufReader::new(stream.unwrap())) {
            let head: Vec<_> = stream
                .by_ref()
                .lines()
                .map(Result::unwrap)
                .take_while(|line| !line.is_empty())
                .collect();
            let length = head
                .iter()
                .find_map(|line| line.strip_prefix("content-length: ")?.parse().ok())
                .unwrap_or(0);
            _ = serde_json::from_reader(stream.by_ref().take(length)).map(|body| sender.send(body));
            let file = fs::read(
                folder.join(head[0].split([' ', '?']).nth(1).unwrap().trim_start_matches('/')),
            );
            let (status, body) = file.map_or((404, Vec::new()), |body| (200, body));
            let head = format!(
                "HTTP/1.1 {status} -\r\ncontent-length: {}\r\nconnection: close\r\n\r\n",
                body.len()
            );
            _ = stream.get_mut().write_all(&[head.as_bytes(), &body].concat());
        }
    });
    (address, posted)
}

/// Every file at any depth, in order.
pub fn files_below(folder: &Path) -> Vec<PathBuf> {
    let mut entries: Vec<_> =
        fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    entries.sort();
    entries
        .into_iter()
        .flat_map(|path| if path.is_dir() { files_below(&path) } else { vec![path] })
        .collect()
}
