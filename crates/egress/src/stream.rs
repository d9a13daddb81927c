//! An open connection, plain or encrypted.

use crate::{permission::Permission, poll_write_joined};
use std::{
    io::{self, IoSlice},
    pin::Pin,
    task::{Context, Poll},
};
use tokio::{
    io::{AsyncRead, AsyncWrite, ReadBuf},
    net::TcpStream,
};
use tokio_rustls::client::TlsStream;

#[derive(Debug)]
pub struct Stream(pub(crate) Kind, pub(crate) Option<Box<Permission>>);

#[derive(Debug)]
pub(crate) enum Kind {
    Plain(TcpStream),
    Tls(Box<TlsStream<TcpStream>>),
}

impl Stream {
    #[inline]
    fn permitted(&mut self, context: &mut Context<'_>) -> io::Result<&mut Kind> {
        self.1.as_mut().map_or(Ok(()), |permission| permission.check(context))?;
        Ok(&mut self.0)
    }
}

macro_rules! forward {
    ($stream:ident.$method:ident($context:ident $(, $argument:expr)*)) => {
        match $stream.get_mut().permitted($context)? {
            Kind::Plain(inner) => Pin::new(inner).$method($context $(, $argument)*),
            Kind::Tls(inner) => Pin::new(inner).$method($context $(, $argument)*),
        }
    };
}

impl AsyncRead for Stream {
    fn poll_read(
        self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        forward!(self.poll_read(cx, buffer))
    }
}

impl AsyncWrite for Stream {
    fn poll_write(
        self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        forward!(self.poll_write(cx, bytes))
    }

    fn poll_write_vectored(
        self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        slices: &[IoSlice<'_>],
    ) -> Poll<io::Result<usize>> {
        match self.get_mut().permitted(cx)? {
            Kind::Plain(inner) => poll_write_joined(inner, cx, slices),
            Kind::Tls(inner) => Pin::new(inner).poll_write_vectored(cx, slices),
        }
    }

    fn is_write_vectored(&self) -> bool {
        true
    }

    fn poll_flush(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        forward!(self.poll_flush(cx))
    }

    fn poll_shutdown(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        forward!(self.poll_shutdown(cx))
    }
}
