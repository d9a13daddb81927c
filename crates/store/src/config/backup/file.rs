//! A backup's file: `BEGINNING`, its layout's number, a header, sealed parts, an empty sealed part
//! and `BACKUP_END`. The header and each part have their length and a checksum before them.
//!
//! A part is bound to the header and its own number, so none can be changed, moved or left out.

use super::BackupError;
use crate::{
    config::columns::{Result, json, now},
    migrations::CURRENT_FORMAT,
};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use std::io::{self, Read};
use toolgate_model::random_text;
use toolgate_vault::{Keyring, MasterKey, Sealed, Slot};

const BEGINNING: &[u8] = b"Toolgate backup\n";
/// By this, a client without the master key can tell that a download is whole.
pub const BACKUP_END: &[u8] = b"\nEnd of Toolgate backup\n";
const LAYOUT: u32 = 1;

#[derive(Serialize, Deserialize)]
pub(super) struct Header {
    /// The database's.
    pub(super) format: i64,
    pub(super) taken_at: Timestamp,
    pub(super) id: String,
    /// Wrapped, in hex.
    keyring: String,
}

/// Each step returns the file's next bytes.
pub(super) struct Writer {
    keyring: Keyring,
    header: Vec<u8>,
    parts: u64,
}

impl Writer {
    pub(super) fn new(keyring: Keyring, format: i64, wrapped: &Sealed) -> Self {
        let (id, wrapped) = (random_text::<26>(), hex::encode(wrapped.as_bytes()));
        let header = json(&Header { format, taken_at: now(), id, keyring: wrapped }).into_bytes();
        Self { keyring, header, parts: 0 }
    }

    pub(super) fn beginning(&self) -> io::Result<Vec<u8>> {
        Ok([BEGINNING, &checked(LAYOUT), &framed(&self.header)?].concat())
    }

    pub(super) fn part(&mut self, plain: &[u8]) -> io::Result<Vec<u8>> {
        let sealed = self.keyring.seal_bytes(Slot::Backup(&self.header, self.parts), plain);
        self.parts += 1;
        framed(sealed.as_bytes())
    }

    pub(super) fn end(mut self) -> io::Result<Vec<u8>> {
        Ok([&self.part(&[])?, BACKUP_END].concat())
    }
}

/// By its first bytes alone.
pub fn is_backup(mut source: impl Read) -> io::Result<bool> {
    Ok(up_to(&mut source, BEGINNING.len())? == BEGINNING)
}

/// Damage to a number must not pass for a newer layout or a part of gigabytes.
fn checked(number: u32) -> Vec<u8> {
    [number.to_be_bytes(), (!number).to_be_bytes()].concat()
}

/// The checksum tells damage from a wrong key.
fn framed(bytes: &[u8]) -> io::Result<Vec<u8>> {
    let length = u32::try_from(bytes.len()).map_err(io::Error::other)?;
    Ok([&checked(length)[..], &crc32fast::hash(bytes).to_be_bytes(), bytes].concat())
}

pub(super) struct Reader<R> {
    source: R,
    pub(super) keyring: Keyring,
    pub(super) header: Header,
    raw_header: Vec<u8>,
    parts: u64,
}

impl<R: Read> Reader<R> {
    pub(super) fn begin(mut source: R, masters: &[MasterKey]) -> Result<Self> {
        if !is_backup(&mut source)? {
            return Err(BackupError::Foreign.into());
        }
        if read_checked(&mut source)? != LAYOUT {
            return Err(BackupError::Newer.into());
        }
        let raw_header = read_framed(&mut source)?;
        let header: Header =
            serde_json::from_slice(&raw_header).map_err(|_| BackupError::Damaged)?;
        if header.format > CURRENT_FORMAT {
            return Err(BackupError::Newer.into());
        }
        let wrapped = hex::decode(&header.keyring).map_err(|_| BackupError::Damaged)?;
        let wrapped = Sealed::from_stored(wrapped);
        let needs_key = || BackupError::NeedsKey(Keyring::master_id(&wrapped));
        let keyring = Keyring::unwrapped(&wrapped, masters).ok_or_else(needs_key)?;
        Ok(Self { source, keyring, header, raw_header, parts: 0 })
    }

    /// `None` once the file has proved whole.
    pub(super) fn part(&mut self) -> Result<Option<Vec<u8>>> {
        let sealed = Sealed::from_stored(read_framed(&mut self.source)?);
        let plain = self.keyring.open_backup(&self.raw_header, self.parts, &sealed);
        let plain = plain.ok_or(BackupError::Damaged)?;
        self.parts += 1;
        if !plain.is_empty() {
            return Ok(Some(plain));
        }
        match up_to(&mut self.source, BACKUP_END.len() + 1)? {
            end if end == BACKUP_END => Ok(None),
            end if BACKUP_END.starts_with(&end) => Err(BackupError::Cut.into()),
            _ => Err(BackupError::Damaged.into()),
        }
    }
}

fn up_to(source: &mut impl Read, length: usize) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    source.take(length as u64).read_to_end(&mut bytes)?;
    Ok(bytes)
}

fn read_number(source: &mut impl Read) -> Result<u32> {
    Ok(u32::from_be_bytes(up_to(source, 4)?.try_into().map_err(|_| BackupError::Cut)?))
}

fn read_checked(source: &mut impl Read) -> Result<u32> {
    let number = read_number(source)?;
    if read_number(source)? == !number { Ok(number) } else { Err(BackupError::Damaged.into()) }
}

fn read_framed(source: &mut impl Read) -> Result<Vec<u8>> {
    let (length, checksum) = (read_checked(source)? as usize, read_number(source)?);
    match up_to(source, length)? {
        bytes if bytes.len() < length => Err(BackupError::Cut.into()),
        bytes if crc32fast::hash(&bytes) != checksum => Err(BackupError::Damaged.into()),
        bytes => Ok(bytes),
    }
}
