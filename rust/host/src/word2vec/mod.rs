//! Gradient steps of skip-gram and CBOW (Mikolov and others, 2013).
//!
//! Many threads train the same tables without locks, and may overwrite each other's steps: the method tolerates that.
//! So no slice of a table is ever held. Rows are copied out, changed and copied back.

mod table;
mod vectors;

use nd4j_core::Result;
use pulp::{Arch, Simd, WithSimd};

pub use table::{HostTable, Table};
use vectors::Vectors;

use crate::Real;

/// The sigmoid's table covers scores from minus this to this.
pub const SCORE_LIMIT: f64 = 6.0;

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

/// Copies of the rows of one table that the last group of targets named.
///
/// Skip-gram predicts one word from each of its neighbours in turn, and all paths start at the tree's root. So the next
/// group mostly has the same rows in the same places, and they are not copied again.
struct Held<T> {
    copies: Vectors<T>,
    rows: [usize; GROUP],
    changed: [bool; GROUP],
    count: usize,
}

impl<T: Real> Held<T> {
    fn new(width: usize) -> Held<T> {
        Held { copies: Vectors::zeros(GROUP, width), rows: [0; GROUP], changed: [false; GROUP], count: 0 }
    }

    /// Holds the rows of the first targets, as many as differ and fit, and returns how many that is.
    #[inline(always)]
    fn take(&mut self, table: &impl Table<T>, targets: &[Target]) -> Result<usize> {
        let kept = self.rows[..self.count].iter().zip(targets).take_while(|(row, target)| **row == target.row).count();
        for place in kept..self.count {
            if std::mem::take(&mut self.changed[place]) {
                table.write(self.rows[place], self.copies.values(place))?;
            }
        }
        self.count = kept;
        for target in targets.iter().take(GROUP).skip(kept) {
            if self.rows[..self.count].contains(&target.row) {
                break;
            }
            table.read(target.row, self.copies.values(self.count))?;
            self.rows[self.count] = target.row;
            self.count += 1;
        }
        Ok(self.count)
    }
}

/// The two ways to predict a word, each with its own table.
#[derive(Clone, Copy, PartialEq)]
enum Method {
    Tree,
    NegativeSampling,
}

/// Takes steps on a model.
pub struct Trainer<'a, T, Rows> {
    model: &'a Model<Rows>,
    hidden: Vectors<T>,
    correction: Vectors<T>,
    word: Vectors<T>,
    /// For each [`Method`].
    held: [Held<T>; 2],
    samples: Vec<Target>,
}

impl<'a, T: Real, Rows: Table<T>> Trainer<'a, T, Rows> {
    /// A trainer for vectors of `width` elements.
    pub fn new(model: &'a Model<Rows>, width: usize) -> Self {
        let zeros = || Vectors::zeros(1, width);
        let held = [Held::new(width), Held::new(width)];
        Trainer { model, hidden: zeros(), correction: zeros(), word: zeros(), held, samples: Vec::new() }
    }

    pub fn train(&mut self, examples: &[Example]) -> Result {
        Arch::new().dispatch(Steps { trainer: self, examples })?;
        self.held[Method::Tree as usize].take(&self.model.nodes, &[])?;
        self.held[Method::NegativeSampling as usize].take(&self.model.predicted, &[]).map(drop)
    }

    #[inline(always)]
    fn step(&mut self, simd: impl Simd, example: &Example) -> Result {
        let model = self.model;
        self.average_context(simd, example)?;
        self.correction.clear();
        self.classify(simd, Method::Tree, &example.path, example.rate)?;
        if example.negatives > 0 {
            let mut samples = std::mem::take(&mut self.samples);
            self.draw_samples(example, &mut samples)?;
            self.classify(simd, Method::NegativeSampling, &samples, example.rate)?;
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
        if let (&[(word, _)], None) = (&example.context[..], &self.model.inferred) {
            return self.model.words.read(word, self.hidden.values(0));
        }
        let words = example.context.iter().map(|&(word, _)| (&self.model.words, word));
        let rows = words.chain(self.model.inferred.iter().map(|inferred| (inferred, 0)));
        let share = 1.0 / rows.clone().count() as f64;
        self.hidden.clear();
        for (table, row) in rows {
            table.read(row, self.word.values(0))?;
            T::add_multiple(simd, self.hidden.all_mut(), share, self.word.all());
        }
        Ok(())
    }

    /// A step of logistic regression on each target's row, in order.
    ///
    /// One row's work is a chain of waits, for memory and for its sum. Distinct rows do not depend on each other, so
    /// each stage is done for several at once.
    #[inline(always)]
    fn classify(&mut self, simd: impl Simd, method: Method, mut targets: &[Target], rate: f64) -> Result {
        let table = if method == Method::Tree { &self.model.nodes } else { &self.model.predicted };
        while !targets.is_empty() {
            let group;
            (group, targets) = targets.split_at(self.held[method as usize].take(table, targets)?);
            let mut scores = [0.0; GROUP];
            for (place, score) in scores[..group.len()].iter_mut().enumerate() {
                *score = T::dot(simd, self.hidden.all(), self.held[method as usize].copies.padded(place));
            }
            let mut steps = [0.0; GROUP];
            for ((step, target), score) in steps.iter_mut().zip(group).zip(scores) {
                let probability = self.sigmoid(score, method == Method::NegativeSampling)?;
                *step = probability.map_or(0.0, |probability| (target.label - probability) * rate);
            }
            let held = &mut self.held[method as usize];
            for (place, &step) in steps[..group.len()].iter().enumerate().filter(|&(_, &step)| step != 0.0) {
                let row = held.copies.padded_mut(place);
                T::add_multiple(simd, self.correction.all_mut(), step, row);
                if self.model.inferred.is_none() {
                    T::add_multiple(simd, row, step, self.hidden.all());
                    held.changed[place] = true;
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
        table.read(row, self.word.values(0))?;
        T::add_multiple(simd, self.word.all_mut(), 1.0, self.correction.all());
        table.write(row, self.word.values(0))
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

#[inline(always)]
fn element<T: Real>(column: &impl Table<T>, row: usize) -> Result<f64> {
    let mut value = [T::zeroed()];
    column.read(row, &mut value)?;
    Ok(value[0].into())
}
