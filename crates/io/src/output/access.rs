//! Gives a new file the owner and the permissions of the file that it replaces.

use std::fs::{File, Metadata};
use std::io::Result;
use std::path::Path;

/// Creates an empty file that nobody can open who could not open `old`. Without `old`, the umask decides.
pub(super) fn create_like(path: &Path, old: &Path) -> Result<File> {
    let Ok(metadata) = old.metadata() else { return File::create_new(path) };
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    let file = options.write(true).create_new(true).open(path)?;
    copy_access(&file, old, &metadata);
    Ok(file)
}

/// What a file system or the user's rights do not allow is left narrower than it was, never wider.
#[cfg(unix)]
fn copy_access(file: &File, old: &Path, metadata: &Metadata) {
    use std::os::unix::fs::{MetadataExt, PermissionsExt, fchown};
    const OWNER_AND_OTHERS: u32 = 0o707;
    const EVERYONE: u32 = 0o777;
    // Only root may give a file away.
    let _ = fchown(file, Some(metadata.uid()), None);
    let has_group = fchown(file, None, Some(metadata.gid())).is_ok()
        || file.metadata().is_ok_and(|new| new.gid() == metadata.gid());
    let kept = if has_group && copy_access_list(file, old) { EVERYONE } else { OWNER_AND_OTHERS };
    let _ = file.set_permissions(PermissionsExt::from_mode(metadata.mode() & kept));
}

#[cfg(not(unix))]
fn copy_access(_: &File, _: &Path, _: &Metadata) {}

/// Returns whether it succeeded. With an access control list, the group's bits of the mode are only the
/// list's upper limit, so they alone would open the file to its whole group.
#[cfg(target_os = "linux")]
fn copy_access_list(file: &File, old: &Path) -> bool {
    use rustix::fs::{XattrFlags, fremovexattr, fsetxattr, getxattr};
    const LIST: &str = "system.posix_acl_access";
    const LONGEST_ATTRIBUTE: usize = 1 << 16;
    let mut list = vec![0; LONGEST_ATTRIBUTE];
    if let Ok(length) = getxattr(old, LIST, &mut list[..]) {
        return fsetxattr(file, LIST, &list[..length], XattrFlags::empty()).is_ok();
    }
    // The new file may have inherited a list from its folder.
    let _ = fremovexattr(file, LIST);
    true
}

#[cfg(all(unix, not(target_os = "linux")))]
fn copy_access_list(_: &File, _: &Path) -> bool {
    true
}
