//! Running our own scripts in the process.

use anyhow::{Context, Result};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::messages::{Evaluation, RemoteObject, parse_body};
use super::{Limit, RequestId, Session, TargetThread};

/// Profiles and snapshots then count our scripts as the runtime's.
pub(super) const SCRIPT_NAME: &str = "\n//# sourceURL=node:v8scope";

/// An object in the process. The inspector lets go of it when we disconnect.
pub struct RemoteId(String);

impl Session {
    /// The script's value. This works in an endless loop too.
    pub fn evaluate<Outcome: DeserializeOwned>(
        &mut self,
        script: &str,
        limit: Limit,
    ) -> Result<Outcome> {
        let request =
            self.send_script(TargetThread::Main, script, json!({ "returnByValue": true }))?;
        self.value_of(request, limit)
    }

    /// The same, for a script that needs `require`.
    pub fn evaluate_with_require<Outcome: DeserializeOwned>(
        &mut self,
        isolate: TargetThread,
        script: &str,
    ) -> Result<Outcome> {
        let options = json!({ "returnByValue": true, "includeCommandLineAPI": true });
        let request = self.send_script(isolate, script, options)?;
        self.value_of(request, Limit::USUAL)
    }

    /// What the script's promise resolves to, which takes an event loop that turns.
    pub fn resolve<Outcome: DeserializeOwned>(
        &mut self,
        isolate: TargetThread,
        script: &str,
        limit: Limit,
    ) -> Result<Outcome> {
        let options = json!({ "returnByValue": true, "awaitPromise": true });
        let request = self.send_script(isolate, script, options)?;
        self.value_of(request, limit)
    }

    /// The same on the main thread, for a script that needs `require`.
    pub fn resolve_with_require<Outcome: DeserializeOwned>(
        &mut self,
        script: &str,
    ) -> Result<Outcome> {
        let options =
            json!({ "returnByValue": true, "awaitPromise": true, "includeCommandLineAPI": true });
        let request = self.send_script(TargetThread::Main, script, options)?;
        self.value_of(request, Limit::USUAL)
    }

    /// Keeps the object that the script gives. The script can use `require` until it returns.
    pub fn install(&mut self, script: &str) -> Result<RemoteId> {
        let options = json!({ "includeCommandLineAPI": true });
        let request = self.send_script(TargetThread::Main, script, options)?;
        let object_id = self.object_of(request, Limit::USUAL)?.object_id;
        Ok(RemoteId(object_id.context("our script gave no object")?))
    }

    /// `value_of` waits for what the method returns.
    pub fn send_method_call(&mut self, object: &RemoteId, method: &str) -> Result<RequestId> {
        let params = json!({
            "objectId": object.0,
            "functionDeclaration": format!("function () {{ return this.{method}(); }}"),
            "returnByValue": true,
            "silent": true,
        });
        self.send(TargetThread::Main, "Runtime.callFunctionOn", params)
    }

    pub fn value_of<Outcome: DeserializeOwned>(
        &mut self,
        request: RequestId,
        limit: Limit,
    ) -> Result<Outcome> {
        parse_body(self.object_of(request, limit)?.value.as_deref(), "value")
    }

    fn object_of(&mut self, request: RequestId, limit: Limit) -> Result<RemoteObject> {
        self.reply::<Evaluation>(request, limit)?.into_object()
    }

    fn send_script(
        &mut self,
        isolate: TargetThread,
        script: &str,
        mut options: Value,
    ) -> Result<RequestId> {
        options["expression"] = format!("{script}{SCRIPT_NAME}").into();
        // Otherwise another client's "pause on exceptions" could stop the program in our script.
        options["silent"] = true.into();
        self.send(isolate, "Runtime.evaluate", options)
    }
}
