//! A corporate proxy, whose tunnels all end at one server of the test's, whatever was asked for.

use parking_lot::Mutex;
use std::{io, net::SocketAddr, sync::Arc};
use tokio::{
    io::{AsyncBufReadExt, AsyncWriteExt, BufReader, copy_bidirectional},
    net::{TcpListener, TcpSocket, TcpStream},
};

const CREDENTIALS: &str = "Proxy-Authorization: Basic Z2F0ZXdheTpwQHNzLXdvcmQtNDI=\r\n";

pub struct HttpProxy {
    address: SocketAddr,
    asked: Arc<Mutex<Vec<String>>>,
}

impl HttpProxy {
    /// As it stands in a URL.
    pub const PASSWORD: &str = "p%40ss-word-42";

    /// `server_url` is that of a mock on loopback.
    pub async fn before(server_url: &str) -> Self {
        let port = url::Url::parse(server_url).ok().and_then(|url| url.port()).expect("a port");
        let listener = TcpListener::bind("127.0.0.1:0").await.expect("a free port");
        let (address, asked) = (listener.local_addr().expect("its address"), Arc::default());
        let record = Arc::clone(&asked);
        tokio::spawn(async move {
            while let Ok((client, _)) = listener.accept().await {
                tokio::spawn(serve(client, port, Arc::clone(&record)));
            }
        });
        Self { address, asked }
    }

    pub fn url_with(&self, password: &str) -> String {
        format!("http://gateway:{password}@{}", self.address)
    }

    /// The first line of each request.
    pub fn asked(&self) -> Vec<String> {
        self.asked.lock().clone()
    }
}

async fn serve(client: TcpStream, port: u16, asked: Arc<Mutex<Vec<String>>>) -> io::Result<()> {
    let (mut client, mut head) = (BufReader::new(client), String::new());
    while client.read_line(&mut head).await? > 2 {}
    asked.lock().push(head.lines().next().unwrap_or_default().to_owned());
    if !head.contains(CREDENTIALS) {
        return client.write_all(b"HTTP/1.1 407 Proxy Authentication Required\r\n\r\n").await;
    }
    let mut server = TcpSocket::new_v4()?.connect(([127, 0, 0, 1], port).into()).await?;
    client.write_all(b"HTTP/1.1 200 Connection established\r\n\r\n").await?;
    copy_bidirectional(&mut client, &mut server).await.map(drop)
}
