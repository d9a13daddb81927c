//! Integers as fixed-width distances from the smallest, so that any row is read in one step.

use super::bytes::{Damaged, Reader, write_varint};

const VERSION: u8 = 1;

pub fn write_numbers(out: &mut Vec<u8>, values: impl ExactSizeIterator<Item = u64> + Clone) {
    let base = values.clone().min().unwrap_or(0);
    let span = values.clone().max().unwrap_or(0) - base;
    let width = (u64::BITS - span.leading_zeros()).div_ceil(8) as usize;
    out.extend_from_slice(&[VERSION, width as u8]);
    write_varint(out, base);
    if width == 0 {
        return;
    }
    // Writing all eight bytes each time and overlapping them beats a copy of variable length.
    let (start, length) = (out.len(), values.len() * width);
    out.resize(start + length + 8, 0);
    for (row, value) in values.enumerate() {
        out[start + row * width..][..8].copy_from_slice(&(value - base).to_le_bytes());
    }
    out.truncate(start + length);
}

/// The default is a column of zeros.
#[derive(Clone, Copy, Default)]
pub struct Numbers<'a> {
    base: u64,
    width: usize,
    distances: &'a [u8],
}

impl<'a> Numbers<'a> {
    pub fn read(bytes: &'a [u8], rows: usize) -> Result<Self, Damaged> {
        let mut reader = Reader(bytes);
        reader.version(VERSION)?;
        let (width, base) = (usize::from(reader.byte()?), reader.varint()?);
        let is_whole = width <= 8 && rows.checked_mul(width) == Some(reader.0.len());
        is_whole.then_some(Self { base, width, distances: reader.0 }).ok_or(Damaged)
    }

    /// `row` is less than the number of rows that the column was read with.
    #[inline]
    pub fn get(&self, row: usize) -> u64 {
        let bytes = &self.distances[row * self.width..][..self.width];
        let distance = match *bytes {
            [low] => low.into(),
            [low, high] => u16::from_le_bytes([low, high]).into(),
            [a, b, c] => u32::from_le_bytes([a, b, c, 0]).into(),
            [a, b, c, d] => u32::from_le_bytes([a, b, c, d]).into(),
            _ => bytes.iter().rev().fold(0, |value, byte| value << 8 | u64::from(*byte)),
        };
        self.base.wrapping_add(distance)
    }
}
