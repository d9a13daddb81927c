//! The commands, through the real binary.

mod agents;
mod calls;
mod completions;
mod configs;
mod conventions;
mod doctor;
mod import;
pub mod login;
mod people;
mod servers;
mod templates;

use crate::world::{CliOutput, World};

/// Runs a command whose arguments hold no spaces.
pub async fn typed(world: &World, line: &str) -> CliOutput {
    world.cli(&line.split(' ').collect::<Vec<_>>()).await
}

#[track_caller]
fn assert_mentions(text: &str, expected: &[&str]) {
    for part in expected {
        assert!(text.contains(part), "no {part:?} in:\n{text}");
    }
}
