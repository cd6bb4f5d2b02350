//! A session with one server.

use std::collections::HashSet;
use std::time::Duration;

use serde_json::{Value, json};
use tokio::time::{Instant, timeout_at};

use crate::rpc::Rpc;
use crate::transport::{Headers, Logs, Transport};
use crate::{Error, Inventory, Kind, List, RpcError, Server, Target, handshake, mirror};

const MOST_PAGES: usize = 10_000;
const MOST_LIST_BYTES: usize = 64 << 20;
const LONGEST_TIMEOUT: Duration = Duration::from_secs(365 * 24 * 3600);
/// The wait for each step of closing, with time left and without.
const GRACE: Duration = Duration::from_millis(400);
const HURRIED_GRACE: Duration = Duration::from_millis(50);

#[derive(Clone, Debug)]
pub struct Options {
    /// The time for starting, the handshake and all requests together. The default is 10 seconds.
    pub timeout: Duration,
    /// Receives what a started server writes beside its messages.
    pub logs: Logs,
}

impl Default for Options {
    fn default() -> Self {
        Self::within(Duration::from_secs(10))
    }
}

impl Options {
    pub fn within(timeout: Duration) -> Self {
        Self { timeout, logs: Logs::default() }
    }
}

#[derive(Clone, Copy)]
struct Budget {
    limit: Duration,
    deadline: Instant,
}

impl Budget {
    fn from_now(limit: Duration) -> Self {
        Self { limit, deadline: Instant::now() + limit.min(LONGEST_TIMEOUT) }
    }

    async fn spend<T>(
        self,
        waiting_for: &str,
        work: impl Future<Output = Result<T, Error>>,
    ) -> Result<T, Error> {
        let timeout = || Error::Timeout { limit: self.limit, waiting_for: waiting_for.to_owned() };
        if self.is_spent() {
            return Err(timeout());
        }
        timeout_at(self.deadline, work).await.map_err(|_| timeout())?
    }

    fn is_spent(self) -> bool {
        Instant::now() >= self.deadline
    }

    fn grace(self) -> Duration {
        (self.deadline.saturating_duration_since(Instant::now()) / 2).clamp(HURRIED_GRACE, GRACE)
    }
}

/// An open session. Prefer [`Client::close`] to dropping it, which kills a started server at once.
pub struct Client {
    rpc: Rpc,
    server: Server,
    budget: Budget,
}

impl Client {
    /// Starts or reaches the server, and agrees on a transport and a revision.
    pub async fn connect(target: &Target, options: &Options) -> Result<Self, Error> {
        let budget = Budget::from_now(options.timeout);
        let mut slot = None;
        let opening = async {
            match target {
                Target::Stdio(command) => handshake::over_stdio(&mut slot, command, options).await,
                Target::Http(remote) => handshake::over_http(&mut slot, remote, options).await,
            }
        };
        match (budget.spend("the handshake", opening).await, slot) {
            (Ok(server), rpc) => {
                Ok(Self { rpc: rpc.expect("a handshake has a connection"), server, budget })
            }
            (Err(error), rpc) => {
                if let Some(rpc) = rpc {
                    rpc.channel.close(budget.grace()).await;
                }
                Err(error)
            }
        }
    }

    pub fn server(&self) -> &Server {
        &self.server
    }

    /// How many lines on a started server's stdout were no messages.
    pub fn stray_lines(&self) -> usize {
        self.rpc.channel.stray_lines()
    }

    /// Starts the timeout afresh, for a session that makes many calls.
    pub fn renew_timeout(&mut self) {
        self.budget = Budget::from_now(self.budget.limit);
    }

    /// Sends any request, with what the agreed revision adds to it, and returns its result.
    pub async fn request(&mut self, method: &str, params: Value) -> Result<Value, Error> {
        self.request_with(method, params, Vec::new()).await
    }

    /// Calls a tool, given its definition from [`Client::list`]. A result with `isError` is still
    /// `Ok`.
    pub async fn call_tool(&mut self, tool: &Value, arguments: &Value) -> Result<Value, Error> {
        let mut headers = Vec::new();
        if self.server.is_stateless() && self.server.transport == Transport::StreamableHttp {
            headers = mirror::parameter_headers(tool, arguments).map_err(|fault| {
                Error::Invalid(format!("the tool cannot be called over HTTP: {fault}"))
            })?;
        }
        self.request_with(
            "tools/call",
            json!({"name": tool["name"], "arguments": arguments}),
            headers,
        )
        .await
    }

