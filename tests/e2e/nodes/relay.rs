//! Stands between a node and PostgreSQL. Like a pooler, it passes on no notices.

use crate::world::World;
use std::{io, sync::Arc};
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::{
        TcpListener, TcpStream,
        tcp::{OwnedReadHalf, OwnedWriteHalf},
    },
    sync::watch,
};
use toolgate_testkit::within;
use url::Url;

const NOTICE: u8 = b'A';
const AUTHENTICATION: u8 = b'R';

#[derive(Default)]
pub struct State {
    pub notices: usize,
    pub saw_scram: bool,
    pub is_silent: bool,
    /// Everything goes silent in place of the next query with this text.
    pub silent_from: Option<&'static str>,
}

pub struct Relay {
    pub url: Url,
    pub state: Arc<watch::Sender<State>>,
}

impl Relay {
    pub async fn to(world: &World) -> Self {
        let mut url: Url = world.database.url().expect("PostgreSQL").parse().unwrap();
        let server = format!("{}:{}", url.host_str().unwrap(), url.port().unwrap_or(5432));
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        url.set_host(Some("127.0.0.1")).unwrap();
        url.set_port(Some(listener.local_addr().unwrap().port())).unwrap();
        url.set_query(Some("sslmode=disable"));
        let relay = Self { url, state: Arc::default() };
        let state = relay.state.clone();
        tokio::spawn(async move {
            while let Ok((node, _)) = listener.accept().await {
                tokio::spawn(carry(node, server.clone(), state.clone()));
            }
        });
        relay
    }

    pub async fn until(&self, what: &str, condition: fn(&State) -> bool) {
        within(what, self.state.subscribe().wait_for(condition)).await.unwrap();
    }
}

/// A connection that has gone silent stays open, and never speaks again.
#[expect(clippy::disallowed_methods, reason = "it dials the test's own database")]
async fn carry(node: TcpStream, server: String, state: Arc<watch::Sender<State>>) {
    let mut seen = state.subscribe();
    drop(seen.wait_for(|state| !state.is_silent).await);
    let server = TcpStream::connect(server).await.unwrap();
    node.set_nodelay(true).and(server.set_nodelay(true)).unwrap();
    let ((mut from_node, mut to_node), (mut from_server, mut to_server)) =
        (node.into_split(), server.into_split());
    tokio::select! {
        biased;
        () = async { drop(seen.wait_for(|state| state.is_silent).await) } => {}
        _ = queries(&mut from_node, &mut to_server, &state) => return,
        _ = answers(&mut from_server, &mut to_node, &state) => return,
    }
    std::future::pending().await
}

async fn queries(
    from: &mut OwnedReadHalf,
    to: &mut OwnedWriteHalf,
    state: &watch::Sender<State>,
) -> io::Result<()> {
    let mut buffer = vec![0; 1 << 16];
    while let length @ 1.. = from.read(&mut buffer).await? {
        let (bytes, last_words) = (&buffer[..length], state.borrow().silent_from);
        if last_words.is_some_and(|text| String::from_utf8_lossy(bytes).contains(text)) {
            state.send_modify(|state| (state.is_silent, state.silent_from) = (true, None));
        } else {
            to.write_all(bytes).await?;
        }
    }
    Ok(())
}

async fn answers(
    from: &mut OwnedReadHalf,
    to: &mut OwnedWriteHalf,
    state: &watch::Sender<State>,
) -> io::Result<()> {
    loop {
        let (kind, length) = (from.read_u8().await?, from.read_u32().await?);
        let mut body = vec![0; length as usize - 4];
        from.read_exact(&mut body).await?;
        if kind == AUTHENTICATION && String::from_utf8_lossy(&body).contains("SCRAM") {
            state.send_modify(|state| state.saw_scram = true);
        }
        match kind {
            NOTICE => state.send_modify(|state| state.notices += 1),
            _ => to.write_all(&[&[kind][..], &length.to_be_bytes(), &body].concat()).await?,
        }
    }
}
