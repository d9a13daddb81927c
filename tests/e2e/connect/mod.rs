//! `toolgate connect`, with the test as its stdio client.

mod messages;
mod recovery;
pub mod sign_in;
mod startup;

use crate::world::{Agent, World};
use serde_json::{Value, json};
use std::process::Stdio;
use tempfile::NamedTempFile;
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader, Lines};
use tokio::process::{Child, ChildStdout, Command};
use toolgate_testkit::{Client, Json, MODERN, within};

pub struct Piped {
    child: Child,
    output: Lines<BufReader<ChildStdout>>,
    log: NamedTempFile,
    /// Only writes requests; it sends none.
    author: Client,
}

fn command(world: &World, url: &str, key: &str, flags: &[&str]) -> Command {
    let mut command = world.cli_command(&["connect", url]);
    command.args(flags).env("TOOLGATE_KEY", key);
    command
}

impl Piped {
    pub async fn to(world: &World, agent: &Agent, revision: &str) -> Self {
        Self::start(command(world, &format!("{}/mcp", world.url), &agent.key, &[]), revision).await
    }

    pub async fn start(mut command: Command, revision: &str) -> Self {
        let log = NamedTempFile::new().unwrap();
        command.stderr(log.reopen().unwrap());
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let output = BufReader::new(child.stdout.take().unwrap()).lines();
        let capabilities = json!({"elicitation": {}});
        let author = Client::new("http://127.0.0.1", revision).with_capabilities(capabilities);
        let mut piped = Self { child, output, log, author };
        if revision != MODERN {
            let opening = piped.author.introduction().body;
            piped.send(opening).await;
            assert_eq!(piped.next().await["result"]["protocolVersion"], revision);
            piped.notify("notifications/initialized", json!({})).await;
        }
        piped
    }

    pub async fn send(&mut self, line: impl AsRef<[u8]>) {
        let stdin = self.child.stdin.as_mut().unwrap();
        stdin.write_all(&[line.as_ref(), b"\n"].concat()).await.unwrap();
    }

    fn compose(&self, id: u32, method: &str, params: impl std::fmt::Display) -> String {
        String::from_utf8(self.author.prepare_with_id(id, method, params).body).unwrap()
    }

    async fn request(&mut self, id: u32, method: &str, params: Value) {
        self.send(self.compose(id, method, params)).await;
    }

    pub async fn call(&mut self, id: u32, tool: &str, arguments: impl std::fmt::Display) {
        let params = format!(r#"{{"name":"{tool}","arguments":{arguments}}}"#);
        self.send(self.compose(id, "tools/call", params)).await;
    }

    async fn notify(&mut self, method: &str, params: Value) {
        self.send(json!({"jsonrpc": "2.0", "method": method, "params": params}).to_string()).await;
    }

    pub async fn next_raw(&mut self) -> Json {
        Json(within("a line", self.output.next_line()).await.unwrap().expect("another line"))
    }

    async fn next(&mut self) -> Value {
        serde_json::from_str(&self.next_raw().await.0).unwrap()
    }

    /// Skips notifications.
    async fn answer(&mut self, id: u32) -> Value {
        loop {
            let message = self.next().await;
            if message.get("id").is_some() {
                assert_eq!(message["id"], id, "{message}");
                return message;
            }
        }
    }

    pub async fn text(&mut self, id: u32) -> String {
        let answer = self.answer(id).await;
        let text = answer["result"]["content"][0]["text"].as_str();
        text.unwrap_or_else(|| panic!("{answer}")).to_owned()
    }

    async fn error_code(&mut self, id: u32) -> Value {
        self.answer(id).await["error"]["data"]["code"].take()
    }

    /// Ends the input, checks the exit status, and returns the lines that were still to come.
    pub async fn finish(mut self) -> Vec<Value> {
        drop(self.child.stdin.take());
        let mut rest = Vec::new();
        while let Some(line) = within("the end", self.output.next_line()).await.unwrap() {
            rest.push(serde_json::from_str(&line).unwrap());
        }
        let status = within("the exit", self.child.wait()).await.unwrap();
        let log = std::fs::read_to_string(&self.log).unwrap();
        assert!(status.success() && !log.contains("panicked at"), "{status}: {log}");
        rest
    }
}
