//! Fingerprints the source, so that a stored cell is never reused by a build that computes otherwise.

fn main() -> std::io::Result<()> {
    let mut hasher = blake3::Hasher::new();
    for entry in walkdir::WalkDir::new("src").sort_by_file_name() {
        let entry = entry?;
        if entry.file_type().is_file() {
            hasher.update(&std::fs::read(entry.path())?);
        }
    }
    println!("cargo::rerun-if-changed=src");
    println!("cargo::rustc-env=DIMLOSS_SOURCE={}", hasher.finalize().to_hex());
    Ok(())
}
