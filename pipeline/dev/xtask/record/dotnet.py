"""Records what the C# conformance servers list on the real SDK, and keeps their assemblies.

DOTNET_ROOT holds the .NET 10 SDK with the ASP.NET Core runtime. LIBRARIES has a folder for each
version of the ModelContextProtocol package that a server names, with its assemblies and
Microsoft.Extensions.AI.Abstractions.
"""

import functools
import json
import shutil
import subprocess
from pathlib import Path
from xml.etree import ElementTree

from client import LISTS, Installed, Json, Launch, record
from conformance import Job, Recorder, parse_options

LAUNCH = Launch(
    env={"DOTNET_SYSTEM_GLOBALIZATION_INVARIANT": "1"}, offline=True, protocol_version="2025-06-18"
)
IMPLICIT_USINGS = ["", ".IO", ".Linq", ".Collections.Generic", ".Threading", ".Threading.Tasks"]
RUNTIME = {
    "runtimeOptions": {"framework": {"name": "Microsoft.AspNetCore.App", "version": "10.0.0"}}
}
SDK = "ModelContextProtocol"


def compile_server(dotnet: Path, server: Path, libraries: list[Path], output: Path) -> None:
    project = ElementTree.parse(server / "Server.csproj")
    symbols = project.findtext(".//DefineConstants", "TRACE")
    usings = output / "Usings.cs"
    usings.write_text("".join(f"global using System{name};" for name in IMPLICIT_USINGS))
    references = [*dotnet.glob("packs/*.Ref/*/ref/net10.0/*.dll"), *libraries]
    command: list[str | Path] = [
        dotnet / "dotnet",
        max(dotnet.glob("sdk/*/Roslyn/bincore/csc.dll")),
    ]
    command += [
        "-nologo",
        "-optimize",
        "-deterministic",
        "-nullable:enable",
        "-warn:0",
        f"-define:RELEASE;{symbols}",
    ]
    command += [
        f"-analyzer:{path}" if "Analyzers" in path.name else f"-reference:{path}"
        for path in references
    ]
    if project.findtext(".//GenerateDocumentationFile") == "true":
        command.append(f"-doc:{output / 'Server.xml'}")
    subprocess.run(
        [*command, f"-out:{output / 'Server.dll'}", usings, *sorted(server.glob("*.cs"))],
        check=True,
    )
    (output / "Server.runtimeconfig.json").write_text(json.dumps(RUNTIME))
    for library in libraries:
        shutil.copy(library, output)


def layout(recording: Json) -> str:
    """JSON with a line for each definition."""
    parts = [f'"instructions": {json.dumps(recording["instructions"])}']
    parts += [
        f'"{kind}": [' + ",".join(f"\n {json.dumps(item)}" for item in recording[kind]) + "]"
        for kind in LISTS
    ]
    return "{" + ",\n".join(parts) + "}\n"


def keep_assembly(built: Path, version: str, fixture: Path) -> None:
    tools = fixture / "tools"
    tools.mkdir(parents=True, exist_ok=True)
    shutil.copy(built / "Server.dll", tools)
    (tools / "Server.deps.json").write_text(
        json.dumps({"libraries": {f"{SDK}/{version}": {}}}) + "\n"
    )
    (fixture / "Server.nuspec").write_text(
        "<package><metadata><id>Server</id></metadata></package>\n"
    )


def record_case(dotnet: Path, libraries: Path, job: Job) -> Json:
    project = ElementTree.parse(job.case / "Server.csproj")
    version = project.findall(f".//PackageReference[@Include='{SDK}']")[0].attrib["Version"]
    built = job.scratch / "built"
    built.mkdir()
    compile_server(dotnet, job.case, sorted((libraries / version).glob("*.dll")), built)
    installed = Installed([str(dotnet / "dotnet"), str(built / "Server.dll")], {SDK: version})
    recording = record(installed, LAUNCH, job.scratch)
    if job.compiled:
        keep_assembly(built, version, job.compiled)
    return {key: recording[key] for key in ("instructions", *LISTS)}


if __name__ == "__main__":
    options = parse_options(__doc__, "dotnet_root", "libraries")
    recorder = functools.partial(
        record_case, options.dotnet_root.resolve(), options.libraries.resolve()
    )
    Recorder("dotnet", recorder, layout).run(options)
