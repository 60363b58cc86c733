fn main() -> std::process::ExitCode {
    dimloss_cli::restart_for_a_small_budget();
    dimloss_cli::run(std::env::args_os()).into()
}
