//! Connectionist temporal classification.
//!
//! `frames` is `[batch, time, classes]` of log-probabilities. A length beyond its axis means the whole axis. The blank
//! is the last class if it is left out or negative.

use nd4j_core::host;
use nd4j_host::ctc::Frames;

use crate::loss::softmax::log_softmax;
use crate::prelude::*;

pub(super) const OPS: &[Op] = &[
    op("ctc_loss", "labels, frames, label_lengths, frame_lengths; i: blank? -> loss", loss),
    op("ctc_loss_grad", "labels, frames, label_lengths, frame_lengths; i: blank? -> gradient", loss_gradient),
    op(
        "ctc_beam",
        "frames, frame_lengths; i: blank?, width?, best?; b: normalise? -> labels, log_probabilities, label_lengths",
        beam,
    ),
];

const DEFAULT_BEAM_WIDTH: i64 = 25;

/// Minus the log-probability of each sequence's labels.
fn loss(call: &Call) -> Result<Planned> {
    let batch = Batch::new(call, 1, 3)?;
    let labels = Labels::new(call, &batch)?;
    call.plan(Spec::new(batch.frames.dtype(), &[batch.size]), |loss| {
        let values = batch.frames.to_vec()?;
        let sequences = batch.sequences(&values)?.into_iter().zip(labels.read(&batch)?);
        loss.write(&sequences.map(|(frames, labels)| frames.loss(&labels)).collect::<Vec<_>>())
    })
}

/// The gradient of the loss with respect to the logits whose log-softmax the frames are. It is zero beyond a sequence's
/// end, and where no path spells the labels.
fn loss_gradient(call: &Call) -> Result<Planned> {
    let batch = Batch::new(call, 1, 3)?;
    let labels = Labels::new(call, &batch)?;
    call.plan(Spec::like(batch.frames), |output| {
        let values = batch.frames.to_vec()?;
        let mut gradient = host::zeroed(values.len())?;
        let sequences = batch.sequences(&values)?.into_iter().zip(labels.read(&batch)?);
        for ((frames, labels), gradient) in sequences.zip(gradient.chunks_mut(batch.time * batch.classes)) {
            frames.gradient(&labels, &mut gradient[..frames.log_probabilities.len()])?;
        }
        output.write(&gradient)
    })
}

/// The `best` likeliest labellings of each sequence that a beam of `width` finds, padded with zeros. With `normalise`,
/// the frames are logits.
fn beam(call: &Call) -> Result<Planned> {
    let batch = Batch::new(call, 0, 1)?;
    let (width, best) = (call.int_or(1, DEFAULT_BEAM_WIDTH), call.int_or(2, 1));
    ensure!((1..=width).contains(&best), "best must be between 1 and the width, {width}, but is {best}");
    let (width, best, index_type) = (width as usize, best as usize, batch.lengths.dtype());
    let specs = [
        Spec::new(index_type, &[batch.size, best, batch.time]),
        Spec::new(batch.frames.dtype(), &[batch.size, best]),
        Spec::new(index_type, &[batch.size, best]),
    ];
    call.plan_many(&specs, |outputs| {
        let frames = if call.bool_or(0, false) { log_softmax(batch.frames, 2)? } else { batch.frames.clone() };
        let values = frames.to_vec()?;
        let mut labels = host::zeroed::<i64>(outputs[0].len())?;
        let mut log_probabilities = host::filled(f64::NEG_INFINITY, batch.size * best)?;
        let mut lengths = host::zeroed::<i64>(batch.size * best)?;
        for (sequence, frames) in batch.sequences(&values)?.into_iter().enumerate() {
            for (place, found) in (sequence * best..).zip(frames.beam_search(width)?.take(best)) {
                labels[place * batch.time..].iter_mut().zip(&found.labels).for_each(|(to, &label)| *to = label as i64);
                log_probabilities[place] = found.log_probability;
                lengths[place] = found.labels.len() as i64;
            }
        }
        outputs[0].write(&labels)?;
        outputs[1].write(&log_probabilities)?;
        outputs[2].write(&lengths)
    })
}

struct Batch<'a> {
    frames: &'a Tensor,
    lengths: &'a Tensor,
    size: usize,
    time: usize,
    classes: usize,
    blank: usize,
}

impl<'a> Batch<'a> {
    fn new(call: &Call<'a>, frames_input: usize, lengths_input: usize) -> Result<Batch<'a>> {
        let frames = call.float_input(frames_input, "frames")?;
        let [size, time, classes] = frames.dims("frames")?;
        let lengths = call.integer_input(lengths_input, "frame_lengths")?.expect_shape("frame_lengths", &[size])?;
        let blank = usize::try_from(call.int_or(0, -1)).unwrap_or(classes.saturating_sub(1));
        ensure!(blank < classes, "blank is {blank}, but there are {classes} classes");
        Ok(Batch { frames, lengths, size, time, classes, blank })
    }

    /// Cuts the frames' values into sequences.
    fn sequences<'v>(&self, values: &'v [f64]) -> Result<Vec<Frames<'v>>> {
        let sequence = |(index, &frames): (usize, &usize)| Frames {
            log_probabilities: &values[index * self.time * self.classes..][..frames.min(self.time) * self.classes],
            classes: self.classes,
            blank: self.blank,
        };
        Ok(lengths(&self.lengths.to_vec()?, "frame_lengths")?.iter().enumerate().map(sequence).collect())
    }
}

struct Labels<'a> {
    labels: &'a Tensor,
    lengths: &'a Tensor,
    longest: usize,
}

impl<'a> Labels<'a> {
    fn new(call: &Call<'a>, batch: &Batch) -> Result<Labels<'a>> {
        let labels = call.integer_input(0, "labels")?;
        let [_, longest] = labels.dims("labels")?;
        labels.expect_shape("labels", &[batch.size, longest])?;
        let lengths = call.integer_input(2, "label_lengths")?.expect_shape("label_lengths", &[batch.size])?;
        Ok(Labels { labels, lengths, longest })
    }

    fn read(&self, batch: &Batch) -> Result<Vec<Vec<usize>>> {
        let values: Vec<i64> = self.labels.to_vec()?;
        let class = |&label: &i64| {
            ensure!((0..batch.classes as i64).contains(&label), "label {label} is outside {} classes", batch.classes);
            Ok(label as usize)
        };
        let sequence = |(index, &count): (usize, &usize)| {
            values[index * self.longest..][..count.min(self.longest)].iter().map(class).collect()
        };
        lengths(&self.lengths.to_vec()?, "label_lengths")?.iter().enumerate().map(sequence).collect()
    }
}
