//! Rounds of word2vec training, which update their inputs in place.
//!
//! An input that is not used is an empty array. In a batch, the arrays that describe an example have a row for each,
//! and a negative index pads a row. `syn0` has the words' vectors, `syn1` those of the Huffman tree's nodes, and
//! `syn1_negative` those for negative sampling. Only the rows that an example names are touched.

use nd4j_core::{Element, Error};
use nd4j_host::word2vec::{Example, HostTable, Model, Seed, Table, Target, Trainer};

use crate::prelude::*;

pub(super) const OPS: &[Op] = &[
    op(
        "skipgram",
        "word, predicted, nodes, codes, syn0, syn1, syn1_negative, sigmoid, noise, rate, seed, inferred; \
         i: workers?, negatives? \
         -> word, predicted, nodes, codes, syn0, syn1, syn1_negative, sigmoid, noise, rate, seed, inferred",
        skipgram,
    ),
    op(
        "cbow",
        "word, predicted, context, nodes, codes, syn0, syn1, syn1_negative, sigmoid, noise, rate, seed, labels, \
         locked, inferred; i: workers?, negatives?; b: train_words? \
         -> word, predicted, context, nodes, codes, syn0, syn1, syn1_negative, sigmoid, noise, rate, seed, labels, \
         locked, inferred",
        cbow,
    ),
];

/// Users draw 5 to 20 noise words for each example.
const MOST_NEGATIVES: usize = 10_000;

/// Trains the vector of `word`, or else `inferred`, to predict another word: by the path to it in the tree, and against
/// `negatives` noise words.
fn skipgram(call: &Call) -> Result<Planned> {
    const POSITIONS: Positions = Positions { nodes: 2, inferred: 11 };
    let words = call.integer_input(0, "word")?;
    plan_round(call, POSITIONS, words.len().max(1), words.len() > 1, |round| {
        if call.optional_input(POSITIONS.inferred).is_some() {
            return Ok(());
        }
        let words = Rows::<i64>::one_each(words, "word", round.examples.len())?;
        for (example, word) in round.examples.iter_mut().zip(words.values) {
            example.context.push((row_of(word, round.vocabulary)?, true));
        }
        Ok(())
    })
}

/// As `skipgram`, from the mean of the `context` words' vectors and `inferred`. Words that are `locked` do not learn,
/// and without `train_words` only the last `labels` do.
fn cbow(call: &Call) -> Result<Planned> {
    const POSITIONS: Positions = Positions { nodes: 3, inferred: 14 };
    let context = call.integer_input(2, "context")?;
    let batched = context.rank() == 2;
    let count = if batched { context.shape()[0] } else { 1 };
    plan_round(call, POSITIONS, count, batched, |round| {
        let context = Rows::<i64>::new(context, "context", count)?;
        let labels = Rows::<i64>::new(call.integer_input(12, "labels")?, "labels", count)?;
        let locked = Rows::<i64>::new(call.integer_input(13, "locked")?, "locked", count)?;
        let train_words = call.bool_or(0, true);
        for (index, example) in round.examples.iter_mut().enumerate() {
            let labels = length(labels.row(index).first().copied().unwrap_or(0), "labels")?;
            let first_learner = if train_words { 0 } else { context.width.saturating_sub(labels) };
            for (place, &word) in context.row(index).iter().enumerate().filter(|&(_, &word)| word >= 0) {
                let learns = place >= first_learner && locked.row(index).get(place) != Some(&1);
                example.context.push((row_of(word, round.vocabulary)?, learns));
            }
        }
        Ok(())
    })
}

/// Where an op has its inputs. Both have the same nine from `nodes` to `seed`.
#[derive(Clone, Copy)]
struct Positions {
    nodes: usize,
    inferred: usize,
}

/// Examples that have been checked against the tables, so that a bad one is refused before anything is written.
struct Round {
    examples: Vec<Example>,
    vocabulary: usize,
}

fn plan_round(
    call: &Call,
    positions: Positions,
    count: usize,
    batched: bool,
    add_contexts: impl FnOnce(&mut Round) -> Result,
) -> Result<Planned> {
    call.float_input(positions.inferred, "inferred")?;
    let inputs = &call.inputs[..=positions.inferred];
    call.plan_many_direct(&inputs.iter().map(Spec::like).collect::<Vec<_>>(), |outputs| {
        let [_, width] = call.float_input(positions.nodes + 2, "syn0")?.dims("syn0")?;
        let given = model(inputs, positions, width)?;
        let mut round =
            Round { examples: examples(call, positions, &given, count, batched)?, vocabulary: given.words.rows };
        add_contexts(&mut round)?;
        for (output, input) in outputs.iter().zip(inputs).filter(|(output, _)| !output.is_empty()) {
            output.assign(input)?;
        }
        let model = model(outputs, positions, width)?;
        match model.words.matrix.dtype() {
            DType::F64 => Trainer::<f64, _>::new(&model, width).train(&round.examples),
            _ => Trainer::<f32, _>::new(&model, width).train(&round.examples),
        }
    })
}

