//! Normalisation. Batch norm and the later normalisation API are two parameter lists for the passes in this file.

pub(crate) mod batch;
pub(crate) mod general;
pub(crate) mod local;

use nd4j_tensor::network::BatchNorm;

use crate::activation::ActivationDescriptor;
use crate::memory::Target;
use crate::prelude::*;
use crate::space::Reserve;
use crate::tensor::descriptor::Format;

choices!(
    /// What follows the norm in the same call.
    enum Fusion {
        None = 0,
        Activation = 1,
        AddThenActivation = 2,
    }
);

/// Which elements share their statistics.
#[derive(Clone, Copy, PartialEq)]
enum Sharing {
    /// Those at one place in every example.
    Batch,
    /// Those of one channel.
    Channel,
}

impl Sharing {
    fn covers(self, axis: usize) -> bool {
        axis == 0 || (axis > 1 && self == Sharing::Channel)
    }

    /// The shape of the parameters and statistics.
    fn kept(self, x: &[usize]) -> Dims {
        x.iter().enumerate().map(|(axis, &length)| if self.covers(axis) { 1 } else { length }).collect()
    }

    /// The descriptor of the parameters and statistics for `x`.
    fn derive(self, dtype: DType, x: &[usize]) -> Result<TensorDescriptor> {
        ensure!(x.len() >= 2, "x needs a batch and channels, but has shape {x:?}");
        TensorDescriptor::packed(Format::ChannelsFirst, dtype.widened(), &self.kept(x))
    }
}

/// The sum and the activation that follow a norm. The reserve space keeps the activation's argument.
struct Tail {
    activation: ActivationDescriptor,
    added: Option<Tensor>,
}

impl Fusion {
    /// `added` is the other term of the sum, or its gradient.
    fn tail(self, activation: Slot<ActivationDescriptor>, added: Option<&Tensor>, x: &Tensor) -> Result<Option<Tail>> {
        let added = match (self, added) {
            (Fusion::None, _) => return Ok(None),
            (Fusion::Activation, _) => None,
            (Fusion::AddThenActivation, None) => bail!("z or dz is null, but the ops have a sum"),
            (Fusion::AddThenActivation, Some(z)) => check_alike(&[("x", x), ("z", z)]).map(|()| Some(z.clone()))?,
        };
        Ok(Some(Tail { activation: activation.get()?, added }))
    }

    fn reserve_size(self, x: &TensorDescriptor) -> usize {
        if self == Fusion::None { 0 } else { x.layout.len() * x.dtype.widened().size() }
    }
}

/// What every pass has.
struct Norm<'a> {
    sharing: Sharing,
    x: &'a Tensor,
    epsilon: f64,
    tail: Option<Tail>,
}

