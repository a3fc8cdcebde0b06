//! The loss of connectionist temporal classification. Scores are `[time, batch, classes]`, and class 0 is the blank.
//!
//! It is sequential by nature, and runs on the host.

use nd4j_host::ctc::Frames;
use nd4j_tensor::network::{Softmax, softmax};

use crate::prelude::*;
use crate::table::argument::count;

const BLANK: usize = 0;

choices!(
    #[derive(Default)]
    enum Normalisation {
        /// The scores are probabilities, and the gradient is for them as they were before they were normalised.
        #[default]
        None = 0,
        /// The scores are logits.
        Softmax = 1,
    }
);

#[derive(Clone)]
struct CtcDescriptor {
    compute_type: DType,
    normalisation: Normalisation,
    /// Whether an example that no path can spell leaves its gradient as it is, rather than zeroing it.
    gradient_mode: NanPropagation,
    longest_label: usize,
}

impl Descriptor for CtcDescriptor {
    const NAME: &str = "a CTC loss descriptor";
}

/// What the older calls allow in cuDNN, and so report. It is not a limit here.
const DEFAULT_LONGEST_LABEL: usize = 256;

/// Each example's labels and number of frames.
struct Targets(Vec<(Vec<usize>, usize)>);

impl Targets {
    /// `list` gives the first so many of the labels (0), their lengths (1) or the numbers of frames (2).
    fn read(scores: &[usize], list: impl Fn(usize, usize) -> Result<Vec<i64>>) -> Result<Targets> {
        let &[steps, batch, classes] = scores else { bail!("probs must have rank 3, but has shape {scores:?}") };
        let counts = |name, which, length| -> Result<Vec<usize>> {
            list(which, length)?.into_iter().map(|value| count(name, value)).collect()
        };
        let (lengths, frames) = (counts("label_lengths", 1, batch)?, counts("input_lengths", 2, batch)?);
        let labels = counts("labels", 0, lengths.iter().sum())?;
        if let Some(label) = labels.iter().find(|&&label| label == BLANK || label >= classes) {
            bail!("labels holds {label}, but must be from 1 to {}", classes - 1);
        }
        if let Some(length) = frames.iter().find(|&&length| length > steps) {
            bail!("input_lengths holds {length}, but there are {steps} steps");
        }
        let mut labels = labels.into_iter();
        Ok(Targets(lengths.iter().map(|&length| labels.by_ref().take(length).collect()).zip(frames).collect()))
    }
}

impl CtcDescriptor {
    fn loss(&self, scores: &Input, targets: Targets, costs: Destination, gradients: Option<Output>) -> Result {
        check_floats(&[scores.named()])?;
        gradients.as_ref().map_or(Ok(()), |gradients| check_alike(&[scores.named(), gradients.named()]))?;
        let [steps, batch, classes] = scores.dims("probs")?;
        let (costs, by_example) = (costs.dense(scores.dtype(), &[batch])?, scores.swap_axes(0, 1)?.cast(DType::F64)?);
        let logarithms = by_example.scratch(by_example.shape())?;
        match self.normalisation {
            Normalisation::None => logarithms.compute([&by_example], |[probability]| probability.log())?,
            Normalisation::Softmax => softmax(Softmax::Logarithms, &by_example, 2, &logarithms)?,
        }
        let gradients = gradients.map(|gradients| gradients.swap_axes(0, 1)).transpose()?;
        let mut losses = Vec::new();
        for ((example, (labels, length)), all) in
            targets.0.iter().enumerate().zip(logarithms.to_vec()?.chunks(steps * classes))
        {
            let frames = Frames { log_probabilities: &all[..length * classes], classes, blank: BLANK };
            let loss = frames.loss(labels);
            losses.push(loss);
            if let Some(gradients) = &gradients
                && (loss != f64::INFINITY || self.gradient_mode == NanPropagation::Ignore)
            {
                let mut gradient = nd4j_core::host::zeroed(all.len())?;
                self.gradient(frames, labels, &mut gradient[..length * classes])?;
                gradients.select(0, example)?.write(&gradient)?;
            }
        }
        costs.write(&losses)
    }

    fn gradient(&self, frames: Frames, labels: &[usize], gradient: &mut [f64]) -> Result {
        frames.gradient(labels, gradient)?;
        if self.normalisation == Normalisation::None {
            // From the gradient for a logit to that for its exponential.
            for (slope, logarithm) in
                gradient.iter_mut().zip(frames.log_probabilities).filter(|(slope, _)| **slope != 0.0)
            {
                *slope /= logarithm.exp();
            }
        }
        Ok(())
    }
}

