//! The loss and its gradient, by the forward-backward algorithm.
//!
//! The states are the labels with a blank before, between and after them.

use nd4j_core::{Result, host};

use super::{Frames, IMPOSSIBLE, log_add};

impl Frames<'_> {
    /// Minus the log-probability of all paths that spell `labels`: infinity if there is none.
    pub fn loss(&self, labels: &[usize]) -> f64 {
        -sweep(self.iter(), &self.states(labels), |_| {})
    }

    /// Writes the loss's gradient with respect to the logits whose log-softmax the frames are. It is left as it is if
    /// no path spells `labels`.
    pub fn gradient(&self, labels: &[usize], gradient: &mut [f64]) -> Result {
        let states = self.states(labels);
        let mut forward =
            host::with_capacity(states.len().saturating_mul(self.log_probabilities.len() / self.classes))?;
        let total = sweep(self.iter(), &states, |arriving| forward.extend_from_slice(arriving));
        if total == IMPOSSIBLE {
            return Ok(());
        }
        let reversed: Vec<usize> = states.iter().rev().copied().collect();
        let mut steps = self.iter().zip(forward.chunks(states.len())).zip(gradient.chunks_mut(self.classes)).rev();
        sweep(self.iter().rev(), &reversed, |leaving| {
            let ((frame, arriving), gradient) = steps.next().expect("both sweeps see every frame");
            gradient.iter_mut().zip(frame).for_each(|(gradient, log_probability)| *gradient = log_probability.exp());
            for ((&class, before), after) in states.iter().zip(arriving).zip(leaving.iter().rev()) {
                gradient[class] -= (before + frame[class] + after - total).exp();
            }
        });
        Ok(())
    }

    fn states(&self, labels: &[usize]) -> Vec<usize> {
        labels.iter().flat_map(|&label| [self.blank, label]).chain([self.blank]).collect()
    }
}

/// The log-probability of passing through `states`. At each frame, `visit` sees that of arriving in each state,
/// without the frame's own.
fn sweep<'a>(frames: impl Iterator<Item = &'a [f64]>, states: &[usize], mut visit: impl FnMut(&[f64])) -> f64 {
    let mut paths = vec![IMPOSSIBLE; states.len()];
    paths[0] = 0.0;
    for frame in frames {
        for state in (1..states.len()).rev() {
            paths[state] = log_add(paths[state], paths[state - 1]);
            // The blank between two labels may be skipped unless they are the same.
            if state >= 2 && states[state] != states[state - 2] {
                paths[state] = log_add(paths[state], paths[state - 2]);
            }
        }
        visit(&paths);
        paths.iter_mut().zip(states).for_each(|(path, &class)| *path += frame[class]);
    }
    paths.iter().rev().take(2).copied().fold(IMPOSSIBLE, log_add)
}
