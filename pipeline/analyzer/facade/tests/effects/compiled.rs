//! Go, Rust, Java and C#: the standard libraries and the main HTTP clients.

use mcp_passport_analyzer::Report;

use crate::{lines, report};

/// `get` asks a service for its `id`, and `run` gives its `id` to a shell.
#[track_caller]
fn assert_requests_and_runs(report: &Report) {
    let [get, run] = ["get", "run"].map(|tool| lines(&report.behaviours[tool].effects));
    let has = |lines: &[String], start: &str| {
        lines.iter().any(|line| line.starts_with(start) && line.ends_with(" id"))
    };
    assert!(has(&get, "network api.notes.example"), "{:?}", report.behaviours["get"]);
    assert!(has(&run, "process "), "{:?}", report.behaviours["run"]);
    assert!(run.iter().all(|line| !line.starts_with("process -")), "{run:?}");
    assert!(!has(&get, "process ") && !has(&run, "network "));
    assert_ne!(report.behaviours["get"].code_hash, report.behaviours["run"].code_hash);
}

#[test]
fn go() {
    let start = r#"package main
        import ("context"; "fmt"; "net/http"; "os/exec"; IMPORTS)
        func get(id string) { http.Get(fmt.Sprintf("https://api.notes.example/%s", id)) }
        func run(id string) { exec.Command("sh", "-c", "cat "+id).Run() }
        "#;
    let community = r#"func main() {
            s := server.NewMCPServer("notes", "1")
            for name, act := range map[string]func(string){"get": get, "run": run} {
                tool := mcp.NewTool(name, mcp.WithString("id", mcp.Required()))
                s.AddTool(tool, func(_ context.Context, r mcp.CallToolRequest) (*mcp.CallToolResult, error) {
                    act(r.GetString("id", ""))
                    return mcp.NewToolResultText("done"), nil
                })
            }
            server.ServeStdio(s)
        }"#;
    let official = r#"type In struct { ID string `json:"id"` }
        func main() {
            s := mcp.NewServer(&mcp.Implementation{Name: "notes"}, nil)
            for name, act := range map[string]func(string){"get": get, "run": run} {
                mcp.AddTool(s, &mcp.Tool{Name: name}, func(_ context.Context, _ *mcp.CallToolRequest, in In) (*mcp.CallToolResult, any, error) {
                    act(in.ID)
                    return nil, nil, nil
                })
            }
            s.Run(context.Background(), &mcp.StdioTransport{})
        }"#;
    let sdks = [
        ("github.com/mark3labs/mcp-go", "v0.43.0", &["mcp", "server"][..], community),
        ("github.com/modelcontextprotocol/go-sdk", "v1.1.0", &["mcp"], official),
    ];
    for (module, version, packages, main) in sdks {
        let imports: Vec<String> = packages.iter().map(|it| format!("\"{module}/{it}\"")).collect();
        let source = start.replace("IMPORTS", &imports.join("; ")) + main;
        let manifest = format!("module notes\ngo 1.24\nrequire {module} {version}\n");
        assert_requests_and_runs(&report("golang", &[("go.mod", &manifest), ("main.go", &source)]));
    }
}

#[test]
fn rust() {
    let manifest = "[package]\nname = 'notes'\n[dependencies]\nrmcp = '0.8'\nreqwest = '0.12'";
    let source = r#"
        use rmcp::{handler::server::{tool::ToolRouter, wrapper::Parameters}, *};
        #[derive(serde::Deserialize, schemars::JsonSchema)]
        struct Note { id: String }
        struct Notes { tool_router: ToolRouter<Self> }
        #[tool_router]
        impl Notes {
            #[tool]
            async fn get(&self, Parameters(note): Parameters<Note>) -> String {
                let url = format!("https://api.notes.example/{}", note.id);
                reqwest::Client::new().get(url).send().await.unwrap().text().await.unwrap()
            }
            #[tool]
            fn run(&self, Parameters(note): Parameters<Note>) {
                std::process::Command::new("cat").arg("-n").arg(note.id).output().unwrap();
            }
        }
        #[tool_handler]
        impl ServerHandler for Notes {}
        #[tokio::main]
        async fn main() {
            let notes = Notes { tool_router: Notes::tool_router() };
            notes.serve(transport::stdio()).await.unwrap().waiting().await.unwrap();
        }"#;
    assert_requests_and_runs(&report(
        "cargo",
        &[("Cargo.toml", manifest), ("src/main.rs", source)],
    ));
}

#[test]
fn java() {
    let source = r#"
        import io.modelcontextprotocol.server.McpServer;
        import io.modelcontextprotocol.server.transport.StdioServerTransportProvider;
        import io.modelcontextprotocol.spec.McpSchema.Tool;
        import java.net.URI;
        import java.net.http.HttpClient;
        import java.net.http.HttpRequest;
        public class Notes {
            static final String SCHEMA = "{\"type\":\"object\",\"properties\":{\"id\":{\"type\":\"string\"}}}";
            public static void main(String[] args) {
                McpServer.sync(new StdioServerTransportProvider())
                    .tool(new Tool("get", "Gets", SCHEMA), (exchange, given) -> {
                        var address = URI.create("https://api.notes.example/" + given.get("id"));
                        return HttpClient.newHttpClient().send(HttpRequest.newBuilder(address).build(), null);
                    })
                    .toolCall(new Tool("run", "Runs", SCHEMA), (exchange, request) -> {
                        return new ProcessBuilder("cat", (String) request.arguments().get("id")).start();
                    })
                    .tool(new Tool("save", "Saves", SCHEMA), (exchange, given) -> new java.io.PrintStream("a"))
                    .tool(new Tool("say", "Says", SCHEMA), (exchange, given) -> { System.err.println("a"); return null; })
                    .build();
            }
        }"#;
    let manifest = "dependencies { implementation 'io.modelcontextprotocol.sdk:mcp:0.11.0' }";
    let files = [("build.gradle", manifest), ("src/main/java/Notes.java", source)];
    let report = report("maven", &files);
    assert_requests_and_runs(&report);
    assert!(!report.behaviours["save"].effects_complete);
    assert!(report.behaviours["say"].effects_complete);
}

#[test]
fn csharp() {
    let manifest = r#"<Project Sdk="Microsoft.NET.Sdk">
        <PropertyGroup><OutputType>Exe</OutputType></PropertyGroup>
        <ItemGroup><PackageReference Include="ModelContextProtocol" Version="1.0.0" /></ItemGroup>
        </Project>"#;
    let source = r#"
        var builder = Host.CreateApplicationBuilder(args);
        builder.Services.AddMcpServer().WithStdioServerTransport().WithTools<Notes>();
        await builder.Build().RunAsync();
        class Notes {
            readonly HttpClient client = new HttpClient();
            [McpServerTool] public async Task<string> Get(string id) {
                return await client.GetStringAsync($"https://api.notes.example/{id}");
            }
            [McpServerTool] public static void Run(string id) { Process.Start("cat", id); }
            [McpServerTool] public static void Native() { sync(); }
            [DllImport("libc")] static extern void sync();
        }"#;
    let report = report("nuget", &[("Notes.csproj", manifest), ("Program.cs", source)]);
    assert_requests_and_runs(&report);
    assert!(!report.behaviours["native"].effects_complete);
}
