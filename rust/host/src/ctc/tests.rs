//! The dynamic programs against a sum over every path.

use std::collections::HashMap;

use super::Frames;
use crate::draws::Draws;

const CLASSES: usize = 3;
const LENGTH: usize = 5;

fn logits() -> Vec<f64> {
    let mut draws = Draws::new(5);
    (0..LENGTH * CLASSES).map(|_| draws.next() * 3.0).collect()
}

fn log_softmax(logits: &[f64]) -> Vec<f64> {
    let normaliser = |frame: &[f64]| frame.iter().map(|logit| logit.exp()).sum::<f64>().ln();
    logits.chunks(CLASSES).flat_map(|frame| frame.iter().map(move |logit| logit - normaliser(frame))).collect()
}

/// The probability of each labelling.
fn enumerate_paths(log_probabilities: &[f64], blank: usize) -> HashMap<Vec<usize>, f64> {
    let mut sums = HashMap::new();
    for number in 0..CLASSES.pow(LENGTH as u32) {
        let mut path: Vec<usize> = (0..LENGTH).map(|frame| number / CLASSES.pow(frame as u32) % CLASSES).collect();
        let log_probability: f64 = (0..LENGTH).map(|frame| log_probabilities[frame * CLASSES + path[frame]]).sum();
        path.dedup();
        path.retain(|&class| class != blank);
        *sums.entry(path).or_default() += log_probability.exp();
    }
    sums
}

#[test]
fn the_loss_sums_every_path() {
    let log_probabilities = log_softmax(&logits());
    for blank in 0..CLASSES {
        let frames = Frames { log_probabilities: &log_probabilities, classes: CLASSES, blank };
        for (labels, probability) in enumerate_paths(&log_probabilities, blank) {
            assert!((frames.loss(&labels) + probability.ln()).abs() < 1e-12, "{labels:?}");
        }
        assert_eq!(frames.loss(&[(blank + 1) % CLASSES; 4]), f64::INFINITY);
    }
}

#[test]
fn the_gradient_agrees_with_finite_differences() {
    for labels in [vec![], vec![1], vec![2, 2], vec![1, 2, 1]] {
        let mut gradient = vec![0.0; LENGTH * CLASSES];
        Frames { log_probabilities: &log_softmax(&logits()), classes: CLASSES, blank: 0 }
            .gradient(&labels, &mut gradient)
            .unwrap();
        for (index, actual) in gradient.iter().enumerate() {
            let loss_after = |step: f64| {
                let mut moved = logits();
                moved[index] += step;
                -enumerate_paths(&log_softmax(&moved), 0)[&labels].ln()
            };
            assert!((actual - (loss_after(1e-5) - loss_after(-1e-5)) / 2e-5).abs() < 1e-8, "{labels:?} at {index}");
        }
    }
}

#[test]
fn a_wide_beam_ranks_every_labelling_and_a_narrow_one_never_overstates() {
    let log_probabilities = log_softmax(&logits());
    let frames = Frames { log_probabilities: &log_probabilities, classes: CLASSES, blank: 1 };
    let exact = enumerate_paths(&log_probabilities, 1);
    let found: Vec<_> = frames.beam_search(1000).unwrap().collect();
    assert_eq!(found.len(), exact.len());
    assert!(found.is_sorted_by(|first, second| first.log_probability >= second.log_probability));
    assert!(found.iter().all(|each| (each.log_probability - exact[&each.labels].ln()).abs() < 1e-12));

    assert_eq!(frames.beam_search(2).unwrap().count(), 2);
    assert!(frames.beam_search(2).unwrap().all(|each| each.log_probability <= exact[&each.labels].ln() + 1e-12));
}
