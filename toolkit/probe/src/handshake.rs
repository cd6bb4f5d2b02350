//! Finding out which era a server belongs to: `server/discover` first, then `initialize`, then
//! HTTP+SSE.

use std::time::Duration;

use serde::Serialize;
use serde_json::{Value, json};
use tokio::time::{Instant, timeout};

use crate::mirror::standard_headers;
use crate::rpc::{Reply, Rpc};
use crate::transport::{Channel, Sse, Stdio, Streamable, Transport};
use crate::{Command, Error, Options, Remote, RpcError};

/// The protocol revisions that this client speaks, newest first.
pub const REVISIONS: [&str; 5] =
    ["2026-07-28", "2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05"];
pub(crate) const STATELESS: &str = REVISIONS[0];
pub(crate) const NEWEST_LEGACY: &str = REVISIONS[1];
const DISCOVER: &str = "server/discover";
const LONGEST_DISCOVERY_WAIT: Duration = Duration::from_secs(2);
const POLL: Duration = Duration::from_millis(25);

/// What a server said of itself.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Server {
    pub transport: Transport,
    /// One of [`REVISIONS`].
    pub protocol_version: &'static str,
    /// Self-declared, and null if it gave none.
    pub server_info: Value,
    pub capabilities: Value,
    pub instructions: Option<String>,
    /// It exited on `server/discover`, and was started again.
    #[serde(skip)]
    pub was_restarted: bool,
}

impl Server {
    fn new(rpc: &Rpc, protocol_version: &'static str, result: &Value) -> Self {
        let stateless_info = result["_meta"].get("io.modelcontextprotocol/serverInfo");
        Self {
            transport: rpc.channel.transport(),
            protocol_version,
            server_info: stateless_info.unwrap_or(&result["serverInfo"]).clone(),
            capabilities: result["capabilities"].clone(),
            instructions: result["instructions"].as_str().map(str::to_owned),
            was_restarted: false,
        }
    }

    pub fn is_stateless(&self) -> bool {
        self.protocol_version == STATELESS
    }

    pub fn declares(&self, capability: &str) -> bool {
        !matches!(self.capabilities[capability], Value::Null | Value::Bool(false))
    }
}

fn client_info() -> Value {
    json!({"name": "mcp-passport", "version": env!("CARGO_PKG_VERSION")})
}

/// The `_meta` of every stateless request.
pub(crate) fn envelope() -> Value {
    json!({
        "io.modelcontextprotocol/protocolVersion": STATELESS,
        "io.modelcontextprotocol/clientCapabilities": {},
        "io.modelcontextprotocol/clientInfo": client_info(),
    })
}

fn offer(revision: &str) -> Value {
    json!({"protocolVersion": revision, "capabilities": {}, "clientInfo": client_info()})
}

enum Era {
    Stateless(Value),
    /// With the revision to offer.
    Legacy(&'static str),
}

fn common_revision(supported: &Value) -> Option<&'static str> {
    REVISIONS.into_iter().find(|revision| {
        supported.as_array().is_some_and(|all| all.iter().any(|one| one == revision))
    })
}

fn unknown_revision(theirs: &Value) -> Error {
    Error::Protocol(format!(
        "the server speaks revision {theirs}; this client speaks {}",
        REVISIONS.join(", ")
    ))
}

fn era(discovery: Result<Value, Error>) -> Result<Era, Error> {
    match discovery {
        Ok(result) if result["supportedVersions"].is_array() => {
            match common_revision(&result["supportedVersions"]) {
                Some(STATELESS) => Ok(Era::Stateless(result)),
                Some(revision) => Ok(Era::Legacy(revision)),
                None => Err(unknown_revision(&result["supportedVersions"])),
            }
        }
        Err(Error::Rpc(error)) if error.code == RpcError::UNSUPPORTED_VERSION => {
            let revision =
                common_revision(&error.data["supported"]).filter(|&revision| revision != STATELESS);
            revision.map(Era::Legacy).ok_or_else(|| unknown_revision(&error.data["supported"]))
        }
        Err(Error::Rpc(error))
            if matches!(error.code, RpcError::HEADER_MISMATCH | RpcError::CAPABILITY_MISSING) =>
        {
            Err(Error::Rpc(error))
        }
        Err(
            error @ (Error::NeedsAuthorization { .. } | Error::Unreachable(_) | Error::Limit(_)),
        ) => Err(error),
        _ => Ok(Era::Legacy(NEWEST_LEGACY)),
    }
}

async fn enter(rpc: &mut Rpc, era: Era) -> Result<Server, Error> {
    match era {
        Era::Stateless(result) => Ok(Server::new(rpc, STATELESS, &result)),
        Era::Legacy(revision) => initialize(rpc, revision).await,
    }
}

pub(crate) async fn initialize(rpc: &mut Rpc, revision: &str) -> Result<Server, Error> {
    let mut outcome = rpc.request("initialize", offer(revision), &Vec::new()).await;
    if let Err(Error::Rpc(error)) = &outcome
        && let Some(older) =
            common_revision(&error.data["supported"]).filter(|&older| older < revision)
    {
        outcome = rpc.request("initialize", offer(older), &Vec::new()).await;
    }
    adopt(rpc, &outcome?).await
}

