//! Everything in MCP besides a plain tool call, between clients and servers of either era.

mod batches;
mod cancellation;
mod changes;
mod features;
mod held;
mod input;
mod messages;
mod nodes;
mod parameter_headers;
mod tasks;

use crate::world::{Agent, TEAM, World};
use serde_json::{Value, json};
use toolgate_testkit::{
    Answer, Call, Client, Exchange, Json, LEGACY, MODERN, MockServer, Outgoing, Reply, Script,
    Tool, Wire,
};

/// Each era on each transport that has it.
const SERVERS: [(Wire, &str); 5] = [
    (Wire::Json, MODERN),
    (Wire::Stdio, MODERN),
    (Wire::Json, LEGACY),
    (Wire::Sse, LEGACY),
    (Wire::Stdio, LEGACY),
];
const MODERN_SERVERS: &[(Wire, &str)] = SERVERS.split_at(2).0;
const LEGACY_SERVERS: &[(Wire, &str)] = SERVERS.split_at(2).1;
/// Every server is given it, and no client may see it.
const TOKEN: &str = "Zq81kXw0Pm4Tt7Yb2Lc55vR9d";
const EVERYTHING: [&str; 3] = ["prompts", "resources", "sampling"];
const ELICIT: &str = "elicitation/create";
const SAMPLE: &str = "sampling/createMessage";
const CANCELLED: &str = "notifications/cancelled";
const LOG_LEVEL: &str = "io.modelcontextprotocol/logLevel";

/// A server, and an agent of the same name that is granted all of it.
struct Served<'a> {
    world: &'a World,
    slug: String,
    revision: &'static str,
    server: MockServer,
    agent: Agent,
}

async fn serve<'a>(
    world: &'a World,
    kinds: &[(Wire, &'static str)],
    script: impl Fn(Script) -> Script,
) -> Vec<Served<'a>> {
    let mut all = Vec::new();
    for &(wire, revision) in kinds {
        let slug = format!("{wire:?}_{revision}").to_lowercase().replace('-', "_");
        let server = script(MockServer::on(wire).revisions(&[revision])).start().await;
        let settings = match wire {
            Wire::Stdio => json!({"env": {"API_TOKEN": TOKEN}}),
            _ => json!({"headers": {"X-Api-Key": TOKEN}}),
        };
        world.try_add_server(&slug, &server, settings).await.ok();
        let agent = agent_with(world, &slug, &[&slug], &EVERYTHING).await;
        all.push(Served { world, slug, revision, server, agent });
    }
    all
}

async fn agent_with(world: &World, name: &str, servers: &[&str], allow: &[&str]) -> Agent {
    world.agent_from(json!({"name": name, "servers": servers, "allow": allow})).await
}

async fn set_allowed(world: &World, agent: &Agent, slug: &str, allow: &[&str]) {
    let path = format!("{TEAM}/agents/{}/servers/{slug}", agent.name);
    world.put(&path, json!({"allow": allow})).await.ok();
}

impl Served<'_> {
    /// A client of `/mcp` that can give every kind of input.
    async fn client(&self, revision: &str) -> Client {
        self.client_of(&self.agent, revision).await
    }

    async fn client_of(&self, agent: &Agent, revision: &str) -> Client {
        println!("a client of {revision} on {}", self.slug);
        let all = json!({"elicitation": {"form": {}, "url": {}}, "sampling": {}, "roots": {}});
        self.world.client_at("/mcp", agent, revision).with_capabilities(all).connect().await
    }

    async fn another_agent(&self, name: &str, allow: &[&str]) -> Agent {
        agent_with(self.world, &format!("{}_{name}", self.slug), &[&self.slug], allow).await
    }

    async fn share_sessions(&self) {
        let path = format!("{TEAM}/servers/{}", self.slug);
        self.world.patch(&path, json!({"stateless": true})).await.ok();
    }

    fn name(&self, own: &str) -> String {
        format!("mcp__{}__{own}", self.slug)
    }

    fn uri(&self, own: &str) -> String {
        format!("toolgate://{}/{own}", self.slug)
    }

    fn call(&self, tool: &str, arguments: Value) -> Value {
        json!({"name": self.name(tool), "arguments": arguments})
    }
}

