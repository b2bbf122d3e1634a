//! The protocol's messages. Their bodies stay as text until somebody needs them.

use anyhow::{Context, Result};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::value::RawValue;

/// A reply if it has an id, and otherwise an event.
#[derive(Deserialize)]
pub(super) struct Envelope {
    pub id: Option<u64>,
    pub result: Option<Box<RawValue>>,
    pub error: Option<Refusal>,
    #[serde(default)]
    pub method: String,
    pub params: Option<Box<RawValue>>,
}

#[derive(Deserialize)]
pub(super) struct Refusal {
    pub message: String,
}

pub struct Notification(pub(super) Envelope);

impl Notification {
    pub fn method(&self) -> &str {
        &self.0.method
    }

    pub fn params<Params: DeserializeOwned>(&self) -> Result<Params> {
        parse_body(self.0.params.as_deref(), self.method())
    }
}

pub(super) fn parse_body<Body: DeserializeOwned>(
    body: Option<&RawValue>,
    method: &str,
) -> Result<Body> {
    serde_json::from_str(body.map_or("{}", RawValue::get))
        .with_context(|| format!("the inspector's {method} is malformed"))
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct WorkerNotice {
    pub session_id: String,
    /// One of the protocol's, from the worker.
    #[serde(default)]
    pub message: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct RelayConnected {
    pub thread_id: Option<i64>,
}

#[derive(Deserialize)]
pub(super) struct ContextCreated {
    pub context: ExecutionContext,
}

#[derive(Deserialize)]
pub(super) struct ExecutionContext {
    pub id: i64,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct ContextDestroyed {
    pub execution_context_id: i64,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Evaluation {
    pub result: RemoteObject,
    pub exception_details: Option<serde::de::IgnoredAny>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct RemoteObject {
    pub value: Option<Box<RawValue>>,
    pub object_id: Option<String>,
    #[serde(default)]
    pub description: String,
}

impl Evaluation {
    /// An error if the script threw.
    pub fn into_object(self) -> Result<RemoteObject> {
        let thrown = self.result.description.lines().next().unwrap_or_default();
        anyhow::ensure!(
            self.exception_details.is_none(),
            "a script of ours failed in the process: {thrown}"
        );
        Ok(self.result)
    }
}
