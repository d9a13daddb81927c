//! The listener: stopping, overload, slow clients, TLS and reverse proxies.

mod behind_nginx;
mod draining;
mod https;
mod overload;
mod slow_clients;

use crate::world::{Agent, World};
use rustix::process::{Pid, Signal, kill_process};
use serde_json::json;
use tokio::{
    io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader},
    net::{TcpSocket, TcpStream},
};
use toolgate_testkit::{
    Authority, Client, ERAS, Gate, LEGACY, MODERN, MockServer, Outgoing, Tool, Wire, eventually,
    within,
};

const PROBE: &[u8] = b"GET /healthz HTTP/1.1\r\nhost: localhost\r\n\r\n";

/// A connection that does only what the test tells it to.
struct Raw(BufReader<TcpStream>);

impl Raw {
    async fn to(world: &World) -> Self {
        let socket = TcpSocket::new_v4().unwrap();
        socket.set_recv_buffer_size(16 << 10).unwrap();
        let port = world.url.rsplit(':').next().unwrap().parse().unwrap();
        Self(BufReader::new(socket.connect(([127, 0, 0, 1], port).into()).await.unwrap()))
    }

    async fn sending(world: &World, bytes: &[u8]) -> Self {
        let mut raw = Self::to(world).await;
        raw.send(bytes).await;
        raw
    }

    async fn send(&mut self, bytes: &[u8]) {
        within("room to write", self.0.write_all(bytes)).await.unwrap();
    }

    async fn head(&mut self) -> String {
        let mut head = String::new();
        while !head.ends_with("\r\n\r\n") {
            let read = within("a reply", self.0.read_line(&mut head)).await.unwrap();
            assert_ne!(read, 0, "closed after {head:?}");
        }
        head
    }

    /// The head and the body.
    async fn reply(&mut self) -> String {
        let head = self.head().await;
        let length = head.lines().find_map(|line| line.strip_prefix("content-length: "));
        let mut body = vec![0; length.unwrap().parse().unwrap()];
        within("a body", self.0.read_exact(&mut body)).await.unwrap();
        head + str::from_utf8(&body).unwrap()
    }

    /// Waits for the gateway to close it, and returns how much it still sent.
    async fn closed(mut self) -> usize {
        let mut rest = Vec::new();
        within("the connection to close", self.0.read_to_end(&mut rest)).await.ok();
        rest.len()
    }
}

fn head_of(request: &Outgoing, length: usize) -> Vec<u8> {
    let mut head = format!("POST /mcp HTTP/1.1\r\nhost: localhost\r\ncontent-length: {length}\r\n");
    for (name, value) in &request.headers {
        head += &format!("{name}: {}\r\n", value.to_str().unwrap());
    }
    (head + "\r\n").into_bytes()
}

fn bytes_of(request: &Outgoing) -> Vec<u8> {
    [&head_of(request, request.body.len())[..], &request.body].concat()
}

fn listening(client: &Client) -> Outgoing {
    client.prepare("subscriptions/listen", json!({"notifications": {"toolsListChanged": true}}))
}

fn signal(world: &World, signal: Signal) {
    kill_process(Pid::from_raw(world.process_id() as i32).unwrap(), signal).unwrap();
}

async fn logs(world: &World, text: &str) {
    eventually(text, || async { world.log().contains(text).then_some(()) }).await;
}

/// The server `crm` with the tools `lookup` and `slow`, and an agent that has it.
async fn crm_at(world: &World, gate: &Gate) -> (MockServer, Agent) {
    let crm = world.serve("crm", [Tool::new("lookup"), Tool::new("slow").held_at(gate)]).await;
    (crm, world.agent("bot", &["crm"]).await)
}

pub fn trusting(authority: &Authority) -> reqwest::Client {
    let root = reqwest::Certificate::from_pem(authority.pem().as_bytes()).unwrap();
    reqwest::Client::builder().no_proxy().tls_certs_only([root]).build().unwrap()
}
