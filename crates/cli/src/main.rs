fn main() -> std::process::ExitCode {
    dimloss_cli::run(std::env::args_os()).into()
}
