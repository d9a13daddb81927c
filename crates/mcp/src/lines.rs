//! Splits a stream into lines, wherever its chunks happen to end.

use crate::{Buffer, Overflow, Share};
use bytes::{Buf, Bytes};

/// How much of each end of an overlong line is kept. A message's id is near one of them.
const EXCERPT_BYTES: usize = 256;

#[derive(Debug, PartialEq, Eq)]
pub enum Line {
    Whole(Bytes),
    /// Comes twice for a line that does not fit: at once with its start, then with its end.
    Dropped {
        cause: Overflow,
        excerpt: Vec<u8>,
    },
}

pub struct LineSplitter {
    chunk: Bytes,
    partial: Buffer,
    /// The end so far of the line that is being dropped.
    dropping: Option<(Overflow, Vec<u8>)>,
    ends_at_carriage_return: bool,
    after_carriage_return: bool,
}

impl LineSplitter {
    /// Lines end with a line feed. A carriage return before it stays, as JSON's white space.
    pub fn new(share: &Share, limit: usize) -> Self {
        Self {
            chunk: Bytes::new(),
            partial: Buffer::new(share, limit),
            dropping: None,
            ends_at_carriage_return: false,
            after_carriage_return: false,
        }
    }

    /// Lines end with a line feed, a carriage return or both.
    pub(crate) fn for_events(share: &Share, limit: usize) -> Self {
        Self { ends_at_carriage_return: true, ..Self::new(share, limit) }
    }

    /// Call this only after `next_line` has returned `None`.
    pub fn push(&mut self, chunk: Bytes) {
        self.chunk = chunk;
    }

    pub fn next_line(&mut self) -> Option<Line> {
        let first = *self.chunk.first()?;
        if std::mem::take(&mut self.after_carriage_return) && first == b'\n' {
            self.chunk.advance(1);
        }
        let end = match self.ends_at_carriage_return {
            true => memchr::memchr2(b'\n', b'\r', &self.chunk),
            false => memchr::memchr(b'\n', &self.chunk),
        };
        let piece = self.chunk.split_to(end.unwrap_or(self.chunk.len()));
        if end.is_some() && self.dropping.is_none() && self.partial.would_pass_on(&piece) {
            self.after_carriage_return = self.chunk.get_u8() == b'\r';
            return Some(Line::Whole(piece));
        }
        if let Some(dropped) = self.collect(piece) {
            return Some(dropped);
        }
        end?;
        self.after_carriage_return = self.chunk.get_u8() == b'\r';
        Some(match self.dropping.take() {
            Some((cause, excerpt)) => Line::Dropped { cause, excerpt },
            None => Line::Whole(self.partial.take()),
        })
    }

    /// What followed the last line break, once the stream has ended.
    pub fn finish(&mut self) -> Bytes {
        self.partial.take()
    }

    fn collect(&mut self, piece: Bytes) -> Option<Line> {
        if let Some((_, end)) = &mut self.dropping {
            keep_end(end, &piece);
            return None;
        }
        let cause = self.partial.push(piece.clone()).err()?;
        let held = self.partial.take();
        let mut end = Vec::new();
        keep_end(&mut end, &held);
        keep_end(&mut end, &piece);
        self.dropping = Some((cause, end));
        let excerpt = held.iter().chain(&piece).take(EXCERPT_BYTES).copied().collect();
        Some(Line::Dropped { cause, excerpt })
    }
}

fn keep_end(end: &mut Vec<u8>, more: &[u8]) {
    end.extend_from_slice(&more[more.len().saturating_sub(EXCERPT_BYTES)..]);
    end.drain(..end.len().saturating_sub(EXCERPT_BYTES));
}

#[cfg(test)]
pub(crate) mod tests {
    use super::*;
    use fastrand::Rng;

    pub(crate) fn any_chunks(rng: &mut Rng, stream: &[u8]) -> Vec<Bytes> {
        let (mut rest, mut chunks) = (Bytes::copy_from_slice(stream), Vec::new());
        let longest = rng.choice([1, 3, 50, 700]).unwrap();
        while !rest.is_empty() {
            chunks.push(rest.split_to(rng.usize(..=longest.min(rest.len()))));
        }
        chunks
    }

    fn split(chunks: Vec<Bytes>) -> Vec<Line> {
        let mut splitter = LineSplitter::new(&Share::unlimited(), 300);
        let mut lines = Vec::new();
        for chunk in chunks {
            splitter.push(chunk);
            lines.extend(std::iter::from_fn(|| splitter.next_line()));
        }
        lines
    }

    #[test]
    fn a_long_line_is_dropped_and_the_next_is_read() {
        let stream = format!("one\r\nA{}Z\ntwo\nunfinished", "-".repeat(400));
        let dropped = |excerpt: String| Line::Dropped {
            cause: Overflow::TooLarge(300),
            excerpt: excerpt.into(),
        };
        let expected = [
            Line::Whole("one\r".into()),
            dropped(format!("A{}", "-".repeat(255))),
            dropped(format!("{}Z", "-".repeat(255))),
            Line::Whole("two".into()),
        ];
        assert_eq!(split(vec![stream.into()]), expected);
    }

    #[test]
    fn chunk_boundaries_do_not_change_the_lines() {
        let mut rng = Rng::with_seed(3);
        for _ in 0..500 {
            let stream: Vec<u8> = (0..rng.usize(..2000)).map(|_| rng.u8(..)).collect();
            assert_eq!(split(any_chunks(&mut rng, &stream)), split(vec![stream.into()]));
        }
    }
}
