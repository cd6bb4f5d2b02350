//! An MCP client for finding out what a server offers.
//!
//! It keeps definitions as raw JSON, so no field is lost. It speaks every [revision](REVISIONS)
//! over stdio, streamable HTTP and HTTP+SSE, and finds out by itself which a server wants. A list
//! is read to its last page or reported as failed, never returned in part.
//!
//! ```no_run
//! use mcp_passport_probe::{Command, Options, Remote, identify_http, identify_stdio};
//!
//! # async fn run() -> Result<(), mcp_passport_probe::Error> {
//! let command = Command::parse("node server.js")?.env("REGION", "eu");
//! let local = identify_stdio(command, &Options::default()).await?;
//! println!("{} tools over revision {}", local.tools.complete()?.len(),
//! local.server.protocol_version);
//!
//! let remote = Remote::parse("http://localhost:3000/mcp")?.bearer("a-token")?;
//! let hosted = identify_http(remote, &Options::default()).await?;
//! println!("{}", hosted.server.server_info["name"]);
//! # Ok(()) }
//! ```
//!
//! The functions need a Tokio runtime with I/O and time enabled. Dropping a future or a [`Client`]
//! kills the server that it started. Use [`Client`] itself to call tools.

mod client;
pub mod conformance;
mod error;
mod handshake;
mod inventory;
mod mirror;
mod rpc;
mod secrets;
mod target;
mod transport;

pub use client::{Client, Options};
pub use error::{Error, RpcError};
pub use handshake::{REVISIONS, Server};
pub use inventory::{Inventory, Kind, List};
pub use secrets::Secrets;
pub use target::{Command, Remote, Target};
pub use transport::{Logs, MOST_MESSAGE_BYTES, Transport, resolve_shim};

/// Starts `command`, reads everything that it offers, and stops it.
pub async fn identify_stdio(command: Command, options: &Options) -> Result<Inventory, Error> {
    identify(&Target::Stdio(command), options).await
}

/// Reads everything that the server at `remote` offers, over streamable HTTP or HTTP+SSE.
pub async fn identify_http(remote: Remote, options: &Options) -> Result<Inventory, Error> {
    identify(&Target::Http(remote), options).await
}

/// Reads everything that `target` offers. An `Err` means no handshake; each list has an outcome of
/// its own.
pub async fn identify(target: &Target, options: &Options) -> Result<Inventory, Error> {
    let mut client = Client::connect(target, options).await?;
    let inventory = client.inventory().await;
    client.close().await;
    Ok(inventory)
}
