use std::io::{Cursor, Read, Write};

use flate2::{Compression, write::GzEncoder};
use mcp_passport_manifest::RESOLVED;
use mcp_passport_model::Status;
use mcp_passport_unpack::{Options, Stopped, Unpacked, archive, local, path};
use tar::EntryType;

const OPTIONS: Options =
    Options { needs_content: |path| !path.ends_with(".png"), should_stop: &|| false, exclude: &[] };
const MANIFEST: (&str, &str) =
    ("package/package.json", r#"{"name": "@acme/kit", "version": "1.2.3"}"#);

/// Sets the name's bytes directly, since the library refuses to write an unsafe one.
fn header(name: &str, kind: EntryType, size: u64, target: &str) -> Vec<u8> {
    let mut header = tar::Header::new_gnu();
    header.as_old_mut().name[..name.len()].copy_from_slice(name.as_bytes());
    header.as_old_mut().linkname[..target.len()].copy_from_slice(target.as_bytes());
    header.set_entry_type(kind);
    header.set_size(size);
    header.set_cksum();
    header.as_bytes().to_vec()
}

/// The files, then whatever raw bytes follow them.
fn tgz(files: &[(&str, &str)], rest: &[u8]) -> Vec<u8> {
    let mut tar = Vec::new();
    for (name, text) in files {
        tar.extend(header(name, EntryType::Regular, text.len() as u64, ""));
        tar.extend(text.bytes());
        tar.resize(tar.len().next_multiple_of(512), 0);
    }
    let mut gzip = GzEncoder::new(Vec::new(), Compression::fast());
    gzip.write_all(&[&tar, rest, &[0; 1024]].concat()).unwrap();
    gzip.finish().unwrap()
}

fn zip(files: &[(&str, &str)]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, text) in files {
        zip.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(text.as_bytes()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

fn only(name: &str, bytes: Vec<u8>) -> Unpacked {
    let mut packages = archive(name, Cursor::new(bytes), OPTIONS).unwrap();
    assert_eq!(packages.len(), 1);
    packages.remove(0)
}

fn folder(files: &[(&str, &str)]) -> tempfile::TempDir {
    let root = tempfile::tempdir().unwrap();
    for (name, text) in files {
        let file = root.path().join("repo").join(name);
        std::fs::create_dir_all(file.parent().unwrap()).unwrap();
        std::fs::write(file, text).unwrap();
    }
    root
}

fn tree(files: &[(&str, &str)]) -> Vec<Unpacked> {
    path(&folder(files).path().join("repo"), OPTIONS).unwrap()
}

fn purls(packages: &[Unpacked]) -> Vec<String> {
    packages.iter().map(|package| package.purl().to_string()).collect()
}

fn paths(package: &Unpacked) -> Vec<&str> {
    package.files.keys().map(String::as_str).collect()
}

#[track_caller]
fn assert_problem(package: &Unpacked, status: Status, words: &str) {
    let problem = package.problem.as_ref().expect("a problem");
    assert!(
        problem.status == status && problem.reason.contains(words) && package.files.is_empty(),
        "{problem:?}"
    );
}

#[test]
fn an_npm_tarball_is_described_by_its_manifest() {
    let manifest = "\u{feff}".to_owned()
        + r#"{"name": "kit", "version": "2.0.0", "license": {"type": "MIT"}, "author": "Acme <a@example.org>",
        "repository": "git+https://user:hunter2@example.org/acme/kit.git", "scripts": {"postinstall": "node x", "test": "t"},
        "dependencies": {"zod": "^4"}}"#;
    let files = [
        ("package/package.json", &*manifest),
        ("package/a.png", "big"),
        ("package/node_modules/b/package.json", "{}"),
    ];
    let package = only(
        "anything.tgz",
        tgz(&files, &header("package/link.json", EntryType::Symlink, 0, "package.json")),
    );
    assert_eq!(package.purl().to_string(), "pkg:npm/kit@2.0.0");
    assert_eq!(package.package.repository_url.unwrap(), "https://example.org/acme/kit");
    assert_eq!(
        (package.package.license.unwrap(), package.package.author.unwrap()),
        ("MIT".into(), "Acme".into())
    );
    assert_eq!(package.release.install_scripts.keys().collect::<Vec<_>>(), ["postinstall"]);
    assert_eq!(package.release.dependencies["zod"], "^4");
    assert!(
        package.files["a.png"].is_empty()
            && package.files.contains_key("node_modules/b/package.json")
    );
    assert_eq!(package.files["link.json"], package.files["package.json"]);
}

#[test]
fn wheels_sdists_crates_and_plugins_are_described_by_theirs() {
    let metadata = "Name: My_Kit\r\nVersion: 1.0\r\nRequires-Dist: MCP[cli] (>=1.2); \
        python_version > '3'\r\nRequires-Dist: pytest; extra == 'test'\r\nProject-URL: Source \
        Code, https://example.org/kit\r\n\r\nName: no";
    let wheel =
        only("k.whl", zip(&[("my_kit-1.0.dist-info/METADATA", metadata), ("kit/a.py", "")]));
    let sdist = only("k.tar.gz", tgz(&[("k-1.0/PKG-INFO", metadata), ("k-1.0/kit/a.py", "")], &[]));
    for package in [wheel, sdist] {
        assert_eq!(
            (package.purl().to_string(), &*package.name),
            ("pkg:pypi/my-kit@1.0".into(), "My_Kit")
        );
        assert_eq!(Vec::from_iter(package.release.dependencies), [("mcp".into(), ">=1.2".into())]);
        assert_eq!(package.package.repository_url.unwrap(), "https://example.org/kit");
        assert!(package.files.contains_key("kit/a.py"));
    }
    let krate = tgz(&[("k-0.1.0/Cargo.toml", "[package]\nname = 'k'\nversion = '0.1.0'")], &[]);
    assert_eq!(only("k.crate", krate).purl().to_string(), "pkg:cargo/k@0.1.0");
    let manifest = "tags: [a, {b: c}]\ntype: plugin\nname: kit\nauthor: acme\nversion: \
        0.10\ndescription:\n  en_US: Hi";
    let plugin = only(
        "k.difypkg",
        zip(&[("manifest.yaml", manifest), ("requirements.txt", ""), ("main.py", "")]),
    );
    assert_eq!(
        (plugin.purl().to_string(), plugin.package.description),
        ("pkg:generic/acme/kit@0.10".into(), Some("Hi".into()))
    );
}

#[test]
fn every_manifest_of_a_tree_makes_a_package() {
    let packages = tree(&[
        ("package.json", r#"{"name": "root"}"#),
        (".env", "TOKEN=secret"),
        ("node_modules/x/package.json", r#"{"name": "x"}"#),
        ("env/pyvenv.cfg", ""),
        ("env/setup.py", ""),
        ("tests/fixtures/package.json", r#"{"name": "fixture"}"#),
        ("a/package.json", r#"{"name": "a", "version": "1.0.0"}"#),
        ("a/esm/package.json", r#"{"type": "module"}"#),
        ("b/package.json", r#"{"name": "a", "version": "1.0.0"}"#),
        (
            "cs/Kit.csproj",
            r#"<Project><PropertyGroup><Version>3.0</Version></PropertyGroup></Project>"#,
        ),
        ("go/go.mod", "module example.org/kit\nrequire (\n\texample.org/sdk v1.0.0\n)"),
        ("gradle/build.gradle.kts", "group = \"org.x\"\nversion = \"5\""),
        (
            "java/pom.xml",
            "<project><parent><groupId>org.x</groupId><version>4</version></parent><artifactId>j</artifactId></project>",
        ),
        ("loose/requirements.txt", "fastmcp>=2  # why"),
        ("loose/server.py", ""),
        ("py/setup.py", "setup(name='old-kit', version=\"0.1\", install_requires=['mcp[cli]>=1'])"),
        ("rs/Cargo.toml", "[workspace]\npackage.version = '0.2.0'"),
        ("rs/m/Cargo.toml", "[package]\nname = 'm'\nversion.workspace = true"),
    ]);
    let expected = [
        "pkg:npm/root@unversioned",
        "pkg:npm/a@1.0.0",
        "pkg:npm/a@1.0.0%2Bb",
        "pkg:nuget/Kit@3.0",
        "pkg:golang/example.org/kit@unversioned",
        "pkg:maven/org.x/gradle@5",
        "pkg:maven/org.x/j@4",
        "pkg:generic/loose@unversioned",
        "pkg:pypi/old-kit@0.1",
        "pkg:cargo/m@0.2.0",
    ];
    assert_eq!(purls(&packages), expected);
    assert!(
        !paths(&packages[0]).iter().any(|path| ["a/", ".env", "env/", "node_"]
            .iter()
            .any(|start| path.starts_with(start)))
    );
    assert_eq!(paths(&packages[1]), [RESOLVED, "esm/package.json", "package.json"]);
    assert_eq!(packages[7].release.dependencies["fastmcp"], ">=2");
    assert_eq!(packages[8].release.dependencies["mcp"], ">=1");
}

#[test]
fn a_project_reference_may_have_wildcards() {
    let host = r#"<Project><ItemGroup><ProjectReference
        Include="$(Root)\tools\**\*.csproj" Exclude="..\tools\*\*.Tests.csproj" />
        </ItemGroup></Project>"#;
    let packages = tree(&[
        ("host/Host.csproj", host),
        ("tools/boil/Boil.csproj", "<Project />"),
        ("tools/checks/Boil.Tests.csproj", "<Project />"),
    ]);
    assert_eq!(paths(&packages[0]), [".referenced/Boil.csproj", "Host.csproj"]);
}

#[test]
fn a_server_that_no_manifest_claims_is_a_package_too() {
    let packages = tree(&[
        ("package.json", r#"{"name": "site"}"#),
        ("app.js", ""),
        ("server.py", "import mcp"),
    ]);
    assert_eq!(purls(&packages), ["pkg:generic/repo@unversioned", "pkg:npm/site@unversioned"]);
    assert_eq!(paths(&packages[0]), ["server.py"]);

    let root =
        folder(&[("tool.py", "# /// script\n# dependencies = [\n#   \"mcp<2\",\n# ]\n# ///\n")]);
    let script = &path(&root.path().join("repo/tool.py"), OPTIONS).unwrap()[0];
    assert_eq!((&*script.name, &*script.release.dependencies["mcp"]), ("tool", "<2"));
}

#[test]
fn what_leads_out_of_a_package_refuses_it() {
    let entries = [
        header("package/../../evil.js", EntryType::Regular, 0, ""),
        header("/etc/evil", EntryType::Regular, 0, ""),
        header("package\\..\\..\\evil", EntryType::Regular, 0, ""),
        header("package/a", EntryType::Symlink, 0, "../../b"),
        header("package/a", EntryType::Symlink, 0, "/etc/hostname"),
        header("package/a", EntryType::Link, 0, "../b"),
    ];
    for entry in entries {
        let package = only("x.tgz", tgz(&[MANIFEST], &entry));
        assert_problem(&package, Status::Refused, "leads out of the package");
        assert_eq!(package.name, "@acme/kit");
    }
    assert_problem(&only("x.zip", zip(&[("../a.py", "")])), Status::Refused, "leads out");
}

#[cfg(unix)]
#[test]
fn a_link_out_of_a_tree_is_never_read() {
    let root = folder(&[("package.json", "{\"name\": \"a\"}"), ("../outside", "secret")]);
    let link = |name| {
        std::os::unix::fs::symlink("../outside", root.path().join("repo").join(name)).unwrap()
    };
    link("LICENSE");
    assert_eq!(*path(&root.path().join("repo"), OPTIONS).unwrap()[0].files["LICENSE"], [0xff]);
    link("index.js");
    assert_problem(
        &path(&root.path().join("repo"), OPTIONS).unwrap()[0],
        Status::Refused,
        "the link index.js",
    );
}

#[test]
fn a_bomb_is_refused_before_it_is_unpacked() {
    let bomb =
        |name, size| only("x.tgz", tgz(&[MANIFEST], &header(name, EntryType::Regular, size, "")));
    assert_problem(&bomb("package/a.png", 2 << 30), Status::Refused, "more than 1 GiB");
    assert_problem(&only("x.zip", zip(&[(&"a/".repeat(200), "")])), Status::Refused, "100 folders");
    let large =
        [header("package/a.js", EntryType::Regular, 65 << 20, ""), vec![b' '; 512]].concat();
    assert_problem(&only("x.tgz", tgz(&[MANIFEST], &large)), Status::Refused, "larger than 64 MiB");

    let mut long_name = header("././@LongLink", EntryType::GNULongName, 40 << 20, "");
    long_name.resize(40 << 20, b'a');
    assert_problem(&only("x.tar", long_name), Status::Refused, "headers");
}

#[test]
fn a_corrupt_archive_fails_under_the_best_name_there_is() {
    let mut bytes = tgz(&[MANIFEST], &[]);
    let checksum = bytes.len() - 6;
    bytes[checksum] ^= 1;
    assert_problem(&only("x.tgz", bytes), Status::Failed, "corrupt");
    assert_problem(
        &only("x.tgz", tgz(&[("package/package.json", "{")], &[])),
        Status::Failed,
        "package.json cannot be read",
    );
    let junk = only("my_kit-1.0rc1-py3-none-any.whl", b"<html>".to_vec());
    assert_problem(&junk, Status::Failed, "not a zip");
    assert_eq!(junk.purl().to_string(), "pkg:pypi/my-kit@1.0rc1");
}

#[test]
fn no_damage_to_an_archive_panics_or_passes_as_other_source() {
    let files = [MANIFEST, ("package/index.js", "serve()")];
    for whole in [tgz(&files, &[]), zip(&files)] {
        for at in 0..whole.len() {
            let mut flipped = whole.clone();
            flipped[at] ^= 0x55;
            for bytes in [flipped, whole[..at].to_vec()] {
                let packages = archive("x.tgz", Cursor::new(bytes), OPTIONS).unwrap();
                let source = packages[0].files.get("index.js");
                assert!(source.is_none_or(|source| **source == *b"serve()"), "byte {at}");
            }
        }
    }
}

#[test]
fn reading_stops_when_told() {
    let options = Options { should_stop: &|| true, ..OPTIONS };
    assert_eq!(archive("x.tgz", Cursor::new(tgz(&[MANIFEST], &[])), options).unwrap_err(), Stopped);
}

#[test]
fn a_class_file_is_kept_whole_and_a_universal_binary_is_not() {
    let file = |last: u8| [&[0xca, 0xfe, 0xba, 0xbe, 0, 0, 0, last], &[1; 9000][..]].concat();
    let mut jar = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (path, last) in [("A.class", 61), ("native", 2)] {
        jar.start_file(path, zip::write::SimpleFileOptions::default()).unwrap();
        jar.write_all(&file(last)).unwrap();
    }
    let package = only("a.jar", jar.finish().unwrap().into_inner());
    assert_eq!(package.files["A.class"].len(), 9008);
    assert!(package.files["native"].len() < 9008);
}

#[test]
fn a_gradle_module_gets_the_group_and_build_files_around_it() {
    let packages = tree(&[
        ("build.gradle", "group = 'org.shop'"),
        ("gradle/libs.versions.toml", "[versions]"),
        ("app/build.gradle", "task check {\n    group = 'verification'\n}"),
    ]);
    let module = packages.iter().find(|package| package.name == "org.shop:app").unwrap();
    assert_eq!(
        paths(module),
        [".outer/1/build.gradle", ".outer/1/gradle/libs.versions.toml", "build.gradle"]
    );
}

#[test]
fn a_tar_reads_alike_in_any_compression_and_spelling() {
    let gzipped = tgz(&[MANIFEST, ("package/index.js", "run()")], &[]);
    let mut tar = Vec::new();
    flate2::read::GzDecoder::new(&*gzipped).read_to_end(&mut tar).unwrap();
    let mut bzipped = Vec::new();
    bzip2::read::BzEncoder::new(&*tar, Default::default()).read_to_end(&mut bzipped).unwrap();
    let xzipped = liblzma::encode_all(&*tar, 1).unwrap();
    for (name, bytes) in [("A.TGZ", gzipped), ("a.tar.bz2", bzipped), ("a.TAR.XZ", xzipped)] {
        let package = only(name, bytes.clone());
        assert_eq!(package.purl().to_string(), "pkg:npm/%40acme/kit@1.2.3");
        assert_eq!(paths(&package), ["index.js", "package.json"]);
        assert_problem(&only(name, bytes[..bytes.len() - 9].to_vec()), Status::Failed, "corrupt");
    }
    let bomb = header("package/zeros", EntryType::Regular, 2 << 30, "");
    let bomb = liblzma::encode_all(&*bomb, 1).unwrap();
    assert_problem(&only("a.tar.xz", bomb), Status::Refused, "unpacks to more");
}

#[test]
fn what_is_its_owners_is_withheld_and_what_is_built_is_read() {
    let withheld =
        ["local.json", "config.local.js", "private/a.yaml", "sub/keys.js", "secrets.json"];
    let read = ["dist/tools.json", "app/main.js", "built.mjs", "private/kept.json", "secrets.js"];
    let ignored = "local.json\r\n*.local.js\nprivate/*\n!private/kept.json\ndist/\napp\n*.mjs\n";
    let mut files = vec![
        ("package.json", MANIFEST.1),
        (".gitignore", ignored),
        ("sub/.gitignore", "/keys.js"),
        ("outer.json", "text"),
        ("../.gitignore", "repo/outer.json"),
        ("../.git/HEAD", ""),
    ];
    files.extend(withheld.iter().chain(&read).map(|name| (*name, "text")));
    let package = tree(&files).remove(0);
    for name in withheld.into_iter().chain(["outer.json"]) {
        assert_eq!(*package.files[name], [0xff], "{name}");
    }
    read.iter().for_each(|name| assert_eq!(*package.files[*name], *b"text", "{name}"));
}

#[test]
fn a_folder_is_one_tree_if_it_is_one_project() {
    let kind = |files| local::Kind::of(&folder(files).path().join("repo"));
    assert_eq!(kind(&[("README.md", ""), ("a.py", ""), ("b.py", "")]), local::Kind::Tree);
    assert_eq!(kind(&[("a.py", "from b import tools"), ("b.py", "")]), local::Kind::Tree);
    assert_eq!(kind(&[("a.py", "import json"), ("b.py", "")]), local::Kind::Folder);
    assert_eq!(kind(&[("README.md", ""), ("npm/kit-1.0.0.tgz", "")]), local::Kind::Folder);
}

#[test]
fn stated_variables_have_their_source_and_no_value() {
    let registry =
        r#"{"packages": [{"environmentVariables": [{"name": "A", "isRequired": true}]}]}"#;
    let bundle = r#"{"server": {"mcp_config": {"env": {"B": "${user_config.b}"}}},
        "user_config": {"b": {"sensitive": true}}}"#;
    let packages = tree(&[
        ("package.json", r#"{"name": "kit"}"#),
        ("server.json", registry),
        ("manifest.json", bundle),
        (".env.example", "A=1\n# From the portal\nexport C_TOKEN=canary\n# TOKEN_TTL=5"),
    ]);
    let stated = &packages[0].release.stated_variables;
    let facts = stated.iter().map(|it| (&*it.name, &*it.source, it.required, it.secret));
    let expected = [
        ("A", "server.json", true, false),
        ("B", "manifest.json", false, true),
        ("C_TOKEN", ".env.example", false, true),
        ("TOKEN_TTL", ".env.example", false, false),
    ];
    assert_eq!(Vec::from_iter(facts), expected);
    assert_eq!(stated[2].description.as_deref(), Some("From the portal"));
    assert!(!format!("{stated:?}").contains("canary"));
}

#[test]
fn a_trees_lock_does_not_count_in_a_tarball() {
    let files = [("package/package.json", r#"{"name": "kit"}"#), ("package/yarn.lock", "")];
    assert_eq!(paths(&only("kit.tgz", tgz(&files, &[]))), ["package.json"]);
}

#[test]
fn a_build_takes_its_version_from_constants_and_shared_settings() {
    let shared = r#"<Project><PropertyGroup><Base>3.1</Base><Version>$(Base).4</Version></PropertyGroup>
        <ItemGroup><PackageVersion Include="Sdk" Version="$(Base)" /></ItemGroup></Project>"#;
    let project = r#"<Project><ItemGroup><PackageReference Include="Sdk" /></ItemGroup></Project>"#;
    let packages = tree(&[
        ("Directory.Packages.props", shared),
        ("cs/Kit.csproj", project),
        ("kt/build.gradle.kts", "val own = \"5.1\"\nversion = own"),
    ]);
    assert_eq!(purls(&packages), ["pkg:nuget/Kit@3.1.4", "pkg:maven/kt@5.1"]);
    assert_eq!(packages[0].release.dependencies["Sdk"], "3.1");
}
