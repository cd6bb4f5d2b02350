//! Real servers on the official SDKs. The `live` check installs them and runs these tests.

use std::net::{TcpListener, TcpStream};
use std::process::Stdio;
use std::time::Duration;

use mcp_passport_probe::Transport::{self, Sse, StreamableHttp};
use mcp_passport_probe::conformance::{self, Level};
use mcp_passport_probe::{Client, Command, Kind, Target};
use serde_json::json;
use tokio::process::Child;

use crate::{names, patient};

fn installed(path: &str) -> String {
    format!(
        "{}/{path}",
        std::env::var("LIVE_SERVERS").expect("LIVE_SERVERS names the folder of installed servers")
    )
}

async fn connect(words: &[&str], mode: &str, transport: Transport) -> (Client, Option<Child>) {
    let (target, child) = if transport == Transport::Stdio {
        (Target::Stdio(Command::from_words([words, &[mode]].concat()).unwrap()), None)
    } else {
        let address = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
        let mut server = tokio::process::Command::new(words[0]);
        server.args(&words[1..]).arg(mode).env("PORT", address.port().to_string());
        let mut child =
            server.stdout(Stdio::null()).stderr(Stdio::null()).kill_on_drop(true).spawn().unwrap();
        while TcpStream::connect(address).is_err() {
            assert_eq!(child.try_wait().unwrap(), None, "{words:?} {mode} exited");
            tokio::time::sleep(Duration::from_millis(50)).await;
        }
        (
            Target::parse(&format!(
                "http://{address}/{}",
                if transport == Sse { "sse" } else { "mcp" }
            ))
            .unwrap(),
            Some(child),
        )
    };
    let client = Client::connect(&target, &patient()).await.unwrap();
    assert_eq!(client.server().transport, transport);
    (client, child)
}

async fn check_tides(words: &[&str], revisions: &[(Transport, &str)]) {
    for &(transport, revision) in revisions {
        let (mut client, _server) = connect(words, transport.name(), transport).await;
        let (found, findings) = conformance::examine(&mut client).await;
        assert_eq!(
            (found.server.protocol_version, names(&found.tools)),
            (revision, vec!["get_tide"]),
            "{transport:?}"
        );
        assert!(
            findings.iter().all(|finding| finding.severity != Level::Error),
            "{transport:?}: {findings:#?}"
        );
        let reply = client
            .call_tool(&found.tools.complete().unwrap()[0], &json!({"port": "Tórshavn"}))
            .await
            .unwrap();
        assert_eq!(reply["content"][0]["text"], "High water at Tórshavn", "{transport:?}");
        client.close().await;
    }
}

const LEGACY: [(Transport, &str); 3] =
    [(Transport::Stdio, "2025-11-25"), (StreamableHttp, "2025-11-25"), (Sse, "2025-11-25")];
const STATELESS: [(Transport, &str); 2] =
    [(Transport::Stdio, "2026-07-28"), (StreamableHttp, "2026-07-28")];

#[tokio::test]
#[ignore = "needs Node.js and the SDK"]
async fn typescript_1() {
    check_tides(&["node", &installed("typescript-1.mjs")], &LEGACY).await;
}

#[tokio::test]
#[ignore = "needs Node.js and the SDK"]
async fn typescript_2() {
    check_tides(&["node", &installed("typescript-2.mjs")], &STATELESS).await;
}

#[tokio::test]
#[ignore = "needs Python and the SDK"]
async fn python_1() {
    check_tides(&[&installed("python-1/bin/python"), &installed("python-1.py")], &LEGACY).await;
}

#[tokio::test]
#[ignore = "needs Python and the SDK"]
async fn python_2() {
    let revisions = [STATELESS[0], STATELESS[1], LEGACY[2]];
    check_tides(&[&installed("python-2/bin/python"), &installed("python-2.py")], &revisions).await;
}

#[tokio::test]
#[ignore = "needs the rmcp server built"]
async fn rmcp() {
    check_tides(&[&installed("rmcp/debug/tides-rmcp")], &STATELESS).await;
}

#[tokio::test]
#[ignore = "needs Node.js and the reference server"]
async fn the_reference_server_gives_the_same_lists_over_every_transport() {
    let script = installed("node_modules/@modelcontextprotocol/server-everything/dist/index.js");
    let mut seen = Vec::new();
    for (mode, transport) in
        [("stdio", Transport::Stdio), ("streamableHttp", StreamableHttp), ("sse", Sse)]
    {
        let (mut client, _server) = connect(&["node", &script], mode, transport).await;
        let found = client.inventory().await;
        assert_eq!(
            Kind::ALL.map(|kind| found.list(kind).complete().unwrap().len()),
            [13, 4, 7, 2],
            "{mode}"
        );
        seen.push(Kind::ALL.map(|kind| found.list(kind).clone()));
        client.close().await;
    }
    assert!(seen.iter().all(|lists| *lists == seen[0]));
}
