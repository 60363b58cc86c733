//! How work is done, as opposed to what is computed: seed, threads, memory and cancellation.

pub(crate) mod cores;
pub(crate) mod executor;
pub(crate) mod memory;
pub(crate) mod memory_gate;
pub(crate) mod random;
pub(crate) mod run;
pub(crate) mod stop;
