//! One test for each check on each method, measure and preparation step, made from the registries so that no list goes stale.
//!
//! A test is named `method::ID::CHECK`, `measure::…` or `step::…`, so `cargo test pacmap` runs one method's.

/// The tests that run each check on each of some registry entries. A check is a function of one entry.
macro_rules! tests {
    ($entries:expr => $($check:ident),+ $(,)?) => {{
        let entries = Vec::from_iter($entries);
        assert!(!entries.is_empty(), "nothing is tested by {}", stringify!($($check),+));
        let checks = |info| [$(crate::test_of(info, stringify!($check), $check)),+];
        entries.into_iter().flat_map(checks).collect::<Vec<_>>()
    }};
}

mod measures;
mod methods;
mod new_rows;
mod outside_values;
mod paper_cases;
mod plain;
mod reference;
mod steps;
#[allow(dead_code, reason = "shared with the library's other tests")]
#[path = "../library/support.rs"]
mod support;

use dimloss::{MeasureInfo, MethodInfo, StepInfo};
use libtest_mimic::{Arguments, Trial};

trait RegistryEntry: Sync {
    /// The start of the names of this entry's tests.
    fn test_prefix(&self) -> String;
}

impl RegistryEntry for MethodInfo {
    fn test_prefix(&self) -> String {
        format!("method::{}", self.id)
    }
}

impl RegistryEntry for MeasureInfo {
    fn test_prefix(&self) -> String {
        format!("measure::{}", self.id)
    }
}

impl RegistryEntry for StepInfo {
    fn test_prefix(&self) -> String {
        format!("step::{}", self.id)
    }
}

fn test(name: String, check: impl FnOnce() + Send + 'static) -> Trial {
    Trial::test(name, || {
        check();
        Ok(())
    })
}

fn test_of<T: RegistryEntry>(info: &'static T, name: &str, check: fn(&'static T)) -> Trial {
    test(format!("{}::{name}", info.test_prefix()), move || check(info))
}

/// The methods whose ids are in a list that spaces separate.
fn methods_named(ids: &str) -> Vec<&'static MethodInfo> {
    ids.split(' ').map(|id| id.parse::<dimloss::MethodSpec>().unwrap().info()).collect()
}

fn main() -> std::process::ExitCode {
    let tests = [
        methods::all(),
        new_rows::all(),
        outside_values::all(),
        measures::all(),
        reference::all(),
        steps::all(),
    ]
    .into_iter();
    libtest_mimic::run(&Arguments::from_args(), tests.flatten().collect()).exit_code()
}
