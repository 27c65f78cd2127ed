fn main() -> std::process::ExitCode {
    clfreport::run()
}
