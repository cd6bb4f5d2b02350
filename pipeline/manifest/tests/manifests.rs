use mcp_passport_manifest::versions::{ChosenBy, choose};
use mcp_passport_manifest::xml::Document;
use mcp_passport_manifest::{Dependencies, Files, Folder, cargo, go, maven, msbuild, npm, python};

const ZOD: [&str; 2] = ["3.25.76", "4.1.0"];
const MCP: [&str; 3] = ["1.9.4", "1.30.0", "2.4.1"];

fn files(files: &[(&str, &str)]) -> Files {
    files.iter().map(|(path, text)| (path.to_string(), text.as_bytes().into())).collect()
}

fn of_npm(tree: &[(&str, &str)], path: &str) -> Dependencies {
    let files = files(tree);
    let folder = Folder { files: &files, path };
    npm::Reader::default().dependencies(folder, &folder.json("package.json"))
}

fn zod(tree: &[(&str, &str)], path: &str) -> (String, ChosenBy) {
    let dependencies = of_npm(tree, path);
    let choice = choose::<nodejs_semver::Version>(&dependencies.wanted("zod", "zod"), &ZOD, &[]);
    choice.map(|it| (it.version.to_string(), it.chosen_by)).unwrap()
}

fn mcp(tree: &[(&str, &str)]) -> (String, ChosenBy) {
    let manifest = python::Manifest::read(Folder::root(&files(tree)));
    let wanted = manifest.dependencies.wanted("mcp", "mcp");
    let choice = choose::<pep440_rs::Version>(&wanted, &MCP, &[]).unwrap();
    (choice.version.to_string(), choice.chosen_by)
}

#[test]
fn each_installers_lock_decides_for_a_member_of_its_workspace() {
    let locks = [
        (
            "package-lock.json",
            r#"{"packages": {"node_modules/zod": {"version": "4.0.0"},
                "apps/a/node_modules/zod": {"version": "3.24.1"}}}"#,
        ),
        (
            "pnpm-lock.yaml",
            "importers:\n\n  .:\n    dependencies:\n      zod:\n        specifier: ^4\n        \
             version: 4.0.0\n\n  apps/a:\n    dependencies:\n      zod:\n        specifier: '*'\n        \
             version: 3.24.1(peer@1.0.0)\n",
        ),
        ("yarn.lock", "zod@^4:\n  version \"4.0.0\"\n\nzod@^3, zod@*:\n  version \"3.24.1\"\n"),
        ("yarn.lock", "\"zod@npm:*\":\n  version: 3.24.1\n\n\"zod@npm:^4\":\n  version: 4.0.0\n"),
        ("bun.lock", "{\n  \"packages\": {\n    \"zod\": [\"zod@3.24.1\", \"\", {}],\n  }\n}"),
    ];
    for lock in locks {
        let member = r#"{"dependencies": {"zod": "*"}}"#;
        let tree = [
            lock,
            ("package.json", r#"{"workspaces": ["apps/*"]}"#),
            ("apps/a/package.json", member),
            ("outside/package.json", member),
        ];
        assert_eq!(zod(&tree, "apps/a/"), ("3.24.1".into(), ChosenBy::Lock), "{lock:?}");
        assert_eq!(zod(&tree, "outside/"), ("4.1.0".into(), ChosenBy::Range), "{lock:?}");
    }
}

