#!/usr/bin/env python3
"""Compiles each conformance server against the real SDK, records what it lists, and keeps its assembly as a fixture.

usage: record.py DOTNET_ROOT LIBRARIES [SERVER...]

DOTNET_ROOT holds the .NET 10 SDK with the ASP.NET Core runtime. LIBRARIES has a folder for each version of the
ModelContextProtocol package that a server names, with its assemblies and Microsoft.Extensions.AI.Abstractions.
"""

import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

HERE = Path(__file__).resolve().parent
LISTS = {
    "tools": "tools/list",
    "prompts": "prompts/list",
    "resources": "resources/list",
    "resourceTemplates": "resources/templates/list",
}
IMPLICIT_USINGS = ["", ".IO", ".Linq", ".Collections.Generic", ".Threading", ".Threading.Tasks"]
RUNTIME = {"runtimeOptions": {"framework": {"name": "Microsoft.AspNetCore.App", "version": "10.0.0"}}}
SDK = "ModelContextProtocol"


def compile_server(dotnet: Path, server: Path, libraries: list[Path], output: Path) -> None:
    project = ElementTree.parse(server / "Server.csproj")
    symbols = project.findtext(".//DefineConstants", "TRACE")
    usings = output / "Usings.cs"
    usings.write_text("".join(f"global using System{name};" for name in IMPLICIT_USINGS))
    references = [*dotnet.glob("packs/*.Ref/*/ref/net10.0/*.dll"), *libraries]
    command: list[str | Path] = [dotnet / "dotnet", max(dotnet.glob("sdk/*/Roslyn/bincore/csc.dll"))]
    command += ["-nologo", "-optimize", "-deterministic", "-nullable:enable", "-warn:0", f"-define:RELEASE;{symbols}"]
    command += [f"-analyzer:{path}" if "Analyzers" in path.name else f"-reference:{path}" for path in references]
    if project.findtext(".//GenerateDocumentationFile") == "true":
        command.append(f"-doc:{output / 'Server.xml'}")
    subprocess.run([*command, f"-out:{output / 'Server.dll'}", usings, *sorted(server.glob("*.cs"))], check=True)
    (output / "Server.runtimeconfig.json").write_text(json.dumps(RUNTIME))
    for library in libraries:
        shutil.copy(library, output)


def record(dotnet: Path, folder: Path) -> dict[str, Any]:
    command: list[str | Path] = ["unshare", "-n", dotnet / "dotnet", folder / "Server.dll"]
    environment = {"HOME": str(folder), "PATH": "/usr/bin:/bin", "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT": "1"}
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, env=environment) as server:

        def ask(method: str, params: dict[str, Any]) -> dict[str, Any]:
            assert server.stdin and server.stdout
            request = {"jsonrpc": "2.0", "id": method, "method": method, "params": params}
            print(json.dumps(request), file=server.stdin, flush=True)
            while (answer := json.loads(server.stdout.readline())).get("id") != method:
                pass
            if "error" in answer and answer["error"]["code"] != -32601:
                raise RuntimeError(f"{method}: {answer['error']}")
            return dict(answer.get("result", {}))

        client = {"name": "recorder", "version": "1"}
        greeting = ask("initialize", {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client})
        recording: dict[str, Any] = {"instructions": greeting.get("instructions")}
        for kind, method in LISTS.items():
            page = ask(method, {})
            recording[kind] = page.get(kind, [])
            while page.get("nextCursor"):
                page = ask(method, {"cursor": page["nextCursor"]})
                recording[kind] += page[kind]
        server.kill()
    return recording


def layout(recording: dict[str, Any]) -> str:
    """JSON with a line for each definition."""
    parts = [f'"instructions": {json.dumps(recording["instructions"])}']
    parts += [f'"{kind}": [' + ",".join(f"\n {json.dumps(item)}" for item in recording[kind]) + "]" for kind in LISTS]
    return "{" + ",\n".join(parts) + "}\n"


def keep_assembly(built: Path, version: str, fixture: Path) -> None:
    tools = fixture / "tools"
    tools.mkdir(parents=True, exist_ok=True)
    shutil.copy(built / "Server.dll", tools)
    (tools / "Server.deps.json").write_text(json.dumps({"libraries": {f"{SDK}/{version}": {}}}) + "\n")
    (fixture / "Server.nuspec").write_text("<package><metadata><id>Server</id></metadata></package>\n")


def main() -> None:
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    dotnet, libraries = (Path(argument).resolve() for argument in sys.argv[1:3])
    for name in sys.argv[3:] or sorted(path.name for path in (HERE / "conformance").iterdir()):
        server = HERE / "conformance" / name
        project = ElementTree.parse(server / "Server.csproj")
        version = project.findall(f".//PackageReference[@Include='{SDK}']")[0].attrib["Version"]
        with tempfile.TemporaryDirectory() as folder:
            assemblies = sorted((libraries / version).glob("*.dll"))
            compile_server(dotnet, server, assemblies, Path(folder))
            (server / "recording.json").write_text(layout(record(dotnet, Path(folder))))
            keep_assembly(Path(folder), version, HERE / "compiled" / name)


if __name__ == "__main__":
    main()
