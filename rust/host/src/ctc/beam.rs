//! Prefix beam search (Hannun and others, 2014).

use std::collections::HashMap;

use nd4j_core::{Result, host};

use super::{Frames, IMPOSSIBLE, log_add};

/// Labels, and the log-probability of the paths that the search found for them.
#[derive(Debug)]
pub struct Hypothesis {
    pub labels: Vec<usize>,
    pub log_probability: f64,
}

/// Labels as a link to their last one and the prefix before it. `None` is no labels.
type Prefix = Option<Link>;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Link {
    /// An index into [`Prefixes::list`].
    before: usize,
    last: usize,
}

/// Gives each prefix one number, so that equal labels have equal links.
#[derive(Default)]
struct Prefixes {
    list: Vec<Prefix>,
    numbers: HashMap<Prefix, usize>,
}

impl Prefixes {
    fn number(&mut self, prefix: Prefix) -> usize {
        *self.numbers.entry(prefix).or_insert_with(|| {
            self.list.push(prefix);
            self.list.len() - 1
        })
    }

    fn labels(&self, prefix: Prefix) -> Vec<usize> {
        let mut labels: Vec<usize> =
            std::iter::successors(prefix, |link| self.list[link.before]).map(|link| link.last).collect();
        labels.reverse();
        labels
    }
}

/// A prefix, with the log-probabilities of its paths by how they end.
#[derive(Clone, Copy)]
struct Beam {
    prefix: Prefix,
    in_blank: f64,
    in_label: f64,
    total: f64,
}

impl Beam {
    fn new(prefix: Prefix, in_blank: f64, in_label: f64) -> Beam {
        Beam { prefix, in_blank, in_label, total: log_add(in_blank, in_label) }
    }
}

impl Frames<'_> {
    /// The likeliest labellings, best first, that a search finds which keeps `width` prefixes after each frame.
    pub fn beam_search(&self, width: usize) -> Result<impl Iterator<Item = Hypothesis> + use<>> {
        let best_first = |first: &Beam, second: &Beam| second.total.total_cmp(&first.total);
        let mut prefixes = Prefixes::default();
        let mut beams = vec![Beam::new(None, 0.0, IMPOSSIBLE)];
        for frame in self.iter() {
            beams = self.extend(&beams, frame, &mut prefixes)?;
            beams.retain(|beam| beam.total != IMPOSSIBLE);
            if beams.len() > width {
                beams.select_nth_unstable_by(width, best_first);
                beams.truncate(width);
            }
        }
        beams.sort_by(best_first);
        Ok(beams
            .into_iter()
            .map(move |beam| Hypothesis { labels: prefixes.labels(beam.prefix), log_probability: beam.total }))
    }

    /// A candidate for each beam and class. The blank's place holds the beam's own prefix.
    fn extend(&self, beams: &[Beam], frame: &[f64], prefixes: &mut Prefixes) -> Result<Vec<Beam>> {
        let mut candidates = host::with_capacity(beams.len().saturating_mul(self.classes))?;
        let mut places = HashMap::new();
        for beam in beams {
            let before = prefixes.number(beam.prefix);
            let own_last = beam.prefix.map(|link| link.last);
            places.insert(before, candidates.len());
            candidates.extend(frame.iter().enumerate().map(|(last, &next)| {
                if last == self.blank {
                    let repeated = own_last.map_or(IMPOSSIBLE, |label| beam.in_label + frame[label]);
                    return Beam::new(beam.prefix, beam.total + next, repeated);
                }
                let paths = if own_last == Some(last) { beam.in_blank } else { beam.total };
                Beam::new(Some(Link { before, last }), IMPOSSIBLE, paths + next)
            }));
        }
        // A beam that is another's extension has two candidates, which become one.
        for (index, beam) in beams.iter().enumerate() {
            let Some(link) = beam.prefix else { continue };
            let Some(place) = places.get(&link.before) else { continue };
            let extended = std::mem::replace(&mut candidates[place + link.last].total, IMPOSSIBLE);
            let own = &mut candidates[index * self.classes + self.blank];
            *own = Beam::new(own.prefix, own.in_blank, log_add(own.in_label, extended));
        }
        Ok(candidates)
    }
}
