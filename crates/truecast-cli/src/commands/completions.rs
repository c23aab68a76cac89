//! `truecast completions`.

use clap::{Args, CommandFactory};
use clap_complete::Shell;

use crate::{Cli, Result, console};

/// Print a script that completes commands and options in your shell
#[derive(Args)]
#[command(after_help = "Example:\n  source <(truecast completions bash)")]
pub(crate) struct Completions {
    /// The shell to write it for
    shell: Shell,
}

impl Completions {
    pub(crate) fn run(self) -> Result {
        // The generator panics if a write fails, so it gets a buffer.
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Cli::command(), "truecast", &mut script);
        console::print(&String::from_utf8(script)?)
    }
}
