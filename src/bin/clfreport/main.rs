#[cfg(all(target_os = "linux", target_env = "gnu"))]
mod memory;

fn main() -> std::process::ExitCode {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    memory::keep_freed_memory();
    clfreport::run()
}
