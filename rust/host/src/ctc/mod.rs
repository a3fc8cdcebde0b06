//! Connectionist temporal classification (Graves and others, 2006).
//!
//! A path picks a class at each frame, and spells the labels that remain when repeats are merged and blanks dropped.

mod beam;
mod loss;
#[cfg(test)]
mod tests;

pub use beam::Hypothesis;

const IMPOSSIBLE: f64 = f64::NEG_INFINITY;

/// One sequence of frames.
#[derive(Clone, Copy)]
pub struct Frames<'a> {
    /// The log-probability of each class, frame by frame.
    pub log_probabilities: &'a [f64],
    pub classes: usize,
    /// The class that stands for no label.
    pub blank: usize,
}

impl<'a> Frames<'a> {
    fn iter(&self) -> std::slice::ChunksExact<'a, f64> {
        self.log_probabilities.chunks_exact(self.classes)
    }
}

/// `log(exp(first) + exp(second))`.
fn log_add(first: f64, second: f64) -> f64 {
    let (high, low) = if first > second { (first, second) } else { (second, first) };
    if low == IMPOSSIBLE { high } else { high + (low - high).exp().ln_1p() }
}
