//! The library through its public interface. One binary, so that it is linked once.

mod hard_cases;
mod interface;
mod known_for;
mod large;
mod measure_battery;
mod method_battery;
mod new_rows;
mod optimising;
mod peers;
mod ranks;
mod reference;
mod sampling;
mod study;
mod support;
