//! The `sessnote` program. It passes its arguments to the library and exits with the code returned.

fn main() -> std::process::ExitCode {
    sessnote::run(std::env::args_os())
}
