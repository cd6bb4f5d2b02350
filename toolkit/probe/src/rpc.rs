//! Requests and their replies over any channel.

use std::collections::VecDeque;

use serde_json::{Value, json};

use crate::transport::{Channel, Headers};
use crate::{Error, RpcError};

pub struct Rpc {
    pub channel: Channel,
    last_id: u64,
    /// The rest of a batch.
    inbox: VecDeque<Value>,
    /// Replies that were not marked as JSON-RPC 2.0.
    pub unmarked_replies: usize,
}

pub struct Reply {
    /// Absent when the server could not read the request.
    pub id: Option<u64>,
    pub outcome: Result<Value, Error>,
}

impl Rpc {
    pub fn new(channel: Channel) -> Self {
        Self { channel, last_id: 0, inbox: VecDeque::new(), unmarked_replies: 0 }
    }

    pub async fn request(
        &mut self,
        method: &str,
        params: Value,
        headers: &Headers,
    ) -> Result<Value, Error> {
        let id = self.start(method, params, headers).await?;
        loop {
            let reply = self.next_reply().await?;
            if reply.id.is_none_or(|replied| replied == id) {
                return reply.outcome;
            }
        }
    }

    pub async fn start(
        &mut self,
        method: &str,
        params: Value,
        headers: &Headers,
    ) -> Result<u64, Error> {
        self.last_id += 1;
        let request =
            json!({"jsonrpc": "2.0", "id": self.last_id, "method": method, "params": params});
        self.channel.send(&request, headers).await.map(|()| self.last_id)
    }

    pub async fn notify(&mut self, method: &str) -> Result<(), Error> {
        self.channel.send(&json!({"jsonrpc": "2.0", "method": method}), &Vec::new()).await
    }

    /// The next reply to any request. The server's own requests are answered on the way.
    pub async fn next_reply(&mut self) -> Result<Reply, Error> {
        loop {
            tokio::task::consume_budget().await;
            let mut message = match self.inbox.pop_front() {
                Some(message) => message,
                None => self.channel.receive().await?,
            };
            if let Value::Array(batch) = message {
                self.inbox.extend(batch);
                continue;
            }
            if message.get("method").is_some() {
                self.answer(&message).await?;
                continue;
            }
            let id = message["id"].as_u64().or_else(|| message["id"].as_str()?.parse().ok());
            let outcome = match (RpcError::of(&message), message.get_mut("result")) {
                (Some(error), _) => Err(Error::Rpc(error)),
                (None, _) if id.is_none() => continue,
                (None, Some(result)) => Ok(result.take()),
                (None, None) => Err(Error::Protocol(
                    "the server's reply has neither `result` nor `error`".into(),
                )),
            };
            self.unmarked_replies += usize::from(message["jsonrpc"] != "2.0");
            return Ok(Reply { id, outcome });
        }
    }

    async fn answer(&mut self, request: &Value) -> Result<(), Error> {
        let Some(id) = request.get("id").filter(|id| !id.is_null()) else { return Ok(()) };
        let answer = match request["method"].as_str() {
            Some("ping") => json!({"jsonrpc": "2.0", "id": id, "result": {}}),
            _ => {
                json!({"jsonrpc": "2.0", "id": id, "error": {"code": RpcError::METHOD_NOT_FOUND, "message": "Method not found"}})
            }
        };
        self.channel.send(&answer, &Vec::new()).await
    }
}