fn model(arrays: &[Tensor], positions: Positions, width: usize) -> Result<Model<DeviceTable>> {
    let table = |offset: usize, name, width| DeviceTable::new(&arrays[positions.nodes + offset], name, width);
    let inferred = Some(&arrays[positions.inferred]).filter(|inferred| !inferred.is_empty());
    let model = Model {
        words: table(2, "syn0", width)?,
        nodes: table(3, "syn1", width)?,
        predicted: table(4, "syn1_negative", width)?,
        sigmoid: table(5, "sigmoid", 1)?,
        noise: table(6, "noise", 1)?,
        inferred: inferred.map(|inferred| DeviceTable::new(inferred, "inferred", width)).transpose()?,
    };
    ensure!(model.sigmoid.rows > 0, "sigmoid must not be empty");
    Ok(model)
}

/// The examples, but for their contexts.
fn examples(
    call: &Call,
    positions: Positions,
    model: &Model<DeviceTable>,
    count: usize,
    batched: bool,
) -> Result<Vec<Example>> {
    let nodes = Rows::<i64>::new(call.integer_input(positions.nodes, "nodes")?, "nodes", count)?;
    let codes = Rows::<i8>::new(call.integer_input(positions.nodes + 1, "codes")?, "codes", count)?;
    ensure!(codes.width <= nodes.width, "an example has {} codes, but {} nodes", codes.width, nodes.width);
    let rates = Rows::<f64>::one_each(call.float_input(positions.nodes + 7, "rate")?, "rate", count)?;
    let seeds = Rows::<i64>::one_each(call.integer_input(positions.nodes + 8, "seed")?, "seed", count)?;
    let negatives = length(call.int_or(1, 0), "negatives")?;
    ensure!(negatives <= MOST_NEGATIVES, "negatives is {negatives}: the limit is {MOST_NEGATIVES}");
    ensure!(negatives == 0 || model.noise.rows > 0, "negatives is {negatives}, but noise is empty");
    let predicted =
        (negatives > 0).then(|| Rows::<i64>::one_each(call.integer_input(1, "predicted")?, "predicted", count));
    let predicted = predicted.transpose()?;

    let example = |index: usize| {
        let mut path = Vec::with_capacity(codes.width);
        for (&node, &code) in nodes.row(index).iter().zip(codes.row(index)).filter(|&(&node, _)| node >= 0) {
            path.push(Target { row: row_of(node, model.nodes.rows)?, label: 1.0 - f64::from(code) });
        }
        let word = predicted.as_ref().map_or(Ok(0), |words| row_of(words.values[index], model.predicted.rows))?;
        let seed = Seed { state: seeds.values[index] as u64, signed: !batched };
        Ok(Example { context: Vec::new(), path, word, negatives, seed, rate: rates.values[index] })
    };
    (0..count).map(example).collect()
}

fn row_of(index: i64, length: usize) -> Result<usize> {
    match usize::try_from(index) {
        Ok(row) if row < length => Ok(row),
        _ => Err(Error::IndexOutOfRange { index, length }),
    }
}

/// An input on the host, with a row for each example.
struct Rows<T> {
    values: Vec<T>,
    width: usize,
}

impl<T: Element> Rows<T> {
    fn new(input: &Tensor, name: &str, count: usize) -> Result<Rows<T>> {
        let width = input.len().checked_div(count).unwrap_or(0);
        ensure!(width * count == input.len(), "{name} of shape {:?} does not fit {count} examples", input.shape());
        Ok(Rows { values: input.to_vec()?, width })
    }

    fn one_each(input: &Tensor, name: &str, count: usize) -> Result<Rows<T>> {
        ensure!(input.len() == count, "{name} must have {count} elements, but has shape {:?}", input.shape());
        Rows::new(input, name, count)
    }

    fn row(&self, example: usize) -> &[T] {
        &self.values[example * self.width..][..self.width]
    }
}

/// A table that stays on the device. Only the rows in use travel.
struct DeviceTable {
    matrix: Tensor,
    /// The rows end to end, if they lie so.
    flat: Option<Tensor>,
    /// The same, if they are in the host's memory.
    on_host: Option<HostTable>,
    rows: usize,
}

impl DeviceTable {
    /// `array` is a matrix of this width, or a vector that is one row or one column.
    fn new(array: &Tensor, name: &str, width: usize) -> Result<DeviceTable> {
        let rows = array.len().checked_div(width).unwrap_or(0);
        let vector = array.shape().contains(&array.len()) && (width == 1 || array.len() == width);
        let fits = array.is_empty() || vector || array.shape() == [rows, width];
        ensure!(fits, "{name} must have rows of length {width}, but has shape {:?}", array.shape());
        let flat = array.is_row_major().then(|| array.reshape(&[rows * width])).transpose()?;
        let on_host = HostTable::of(array.device(), array);
        Ok(DeviceTable { matrix: array.reshape(&[rows, width])?, flat, on_host, rows })
    }
}

impl<T: Element> Table<T> for DeviceTable {
    fn rows(&self) -> usize {
        self.rows
    }

    #[inline(always)]
    fn read(&self, row: usize, values: &mut [T]) -> Result {
        if self.on_host.as_ref().is_some_and(|table| table.read(row, values)) {
            return Ok(());
        }
        match &self.flat {
            Some(flat) => flat.read_at(row * values.len(), values),
            None => self.matrix.select(0, row)?.read(values),
        }
    }

    #[inline(always)]
    fn write(&self, row: usize, values: &[T]) -> Result {
        if self.on_host.as_ref().is_some_and(|table| table.write(row, values)) {
            return Ok(());
        }
        match &self.flat {
            Some(flat) => flat.write_at(row * values.len(), values),
            None => self.matrix.select(0, row)?.write(values),
        }
    }
}
