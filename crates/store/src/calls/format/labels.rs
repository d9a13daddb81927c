//! Text as a dictionary of values with their counts, then each row's position in it.

use super::bytes::{Damaged, Reader, write_varint};
use super::numbers::{Numbers, write_numbers};
use foldhash::HashMap;
use std::sync::Arc;

const VERSION: u8 = 1;

#[derive(Default)]
pub struct LabelsBuilder {
    values: Vec<Arc<[u8]>>,
    positions: HashMap<Arc<[u8]>, u32>,
    codes: Vec<u32>,
}

impl LabelsBuilder {
    #[inline]
    pub fn push(&mut self, value: &[u8]) {
        let code = match self.codes.last() {
            Some(&previous) if *self.values[previous as usize] == *value => previous,
            _ => self.code_of(value),
        };
        self.codes.push(code);
    }

    pub fn extend(&mut self, labels: &Labels<'_>, rows: usize) -> Result<(), Damaged> {
        let codes: Vec<u32> = labels.values.iter().map(|(value, _)| self.code_of(value)).collect();
        for row in 0..rows {
            self.codes.push(*codes.get(labels.codes.get(row) as usize).ok_or(Damaged)?);
        }
        Ok(())
    }

    fn code_of(&mut self, value: &[u8]) -> u32 {
        if let Some(&code) = self.positions.get(value) {
            return code;
        }
        let (value, code) = (Arc::<[u8]>::from(value), self.values.len() as u32);
        self.positions.insert(value.clone(), code);
        self.values.push(value);
        code
    }

    pub fn values(&self) -> impl Iterator<Item = &[u8]> {
        self.values.iter().map(|value| &**value)
    }

    pub fn finish(&self) -> Vec<u8> {
        let mut counts = vec![0; self.values.len()];
        for &code in &self.codes {
            counts[code as usize] += 1;
        }
        let mut out = vec![VERSION];
        write_varint(&mut out, self.values.len() as u64);
        for (value, count) in self.values.iter().zip(counts) {
            write_varint(&mut out, count);
            write_varint(&mut out, value.len() as u64);
            out.extend_from_slice(value);
        }
        write_numbers(&mut out, self.codes.iter().map(|&code| u64::from(code)));
        out
    }
}

#[derive(Default)]
pub struct Labels<'a> {
    /// Each value, and how many rows have it.
    values: Vec<(&'a [u8], usize)>,
    codes: Numbers<'a>,
}

impl<'a> Labels<'a> {
    pub fn all_empty(rows: usize) -> Self {
        Self { values: vec![(b"", rows)], codes: Numbers::default() }
    }

    pub fn read(bytes: &'a [u8], rows: usize) -> Result<Self, Damaged> {
        let mut reader = Reader(bytes);
        reader.version(VERSION)?;
        let distinct = reader.length()?;
        let mut values = Vec::with_capacity(distinct.min(rows));
        for _ in 0..distinct {
            let (count, length) = (reader.length()?, reader.length()?);
            values.push((reader.take(length)?, count));
        }
        Ok(Self { values, codes: Numbers::read(reader.0, rows)? })
    }

    pub fn get(&self, row: usize) -> Result<&'a str, Damaged> {
        self.value(self.code(row))
    }

    /// The position of a row's value in the dictionary.
    #[inline]
    pub fn code(&self, row: usize) -> usize {
        self.codes.get(row) as usize
    }

    pub fn value(&self, code: usize) -> Result<&'a str, Damaged> {
        let (value, _) = self.values.get(code).ok_or(Damaged)?;
        str::from_utf8(value).map_err(|_| Damaged)
    }

    pub fn distinct(&self) -> usize {
        self.values.len()
    }

    /// Converts each distinct value once, for looking rows up by their codes.
    pub fn table<T>(&self, mut convert: impl FnMut(&'a str) -> T) -> Result<Vec<T>, Damaged> {
        (0..self.values.len()).map(|code| self.value(code).map(&mut convert)).collect()
    }

    /// How many rows have `wanted`, and a test for them. `None` if there are none.
    pub fn find(&self, wanted: &str) -> Option<(usize, impl Fn(usize) -> bool + use<'a>)> {
        let code = self.values.iter().position(|(value, _)| *value == wanted.as_bytes())?;
        let codes = self.codes;
        Some((self.values[code].1, move |row| codes.get(row) == code as u64))
    }
}