async fn adopt(rpc: &mut Rpc, result: &Value) -> Result<Server, Error> {
    let theirs = result.get("protocolVersion");
    let theirs = theirs.ok_or_else(|| {
        Error::Protocol("not MCP: the reply to `initialize` has no `protocolVersion`".into())
    })?;
    let revision = REVISIONS[1..]
        .iter()
        .find(|&revision| theirs == revision)
        .ok_or_else(|| unknown_revision(theirs))?;
    if let Channel::Streamable(http) = &mut rpc.channel {
        http.version = Some(*revision).filter(|&revision| revision >= "2025-06-18");
    }
    match rpc.notify("notifications/initialized").await {
        // A server that refuses the notification often serves its lists all the same.
        Ok(()) | Err(Error::Rpc(_) | Error::Http(_)) => Ok(Server::new(rpc, revision, result)),
        Err(error) => Err(error),
    }
}

/// Opens a session. The connection is kept in `slot`, so that the caller can close it after a
/// failure or timeout.
pub(crate) async fn over_stdio(
    slot: &mut Option<Rpc>,
    command: &Command,
    options: &Options,
) -> Result<Server, Error> {
    let start = || {
        Stdio::start(command, &options.logs).map(|stdio| Rpc::new(Channel::Stdio(Box::new(stdio))))
    };
    let patience = (options.timeout / 4).min(LONGEST_DISCOVERY_WAIT);
    match discover_on_stdio(slot.insert(start()?), patience).await {
        Err(Error::Closed(_)) => {
            *slot = None;
            let server = initialize(slot.insert(start()?), NEWEST_LEGACY).await?;
            Ok(Server { was_restarted: true, ..server })
        }
        outcome => outcome,
    }
}

async fn discover_on_stdio(rpc: &mut Rpc, patience: Duration) -> Result<Server, Error> {
    let discovery_id = rpc.start(DISCOVER, json!({"_meta": envelope()}), &Vec::new()).await?;
    if let Some(reply) = reply_once_reading(rpc, patience).await? {
        return enter(rpc, era(reply.outcome)?).await;
    }
    // Silence means legacy, but a late discovery counts if `initialize` then comes to nothing.
    let initialize_id = rpc.start("initialize", offer(NEWEST_LEGACY), &Vec::new()).await?;
    let mut late_discovery = None;
    loop {
        let reply = match late_discovery {
            Some(_) => timeout(patience, rpc.next_reply()).await.ok().transpose()?,
            None => Some(rpc.next_reply().await?),
        };
        match (reply, &late_discovery) {
            (Some(Reply { id, outcome }), _) if id == Some(discovery_id) => {
                if let Era::Stateless(result) = era(outcome)? {
                    late_discovery = Some(result);
                }
            }
            (Some(Reply { id, .. }), _) if id != Some(initialize_id) => {}
            (Some(Reply { outcome: Ok(result), .. }), _) => return adopt(rpc, &result).await,
            (_, Some(result)) => return Ok(Server::new(rpc, STATELESS, result)),
            (Some(Reply { outcome: Err(error), .. }), None) => return Err(error),
            (None, None) => {}
        }
    }
}

/// A reply, unless the server stays silent for `patience` after it began to read. Start-up time
/// does not count.
async fn reply_once_reading(rpc: &mut Rpc, patience: Duration) -> Result<Option<Reply>, Error> {
    let mut reading_since = None;
    while reading_since.is_none_or(|since: Instant| since.elapsed() < patience) {
        if let Ok(reply) = timeout(POLL, rpc.next_reply()).await {
            return reply.map(Some);
        }
        if matches!(&rpc.channel, Channel::Stdio(stdio) if stdio.has_read_input()) {
            reading_since.get_or_insert_with(Instant::now);
        }
    }
    Ok(None)
}

pub(crate) async fn over_http(
    slot: &mut Option<Rpc>,
    remote: &Remote,
    options: &Options,
) -> Result<Server, Error> {
    let rpc = slot.insert(Rpc::new(Channel::Streamable(Box::new(Streamable::new(remote)?))));
    let params = json!({"_meta": envelope()});
    let headers = standard_headers(DISCOVER, &params);
    let discovery = timeout(options.timeout / 2, rpc.request(DISCOVER, params, &headers)).await;
    let era = discovery.map_or(Ok(Era::Legacy(NEWEST_LEGACY)), era)?;
    let refusal = match enter(rpc, era).await {
        Err(error @ (Error::Http(_) | Error::Rpc(_) | Error::Protocol(_) | Error::Closed(_))) => {
            error
        }
        outcome => return outcome,
    };
    match (Sse::open(remote).await?, refusal) {
        (Some(sse), _) => {
            initialize(slot.insert(Rpc::new(Channel::Sse(Box::new(sse)))), NEWEST_LEGACY).await
        }
        (None, Error::Http(status @ 400..500)) if status != 429 => Err(Error::Protocol(format!(
            "no MCP endpoint at this URL: POST gave HTTP {status}, and GET no event stream"
        ))),
        (None, refusal) => Err(refusal),
    }
}
