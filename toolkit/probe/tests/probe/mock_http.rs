//! A loopback HTTP server whose answers a test writes.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};

use mcp_passport_probe::Remote;
use serde_json::{Value, json};

#[derive(Clone, Debug)]
pub struct Request {
    /// Such as `POST /mcp`.
    pub line: String,
    headers: HashMap<String, String>,
    pub body: Value,
}

impl Request {
    fn read(stream: &TcpStream) -> Option<Self> {
        let mut reader = BufReader::new(stream);
        let mut lines =
            (&mut reader).lines().map_while(Result::ok).take_while(|line| !line.is_empty());
        let line = lines.next()?.trim_end_matches(" HTTP/1.1").to_owned();
        let headers: HashMap<_, _> = lines
            .filter_map(|line| {
                line.split_once(": ").map(|(name, value)| (name.to_lowercase(), value.to_owned()))
            })
            .collect();
        let mut body =
            vec![0; headers.get("content-length").map_or(0, |length| length.parse().unwrap())];
        reader.read_exact(&mut body).ok()?;
        Some(Self { line, headers, body: serde_json::from_slice(&body).unwrap_or_default() })
    }

    pub fn header(&self, name: &str) -> &str {
        self.headers.get(name).map_or("", String::as_str)
    }

    pub fn method(&self) -> &str {
        self.body["method"].as_str().unwrap_or_default()
    }

    pub fn result(&self, result: Value) -> Value {
        json!({"jsonrpc": "2.0", "id": self.body["id"], "result": result})
    }

    /// What a plain legacy server with one tool says, if anything.
    pub fn legacy_reply(&self) -> Option<Value> {
        self.body.get("id")?;
        Some(match self.method() {
            "initialize" => {
                self.result(json!({"protocolVersion": "2025-11-25", "capabilities": {"tools": {}, "prompts": {}}}))
            }
            "tools/list" => self.result(json!({"tools": [{"name": "add"}]})),
            _ => json!({"jsonrpc": "2.0", "id": self.body["id"], "error": {"code": -32601, "message": "unknown"}}),
        })
    }
}

pub fn response(status: u16, headers: &str, body: impl std::fmt::Display) -> String {
    format!("HTTP/1.1 {status} X\r\nConnection: close\r\n{headers}\r\n{body}")
}

pub fn events(body: impl std::fmt::Display) -> String {
    response(200, "Content-Type: text/event-stream\r\n", body)
}

pub fn legacy(request: &Request, headers: &str) -> String {
    request.legacy_reply().map_or(response(202, "", ""), |reply| response(200, headers, reply))
}

pub struct Mock {
    pub origin: String,
    requests: Arc<Mutex<Vec<Request>>>,
}

impl Mock {
    /// `answer` returns the response. It may clone the stream to keep it open.
    pub fn start(mut answer: impl FnMut(&Request, &TcpStream) -> String + Send + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let mock = Self {
            origin: format!("http://{}", listener.local_addr().unwrap()),
            requests: Arc::default(),
        };
        let requests = mock.requests.clone();
        std::thread::spawn(move || {
            for mut stream in listener.incoming().flatten() {
                let Some(request) = Request::read(&stream) else { continue };
                requests.lock().unwrap().push(request.clone());
                let response = answer(&request, &stream);
                let _ = stream.write_all(response.as_bytes());
            }
        });
        mock
    }

    pub fn remote(&self) -> Remote {
        Remote::parse(&format!("{}/mcp", self.origin)).unwrap().bearer("canary-123").unwrap()
    }

    pub fn requests(&self) -> Vec<Request> {
        self.requests.lock().unwrap().clone()
    }
}
