//! The library through its public interface. `../registry/` has the tests of every method and measure.

mod advice;
mod audit;
mod axes;
mod dissimilarities;
mod effort;
mod hard_cases;
mod interface;
mod known_for;
mod large;
mod meaning;
mod measures;
mod new_rows;
mod optimising;
mod planted;
mod preparation;
mod ranks;
mod sampling;
mod signal;
mod study;
#[allow(dead_code, reason = "shared with the registry's tests")]
mod support;
mod ties;
mod unlabelled;
