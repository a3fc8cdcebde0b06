//! Greedy non-maximum suppression.

/// Takes the `eligible` candidates from the highest score down, the first among equals first, until it has `limit`.
/// It passes over each for which `suppressed(candidate, taken)` holds with one that it has taken.
pub fn select(
    scores: &[f64],
    limit: usize,
    eligible: impl Fn(f64) -> bool,
    suppressed: impl Fn(usize, usize) -> bool,
) -> Vec<usize> {
    let mut candidates: Vec<usize> = (0..scores.len()).filter(|&candidate| eligible(scores[candidate])).collect();
    candidates.sort_by(|&first, &second| scores[second].total_cmp(&scores[first]));
    let mut taken = Vec::new();
    for candidate in candidates {
        if taken.len() == limit {
            break;
        }
        // Boxes that overlap tend to score alike, so the latest are the likeliest to suppress this one.
        if !taken.iter().rev().any(|&earlier| suppressed(candidate, earlier)) {
            taken.push(candidate);
        }
    }
    taken
}

/// The area that two boxes share over the area that they cover, or 0 if they share none.
///
/// A box is two opposite corners, `[y1, x1, y2, x2]`.
pub fn intersection_over_union(first: &[f64; 4], second: &[f64; 4]) -> f64 {
    let extent =
        |corners: &[f64; 4], axis: usize| (corners[axis].min(corners[axis + 2]), corners[axis].max(corners[axis + 2]));
    let shared = |axis| {
        let ((first_low, first_high), (second_low, second_high)) = (extent(first, axis), extent(second, axis));
        (first_high.min(second_high) - first_low.max(second_low)).max(0.0)
    };
    let area = |corners: &[f64; 4]| ((corners[2] - corners[0]) * (corners[3] - corners[1])).abs();
    let intersection = shared(0) * shared(1);
    if intersection > 0.0 { intersection / (area(first) + area(second) - intersection) } else { 0.0 }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::draws::Draws;

    fn boxes_on_a_grid(draws: &mut Draws, count: usize) -> Vec<[f64; 4]> {
        (0..count).map(|_| std::array::from_fn(|_| (draws.next() * 8.0).floor())).collect()
    }

    #[test]
    fn the_overlap_is_a_ratio_of_counted_cells() {
        let between = |ends: [f64; 2], cell: f64| (ends[0] < cell + 0.5) != (ends[1] < cell + 0.5);
        let covers = |b: &[f64; 4], cell: u8| {
            between([b[0], b[2]], (cell / 8).into()) && between([b[1], b[3]], (cell % 8).into())
        };
        for pair in boxes_on_a_grid(&mut Draws::new(1), 400).chunks(2) {
            let both = (0..64).filter(|&cell| covers(&pair[0], cell) && covers(&pair[1], cell)).count();
            let either = (0..64).filter(|&cell| covers(&pair[0], cell) || covers(&pair[1], cell)).count();
            assert_eq!(intersection_over_union(&pair[0], &pair[1]), both as f64 / either.max(1) as f64);
        }
    }

    /// The answer is the one subset that holds a box exactly when it holds no better box that overlaps it.
    #[test]
    fn the_selection_is_the_only_consistent_subset() {
        let mut draws = Draws::new(2);
        for _ in 0..20 {
            let boxes = boxes_on_a_grid(&mut draws, 8);
            let scores: Vec<f64> = (0..8).map(|_| draws.next()).collect();
            let overlap = |first: usize, second: usize| intersection_over_union(&boxes[first], &boxes[second]) > 0.1;
            let consistent = |subset: &u32| {
                let holds = |index: usize| (subset >> index) & 1 == 1;
                let beaten = |i: usize| (0..8).any(|j| holds(j) && scores[j] > scores[i] && overlap(i, j));
                (0..8).all(|index| holds(index) == (scores[index] > 0.2 && !beaten(index)))
            };
            let taken = select(&scores, 8, |score| score > 0.2, overlap);
            assert_eq!((0..256).filter(consistent).collect::<Vec<u32>>(), [taken.iter().map(|index| 1 << index).sum()]);
            assert!(taken.is_sorted_by(|&first, &second| scores[first] >= scores[second]));
            assert_eq!(select(&scores, 2, |score| score > 0.2, overlap), taken[..taken.len().min(2)]);
        }
    }
}