/// Asks the client in the way of the call's era. The error is the reply that ends this round.
async fn ask(call: &Call, request: Value) -> Result<Value, Reply> {
    if call.revision != MODERN {
        let response =
            call.ask(request["method"].as_str().unwrap(), request["params"].clone()).await;
        return Ok(response.get(&[if response.raw(&["error"]).is_some() {
            "error"
        } else {
            "result"
        }]));
    }
    if call.param("requestState") == "the server's state" {
        return Ok(call.param("inputResponses")["only"].take());
    }
    Err(Reply::result(json!({
        "resultType": "input_required",
        "inputRequests": {"only": request},
        "requestState": "the server's state",
    })))
}

/// Sends the request that its arguments are, and replies with the response.
fn asking_tool() -> Tool {
    Tool::new("ask").handler(|call| async move {
        let response = ask(&call, call.param("arguments")).await;
        response.map_or_else(|round| round, |response| Reply::text(response.to_string()))
    })
}

fn form(message: &str) -> Value {
    let schema = json!({"type": "object", "properties": {}});
    json!({"method": ELICIT, "params": {"message": message, "requestedSchema": schema}})
}

fn accepted() -> Value {
    json!({"action": "accept", "content": {"name": "Ada"}})
}

/// Sees a request through as a client of either era would, giving `response` whenever it is asked.
/// Also returns the requests and notifications that came on the way.
async fn converse(
    client: &Client,
    method: &str,
    mut params: Value,
    response: &Value,
) -> (Answer, Vec<Value>) {
    let mut heard = Vec::new();
    loop {
        let mut exchange = open(client.prepare(method, &params)).await;
        let body = loop {
            let message = next(&mut exchange).await;
            if message.raw(&["method"]).is_none() {
                break message;
            }
            if message.raw(&["id"]).is_some() {
                assert_ne!(client.revision, MODERN, "a modern client is sent no requests");
                assert_eq!(client.respond(&message, response.clone()).await.status, 202);
            }
            heard.push(message.get(&[]));
        };
        let result = body.get(&["result"]);
        if result["resultType"] != "input_required" {
            return (Answer { body, ..exchange.finish().await.unwrap() }, heard);
        }
        assert_eq!(client.revision, MODERN, "a legacy client does not retry");
        params = retry(&params, &result, response);
        heard.extend(
            result["inputRequests"].as_object().into_iter().flat_map(|all| all.values()).cloned(),
        );
    }
}

/// The parameters that answer an `input_required` result.
fn retry(params: &Value, result: &Value, response: &Value) -> Value {
    let mut params = params.clone();
    let keys = result["inputRequests"].as_object().into_iter().flat_map(|all| all.keys());
    params["inputResponses"] = keys.map(|key| (key.clone(), response.clone())).collect();
    params["requestState"] = result["requestState"].clone();
    params
}

async fn open(request: Outgoing) -> Exchange {
    request.open().await.unwrap()
}

async fn next(exchange: &mut Exchange) -> Json {
    let message = exchange.next().await.unwrap().expect("another message");
    assert!(!message.0.contains(TOKEN), "{message:?}");
    message
}

/// The JSON that a tool replied with as text.
fn reported(answer: &Answer) -> Value {
    serde_json::from_str(&answer.text()).unwrap()
}

/// The method, subject and outcome of each of `count` records.
async fn records(world: &World, count: usize) -> Vec<String> {
    let line = |call: &Value| {
        ["method", "tool", "outcome"]
            .map(|field| call[field].as_str().unwrap_or_default())
            .join(" ")
    };
    world.ended_calls(count).await.iter().map(line).collect()
}