#[test]
fn a_lock_that_the_range_has_left_behind_does_not_count() {
    let tree = [
        ("package.json", r#"{"dependencies": {"zod": "^4"}}"#),
        ("package-lock.json", r#"{"dependencies": {"zod": {"version": "3.24.1"}}}"#),
    ];
    assert_eq!(zod(&tree, ""), ("4.1.0".into(), ChosenBy::Range));
}

#[test]
fn catalogs_aliases_and_overrides_give_the_range() {
    let workspace = "packages: [a]\ncatalog:\n  zod: ^4\ncatalogs:\n  old:\n    zod: ^3.25.0\n";
    let tree = [
        ("pnpm-workspace.yaml", workspace),
        ("a/package.json", r#"{"dependencies": {"zod": "catalog:old"}}"#),
    ];
    assert_eq!(npm::declared(&of_npm(&tree, "a/"))["zod"], "^3.25.0");
    for manifest in [
        r#"{"dependencies": {"zod": "npm:zod@^3"}}"#,
        r#"{"dependencies": {"zod": "^4"}, "resolutions": {"**/zod": "^3"}}"#,
        r#"{"pnpm": {"overrides": {"zod": "^3"}}}"#,
    ] {
        assert_eq!(zod(&[("package.json", manifest)], "").0, "3.25.76", "{manifest}");
    }
}

#[test]
fn other_code_under_a_librarys_name_is_a_fork() {
    for range in ["npm:@acme/zod@^3", "github:acme/zod", "file:../zod", "https://example.org/z.tgz"]
    {
        let manifest = format!(r#"{{"dependencies": {{"zod": "{range}"}}}}"#);
        assert_eq!(zod(&[("package.json", &manifest)], "").1, ChosenBy::Fork, "{range}");
    }
    let manifest =
        r#"{"dependencies": {"zod": "^3"}, "scripts": {"postinstall": "patch-package"}}"#;
    let patched = [("package.json", manifest), ("patches/zod+3.25.76.patch", "")];
    assert_eq!(zod(&patched, "").1, ChosenBy::Fork);

    let from = |line: &str| mcp(&[("requirements.txt", line)]);
    assert_eq!(from("mcp @ git+https://github.com/acme/python-sdk").1, ChosenBy::Fork);
    assert_eq!(from("-e git+https://example.org/sdk.git#egg=mcp").1, ChosenBy::Fork);
    let at_home = "mcp @ git+https://github.com/modelcontextprotocol/python-sdk@v1.9.4";
    assert_eq!(from(at_home), ("1.9.4".into(), ChosenBy::Range));

    let text =
        "[dependencies]\nrmcp = '1'\n[patch.crates-io]\nrmcp = { git = 'https://example.org/r' }";
    let tree = files(&[("Cargo.toml", text)]);
    let dependency = &cargo::Manifest::read(Folder::root(&tree)).unwrap().unwrap().dependencies[0];
    assert!(cargo::Lock::read(Folder::root(&tree)).wanted("rmcp", "1", dependency).is_fork);
}

#[test]
fn every_way_to_pin_a_python_library_counts() {
    let project = "[project]\nname = 'a'\ndependencies = ['mcp']\n";
    let dynamic = "[tool.setuptools.dynamic]\ndependencies = { file = ['deps.in'] }";
    let reads = "with open('reqs.txt') as f:\n    NEEDS = f.read().splitlines()\nsetup(install_requires=NEEDS)";
    let markers = "mcp>=2; python_version < '3.10'\nmcp==1.9.4; sys_platform != 'win32'";
    let trees: [&[(&str, &str)]; 12] = [
        &[("requirements.txt", "MCP[cli] == 1.9.4 \\\r\n  --hash=sha256:00  # why")],
        &[
            ("requirements.txt", "-r deps/all.txt"),
            ("deps/all.txt", "-r ../requirements.txt\nmcp<1.10"),
        ],
        &[("requirements.txt", "mcp\n-c pins.txt"), ("pins.txt", "mcp==1.9.4")],
        &[("requirements.txt", markers)],
        &[("requirements.txt", "mcp==1.9.4"), ("pyproject.toml", project)],
        &[("pyproject.toml", dynamic), ("deps.in", "mcp==1.9.4")],
        &[
            ("pyproject.toml", project),
            ("uv.lock", "[[package]]\nname = \"mcp\"\nversion = \"1.9.4\""),
        ],
        &[("pyproject.toml", "[tool.poetry.dependencies]\nmcp = '~1.9'")],
        &[("Pipfile.lock", r#"{"default": {"mcp": {"version": "==1.9.4"}}}"#)],
        &[("setup.py", reads), ("reqs.txt", "mcp==1.9.4")],
        &[("setup.cfg", "[options]\ninstall_requires =\n    mcp==1.9.4\n")],
        &[("PKG-INFO", "Name: a"), ("a.egg-info/requires.txt", "mcp==1.9.4\n\n[dev]\nmcp>=2")],
    ];
    for tree in trees {
        assert_eq!(mcp(tree).0, "1.9.4", "{tree:?}");
    }
    let published =
        [("PKG-INFO", "Name: a\nRequires-Dist: mcp"), ("requirements.txt", "mcp==1.9.4")];
    assert_eq!(mcp(&published).0, "2.4.1");
}

#[test]
fn powershell_writes_requirements_in_utf_16() {
    let bytes = "\u{feff}mcp==1.9.4\r\n".encode_utf16().flat_map(u16::to_le_bytes);
    let files = Files::from([("requirements.txt".to_owned(), bytes.collect())]);
    let declared = python::Manifest::read(Folder::root(&files)).dependencies.declared();
    assert_eq!(declared["mcp"], "==1.9.4");
}

#[test]
fn a_version_is_taken_from_constants_and_files() {
    let module = ("kit/__init__.py", "__version__: str = '2.3'");
    let plain = ("VERSION", "2.3\n");
    let executed = "about = {}\nwith open(join('kit', '__init__.py')) as f:\n    exec(f.read(), about)\n\
                    setup(version=about['__version__'])";
    let trees: [&[(&str, &str)]; 7] = [
        &[("setup.py", "MAJOR = '2'\nV = MAJOR + '.3'\nsetuptools.setup(version=V)")],
        &[("setup.py", "from kit import __version__\nsetup(version=__version__)"), module],
        &[("setup.py", executed), module],
        &[("setup.py", "setup(version=open('VERSION').read().strip())"), plain],
        &[("setup.cfg", "[metadata]\nversion = attr: kit.__version__"), module],
        &[("pyproject.toml", "[tool.setuptools.dynamic]\nversion = { file = 'VERSION' }"), plain],
        &[("pyproject.toml", "[tool.hatch.version]\npath = 'kit/__init__.py'"), module],
    ];
    let version = |tree| {
        let files = files(tree);
        python::Manifest::read(Folder::root(&files)).version(Folder::root(&files))
    };
    for tree in trees {
        assert_eq!(version(tree).as_deref(), Some("2.3"), "{tree:?}");
    }
    assert_eq!(version(&[("setup.py", "V = '1'\nif dev:\n    V = '2'\nsetup(version=V)")]), None);
    assert_eq!(version(&[("setup.py", "A = B + B\nB = A + A\nsetup(version=A)")]), None);
}

#[test]
fn source_is_read_in_the_encoding_that_it_declares() {
    let last = |bytes: &[u8]| python::source_text(bytes).and_then(|text| text.chars().last());
    assert_eq!(last(b"#!/bin/python\n# -*- coding: gbk -*-\n\xb3\xb1"), Some('\u{6f6e}'));
    assert_eq!(last(b"# coding=latin-1\n\x80"), Some('\u{80}'));
    assert_eq!(last(b"\xb3\xb1"), None);
}

#[test]
fn a_go_replacement_counts_only_for_the_version_that_it_names() {
    let text = "require (\n a.org/x v1.0.0\n a.org/y v1.0.0\n a.org/z v1.0.0 // indirect\n)\n\
                replace a.org/x v0.9.0 => b.org/x v2.0.0\nreplace a.org/y => ../y";
    let declared = Vec::from_iter(go::Manifest::parse(text).declared());
    let expected = [("a.org/x", "v1.0.0"), ("a.org/y", "file:../y")];
    assert_eq!(declared, expected.map(|(name, version)| (name.into(), version.into())));
}

#[test]
fn a_build_file_need_not_be_strict_xml() {
    let text = "\n<?xml version='1.0'?><!DOCTYPE p [<!ENTITY e 'x'>]><!-- a -- b -->\
        <p xsi:at='a>b:c'><m:name>Bj&oslash;rn &amp;<![CDATA[ <&e;>]]></m:name><a b='1'/></p>.";
    let document = Document::parse(text).unwrap();
    assert_eq!(document.get("/name").unwrap(), "Bjrn & <&e;>");
    assert_eq!(document.get("/a/@b").unwrap(), "1");
}

#[test]
fn deep_xml_is_refused() {
    let error = Document::parse(&"<a>".repeat(100_000)).err().unwrap();
    assert_eq!(error.to_string(), "it is nested too deeply");
}

#[test]
fn a_maven_version_may_come_from_a_parent() {
    let dependency = |more| {
        format!(
            "<dependencies><dependency><groupId>g</groupId><artifactId>sdk</artifactId>{more}</dependency></dependencies>"
        )
    };
    let own =
        format!("<project><properties><sdk>1.2</sdk></properties>{}</project>", dependency(""));
    let parent = format!(
        "<project><properties><sdk>1.0</sdk></properties><dependencyManagement>{}</dependencyManagement></project>",
        dependency("<version>${sdk}</version>")
    );
    let mut build = maven::Build::default();
    [own, parent].iter().for_each(|pom| build.add_pom(&Document::parse(pom).unwrap()));
    assert_eq!(build.version_of("g:sdk"), Some("1.2"));
}

#[test]
fn msbuild_sets_all_properties_before_it_reads_items() {
    let project = r#"<Project><ItemGroup>
        <PackageReference Include="Sdk" Version="$(Pin)" Condition="'$(A)' == '' And '$(Pin)' != ''"/>
        <PackageReference Include="Tracer" Condition="'$(Configuration)' == 'Debug'"/></ItemGroup>
        <PropertyGroup><Pin>1.2</Pin><Version>1.0.$(Build)</Version></PropertyGroup></Project>"#;
    let files = files(&[("kit.csproj", project)]);
    let project = msbuild::Project::read(Folder::root(&files), "kit.csproj").unwrap();
    assert_eq!(project.packages().collect::<Vec<_>>(), [("Sdk".to_owned(), "1.2".to_owned())]);
    assert_eq!(project.stated("Version"), None);
}
