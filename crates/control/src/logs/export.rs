//! Streams a log as a file, a page at a time, or a backup.

use super::format::{self, Record};
use crate::error::Result;
use crate::slots::Slot;
use axum::{
    body::Body,
    response::{IntoResponse, Response},
};
use futures_util::{Stream, StreamExt, TryStreamExt, stream};
use http::header;
use std::{io, mem, time::Duration};
use tokio::sync::mpsc;
use toolgate_model::api::ExportFormat;
use toolgate_store::Store;

/// A client that takes no page for this long loses its export.
const STALL_LIMIT: Duration = Duration::from_secs(60);
/// The end of the last record so far waits for the next page. So a file that is cut short ends
/// inside a record, even behind a proxy that hides how the connection ended.
const HELD_BACK: usize = 3;

enum Piece {
    More(Vec<u8>),
    End,
}

pub(crate) struct Export {
    file_name: String,
    media_type: &'static str,
    pieces: mpsc::Receiver<Piece>,
}

impl Export {
    /// Reads the first page, so that a failure to begin is an ordinary error.
    pub(super) async fn start<T: Record>(
        slot: Slot,
        format: ExportFormat,
        pages: impl Stream<Item = Result<Vec<T>>> + Send + 'static,
    ) -> Result<Self> {
        let mut pages = pages.fuse().boxed();
        let mut bytes = format::heading::<T>(format);
        format::append(&mut bytes, format, pages.try_next().await?.unwrap_or_default());
        let (sender, pieces) = mpsc::channel(1);
        tokio::spawn(async move {
            let send = async |piece| sender.send_timeout(piece, STALL_LIMIT).await.ok();
            loop {
                let held = bytes.split_off(bytes.len().saturating_sub(HELD_BACK));
                send(Piece::More(mem::replace(&mut bytes, held))).await?;
                match pages.next().await {
                    Some(Ok(page)) => format::append(&mut bytes, format, page),
                    Some(Err(error)) => {
                        tracing::warn!("an export was broken off. {}", error.message);
                        return None;
                    }
                    None => break,
                }
            }
            drop(slot);
            send(Piece::More(bytes)).await?;
            send(Piece::End).await
        });
        let (media_type, extension) = match format {
            ExportFormat::Jsonl => ("application/x-ndjson", "jsonl"),
            ExportFormat::Csv => ("text/csv; charset=utf-8", "csv"),
        };
        Ok(Self { file_name: format!("{}.{extension}", T::FILE_NAME), media_type, pieces })
    }

    /// On a thread of its own, since it keeps a core busy.
    pub(super) fn of_backup(slot: Slot, store: Store) -> io::Result<Self> {
        let (sender, pieces) = mpsc::channel(1);
        let copy = async move || {
            let send = async |piece| {
                let sent = sender.send_timeout(piece, STALL_LIMIT).await;
                sent.map_err(|_| io::Error::other("the client stopped reading"))
            };
            let copied = tokio::select! {
                copied = store.back_up(async |bytes| send(Piece::More(bytes)).await) => copied,
                () = sender.closed() => return,
            };
            drop(slot);
            match copied {
                Ok(()) => drop(send(Piece::End).await),
                Err(error) => tracing::warn!("a backup was broken off: {error}"),
            }
        };
        std::thread::Builder::new().name("backup".into()).spawn(move || {
            match tokio::runtime::Builder::new_current_thread().enable_all().build() {
                Ok(runtime) => runtime.block_on(copy()),
                Err(error) => tracing::warn!("a backup could not begin: {error}"),
            }
        })?;
        let (file_name, media_type) = ("toolgate.backup".into(), "application/octet-stream");
        Ok(Self { file_name, media_type, pieces })
    }
}

impl IntoResponse for Export {
    fn into_response(self) -> Response {
        let Self { file_name, media_type, mut pieces } = self;
        // An error closes the connection without the last chunk, which clients report.
        let body = stream::poll_fn(move |context| {
            pieces.poll_recv(context).map(|piece| match piece {
                Some(Piece::More(bytes)) => Some(Ok(bytes)),
                Some(Piece::End) => None,
                None => Some(Err(io::Error::other("the export was broken off"))),
            })
        });
        let attachment = format!("attachment; filename=\"{file_name}\"");
        let headers = [
            (header::CONTENT_TYPE, media_type),
            (header::CONTENT_DISPOSITION, attachment.as_str()),
            (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        ];
        (headers, Body::from_stream(body)).into_response()
    }
}
