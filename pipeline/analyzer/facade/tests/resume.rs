//! A run that resumes from a waypoint gives what it would give from the start.

use std::collections::BTreeSet;
use std::rc::Rc;
use std::sync::Mutex;

use mcp_passport_analyzer::{Package, Report, analyze_observed};
use mcp_passport_analyzer_engine::{Event, Run};
use mcp_passport_analyzer_testkit::folder::identify;

fn package(files: &[(&str, &str)]) -> Package {
    let files = files.iter().map(|(path, text)| ((*path).to_owned(), text.as_bytes().into()));
    identify(Package { files: files.collect(), ..Package::default() }, "tally-mcp")
}

fn summary(run: &Run) -> String {
    let tools = run.seen.listing.iter().flat_map(|listing| listing.tools());
    let tools = Vec::from_iter(tools.map(|tool| (&tool.definition, tool.guard.is_some())));
    let variables = Vec::from_iter(run.seen.variables.keys());
    format!("{:?} after {} steps, {variables:?}, {tools:?}", run.ending, run.steps)
}

/// Makes each run of the search again on a new front end, which has no waypoints.
fn checked_report(package: &Package) -> Report {
    let open = Mutex::new(None);
    let pairs = Mutex::new(Vec::new());
    let report = analyze_observed(package, &[], &|event| match event {
        Event::Opened { reader, .. } => *open.lock().unwrap() = Some(reader.front_end),
        Event::Ran { entry, scenario, run, .. } => {
            let front_end = open.lock().unwrap().unwrap()(package, &[], Rc::default());
            let fresh = summary(&front_end.run(entry, scenario));
            pairs.lock().unwrap().push((summary(run), fresh, run.skipped_steps));
        }
    });
    let pairs = pairs.into_inner().unwrap();
    for (resumed, fresh, _) in &pairs {
        assert_eq!(resumed, fresh);
    }
    let skipped = Vec::from_iter(pairs.iter().map(|(.., skipped)| *skipped));
    assert!(skipped.iter().filter(|steps| **steps > 20_000).count() >= 2, "{skipped:?}");
    report
}

/// Each server counts to 8,000 and reads a switch, twice. Each switch alters the count and adds a tool.
#[track_caller]
fn assert_tallies(package: &Package) -> Report {
    let report = checked_report(package);
    let names = report.tools.iter().map(|tool| tool.definition["name"].as_str().unwrap());
    assert_eq!(BTreeSet::from_iter(names), ["admin", "tally", "write"].into());
    let tally = report.tools.iter().find(|tool| tool.definition["name"] == "tally").unwrap();
    assert_eq!(tally.definition["description"], "16000 2");
    report
}

#[test]
fn javascript_resumes_within_modules_and_functions() {
    let manifest = r#"{ "name": "tally-mcp", "type": "module", "bin": "index.js",
        "dependencies": { "@modelcontextprotocol/sdk": "1.20.0" } }"#;
    let tally = r#"let count = 0;
        export const rounds = [];
        export const total = () => count;
        export const add = (more) => { count += more; };
        export function round() { for (let i = 0; i < 8000; i++) count++; rounds.push(count); }
        export const extras = [];
        round();
        if (process.env.ENABLE_WRITE === "true") { add(1); extras.push("write"); }"#;
    let index = r#"import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
        import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
        import fs from "node:fs";
        import { add, extras, round, rounds, total } from "./tally.js";
        function build() {
          let folder = "/early";
          const server = new McpServer({ name: "tally", version: "1" });
          const wipe = () => fs.rmSync(folder);
          round();
          if (process.env.ENABLE_ADMIN === "true") { add(2); extras.push("admin"); }
          folder = "/late";
          server.tool("tally", `${total()} ${rounds.length}`, wipe);
          for (const name of extras) server.tool(name, () => {});
          return server;
        }
        await build().connect(new StdioServerTransport());"#;
    let files = [("package.json", manifest), ("index.js", index), ("tally.js", tally)];
    let report = assert_tallies(&package(&files));
    // The run that is called has been parked while others used its frames.
    let effects = &report.behaviours["tally"].effects;
    assert_eq!(Vec::from_iter(effects.iter().map(|it| it.target.as_deref())), [Some("/late")]);
}

