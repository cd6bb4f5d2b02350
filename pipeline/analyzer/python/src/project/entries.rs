//! The ways in which a package may be started.

use super::Project;
use crate::engine::front_end::{Entry, is_test_or_example};

/// What a file that builds a server is likely to say.
const SERVER_MARKS: &[&str] =
    &["FastMCP(", "MCPServer(", "Server(", "stdio_server", "FastMCP.from_", "\"tools/list\""];

pub fn find(project: &Project) -> Vec<Entry> {
    let package = project.package();
    let mut entries = Vec::new();
    let mut scripts: Vec<_> = project.manifest.scripts.iter().collect();
    scripts.sort_by_key(|(command, _)| rank_command(command, &package.name));
    for (command, target) in scripts {
        let target = target.split('[').next().unwrap_or_default();
        let (module, function) =
            target.split_once(':').map_or((target, None), |(module, name)| (module, Some(name)));
        if let Some(file) = project.file_of_module(module.trim()) {
            let function = function.map(|name| name.trim().to_owned());
            entries.push(Entry {
                command: Some(command.clone()),
                file,
                function,
                is_declared: true,
            });
        }
    }
    for file in &project.manifest.script_files {
        let first_line =
            package.files[file].split(|byte| *byte == b'\n').next().unwrap_or_default();
        if file.ends_with(".py") || String::from_utf8_lossy(first_line).contains("python") {
            let command = file.rsplit('/').next().map(str::to_owned);
            entries.push(Entry { command, is_declared: true, ..Entry::guessed(file) });
        }
    }
    let mut guesses = Vec::new();
    for path in package.files.keys().filter(|path| path.ends_with(".py")) {
        let is_alone = package.files.len() == 1;
        if is_alone || !(is_test_or_example(path) || path.starts_with('.') || path == "setup.py") {
            let text = String::from_utf8_lossy(&package.files[path]);
            guesses.extend(rank_file(path, &text, is_alone).map(|rank| (rank, path)));
        }
    }
    guesses.sort();
    let guesses = guesses.into_iter().map(|(_, path)| path.clone());
    entries.extend(guesses.map(|file| Entry {
        command: None,
        file,
        function: None,
        is_declared: false,
    }));
    entries
}

/// Lower is likelier to be the server.
fn rank_command(command: &str, package: &str) -> (bool, bool, bool, usize) {
    let has = |words: &[&str]| command.split(['-', '_']).any(|word| words.contains(&word));
    let is_namesake = command.replace('_', "-").eq_ignore_ascii_case(&package.replace('_', "-"));
    (
        !(is_namesake && has(&["mcp"])),
        has(&["http", "sse", "setup", "install", "auth", "client"]),
        !has(&["mcp", "server"]),
        command.len(),
    )
}

fn rank_file(path: &str, text: &str, is_alone: bool) -> Option<(u8, usize, bool)> {
    let name = path.rsplit('/').next().unwrap_or(path);
    let is_program = name == "__main__.py"
        || ["\"__main__\"", "'__main__'", "# /// script"].iter().any(|it| text.contains(it));
    let speaks_mcp = || text.contains("mcp") || text.contains("MCP") || text.contains("tools/list");
    let builds_server = speaks_mcp() && SERVER_MARKS.iter().any(|mark| text.contains(mark));
    let is_named_so = name
        .trim_end_matches(".py")
        .split(['_', '-'])
        .any(|word| ["main", "server", "mcp", "app", "run", "cli"].contains(&word));
    let rank = match (is_program, builds_server, is_named_so) {
        (true, true, true) => 0,
        (true, false, true) if name == "__main__.py" || speaks_mcp() => 1,
        (true, true, false) => 2,
        (true, false, true) => 3,
        (false, true, true) => 4,
        (false, true, false) => 5,
        _ if is_alone => 6,
        _ => return None,
    };
    let is_usual = ["server.py", "mcp_server.py", "main.py"].contains(&name);
    Some((rank, path.matches('/').count(), !is_usual))
}
