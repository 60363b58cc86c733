//! Tells whether two names lead to one file.

use crate::source::Source;
use std::fs::{File, Metadata};
use std::path::{Path, PathBuf};

/// Systems give up on a chain of symbolic links at about this length.
const MAX_LINKS: usize = 40;

/// What all the names of one file have in common.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum FileId {
    Inode {
        device: u64,
        inode: u64,
    },
    /// The resolved path of a file that does not exist yet, or of any file on a system without inodes.
    Path(PathBuf),
}

impl FileId {
    pub fn of(path: &Path) -> Self {
        path.metadata().ok().as_ref().and_then(Self::inode).unwrap_or_else(|| Self::Path(resolved(path)))
    }

    /// The file that is read, where `-` stands for standard input. A pipe or a terminal has nothing to
    /// lose, and gives `None`.
    pub fn of_input(path: &Path) -> Option<Self> {
        if path == "-" { Standard::Input.regular_file() } else { path.is_file().then(|| Self::of(path)) }
    }

    /// The file to which standard output is redirected.
    pub fn of_standard_output() -> Option<Self> {
        Standard::Output.regular_file()
    }

    #[cfg(unix)]
    pub(super) fn inode(metadata: &Metadata) -> Option<Self> {
        use std::os::unix::fs::MetadataExt;
        Some(Self::Inode { device: metadata.dev(), inode: metadata.ino() })
    }

    #[cfg(not(unix))]
    pub(super) fn inode(_: &Metadata) -> Option<Self> {
        None
    }
}

/// A standard stream of this process.
#[derive(Clone, Copy)]
pub(super) enum Standard {
    Input,
    Output,
    Error,
}

impl Standard {
    /// A second handle on the stream, which shares its position.
    #[cfg(unix)]
    pub fn duplicate(self) -> Option<File> {
        use std::os::fd::AsFd;
        let duplicate = match self {
            Self::Input => std::io::stdin().as_fd().try_clone_to_owned(),
            Self::Output => std::io::stdout().as_fd().try_clone_to_owned(),
            Self::Error => std::io::stderr().as_fd().try_clone_to_owned(),
        };
        duplicate.ok().map(File::from)
    }

    #[cfg(not(unix))]
    pub fn duplicate(self) -> Option<File> {
        None
    }

    fn regular_file(self) -> Option<FileId> {
        FileId::inode(&self.duplicate()?.metadata().ok().filter(Metadata::is_file)?)
    }
}

/// The files that reading `source` may open, with `-` for standard input.
pub fn files_of(source: &Source) -> Vec<PathBuf> {
    let path = source.path();
    let is_named = |path: &Path, words: &[&str]| {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        words.iter().any(|word| name.contains(word))
    };
    // The counts of 10x Genomics are a matrix with two lists beside it.
    let counts = if path.is_dir() { Some(path) } else { is_named(path, &[".mtx"]).then(|| folder_of(path)) };
    let entries = counts.and_then(|folder| folder.read_dir().ok()).into_iter().flatten().flatten();
    let beside = entries.map(|entry| entry.path()).filter(|path| is_named(path, &[".mtx", ".tsv"]));
    std::iter::once(path.into()).chain(beside).collect()
}

pub(super) fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// `path`, and then each name that its symbolic links lead through.
fn links(path: &Path) -> impl Iterator<Item = PathBuf> {
    let next = |link: &PathBuf| Some(folder_of(link).join(link.read_link().ok()?));
    std::iter::successors(Some(path.to_owned()), next).take(MAX_LINKS)
}

/// The absolute path without symbolic links. The file need not exist.
pub(super) fn resolved(path: &Path) -> PathBuf {
    let last = links(path).last().unwrap_or_default();
    match (folder_of(&last).canonicalize(), last.file_name()) {
        (Ok(folder), Some(name)) => folder.join(name),
        _ => last,
    }
}

/// Whether `path` names a file that is already open, as `/dev/fd/3` does.
pub(super) fn is_descriptor(path: &Path) -> bool {
    let mut folders = links(path).filter_map(|link| folder_of(&link).canonicalize().ok());
    folders
        .any(|folder| folder == Path::new("/dev/fd") || folder.starts_with("/proc") && folder.ends_with("fd"))
}
