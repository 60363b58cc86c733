//! Random numbers. Each use has a stream of its own, so that one's draws never move another's.

use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

/// What a run's random numbers are for.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Stream {
    /// Samples of rows or pairs, which all maps and repeats share.
    Sample,
    /// A method's own choices, which differ between repeats.
    Fit,
    /// A method's further starts, which differ between repeats.
    Restarts,
    /// The search for a method's parameters.
    Tuning,
    /// Which rows are held out.
    Holdout,
    /// Which rows and pairs a report draws.
    Diagnosis,
    /// The noise that an audit maps.
    Audit,
    /// The cells of a table's Gaussian twin.
    Twin,
    /// The maps of noise that give a chance level.
    Chance,
}

impl Stream {
    /// ChaCha's number for the stream. Changing one would change published results.
    pub(super) fn number(self, repeat: usize) -> u64 {
        match self {
            Self::Sample => 0,
            Self::Fit => repeat as u64 + 1,
            Self::Restarts => (1 << 48) + repeat as u64,
            Self::Audit => u64::MAX - 8,
            Self::Twin => u64::MAX - 20,
            Self::Chance => u64::MAX - 30,
            Self::Tuning => u64::MAX - 1,
            Self::Holdout | Self::Diagnosis => u64::MAX,
        }
    }
}

/// A generator that does not depend on the run: for a fixed start, or for one task of a parallel loop.
pub(crate) fn seeded_rng(seed: u64, stream: u64) -> ChaCha8Rng {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    rng.set_stream(stream);
    rng
}
