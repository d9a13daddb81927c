//! Writing a message's head and body with one cheap system call.

use std::{
    io::{self, IoSlice},
    pin::Pin,
    task::{Context, Poll},
};
use tokio::{io::AsyncWrite, net::TcpStream};

/// Up to here, a copy and `send` cost less than `writev`, which also goes through the file layer.
const MOST_JOINED_BYTES: usize = 4096;

pub fn poll_write_joined(
    stream: &mut TcpStream,
    context: &mut Context<'_>,
    slices: &[IoSlice<'_>],
) -> Poll<io::Result<usize>> {
    if slices.iter().map(|slice| slice.len()).sum::<usize>() > MOST_JOINED_BYTES {
        return Pin::new(stream).poll_write_vectored(context, slices);
    }
    let mut joined = Vec::with_capacity(MOST_JOINED_BYTES);
    slices.iter().for_each(|slice| joined.extend_from_slice(slice));
    Pin::new(stream).poll_write(context, &joined)
}
