fn main() -> std::process::ExitCode {
    keep_freed_memory();
    clfreport::run()
}

/// Each model frees columns of just the size that the next one needs. By default glibc returns them to the kernel,
/// and faulting them back in takes a fifth of a large build.
fn keep_freed_memory() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: these only set the allocator's thresholds, and no other thread exists yet.
    unsafe {
        libc::mallopt(libc::M_MMAP_THRESHOLD, 32 << 20);
        libc::mallopt(libc::M_TRIM_THRESHOLD, 256 << 20);
    }
}
