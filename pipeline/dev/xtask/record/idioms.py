"""Runs a language's idioms on its real toolchain, and writes what they give beside them.

It needs that toolchain on the path: node, go, cargo, java with mvn, or dotnet 10.
The testkit's idioms.rs has the format.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from conformance import ANALYZER

SEPARATOR = "<end>"
JACKSON = [
    f"com.fasterxml.jackson.core:jackson-{part}:2.18.2"
    for part in ("core", "databind", "annotations")
]
KOTLIN_PROJECT = """<project><modelVersion>4.0.0</modelVersion>
<groupId>org.idioms</groupId><artifactId>idioms</artifactId><version>1</version>
<dependencies>
<dependency><groupId>org.jetbrains.kotlin</groupId><artifactId>kotlin-stdlib</artifactId>
<version>2.4.21</version></dependency>
<dependency><groupId>org.jetbrains.kotlinx</groupId><artifactId>kotlinx-serialization-json-jvm</artifactId>
<version>1.9.0</version></dependency>
</dependencies>
<build><sourceDirectory>src</sourceDirectory><plugins>
<plugin><groupId>org.jetbrains.kotlin</groupId><artifactId>kotlin-maven-plugin</artifactId>
<version>2.4.21</version></plugin>
</plugins></build></project>"""


def output(folder: Path, *command: str | Path) -> str:
    environment = {**os.environ, "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT": "1", "DOTNET_NOLOGO": "1"}
    done = subprocess.run(command, cwd=folder, env=environment, stdout=subprocess.PIPE, check=False)
    if done.returncode:
        sys.exit(f"{command[0]} failed:\n{done.stdout.decode()}")
    return done.stdout.decode()


def rust(folder: Path, source: str, names: list[str]) -> str:
    needs = 'serde = { version = "1", features = ["derive"] }\nserde_json = "1"'
    manifest = f'[package]\nname = "idioms"\nedition = "2024"\n[dependencies]\n{needs}\n[workspace]'
    # Arithmetic wraps around, as in the release build that the analyzer evaluates.
    (folder / "Cargo.toml").write_text(f"{manifest}\n[profile.dev]\noverflow-checks = false")
    (folder / "src").mkdir()
    calls = "".join(f'print!("{{}}{SEPARATOR}", {name}());' for name in names)
    (folder / "src/main.rs").write_text(f"#![allow(warnings)]\n{source}\nfn main() {{ {calls} }}")
    return output(folder, "cargo", "run", "--quiet")


def go(folder: Path, source: str, names: list[str]) -> str:
    calls = "".join(f'fmt.Print({name}(), "{SEPARATOR}");' for name in names)
    (folder / "main.go").write_text(f"{source}\nfunc main() {{ {calls} }}")
    return output(folder, "go", "run", "main.go")


def java(folder: Path, source: str, names: list[str]) -> str:
    for artifact in JACKSON:
        output(
            folder,
            "mvn",
            "--quiet",
            "dependency:copy",
            f"-Dartifact={artifact}",
            "-DoutputDirectory=.",
        )
    calls = "".join(f'System.out.print(Idiom.{name}() + "{SEPARATOR}");' for name in names)
    main = f"class Main {{ public static void main(String[] args) throws Exception {{ {calls} }} }}"
    (folder / "Idiom.java").write_text(source + main)
    output(folder, "javac", "-encoding", "UTF-8", "-nowarn", "-cp", "*", "Idiom.java")
    return output(
        folder, "java", "-Dfile.encoding=UTF-8", "-Dstdout.encoding=UTF-8", "-cp", "*:.", "Main"
    )


def kotlin(folder: Path, source: str, names: list[str]) -> str:
    calls = "".join(f'print({name}() + "{SEPARATOR}");' for name in names)
    (folder / "pom.xml").write_text(KOTLIN_PROJECT)
    (folder / "src").mkdir()
    (folder / "src/Idiom.kt").write_text(f"{source}\nfun main() {{ {calls} }}")
    output(
        folder,
        "mvn",
        "--quiet",
        "kotlin:compile",
        "dependency:copy-dependencies",
        "-DoutputDirectory=.",
    )
    return output(
        folder,
        "java",
        "-Dfile.encoding=UTF-8",
        "-Dstdout.encoding=UTF-8",
        "-cp",
        "*:target/classes",
        "IdiomKt",
    )


def csharp(folder: Path, source: str, names: list[str]) -> str:
    calls = "".join(f'Console.Write(Idiom.{name}() + "{SEPARATOR}");' for name in names)
    (folder / "Idiom.cs").write_text(
        f"{source}\nclass Program {{ static void Main() {{ {calls} }} }}"
    )
    settings = (
        "<OutputType>Exe</OutputType><TargetFramework>net10.0</TargetFramework>"
        "<UseAppHost>false</UseAppHost>"
    )
    project = (
        f'<Project Sdk="Microsoft.NET.Sdk"><PropertyGroup>{settings}</PropertyGroup></Project>'
    )
    (folder / "Idioms.csproj").write_text(project)
    output(
        folder, "dotnet", "build", "--source", ".", "--output", "built", "--disable-build-servers"
    )
    return output(folder, "dotnet", "built/Idioms.dll")


def javascript(folder: Path, source: str, names: list[str]) -> str:
    calls = "".join(f'process.stdout.write(await {name}() + "{SEPARATOR}");' for name in names)
    (folder / "main.mjs").write_text(source + calls)
    return output(folder, "node", "main.mjs")


def python(folder: Path, source: str, names: list[str]) -> str:
    (folder / "main.py").write_text(
        source + "".join(f"\nprint({name}(), end='{SEPARATOR}')" for name in names)
    )
    return output(folder, sys.executable, "main.py")


RUNNERS: dict[str, Callable[[Path, str, list[str]], str]] = {
    run.__name__: run for run in (rust, go, java, kotlin, csharp, javascript, python)
}


def record(file: Path) -> None:
    _, *parts = re.split(r"(?m)^--- (.*)\n", file.read_text())
    sections = dict(zip(parts[::2], parts[1::2], strict=True))
    bodies = {body for group in ("exact", "gap") for body in sections.get(group, "").splitlines()}
    idioms = {f"idiom{number}": body for number, body in enumerate(sorted(bodies))}
    functions = "".join(
        sections["function"].replace("NAME", name).replace("BODY", idioms[name]) for name in idioms
    )
    source = next(text for text in sections.values() if "IDIOMS" in text).replace(
        "IDIOMS", functions
    )
    with tempfile.TemporaryDirectory() as folder:
        *texts, _ = RUNNERS[file.stem](Path(folder), source, list(idioms)).split(SEPARATOR)
    recording = dict(zip(idioms.values(), texts, strict=True))
    file.with_suffix(".json").write_text(json.dumps(recording, indent=1) + "\n")


def main() -> None:
    parser = argparse.ArgumentParser(prog="cargo xtask record idioms", description=__doc__)
    parser.add_argument("languages", nargs="+", choices=RUNNERS)
    for language in parser.parse_args().languages:
        (file,) = ANALYZER.glob(f"*/tests/idioms/{language}.txt")
        record(file)


if __name__ == "__main__":
    main()
