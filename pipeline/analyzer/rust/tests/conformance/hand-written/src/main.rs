#![allow(dead_code)]
mod tools;

use std::io::{self, BufRead, Write};

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

#[derive(Deserialize)]
struct Request {
    id: Option<Value>,
    method: String,
    #[serde(default)]
    params: Value,
}

#[derive(Serialize)]
struct Response {
    jsonrpc: &'static str,
    id: Value,
    #[serde(flatten)]
    outcome: Outcome,
}

#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
enum Outcome {
    Result(Value),
    Error { code: i32, message: String },
}

fn answer(request: &Request) -> Outcome {
    Outcome::Result(match request.method.as_str() {
        "initialize" => json!({
            "protocolVersion": request.params["protocolVersion"],
            "capabilities": { "tools": {}, "prompts": {} },
            "serverInfo": { "name": "atlas", "version": env!("CARGO_PKG_VERSION") },
            "instructions": include_str!("help.txt").trim(),
        }),
        "tools/list" => json!({ "tools": tools::list() }),
        "prompts/list" => json!({ "prompts": [{ "name": "tour", "description": "A \"grand\" \
            tour\u{21}" }] }),
        other => return Outcome::Error { code: -32601, message: format!("no {other}") },
    })
}

fn main() -> io::Result<()> {
    tools::start();
    for line in io::stdin().lock().lines() {
        let request: Request = match serde_json::from_str(&line?) {
            Ok(request) => request,
            Err(_) => continue,
        };
        let Some(id) = request.id.clone() else { continue };
        let response = Response { jsonrpc: "2.0", id, outcome: answer(&request) };
        writeln!(io::stdout(), "{}", serde_json::to_string(&response)?)?;
    }
    Ok(())
}
