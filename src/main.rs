//! The `rownim` command.

fn main() -> std::process::ExitCode {
    rownim::cli::run(std::env::args_os()).into()
}
