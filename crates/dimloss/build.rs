//! Fingerprints the build, so that a stored cell is never reused by one that may compute otherwise.

use std::path::Path;
use std::process::Command;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut hasher = blake3::Hasher::new();
    for entry in walkdir::WalkDir::new("src").sort_by_file_name() {
        let entry = entry?;
        if entry.file_type().is_file() {
            hasher.update(&std::fs::read(entry.path())?);
        }
    }
    println!("cargo::rerun-if-changed=src");

    // The lock file is the workspace's, or the one that a packaged crate carries.
    let manifest = std::env::var("CARGO_MANIFEST_DIR")?;
    let mut locks = Path::new(&manifest).ancestors().map(|folder| folder.join("Cargo.lock"));
    if let Some(lock) = locks.find(|lock| lock.is_file()) {
        hasher.update(&std::fs::read(&lock)?);
        println!("cargo::rerun-if-changed={}", lock.display());
    }

    hasher.update(&Command::new(std::env::var("RUSTC")?).arg("--version").output()?.stdout);
    println!("cargo::rustc-env=DIMLOSS_SOURCE={}", hasher.finalize().to_hex());
    Ok(())
}
