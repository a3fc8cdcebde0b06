//! Gradient steps of skip-gram and CBOW (Mikolov and others, 2013).
//!
//! Many threads train the same tables without locks, and may overwrite each other's steps: the method tolerates that.
//! So no slice of a table is ever held. A row is copied out, changed and copied back.

use std::ops::Range;

use nd4j_core::Result;
use pulp::{Arch, Simd, WithSimd};

use crate::Real;

/// The sigmoid's table covers scores from minus this to this.
const SCORE_LIMIT: f64 = 6.0;

/// A matrix that is read and written a row at a time. A row out of range is an error.
pub trait Table<T> {
    fn rows(&self) -> usize;

    fn read(&self, row: usize, values: &mut [T]) -> Result;

    fn write(&self, row: usize, values: &[T]) -> Result;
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

/// A row, and the probability, 0 or 1, that it should give.
pub struct Target {
    pub row: usize,
    pub label: f64,
}

/// What the mean of a context should predict. Skip-gram's context is one word.
#[derive(Default)]
pub struct Example {
    /// Words, and whether each learns.
    pub context: Vec<(usize, bool)>,
    /// The nodes on the way to the predicted word.
    pub path: Vec<Target>,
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

/// The most rows that are worked on together.
const GROUP: usize = 16;

/// Takes steps on a model.
pub struct Trainer<'a, T, Rows> {
    model: &'a Model<Rows>,
    hidden: Vector<T>,
    correction: Vector<T>,
    rows: [Vector<T>; GROUP],
    samples: Vec<Target>,
}

impl<'a, T: Real, Rows: Table<T>> Trainer<'a, T, Rows> {
    /// A trainer for vectors of `width` elements.
    pub fn new(model: &'a Model<Rows>, width: usize) -> Self {
        let zeros = || Vector::zeros(width);
        Trainer {
            model,
            hidden: zeros(),
            correction: zeros(),
            rows: std::array::from_fn(|_| zeros()),
            samples: Vec::new(),
        }
    }

    pub fn train(&mut self, examples: &[Example]) -> Result {
        Arch::new().dispatch(Steps { trainer: self, examples })
    }

    #[inline(always)]
    fn step(&mut self, simd: impl Simd, example: &Example) -> Result {
        let model = self.model;
        self.average_context(simd, example)?;
        self.correction.clear();
        self.classify(simd, &model.nodes, &example.path, example.rate, false)?;
        if example.negatives > 0 {
            let mut samples = std::mem::take(&mut self.samples);
            self.draw_samples(example, &mut samples)?;
            self.classify(simd, &model.predicted, &samples, example.rate, true)?;
            self.samples = samples;
        }
        if let Some(inferred) = &model.inferred {
            return self.correct(simd, inferred, 0);
        }
        for &(word, _) in example.context.iter().filter(|(_, learns)| *learns) {
            self.correct(simd, &model.words, word)?;
        }
        Ok(())
    }

    #[inline(always)]
    fn average_context(&mut self, simd: impl Simd, example: &Example) -> Result {
        let words = example.context.iter().map(|&(word, _)| (&self.model.words, word));
        let rows = words.chain(self.model.inferred.iter().map(|inferred| (inferred, 0)));
        let share = 1.0 / rows.clone().count() as f64;
        self.hidden.clear();
        for (table, row) in rows {
            table.read(row, self.rows[0].values())?;
            self.hidden.add_multiple(simd, share, &self.rows[0]);
        }
        Ok(())
    }

    /// A step of logistic regression on each target's row, in order.
    ///
    /// One row's work is a chain of waits, for memory and for its sum. Distinct rows do not depend on each other, so
    /// each stage is done for several at once.
    #[inline(always)]
    fn classify(&mut self, simd: impl Simd, table: &Rows, mut targets: &[Target], rate: f64, saturate: bool) -> Result {
        while !targets.is_empty() {
            let group;
            (group, targets) = targets.split_at(distinct_rows(targets));
            for (target, row) in group.iter().zip(&mut self.rows) {
                table.read(target.row, row.values())?;
            }
            let mut scores = [0.0; GROUP];
            for (score, row) in scores.iter_mut().zip(&self.rows[..group.len()]) {
                *score = self.hidden.dot(simd, row);
            }
            let mut steps = [0.0; GROUP];
            for ((step, target), score) in steps.iter_mut().zip(group).zip(scores) {
                *step = self.sigmoid(score, saturate)?.map_or(0.0, |probability| (target.label - probability) * rate);
            }
            for (row, step) in self.rows[..group.len()].iter_mut().zip(steps).filter(|&(_, step)| step != 0.0) {
                self.correction.add_multiple(simd, step, row);
                row.add_multiple(simd, step, &self.hidden);
            }
            for ((target, row), step) in group.iter().zip(&mut self.rows).zip(steps) {
                if step != 0.0 && self.model.inferred.is_none() {
                    table.write(target.row, row.values())?;
                }
            }
        }
        Ok(())
    }

