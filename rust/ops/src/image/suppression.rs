//! Non-maximum suppression: the indices of at most `limit` boxes, best first, of which none overlaps a better one.

use nd4j_host::suppression::{intersection_over_union, select};

use crate::prelude::*;

pub(super) const OPS: &[Op] = &[
    op(
        "non_max_suppression",
        "boxes, scores, limit?, overlap_threshold?, score_threshold?; i: limit?; \
         t: overlap_threshold?, score_threshold? -> indices",
        |call| of_boxes(call, Ties::Survive),
    ),
    op(
        "non_max_suppression_v3",
        "boxes, scores, limit?, overlap_threshold?, score_threshold?; i: limit?; \
         t: overlap_threshold?, score_threshold? -> indices",
        |call| of_boxes(call, Ties::Drop),
    ),
    op(
        "non_max_suppression_overlaps",
        "overlaps, scores, limit?, overlap_threshold?, score_threshold?; i: limit?; \
         t: overlap_threshold?, score_threshold? -> indices",
        of_overlaps,
    ),
];

/// What becomes of a box whose score or overlap equals the threshold.
#[derive(Clone, Copy, PartialEq)]
enum Ties {
    Survive,
    Drop,
}

/// Each box is `[y1, x1, y2, x2]`, and the overlap is the intersection over the union.
fn of_boxes(call: &Call, ties: Ties) -> Result<Planned> {
    let (boxes, scores) = (call.numeric_input(0, "boxes")?, scores(call)?);
    if !(boxes.is_empty() && scores.is_empty()) {
        boxes.expect_shape("boxes", &[scores.len(), 4])?;
    }
    let threshold = overlap_threshold(call)?;
    ensure!((0.0..=1.0).contains(&threshold), "overlap_threshold must be between 0 and 1, but is {threshold}");
    let corners: Vec<f64> = boxes.to_vec()?;
    let (boxes, _) = corners.as_chunks();
    plan_selection(call, &scores, ties, |first, second| intersection_over_union(&boxes[first], &boxes[second]))
}

/// `overlaps[candidate, taken]` is given for each pair of boxes.
fn of_overlaps(call: &Call) -> Result<Planned> {
    let scores = scores(call)?;
    let count = scores.len();
    let overlaps: Vec<f32> = call.float_input(0, "overlaps")?.expect_shape("overlaps", &[count, count])?.to_vec()?;
    plan_selection(call, &scores, Ties::Drop, |candidate, taken| overlaps[candidate * count + taken].into())
}

fn plan_selection(call: &Call, scores: &[f64], ties: Ties, overlap: impl Fn(usize, usize) -> f64) -> Result<Planned> {
    let limit = length(call.input_or_int(2, 0, "limit")?, "limit")?;
    let (most_overlap, least_score) =
        (overlap_threshold(call)?, threshold(call, 1, "score_threshold", f64::NEG_INFINITY)?);
    // In FLOAT, a score of 0.3f equals a threshold of 0.3.
    let below =
        |low: f64, high: f64| (low as f32) < high as f32 || (ties == Ties::Survive && low as f32 == high as f32);
    let suppressed = |candidate, taken| !below(overlap(candidate, taken), most_overlap);
    let taken = select(scores, limit, |score| below(least_score, score), suppressed);
    call.plan(Spec::new(DType::I32, &[taken.len()]), |indices| {
        indices.write(&taken.iter().map(|&index| index as i64).collect::<Vec<_>>())
    })
}

fn scores(call: &Call) -> Result<Vec<f64>> {
    let scores = call.numeric_input(1, "scores")?;
    scores.dims::<1>("scores")?;
    scores.to_vec()
}

fn overlap_threshold(call: &Call) -> Result<f64> {
    threshold(call, 0, "overlap_threshold", 0.5)
}

/// The first or second threshold, from the inputs or else the real arguments.
fn threshold(call: &Call, which: usize, name: &str, default: f64) -> Result<f64> {
    call.scalar_input_or(3 + which, name, call.real_or(which, default))
}
