//! Lets an interrupt end the command at once, except that files which are being written are finished first.

use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
use signal_hook::iterator::Signals;
use signal_hook::low_level::emulate_default_handler;
use std::ffi::c_int;

/// Starts a thread that waits for the signals.
pub(crate) fn watch() {
    let heeded = [SIGHUP, SIGINT, SIGTERM].into_iter().filter(|&signal| !is_ignored(signal));
    let Ok(mut signals) = Signals::new(heeded) else { return };
    std::thread::spawn(move || {
        for signal in &mut signals {
            // Dying of the signal, unlike exiting, tells a shell to leave its loop.
            let _ = dimloss_io::between_batches(|| emulate_default_handler(signal));
        }
    });
}

/// Whether the caller has asked for a signal to be ignored, as `nohup` does for a hang-up. Only Linux tells
/// this to safe code, so elsewhere a hang-up is left as it is.
fn is_ignored(signal: c_int) -> bool {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let mask =
        status.lines().find_map(|line| u128::from_str_radix(line.strip_prefix("SigIgn:")?.trim(), 16).ok());
    mask.map_or(signal == SIGHUP, |mask| mask >> (signal - 1) & 1 == 1)
}