arguments!(
    struct HostTargets<'a> {
        labels: List<'a>,
        label_lengths: List<'a>,
        input_lengths: List<'a>,
    }
);

impl HostTargets<'_> {
    fn read(&self, scores: &[usize]) -> Result<Targets> {
        Targets::read(scores, |which, length| {
            [self.labels, self.label_lengths, self.input_lengths][which].integers(length)
        })
    }
}

calls!(
    fn cudnnCreateCTCLossDescriptor(ctc: New<CtcDescriptor>) -> Result {
        ctc.create()
    }

    fn cudnnDestroyCTCLossDescriptor(ctc: Slot<CtcDescriptor>) -> Result {
        ctc.destroy()
    }

    fn cudnnSetCTCLossDescriptor(ctc: Slot<CtcDescriptor>, compute_type: DType) -> Result {
        cudnnSetCTCLossDescriptorEx(ctc, compute_type, Normalisation::default(), NanPropagation::default())
    }

    fn cudnnSetCTCLossDescriptorEx(
        ctc: Slot<CtcDescriptor>,
        compute_type: DType,
        normalisation: Normalisation,
        gradient_mode: NanPropagation,
    ) -> Result {
        cudnnSetCTCLossDescriptor_v8(ctc, compute_type, normalisation, gradient_mode, DEFAULT_LONGEST_LABEL)
    }

    fn cudnnSetCTCLossDescriptor_v8(
        ctc: Slot<CtcDescriptor>,
        compute_type: DType,
        normalisation: Normalisation,
        gradient_mode: NanPropagation,
        longest_label: usize,
    ) -> Result {
        ctc.set(CtcDescriptor { compute_type, normalisation, gradient_mode, longest_label })
    }

    fn cudnnGetCTCLossDescriptor(ctc: CtcDescriptor, compute_type: Get) -> Result {
        compute_type.set(ctc.compute_type)
    }

    fn cudnnGetCTCLossDescriptorEx(
        ctc: CtcDescriptor,
        compute_type: Get,
        normalisation: Get,
        gradient_mode: Get,
    ) -> Result {
        compute_type.set(ctc.compute_type)?;
        normalisation.set(ctc.normalisation)?;
        gradient_mode.set(ctc.gradient_mode)
    }

    fn cudnnGetCTCLossDescriptor_v8(
        ctc: CtcDescriptor,
        compute_type: Get,
        normalisation: Get,
        gradient_mode: Get,
        longest_label: Get,
    ) -> Result {
        longest_label.set(ctc.longest_label)?;
        cudnnGetCTCLossDescriptorEx(ctc, compute_type, normalisation, gradient_mode)
    }

    fn cudnnGetCTCLossWorkspaceSize(
        _handle: Handle,
        probs: TensorDescriptor,
        _gradients: Slot<TensorDescriptor>,
        targets: HostTargets,
        _algorithm: Choice<2>,
        _ctc: CtcDescriptor,
        size: Out,
    ) -> Result {
        targets.read(probs.shape())?;
        size.set(0)
    }

    fn cudnnGetCTCLossWorkspaceSize_v8(
        _handle: Handle,
        _algorithm: Choice<2>,
        _ctc: CtcDescriptor,
        _probs: TensorDescriptor,
        _gradients: Slot<TensorDescriptor>,
        size: Out,
    ) -> Result {
        size.set(0)
    }

    fn cudnnCTCLoss(
        _handle: Handle,
        probs: Input,
        targets: HostTargets,
        costs: Destination,
        gradients: Option<Output>,
        _algorithm: Choice<2>,
        ctc: CtcDescriptor,
        _workspace: Space,
    ) -> Result {
        ctc.loss(&probs, targets.read(probs.shape())?, costs, gradients)
    }

    fn cudnnCTCLoss_v8(
        _handle: Handle,
        _algorithm: Choice<2>,
        ctc: CtcDescriptor,
        probs: Input,
        labels: Source,
        label_lengths: Source,
        input_lengths: Source,
        costs: Destination,
        gradients: Option<Output>,
        _workspace: SpaceSizeFirst,
    ) -> Result {
        let lists = [labels, label_lengths, input_lengths];
        let targets =
            Targets::read(probs.shape(), |which, length| lists[which].dense(DType::I32, &[length])?.to_vec())?;
        ctc.loss(&probs, targets, costs, gradients)
    }
);
