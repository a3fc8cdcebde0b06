//! Gradient steps of skip-gram and CBOW (Mikolov and others, 2013).
//!
//! Many threads train the same tables without locks, and may overwrite each other's steps: the method tolerates that.
//! So no slice of a table is ever held. A row is copied out, changed and copied back.

use nd4j_core::Result;

use crate::Real;

/// The sigmoid's table covers scores from minus this to this.
const SCORE_LIMIT: f64 = 6.0;

/// A matrix that is read and written a row at a time. A row out of range is an error.
pub trait Table<T> {
    fn rows(&self) -> usize;

    fn read(&self, row: usize, values: &mut [T]) -> Result;

    /// Reads a row into `values` and calls `change`. Writes the row back if that returns true.
    fn update(&self, row: usize, values: &mut [T], change: impl FnOnce(&mut [T]) -> Result<bool>) -> Result;
}

/// The tables of a model.
pub struct Model<Rows> {
    /// A vector for each word.
    pub words: Rows,
    /// A vector for each inner node of the Huffman tree.
    pub nodes: Rows,
    /// A vector for each word as the one predicted, for negative sampling.
    pub predicted: Rows,
    /// Values of the sigmoid at even steps, in one column.
    pub sigmoid: Rows,
    /// Words, each as often as it should be drawn, in one column.
    pub noise: Rows,
    /// One row that, if given, joins the context and is all that learns.
    pub inferred: Option<Rows>,
}

/// What the mean of a context should predict. Skip-gram's context is one word.
#[derive(Default)]
pub struct Example {
    /// Words, and whether each learns.
    pub context: Vec<(usize, bool)>,
    /// The nodes on the way to the predicted word, and the branch, 0 or 1, taken at each.
    pub path: Vec<(usize, f64)>,
    /// The predicted word, for negative sampling.
    pub word: usize,
    /// How many noise words to set against it. With none there is no negative sampling.
    pub negatives: usize,
    pub seed: Seed,
    pub rate: f64,
}

/// The state of word2vec's linear congruential generator. nd4j-native reads it as signed in single examples and as
/// unsigned in batches, and the same seed must draw the same words.
#[derive(Clone, Copy, Default)]
pub struct Seed {
    pub state: u64,
    pub signed: bool,
}

impl Seed {
    fn draw(&mut self, bound: usize) -> usize {
        self.state = self.state.wrapping_mul(25_214_903_917).wrapping_add(11);
        let bits = if self.signed { (self.state as i64 >> 16).unsigned_abs() } else { self.state >> 16 };
        (bits % bound as u64) as usize
    }
}

/// Takes steps on a model.
pub struct Trainer<'a, T, Rows> {
    model: &'a Model<Rows>,
    hidden: Vec<T>,
    correction: Vec<T>,
    row: Vec<T>,
}

impl<'a, T: Real, Rows: Table<T>> Trainer<'a, T, Rows> {
    /// A trainer for vectors of `width` elements.
    pub fn new(model: &'a Model<Rows>, width: usize) -> Self {
        let zeros = || vec![T::zeroed(); width];
        Trainer { model, hidden: zeros(), correction: zeros(), row: zeros() }
    }

    pub fn train(&mut self, example: &Example) -> Result {
        let model = self.model;
        self.average_context(example)?;
        self.correction.fill(T::zeroed());
        for &(node, branch) in &example.path {
            self.classify(&model.nodes, node, 1.0 - branch, example.rate, false)?;
        }
        if example.negatives > 0 {
            self.classify(&model.predicted, example.word, 1.0, example.rate, true)?;
            let mut seed = example.seed;
            for _ in 0..example.negatives {
                let noise = self.draw_noise(&mut seed)?;
                if noise != example.word {
                    self.classify(&model.predicted, noise, 0.0, example.rate, true)?;
                }
            }
        }
        match &model.inferred {
            Some(inferred) => self.correct(inferred, 0),
            None => example
                .context
                .iter()
                .filter(|(_, learns)| *learns)
                .try_for_each(|&(word, _)| self.correct(&model.words, word)),
        }
    }

    fn average_context(&mut self, example: &Example) -> Result {
        let words = example.context.iter().map(|&(word, _)| (&self.model.words, word));
        let rows = words.chain(self.model.inferred.iter().map(|inferred| (inferred, 0)));
        let share = T::nearest(1.0 / rows.clone().count() as f64);
        self.hidden.fill(T::zeroed());
        for (table, row) in rows {
            table.read(row, &mut self.row)?;
            add_multiple(&mut self.hidden, share, &self.row);
        }
        Ok(())
    }

    /// A step of logistic regression on one row. A score beyond the sigmoid's table counts as certain if `saturate`,
    /// and otherwise teaches nothing.
    fn classify(&mut self, table: &Rows, row: usize, label: f64, rate: f64, saturate: bool) -> Result {
        let Trainer { model, hidden, correction, row: buffer } = self;
        table.update(row, buffer, |weights| {
            let score = dot(hidden, weights);
            let place = (score + SCORE_LIMIT) * (model.sigmoid.rows() as f64 / (2.0 * SCORE_LIMIT));
            let probability = if (0.0..model.sigmoid.rows() as f64).contains(&place) {
                element(&model.sigmoid, place as usize)?
            } else if saturate && score.abs() > SCORE_LIMIT {
                f64::from(score > 0.0)
            } else {
                return Ok(false);
            };
            let step = T::nearest((label - probability) * rate);
            add_multiple(correction, step, weights);
            add_multiple(weights, step, hidden);
            Ok(model.inferred.is_none())
        })
    }

    fn draw_noise(&self, seed: &mut Seed) -> Result<usize> {
        let vocabulary = self.model.predicted.rows();
        let word = element(&self.model.noise, seed.draw(self.model.noise.rows()))?;
        if (0.0..vocabulary as f64).contains(&word) {
            return Ok(word as usize);
        }
        // An entry that names no word stands for any word but the first.
        Ok(seed.state.checked_rem(vocabulary as u64 - 1).map_or(0, |other| other as usize + 1))
    }

    fn correct(&mut self, table: &Rows, row: usize) -> Result {
        table.update(row, &mut self.row, |vector| {
            add_multiple(vector, T::nearest(1.0), &self.correction);
            Ok(true)
        })
    }
}

fn element<T: Real>(column: &impl Table<T>, row: usize) -> Result<f64> {
    let mut value = [T::zeroed()];
    column.read(row, &mut value)?;
    Ok(value[0].into())
}

/// Independent sums let the compiler use vector instructions.
fn dot<T: Real>(first: &[T], second: &[T]) -> f64 {
    const LANES: usize = 8;
    let ((first_blocks, first_tail), (second_blocks, second_tail)) =
        (first.as_chunks::<LANES>(), second.as_chunks::<LANES>());
    let mut sums = [T::zeroed(); LANES];
    for (first, second) in first_blocks.iter().zip(second_blocks) {
        for lane in 0..LANES {
            sums[lane] += first[lane] * second[lane];
        }
    }
    let tail = first_tail.iter().zip(second_tail).map(|(&first, &second)| first * second);
    sums.into_iter().chain(tail).map(Into::into).sum()
}

fn add_multiple<T: Real>(sum: &mut [T], factor: T, values: &[T]) {
    sum.iter_mut().zip(values).for_each(|(sum, &value)| *sum += factor * value);
}
