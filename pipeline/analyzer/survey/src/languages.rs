//! Each language's files, clues, grammar and query.

use std::sync::OnceLock;

use aho_corasick::{AhoCorasick, MatchKind};
use tree_sitter::Query;

use crate::{Grammar, Kind};

const PROTOCOL_CLUES: &[&str] = &["tools/list\"", "tools/list'", "tools/list`"];
const DEFINITION_CLUES: &[&str] = &["inputSchema", "input_schema", "InputSchema"];

pub struct Language {
    pub name: &'static str,
    extensions: &'static [&'static str],
    /// Every match of the query holds one of these, or one of the clues that all languages share.
    clues: Clues,
    syntax: Option<Syntax>,
    finder: OnceLock<(AhoCorasick, Vec<Kind>)>,
    compiled: OnceLock<(Grammar, Query)>,
}

struct Clues {
    imports: &'static [&'static str],
    constructors: &'static [&'static str],
    registrations: &'static [&'static str],
    rewriters: &'static [&'static str],
}

struct Syntax {
    grammar: fn() -> tree_sitter::Language,
    query: &'static str,
}

const JAVASCRIPT_CLUES: Clues = Clues {
    imports: &["@modelcontextprotocol/", "mcp\"", "mcp'", "mcp-", "mcp/"],
    constructors: &["McpServer", "MCPServer", "FastMCP", "McpAgent", "McpHandler", "new Server("],
    registrations: &[".tool(", ".registerTool(", ".addTool(", "@Tool("],
    rewriters: &[
        ".json =",
        ".send =",
        ".end =",
        ".write =",
        ".json=",
        ".send=",
        ".end=",
        ".write=",
        "next()",
        "onSend",
        "preSerialization",
        "Serializer",
        "onPreResponse",
        "onPostHandler",
    ],
};
const JVM_CLUES: Clues = Clues {
    imports: &["modelcontextprotocol", ".mcp.", "springaicommunity"],
    constructors: &["McpServer", "ServerOptions"],
    registrations: &["@Tool", "@McpTool", "addTool(", "Tool(", "Tool.builder()"],
    rewriters: &[
        "ResponseBodyAdvice",
        "ResponseWrapper",
        "ServerHttpResponseDecorator",
        "ContainerResponseFilter",
        "transformBody",
    ],
};

macro_rules! syntax {
    ($grammar:expr, $query:literal) => {
        Some(Syntax {
            grammar: || $grammar.into(),
            query: include_str!(concat!("../queries/", $query, ".scm")),
        })
    };
}

static LANGUAGES: [Language; 12] = [
    Language::new(
        "javascript",
        &["js", "mjs", "cjs"],
        JAVASCRIPT_CLUES,
        syntax!(tree_sitter_typescript::LANGUAGE_TYPESCRIPT, "javascript"),
    ),
    Language::new(
        "typescript",
        &["ts", "mts", "cts", "tsx", "jsx"],
        JAVASCRIPT_CLUES,
        syntax!(tree_sitter_typescript::LANGUAGE_TYPESCRIPT, "javascript"),
    ),
    Language::new(
        "python",
        &["py"],
        Clues {
            imports: &["from mcp", "import mcp", "fastmcp", "fastapi_mcp"],
            constructors: &["MCP(", "MCP.from_", "Server(", "mcp_server="],
            registrations: &[".tool", ".add_tool(", "Tool("],
            rewriters: &["body_iterator", "http.response.body", "after_request", "middleware"],
        },
        syntax!(tree_sitter_python::LANGUAGE, "python"),
    ),
    Language::new(
        "go",
        &["go"],
        Clues {
            imports: &["mcp-go", "go-mcp"],
            constructors: &["NewMCPServer(", "NewServer("],
            registrations: &["NewTool(", "NewToolWithRawSchema(", "Tool{", "RegisterTool("],
            rewriters: &["ResponseWriter", "SetBody"],
        },
        syntax!(tree_sitter_go::LANGUAGE, "go"),
    ),
    Language::new(
        "rust",
        &["rs"],
        Clues {
            imports: &["mcp::", "mcp_sdk::"],
            constructors: &["ServerHandler", "McpRouter"],
            registrations: &["tool(", "tool]", "Tool::new(", "ToolBuilder::new("],
            rewriters: &["map_response", "map_body", "into_body", "into_parts", "body_mut"],
        },
        syntax!(tree_sitter_rust::LANGUAGE, "rust"),
    ),
    Language::new("java", &["java"], JVM_CLUES, syntax!(tree_sitter_java::LANGUAGE, "java")),
    Language::new("kotlin", &["kt"], JVM_CLUES, syntax!(tree_sitter_kotlin_ng::LANGUAGE, "kotlin")),
    Language::new(
        "csharp",
        &["cs"],
        Clues {
            imports: &["ModelContextProtocol.Server"],
            constructors: &["AddMcpServer", "McpServer.Create", "McpServerFactory"],
            registrations: &["McpServerTool", "McpToolTrigger", "KernelFunction"],
            rewriters: &["Response.Body", "ResultFilter", "EndpointFilter", "OnActionExecuted"],
        },
        syntax!(tree_sitter_c_sharp::LANGUAGE, "csharp"),
    ),
    Language::new(
        "php",
        &["php"],
        Clues {
            imports: &["Mcp\\", "MCP\\"],
            constructors: &["Server::"],
            registrations: &["McpTool", "extends Tool", "Tool(", "::tool(", "->tool("],
            rewriters: &[],
        },
        syntax!(tree_sitter_php::LANGUAGE_PHP, "php"),
    ),
    Language::new(
        "ruby",
        &["rb", "ru"],
        Clues {
            imports: &["mcp\"", "mcp'"],
            constructors: &["Server.new", "mount_in_rails"],
            registrations: &["Tool", "define_tool", "tool \"", "tool '"],
            rewriters: &[],
        },
        syntax!(tree_sitter_ruby::LANGUAGE, "ruby"),
    ),
    Language::new(
        "swift",
        &["swift"],
        Clues {
            imports: &["import MCP", "import SwiftMCP"],
            constructors: &["Server(", "@MCPServer"],
            registrations: &["Tool(", "@MCPTool"],
            rewriters: &[],
        },
        syntax!(tree_sitter_swift::LANGUAGE, "swift"),
    ),
    Language::new(
        "other",
        &[
            "bash", "c", "cc", "clj", "cpp", "cr", "dart", "el", "erl", "ex", "exs", "fs", "gd",
            "groovy", "h", "hpp", "hs", "jl", "lisp", "lua", "m", "ml", "nim", "pas", "pl", "pm",
            "ps1", "R", "scala", "sh", "vb", "zig",
        ],
        Clues { imports: &[], constructors: &[], registrations: &[], rewriters: &[] },
        None,
    ),
];

