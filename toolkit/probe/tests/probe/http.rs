use std::io::Write;
use std::net::TcpStream;
use std::time::Duration;

use mcp_passport_probe::{
    Client, Error, Inventory, List, Options, Target, Transport, identify_http,
};
use serde_json::json;

use crate::mock_http::{Mock, events, legacy, response};
use crate::{names, patient};

async fn probe(mock: &Mock) -> Result<Inventory, Error> {
    identify_http(mock.remote(), &patient()).await
}

#[tokio::test]
async fn a_stateless_server_gets_the_mirrored_headers() {
    let properties = json!({"at": {"properties": {"port": {"type": "string", "x-mcp-header": "Port"}}}, "n": {"type": "integer", "x-mcp-header": "N"}});
    let tool = json!({"name": "潮", "inputSchema": {"type": "object", "properties": properties}});
    let mock = Mock::start(|request, _| {
        response(200, "", request.result(json!({"supportedVersions": ["2026-07-28"]})))
    });
    let mut client = Client::connect(&Target::Http(mock.remote()), &patient()).await.unwrap();
    client.call_tool(&tool, &json!({"at": {"port": " padded "}, "n": 7})).await.unwrap();
    let call = &mock.requests()[1];
    let sent = [
        "mcp-protocol-version",
        "mcp-method",
        "mcp-name",
        "mcp-param-port",
        "mcp-param-n",
        "authorization",
    ];
    let expected = [
        "2026-07-28",
        "tools/call",
        "=?base64?5r2u?=",
        "=?base64?IHBhZGRlZCA=?=",
        "7",
        "Bearer canary-123",
    ];
    assert_eq!(sent.map(|name| call.header(name)), expected);
    let misplaced =
        json!({"name": "t", "inputSchema": {"items": {"type": "string", "x-mcp-header": "A"}}});
    assert!(matches!(client.call_tool(&misplaced, &json!({})).await, Err(Error::Invalid(_))));
}

#[tokio::test]
async fn a_legacy_session_is_echoed_renewed_and_ended() {
    let mut sessions = 0;
    let mock =
        Mock::start(move |request, _| match (request.method(), request.header("mcp-session-id")) {
            ("initialize", _) => {
                sessions += 1;
                legacy(request, &format!("Mcp-Session-Id: s{sessions}\r\n"))
            }
            (_, "") => response(400, "", "no session"),
            ("tools/list", "s1") => response(404, "", ""),
            _ => legacy(request, ""),
        });
    let found = probe(&mock).await.unwrap();
    assert_eq!(
        (found.server.transport, names(&found.tools)),
        (Transport::StreamableHttp, vec!["add"])
    );
    let last = mock.requests().pop().unwrap();
    assert_eq!(
        [&last.line, last.header("mcp-session-id"), last.header("mcp-protocol-version")],
        ["DELETE /mcp", "s2", "2025-11-25"]
    );
}

#[tokio::test]
async fn a_plain_404_for_one_list_keeps_the_others() {
    let mock = Mock::start(|request, _| {
        if request.method() == "prompts/list" { response(404, "", "") } else { legacy(request, "") }
    });
    let found = probe(&mock).await.unwrap();
    assert_eq!((names(&found.tools), &found.prompts), (vec!["add"], &List::Unimplemented));
}

#[tokio::test]
async fn a_stream_that_closes_early_is_resumed() {
    let mut waiting = None;
    let mock =
        Mock::start(move |request, _| match (request.method(), request.header("last-event-id")) {
            ("tools/list", _) => {
                waiting = request.legacy_reply();
                events(": hello\r\nid: e1\r\nretry: 5\r\ndata:\r\n\r\n")
            }
            (_, "e1") => events(format!(
                "data: {}\r\n\r\n",
                waiting.take().unwrap().to_string().replace(",", ",\r\ndata: ")
            )),
            _ => legacy(request, ""),
        });
    assert_eq!(names(&probe(&mock).await.unwrap().tools), ["add"]);
}