/// Where a training pass leaves its statistics. Each pair is given whole, or not at all.
struct Statistics<'a> {
    descriptor: &'a TensorDescriptor,
    factor: f64,
    running: [Option<Destination<'a>>; 2],
    saved: [Option<Destination<'a>>; 2],
}

/// Moves the running mean and variance towards those of a batch of `count`, whose variance is made unbiased.
pub(crate) fn update_running(running: [&Tensor; 2], [mean, variance]: [&Tensor; 2], count: f64, factor: f64) -> Result {
    let correction = if count > 1.0 { count / (count - 1.0) } else { 1.0 };
    Blend { alpha: factor, beta: 1.0 - factor, output: running[0] }.assign(mean)?;
    Blend { alpha: factor * correction, beta: 1.0 - factor, output: running[1] }.assign(variance)
}

impl Norm<'_> {
    /// Per-channel vectors of one descriptor, which must be the derived one.
    fn vectors(&self, descriptor: &TensorDescriptor, [first, second]: [&Target; 2]) -> Result<[Tensor; 2]> {
        let (shape, dtype) = (self.x.shape(), self.x.dtype().widened());
        ensure!(shape.len() >= 2, "x needs a batch and channels, but has shape {shape:?}");
        ensure!(self.epsilon >= 0.0, "epsilon must not be negative, but is {}", self.epsilon);
        let expected = self.sharing.kept(shape);
        ensure!(
            descriptor.dtype == dtype && descriptor.shape() == &expected[..],
            "{} must be {dtype} of shape {expected:?}, not {} of shape {:?}",
            first.name,
            descriptor.dtype,
            descriptor.shape()
        );
        Ok([first.described(descriptor)?, second.described(descriptor)?])
    }

    fn optional_vectors(
        &self,
        descriptor: &TensorDescriptor,
        pair: [Option<&Target>; 2],
    ) -> Result<Option<[Tensor; 2]>> {
        match pair {
            [Some(first), Some(second)] => self.vectors(descriptor, [first, second]).map(Some),
            [None, None] => Ok(None),
            [Some(given), None] | [None, Some(given)] => bail!("{} is given, but its partner is null", given.name),
        }
    }

    fn statistics(&self) -> Result<[Tensor; 2]> {
        let x = self.x.cast(self.x.dtype().widened())?;
        let axes: Dims = (0..x.rank()).filter(|&axis| self.sharing.covers(axis)).collect();
        Ok(BatchNorm::statistics(&x, &axes)?.into())
    }

    fn forward(
        &self,
        [scale, bias]: &[Tensor; 2],
        [mean, variance]: &[Tensor; 2],
        y: Blend,
        reserve: Option<&Space>,
    ) -> Result {
        check_alike(&[("x", self.x), ("y", y.output)])?;
        let norm = BatchNorm { mean, variance, scale: Some(scale), offset: Some(bias), epsilon: self.epsilon };
        let Some(Tail { activation, added }) = &self.tail else {
            return y.write(|y| norm.forward(self.x, y));
        };
        let argument = self.argument(reserve)?;
        norm.forward(self.x, &argument)?;
        added.as_ref().map_or(Ok(()), |z| argument.compute([&argument, z], |[norm, z]| norm + z))?;
        y.compute([&argument], |[argument]| activation.of(argument))
    }

    fn argument(&self, reserve: Option<&Space>) -> Result<Tensor> {
        Reserve::new(self.x.device(), reserve).take(self.x.dtype().widened(), self.x.shape())
    }

    fn train(&self, parameters: &[Tensor; 2], statistics: Statistics, y: Blend, reserve: Option<&Space>) -> Result {
        let [running, saved] = [&statistics.running, &statistics.saved]
            .map(|pair| self.optional_vectors(statistics.descriptor, pair.each_ref().map(Option::as_deref)));
        let (running, saved, batch) = (running?, saved?, self.statistics()?);
        self.forward(parameters, &batch, y, reserve)?;
        if let Some(running) = running {
            update_running(
                running.each_ref(),
                batch.each_ref(),
                (self.x.len() / batch[0].len()) as f64,
                statistics.factor,
            )?;
        }
        saved.map_or(Ok(()), |saved| {
            map_into(saved.each_ref(), batch.each_ref(), |[mean, variance]| {
                [mean, 1.0 / (variance + self.epsilon).sqrt()]
            })
        })
    }

    fn backward(&self, pass: Gradients, reserve: Option<&Space>) -> Result {
        check_alike(&[("x", self.x), ("dy", pass.dy), ("dx", pass.dx)])?;
        let Scales { alpha_data, beta_data, alpha_parameters, beta_parameters } = pass.scales;
        let dparameters = self.vectors(pass.descriptor, [&pass.dparameters[0], &pass.dparameters[1]])?;
        let scale = pass.scale.described(pass.descriptor)?;
        let blends = dparameters.each_ref().map(|output| Blend::new(alpha_parameters, beta_parameters, output));
        let ([dscale, dbias], dx) = (blends, Blend::new(alpha_data, beta_data, pass.dx)?);
        let (dscale, dbias) = (dscale?, dbias?);
        let ([mean, variance], epsilon) =
            match self.optional_vectors(pass.saved_descriptor, pass.saved.each_ref().map(Option::as_deref))? {
                Some([mean, inverse]) => ([mean, map([&inverse], |[inverse]| 1.0 / inverse.square())?], 0.0),
                None => (self.statistics()?, self.epsilon),
            };
        let mut dy = pass.dy.clone();
        if let Some(Tail { activation, added }) = &self.tail {
            dy = map([&self.argument(reserve)?, &dy], |[x, dy]| activation.backward(x, activation.of(x), dy))?;
            added.as_ref().map_or(Ok(()), |dz| dz.assign(&dy))?;
        }
        let norm = BatchNorm { mean: &mean, variance: &variance, scale: Some(&scale), offset: None, epsilon };
        dx.write(|dx| {
            let gradients = norm.backward(self.x, &dy, dx)?;
            dscale.assign(&gradients.scale)?;
            dbias.assign(&gradients.offset)
        })
    }
}

