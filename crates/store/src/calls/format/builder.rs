//! Makes a block from rows, or from smaller blocks.

use super::hints::{HINTED, write_hints};
use super::labels::LabelsBuilder;
use super::numbers::write_numbers;
use super::{Block, Damaged, Label, Number, Row};

#[derive(Default)]
pub struct BlockBuilder {
    labels: [LabelsBuilder; Label::COUNT],
    numbers: [Vec<u64>; Number::COUNT],
}

impl BlockBuilder {
    pub fn rows(&self) -> usize {
        self.numbers[0].len()
    }

    pub fn push(&mut self, row: &Row<'_>) {
        for (column, value) in self.labels.iter_mut().zip(row.labels) {
            column.push(value.as_bytes());
        }
        for (column, value) in self.numbers.iter_mut().zip(row.numbers) {
            column.push(value);
        }
    }

    pub fn extend(&mut self, block: &Block) -> Result<(), Damaged> {
        let rows = block.read()?;
        for (column, labels) in self.labels.iter_mut().zip(&rows.labels) {
            column.extend(labels, block.rows)?;
        }
        for (column, numbers) in self.numbers.iter_mut().zip(rows.numbers) {
            column.extend((0..block.rows).map(|row| numbers.get(row)));
        }
        Ok(())
    }

    /// The earliest and the latest start of a call.
    pub fn time_range(&self) -> (i64, i64) {
        let times = self.numbers[Number::StartedUs as usize].iter().map(|&time| time as i64);
        (times.clone().min().unwrap_or(0), times.max().unwrap_or(0))
    }

    pub fn hints(&self) -> Vec<u8> {
        let values = |label: Label| self.labels[label as usize].values().map(move |it| (label, it));
        write_hints(&Vec::from_iter(HINTED.into_iter().flat_map(values)))
    }

    pub fn finish(&self) -> Block {
        let labels = self.labels.iter().map(LabelsBuilder::finish);
        let numbers = self.numbers.iter().map(|values| {
            let mut out = Vec::new();
            write_numbers(&mut out, values.iter().copied());
            out
        });
        let columns = (0..).zip(labels).chain((Number::FIRST_COLUMN as i64..).zip(numbers));
        Block { rows: self.rows(), columns: columns.collect() }
    }
}