fn sse(endpoint: String) -> Mock {
    let mut open: Option<TcpStream> = None;
    Mock::start(move |request, stream| match request.line.as_str() {
        "GET /mcp" => {
            open = stream.try_clone().ok();
            events(format!("event: endpoint\ndata: {endpoint}\n\n"))
        }
        "POST /messages?s=1" => {
            if let Some(reply) = request.legacy_reply() {
                write!(open.as_ref().unwrap(), "event: message\ndata: {reply}\n\n").unwrap();
            }
            response(202, "", "")
        }
        _ => response(405, "", ""),
    })
}

#[tokio::test]
async fn the_last_fallback_is_sse() {
    let found = probe(&sse("messages?s=1".into())).await.unwrap();
    assert_eq!((found.server.transport, names(&found.tools)), (Transport::Sse, vec!["add"]));
}

#[tokio::test]
async fn nothing_is_sent_to_another_origin() {
    let other = Mock::start(|request, _| legacy(request, ""));
    let location = format!("Location: {}/mcp\r\n", other.origin);
    let redirecting = Mock::start(move |_, _| response(307, &location, ""));
    assert!(probe(&redirecting).await.unwrap_err().to_string().contains("not followed"));
    assert!(
        probe(&sse(format!("{}/mcp", other.origin)))
            .await
            .unwrap_err()
            .to_string()
            .contains("another origin")
    );
    assert!(other.requests().is_empty());
    let slashed = Mock::start(|request, _| match request.line.as_str() {
        "POST /mcp" => response(307, "Location: /mcp/\r\n", ""),
        _ => legacy(request, ""),
    });
    assert_eq!(names(&probe(&slashed).await.unwrap().tools), ["add"]);
}

#[tokio::test]
async fn a_401_needs_authorization_and_ends_the_fallbacks() {
    let challenge = "WWW-Authenticate: Bearer resource_metadata=\"https://auth.invalid/m\", \
        scope=\"read write\"\r\n";
    let mock = Mock::start(move |_, _| response(401, challenge, ""));
    let expected = "needs authorization (HTTP 401, scope read write, metadata at \
        https://auth.invalid/m); give credentials with --bearer TOKEN or --header 'Name: value'";
    assert_eq!(probe(&mock).await.unwrap_err().to_string(), expected);
    assert_eq!(mock.requests().len(), 1);
    let bare = Mock::start(|_, _| response(403, "", ""));
    assert!(matches!(
        probe(&bare).await,
        Err(Error::NeedsAuthorization { status: 403, resource_metadata: None, .. })
    ));
}

#[tokio::test]
async fn what_is_not_mcp_is_an_error_with_its_cause() {
    for (answer, cause) in [
        (response(404, "", "<html>"), "no MCP endpoint"),
        (response(200, "", "<html>"), "not valid JSON"),
        (response(200, "", "{}"), "without answering"),
        (response(503, "", ""), "HTTP 503"),
        (response(200, "", " ".repeat(33 << 20)), "more than 32 MiB"),
    ] {
        let error = probe(&Mock::start(move |_, _| answer.clone())).await.unwrap_err();
        assert!(error.to_string().contains(cause), "{error}");
    }
}

#[tokio::test]
async fn a_stream_that_stays_silent_times_out() {
    let mut open = Vec::new();
    let mock = Mock::start(move |_, stream| {
        open.push(stream.try_clone());
        events(": wait\n\n")
    });
    let outcome = identify_http(mock.remote(), &Options::within(Duration::from_millis(300))).await;
    assert!(matches!(outcome, Err(Error::Timeout { .. })), "{outcome:?}");
}

#[tokio::test]
async fn replies_that_lose_a_piece_do_not_panic_or_pass_for_a_longer_list() {
    let mut refused = 0;
    for seed in 0..40 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mock = Mock::start(move |request, _| {
            let Some(mut reply) = request.legacy_reply().map(|reply| reply.to_string()) else {
                return response(202, "", "");
            };
            if random.bool() {
                let start = random.usize(..reply.len());
                reply.drain(start..reply.len().min(start + random.usize(1..8)));
            }
            if random.bool() {
                response(200, "", reply)
            } else {
                events(format!("data: {reply}\n\n"))
            }
        });
        match probe(&mock).await.ok().and_then(|found| Some(found.tools.complete().ok()?.len())) {
            Some(count) => assert!(count <= 1, "seed {seed}"),
            None => refused += 1,
        }
    }
    assert!((1..40).contains(&refused), "{refused}");
}
