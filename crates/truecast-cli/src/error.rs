//! How a command fails, and the exit status that it then has.

/// Every error is caused by the arguments or the files, and is printed as one line.
pub(crate) type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;

/// The exit status for bad input, which is also the one that clap uses for bad usage.
pub(crate) const BAD_INPUT: u8 = 2;

/// Ends a run whose `--check` failed. The command has already printed the details.
#[derive(Debug)]
pub(crate) struct CheckFailed;

impl std::fmt::Display for CheckFailed {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("the check failed")
    }
}

impl std::error::Error for CheckFailed {}
