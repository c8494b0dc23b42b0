//! Arguments in, exit code out.

fn main() -> std::process::ExitCode {
    sessnote::run(std::env::args_os())
}