arguments!(
    /// How a backward pass blends the data's gradient, and the parameters'.
    struct Scales<'a> {
        alpha_data: Scale<'a>,
        beta_data: Scale<'a>,
        alpha_parameters: Scale<'a>,
        beta_parameters: Scale<'a>,
    }

    /// A scale and a bias.
    struct Parameters<'a> {
        descriptor: TensorDescriptor,
        scale: Source<'a>,
        bias: Source<'a>,
    }

    /// Where a training pass leaves its statistics, and the epsilon that lies among those parameters.
    struct Results<'a> {
        running_mean: Option<Destination<'a>>,
        running_variance: Option<Destination<'a>>,
        epsilon: f64,
        saved_mean: Option<Destination<'a>>,
        saved_inverse_deviation: Option<Destination<'a>>,
    }

    /// The tensors of a backward pass that can have a tail.
    struct FusedBackward<'a> {
        scales: Scales<'a>,
        x: Input,
        _y: Option<Input>,
        dy: Input,
        dz: Option<Output>,
        dx: Output,
        descriptor: TensorDescriptor,
        scale: Source<'a>,
        _bias: Option<Source<'a>>,
        dscale: Destination<'a>,
        dbias: Destination<'a>,
        epsilon: f64,
    }
);

impl Parameters<'_> {
    fn of(&self, norm: &Norm) -> Result<[Tensor; 2]> {
        norm.vectors(&self.descriptor, [&self.scale, &self.bias])
    }
}

impl<'a> Results<'a> {
    fn statistics(&self, descriptor: &'a TensorDescriptor, factor: f64) -> Statistics<'a> {
        let running = [self.running_mean, self.running_variance];
        Statistics { descriptor, factor, running, saved: [self.saved_mean, self.saved_inverse_deviation] }
    }
}

/// The operands of a backward pass.
struct Gradients<'a> {
    scales: Scales<'a>,
    dy: &'a Tensor,
    dx: &'a Tensor,
    descriptor: &'a TensorDescriptor,
    scale: Source<'a>,
    dparameters: [Destination<'a>; 2],
    saved_descriptor: &'a TensorDescriptor,
    saved: [Option<Source<'a>>; 2],
}

impl FusedBackward<'_> {
    fn run(
        self,
        (sharing, fusion): (Sharing, Fusion),
        (saved_descriptor, saved): (&TensorDescriptor, [Option<Source>; 2]),
        activation: Slot<ActivationDescriptor>,
        reserve: &Space,
    ) -> Result {
        let FusedBackward { scales, x, dy, dz, dx, descriptor, scale, dscale, dbias, epsilon, .. } = self;
        let norm = Norm { sharing, x: &x, epsilon, tail: fusion.tail(activation, dz.as_deref(), &x)? };
        let (descriptor, dparameters) = (&descriptor, [dscale, dbias]);
        let pass = Gradients { scales, dy: &dy, dx: &dx, descriptor, scale, dparameters, saved_descriptor, saved };
        norm.backward(pass, Some(reserve))
    }
}
