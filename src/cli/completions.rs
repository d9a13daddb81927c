//! `toolgate completions`

use super::output;
use anyhow::Result;
use clap::{Args, Command};
use clap_complete::Shell;

#[derive(Args)]
pub struct Options {
    shell: Shell,
}

pub fn run(options: &Options, all: &Command) -> Result<()> {
    // The generators would offer hidden commands too.
    let offered = all.get_subcommands().filter(|command| !command.is_hide_set()).cloned();
    let mut root = Command::new("toolgate").version(env!("CARGO_PKG_VERSION")).subcommands(offered);
    let mut script = Vec::new();
    clap_complete::generate(options.shell, &mut root, "toolgate", &mut script);
    output::bytes(&script)
}