    async fn request_with(
        &mut self,
        method: &str,
        mut params: Value,
        mut headers: Headers,
    ) -> Result<Value, Error> {
        if !(params.is_object() || params.is_null()) {
            return Err(Error::Invalid("a request's parameters must be an object".into()));
        }
        if self.server.is_stateless() {
            params["_meta"] = handshake::envelope();
            headers.extend(mirror::standard_headers(method, &params));
        }
        let is_over_http = self.server.transport == Transport::StreamableHttp;
        let exchange = async {
            match self.rpc.request(method, params.clone(), &headers).await {
                Err(Error::SessionLost) => {
                    handshake::initialize(&mut self.rpc, self.server.protocol_version).await?;
                    self.rpc.request(method, params, &headers).await
                }
                // A stream may end early. Asking for a list again, under a new id, does no harm.
                Err(Error::Closed(_)) if is_over_http && method.ends_with("/list") => {
                    self.rpc.request(method, params, &headers).await
                }
                outcome => outcome,
            }
        };
        let result = self.budget.spend(&format!("`{method}`"), exchange).await?;
        let may_ask = matches!(method, "tools/call" | "resources/read" | "prompts/get");
        match &result["resultType"] {
            Value::Null => Ok(result),
            kind if kind == "complete" || kind == "input_required" && may_ask => Ok(result),
            kind => Err(Error::Protocol(format!(
                "`{method}` gave the result type {kind}, which it may not"
            ))),
        }
    }

    /// Reads all four lists. One that fails does not cost the others.
    pub async fn inventory(&mut self) -> Inventory {
        Inventory {
            tools: self.list(Kind::Tools).await,
            prompts: self.list(Kind::Prompts).await,
            resources: self.list(Kind::Resources).await,
            resource_templates: self.list(Kind::ResourceTemplates).await,
            server: self.server.clone(),
            stray_lines: self.stray_lines(),
            unmarked_replies: self.rpc.unmarked_replies,
        }
    }

    /// Reads every page of a list.
    pub async fn list(&mut self, kind: Kind) -> List {
        let is_declared = self.server.declares(kind.capability());
        // A server that declares nothing has more likely forgotten to than nothing to offer.
        let declares_nothing =
            !Kind::ALL.iter().any(|kind| self.server.declares(kind.capability()));
        if !(is_declared || declares_nothing && kind == Kind::Tools) {
            return List::NotOffered;
        }
        let mut items = Vec::new();
        match self.read_pages(kind, &mut items).await {
            Ok(()) => List::Complete(items),
            Err(error) if !items.is_empty() || !is_unknown_method(&error) => List::Failed(error),
            Err(_) if !is_declared => List::NotOffered,
            Err(error) if kind == Kind::Tools => List::Failed(error),
            Err(_) => List::Unimplemented,
        }
    }

    async fn read_pages(&mut self, kind: Kind, items: &mut Vec<Value>) -> Result<(), Error> {
        let method = kind.method();
        let key = kind.key();
        let mut params = json!({});
        let mut cursors = HashSet::new();
        let mut bytes = 0;
        for _ in 0..MOST_PAGES {
            let follows_empty_cursor = params["cursor"] == "" && !self.server.is_stateless();
            let mut page = self.request(method, params).await?;
            // Older servers may mean "no more" by an empty cursor. They then give their first page
            // again.
            if follows_empty_cursor
                && page[key]
                    .as_array()
                    .is_some_and(|again| !again.is_empty() && items.starts_with(again))
            {
                return Ok(());
            }
            bytes += page.to_string().len();
            if bytes > MOST_LIST_BYTES {
                return Err(Error::Limit(format!(
                    "`{method}` runs to more than {} MiB",
                    MOST_LIST_BYTES >> 20
                )));
            }
            match page.get_mut(key).map(Value::take) {
                Some(Value::Array(more)) => items.extend(more),
                // Go writes an empty list as null.
                Some(Value::Null) => {}
                _ => {
                    return Err(Error::Protocol(format!(
                        "the reply to `{method}` has no `{key}` list"
                    )));
                }
            }
            let cursor = &page["nextCursor"];
            if cursor.is_null() {
                return Ok(());
            }
            if !cursors.insert(cursor.to_string()) {
                return Err(Error::Protocol(format!(
                    "`{method}` repeats a cursor, so the list has no end"
                )));
            }
            params = json!({"cursor": cursor});
        }
        Err(Error::Limit(format!("`{method}` has more than {MOST_PAGES} pages")))
    }

    /// Ends the session. A started server is asked to exit, then terminated, then killed, with its
    /// children.
    pub async fn close(self) {
        self.rpc.channel.close(self.budget.grace()).await;
    }
}

fn is_unknown_method(error: &Error) -> bool {
    matches!(
        error,
        Error::Rpc(RpcError { code: RpcError::METHOD_NOT_FOUND, .. })
            | Error::Http(404)
            | Error::SessionLost
    )
}