impl Language {
    const fn new(
        name: &'static str,
        extensions: &'static [&'static str],
        clues: Clues,
        syntax: Option<Syntax>,
    ) -> Self {
        let finder = OnceLock::new();
        Language { name, extensions, clues, syntax, finder, compiled: OnceLock::new() }
    }

    /// By the file's extension or, without one, by its `#!` line.
    pub fn of(path: &str, contents: &[u8]) -> Option<&'static Language> {
        let name = path.rsplit('/').next()?;
        let extension = match name.rsplit_once('.') {
            Some((_, extension)) => extension,
            None => script_extension(contents)?,
        };
        LANGUAGES.iter().find(|language| language.extensions.contains(&extension))
    }

    pub fn has_query(&self) -> bool {
        self.syntax.is_some()
    }

    /// What each clue may be a sign of, and where it ends.
    pub fn clues_in(&self, contents: &[u8]) -> Vec<(Kind, usize)> {
        let (finder, kinds) = self.finder.get_or_init(|| self.new_finder());
        finder.find_iter(contents).map(|clue| (kinds[clue.pattern()], clue.end())).collect()
    }

    fn new_finder(&self) -> (AhoCorasick, Vec<Kind>) {
        let groups = [
            (Kind::Protocol, PROTOCOL_CLUES),
            (Kind::Definition, DEFINITION_CLUES),
            (Kind::Import, self.clues.imports),
            (Kind::Constructor, self.clues.constructors),
            (Kind::Registration, self.clues.registrations),
            (Kind::Rewriter, self.clues.rewriters),
        ];
        let clues = groups.iter().flat_map(|(kind, clues)| clues.iter().map(|clue| (*kind, *clue)));
        let (kinds, clues): (Vec<Kind>, Vec<&str>) = clues.unzip();
        let finder = AhoCorasick::builder().match_kind(MatchKind::LeftmostLongest).build(clues);
        (finder.expect("the clues are few and short"), kinds)
    }

    pub fn compiled(&self) -> Option<&(Grammar, Query)> {
        let syntax = self.syntax.as_ref()?;
        Some(self.compiled.get_or_init(|| {
            let grammar = (syntax.grammar)();
            let query = Query::new(&grammar, syntax.query);
            let query = query.unwrap_or_else(|error| panic!("the {} query: {error}", self.name));
            (Grammar::new(grammar), query)
        }))
    }
}

fn script_extension(contents: &[u8]) -> Option<&'static str> {
    const INTERPRETERS: [(&str, &str); 5] =
        [("node", "js"), ("python", "py"), ("ruby", "rb"), ("php", "php"), ("sh", "sh")];
    let line = contents.strip_prefix(b"#!")?.split(|byte| *byte == b'\n').next()?;
    let line = str::from_utf8(line).ok()?;
    INTERPRETERS.iter().find(|(name, _)| line.contains(name)).map(|(_, extension)| *extension)
}