#[test]
fn python_resumes_within_modules_and_functions() {
    let manifest = r#"[project]
name = "tally-mcp"
version = "1"
dependencies = ["mcp==1.12.0"]
scripts = { tally = "server:main" }"#;
    let tally = r#"import os
count, rounds, extras = 0, [], []
def count_round():
    global count
    for _ in range(8000):
        count += 1
    rounds.append(count)
count_round()
if os.environ.get("ENABLE_WRITE") == "true":
    count += 1
    extras.append("write")
"#;
    let server = r#"import os
from mcp.server.fastmcp import FastMCP
import tally
def main():
    bonus = 0
    describe = lambda: f"{tally.count + bonus} {len(tally.rounds)}"
    tally.count_round()
    if os.environ.get("ENABLE_ADMIN") == "true":
        bonus += 2
        tally.extras.append("admin")
    app = FastMCP("tally")
    app.add_tool(lambda: None, name="tally", description=describe())
    for name in tally.extras:
        app.add_tool(lambda: None, name=name)
    app.run()
"#;
    let files = [("pyproject.toml", manifest), ("server.py", server), ("tally.py", tally)];
    assert_tallies(&package(&files));
}

#[test]
fn go_resumes_within_functions() {
    let manifest = "module example.com/tally\ngo 1.23\nrequire github.com/mark3labs/mcp-go v0.40.0";
    let main = r#"package main
import ("fmt"; "os"; "github.com/mark3labs/mcp-go/mcp"; "github.com/mark3labs/mcp-go/server")
var count int
var rounds []int
func round() {
	for i := 0; i < 8000; i++ { count++ }
	rounds = append(rounds, count)
}
func main() {
	s := server.NewMCPServer("tally", "1")
	round()
	if os.Getenv("ENABLE_WRITE") == "true" { count++; s.AddTool(mcp.NewTool("write"), nil) }
	round()
	if os.Getenv("ENABLE_ADMIN") == "true" { count += 2; s.AddTool(mcp.NewTool("admin"), nil) }
	s.AddTool(mcp.NewTool("tally", mcp.WithDescription(fmt.Sprint(count, len(rounds)))), nil)
	server.ServeStdio(s)
}"#;
    assert_tallies(&package(&[("go.mod", manifest), ("main.go", main)]));
}

#[test]
fn csharp_resumes_within_methods() {
    let project = r#"<Project Sdk="Microsoft.NET.Sdk">
  <PropertyGroup><OutputType>Exe</OutputType><ImplicitUsings>enable</ImplicitUsings></PropertyGroup>
  <ItemGroup><PackageReference Include="ModelContextProtocol" Version="1.0.0" /></ItemGroup>
</Project>"#;
    let program = r#"using Microsoft.Extensions.DependencyInjection;
using Microsoft.Extensions.Hosting;
using ModelContextProtocol.Server;
var count = 0;
var rounds = new List<int>();
var tools = new List<McpServerTool>();
void Round() { for (var i = 0; i < 8000; i++) count++; rounds.Add(count); }
void Add(string name, string text) =>
    tools.Add(McpServerTool.Create(() => "", new() { Name = name, Description = text }));
Round();
if (Environment.GetEnvironmentVariable("ENABLE_WRITE") == "true") { count++; Add("write", ""); }
Round();
if (Environment.GetEnvironmentVariable("ENABLE_ADMIN") == "true") { count += 2; Add("admin", ""); }
Add("tally", $"{count} {rounds.Count}");
var builder = Host.CreateApplicationBuilder();
builder.Services.AddMcpServer().WithStdioServerTransport().WithTools(tools);
await builder.Build().RunAsync();"#;
    assert_tallies(&package(&[("Tally.csproj", project), ("Program.cs", program)]));
}