    /// A score beyond the sigmoid's table counts as certain if `saturate`, and otherwise teaches nothing.
    #[inline(always)]
    fn sigmoid(&self, score: f64, saturate: bool) -> Result<Option<f64>> {
        let length = self.model.sigmoid.rows() as f64;
        let place = (score + SCORE_LIMIT) * (length * (0.5 / SCORE_LIMIT));
        if (0.0..length).contains(&place) {
            return element(&self.model.sigmoid, place as usize).map(Some);
        }
        Ok((saturate && score.abs() > SCORE_LIMIT).then_some(f64::from(score > 0.0)))
    }

    /// The predicted word, and the noise words that differ from it.
    fn draw_samples(&self, example: &Example, samples: &mut Vec<Target>) -> Result {
        samples.clear();
        samples.push(Target { row: example.word, label: 1.0 });
        let mut seed = example.seed;
        for _ in 0..example.negatives {
            let row = self.draw_noise(&mut seed)?;
            if row != example.word {
                samples.push(Target { row, label: 0.0 });
            }
        }
        Ok(())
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

    #[inline(always)]
    fn correct(&mut self, simd: impl Simd, table: &Rows, row: usize) -> Result {
        table.read(row, self.rows[0].values())?;
        self.rows[0].add_multiple(simd, 1.0, &self.correction);
        table.write(row, self.rows[0].values())
    }
}

/// Work that is compiled once for each instruction set. Only what is inlined into it gets the wider instructions.
struct Steps<'a, 'model, T, Rows> {
    trainer: &'a mut Trainer<'model, T, Rows>,
    examples: &'a [Example],
}

impl<T: Real, Rows: Table<T>> WithSimd for Steps<'_, '_, T, Rows> {
    type Output = Result;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Result {
        for example in self.examples {
            self.trainer.step(simd, example)?;
        }
        Ok(())
    }
}

/// How many targets from the first, up to a group, name different rows.
#[inline(always)]
fn distinct_rows(targets: &[Target]) -> usize {
    let most = targets.len().min(GROUP);
    (1..most).find(|&next| targets[..next].iter().any(|target| target.row == targets[next].row)).unwrap_or(most)
}

#[inline(always)]
fn element<T: Real>(column: &impl Table<T>, row: usize) -> Result<f64> {
    let mut value = [T::zeroed()];
    column.read(row, &mut value)?;
    Ok(value[0].into())
}

/// The most elements that a register holds.
const LANES: usize = 16;
const CACHE_LINE: usize = 64;

/// A row, padded with zeros to whole registers. It starts a cache line, so that no register straddles two.
struct Vector<T> {
    memory: Vec<T>,
    padded: Range<usize>,
    width: usize,
}

impl<T: Real> Vector<T> {
    fn zeros(width: usize) -> Vector<T> {
        let length = width.next_multiple_of(LANES);
        let memory = vec![T::zeroed(); length + LANES];
        let start = memory.as_ptr().align_offset(CACHE_LINE).min(LANES);
        Vector { memory, padded: start..start + length, width }
    }

    #[inline(always)]
    fn values(&mut self) -> &mut [T] {
        &mut self.memory[self.padded.start..][..self.width]
    }

    #[inline(always)]
    fn padded(&self) -> &[T] {
        &self.memory[self.padded.clone()]
    }

    #[inline(always)]
    fn clear(&mut self) {
        self.memory.fill(T::zeroed());
    }

    #[inline(always)]
    fn add_multiple(&mut self, simd: impl Simd, factor: f64, other: &Vector<T>) {
        T::add_multiple(simd, &mut self.memory[self.padded.clone()], factor, other.padded());
    }

    #[inline(always)]
    fn dot(&self, simd: impl Simd, other: &Vector<T>) -> f64 {
        T::dot(simd, self.padded(), other.padded())
    }
}
