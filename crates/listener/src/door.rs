//! Closes the listening socket without resetting anyone.

use std::{io, net::SocketAddr, time::Duration};
use tokio::net::TcpListener;

/// For handshakes that are under way, within a data centre.
const HANDSHAKE_TIME: Duration = Duration::from_millis(10);

/// Hands over the connections that the system has accepted for us. Their clients may have sent a
/// request already, and could not tell from a reset that it did not run.
pub(crate) async fn close(
    listener: TcpListener,
    mut take: impl FnMut(std::net::TcpStream, SocketAddr),
) -> io::Result<()> {
    let listener = listener.into_std()?;
    if ignore_newcomers(&listener).is_ok() {
        tokio::time::sleep(HANDSHAKE_TIME).await;
    }
    while let Ok((stream, peer)) = listener.accept() {
        if stream.set_nonblocking(true).is_ok() {
            take(stream, peer);
        }
    }
    Ok(())
}

/// Drops SYN segments, so that nobody joins the queue between our last look and the close. Such a
/// client tries again by itself, and is then plainly refused.
#[cfg(target_os = "linux")]
fn ignore_newcomers(listener: &std::net::TcpListener) -> io::Result<()> {
    use socket2::{SockFilter, SockRef};
    // Classic BPF, which is shown the segment from its TCP header on.
    const LOAD_BYTE: u16 = 0x30;
    const JUMP_IF_SET: u16 = 0x45;
    const KEEP_BYTES: u16 = 0x06;
    const FLAGS_OFFSET: u32 = 13;
    const SYN: u32 = 0x02;
    SockRef::from(listener).attach_filter(&[
        SockFilter::new(LOAD_BYTE, 0, 0, FLAGS_OFFSET),
        SockFilter::new(JUMP_IF_SET, 0, 1, SYN),
        SockFilter::new(KEEP_BYTES, 0, 0, 0),
        SockFilter::new(KEEP_BYTES, 0, 0, u32::MAX),
    ])
}

#[cfg(not(target_os = "linux"))]
fn ignore_newcomers(_: &std::net::TcpListener) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::net::TcpStream;

    #[tokio::test]
    async fn connections_in_the_queue_are_handed_over_and_later_ones_refused() {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let address = listener.local_addr().unwrap();
        let queued = [(); 3].map(|()| TcpStream::connect(address).unwrap());

        let mut peers = Vec::new();
        close(listener, |_, peer| peers.push(peer)).await.unwrap();

        assert_eq!(peers, queued.each_ref().map(|client| client.local_addr().unwrap()));
        let refused = TcpStream::connect(address).unwrap_err();
        assert_eq!(refused.kind(), io::ErrorKind::ConnectionRefused);
    }

    #[test]
    #[cfg(target_os = "linux")]
    fn nobody_joins_the_queue_of_a_listener_that_is_about_to_close() {
        let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
        ignore_newcomers(&listener).unwrap();
        let late = TcpStream::connect_timeout(&listener.local_addr().unwrap(), HANDSHAKE_TIME);
        assert_eq!(late.unwrap_err().kind(), io::ErrorKind::TimedOut);
    }
}
