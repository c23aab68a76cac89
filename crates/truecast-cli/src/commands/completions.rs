//! `truecast completions`: prints a shell completion script.

use clap::Args;
use clap_complete::Shell;

use crate::{Result, console};

/// Print a script that completes commands and options in your shell
#[derive(Args)]
#[command(after_help = "Example:\n  source <(truecast completions bash)")]
pub(crate) struct Completions {
    /// The shell to write it for
    shell: Shell,
}

impl Completions {
    pub(crate) fn run(self, mut definition: clap::Command) -> Result {
        // The generator panics if a write fails, so it writes to a buffer and not to standard output.
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut definition, "truecast", &mut script);
        console::print(&String::from_utf8(script)?)
    }
}
