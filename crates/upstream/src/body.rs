//! HTTP bodies, in both directions.

use bytes::Bytes;
use http_body_util::BodyExt;
use hyper::body::{Body, Frame, Incoming, SizeHint};
use std::{
    convert::Infallible,
    pin::Pin,
    task::{Context, Poll},
};
use toolgate_mcp::{Buffer, Overflow, Pieces, Rope, Share};

/// Sends a rope's pieces without joining them.
pub struct RopeBody {
    pieces: Pieces,
    remaining: usize,
}

impl From<Rope> for RopeBody {
    fn from(rope: Rope) -> Self {
        Self { remaining: rope.size(), pieces: rope.into_pieces() }
    }
}

impl Body for RopeBody {
    type Data = Bytes;
    type Error = Infallible;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        _: &mut Context<'_>,
    ) -> Poll<Option<Result<Frame<Bytes>, Infallible>>> {
        let piece = self.pieces.next();
        self.remaining -= piece.as_ref().map_or(0, Bytes::len);
        Poll::Ready(piece.map(|piece| Ok(Frame::data(piece))))
    }

    fn is_end_stream(&self) -> bool {
        self.remaining == 0
    }

    fn size_hint(&self) -> SizeHint {
        SizeHint::with_exact(self.remaining as u64)
    }
}

#[derive(Debug, thiserror::Error)]
pub enum ReadError {
    #[error(transparent)]
    Overflow(#[from] Overflow),
    #[error(transparent)]
    Broken(#[from] hyper::Error),
}

/// A declared length past the limit is refused before any of the body is read.
pub async fn read_body(
    body: &mut Incoming,
    share: &Share,
    limit: usize,
) -> Result<Bytes, ReadError> {
    let mut buffer = Buffer::new(share, limit);
    buffer.announce(body.size_hint().lower().try_into().unwrap_or(usize::MAX))?;
    while !body.is_end_stream()
        && let Some(frame) = body.frame().await
    {
        buffer.push(frame?.into_data().unwrap_or_default())?;
    }
    Ok(buffer.take())
}
