use std::time::Duration;

use serde_json::Value;

/// Why a server could not be read. The text may quote the server: show it through
/// [`crate::Secrets::mask`].
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The target or an argument is not usable.
    #[error("{0}")]
    Invalid(String),
    /// The program did not start, or the address gave no connection.
    #[error("{0}")]
    Unreachable(String),
    #[error("timed out after {} s waiting for {waiting_for}; raise --timeout if the server is \
        slow", limit.as_secs_f64())]
    Timeout { limit: Duration, waiting_for: String },
    /// The process exited or the stream ended.
    #[error("{0}")]
    Closed(String),
    #[error(
        "needs authorization (HTTP {status}{}{}); give credentials with --bearer TOKEN or \
         --header 'Name: value'",
        labelled("scope", scope),
        labelled("metadata at", resource_metadata)
    )]
    NeedsAuthorization { status: u16, resource_metadata: Option<String>, scope: Option<String> },
    /// An HTTP failure that carried no JSON-RPC error.
    #[error("the server answered HTTP {0}")]
    Http(u16),
    /// The server no longer knows the session that it gave out.
    #[error("the server answered HTTP 404 within its session")]
    SessionLost,
    #[error("the server answered with error {}: {}", .0.code, .0.message)]
    Rpc(RpcError),
    /// A reply that the protocol does not allow.
    #[error("{0}")]
    Protocol(String),
    /// A stated limit of size or count was passed.
    #[error("{0}")]
    Limit(String),
}

fn labelled(label: &str, value: &Option<String>) -> String {
    value.as_ref().map(|value| format!(", {label} {value}")).unwrap_or_default()
}

/// A JSON-RPC error object.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
pub struct RpcError {
    pub code: i64,
    pub message: String,
    #[serde(skip_serializing_if = "Value::is_null")]
    pub data: Value,
}

impl RpcError {
    pub const METHOD_NOT_FOUND: i64 = -32601;
    pub const HEADER_MISMATCH: i64 = -32020;
    pub const CAPABILITY_MISSING: i64 = -32021;
    pub const UNSUPPORTED_VERSION: i64 = -32022;

    pub(crate) fn of(message: &Value) -> Option<Self> {
        let error = message.get("error").filter(|error| !error.is_null())?;
        Some(Self {
            code: error["code"].as_i64().unwrap_or_default(),
            message: error["message"].as_str().map_or_else(|| error.to_string(), str::to_owned),
            data: error["data"].clone(),
        })
    }
}
