//! Local response normalisation.

use nd4j_core::{Dims, Result};

use crate::{Tensor, map, map_slices};

/// `y = x / (bias + alpha · Σ x²)^beta`, the sum taking in `radius` neighbours on each side along `axis`.
#[derive(Clone, Copy)]
pub struct LocalResponse {
    pub axis: usize,
    pub radius: usize,
    pub bias: f64,
    pub alpha: f64,
    pub beta: f64,
}

impl LocalResponse {
    /// Normalises `x` into `y`.
    pub fn forward(&self, x: &Tensor, y: &Tensor) -> Result {
        y.compute([x, &self.base(x)?], |[x, base]| x * base.pow(-self.beta))
    }

    /// The gradient `dx`, given the gradient `dy` of the result.
    pub fn backward(&self, x: &Tensor, dy: &Tensor, dx: &Tensor) -> Result {
        let (base, direct) = self.base_and_direct_gradient(x, dy)?;
        let shared = self
            .window_sums(&direct, |terms| terms.compute([x, &direct, &base], |[x, direct, base]| x * direct / base))?;
        dx.compute([x, &direct, &shared], |[x, direct, shared]| direct - x * shared * (2.0 * self.alpha * self.beta))
    }

    /// What DL4J's layer takes for the gradient: each element's own base stands in for those of its neighbours.
    pub fn backward_with_own_base(&self, x: &Tensor, dy: &Tensor, dx: &Tensor) -> Result {
        let (base, direct) = self.base_and_direct_gradient(x, dy)?;
        let shared = self.window_sums(&direct, |terms| terms.compute([x, &direct], |[x, direct]| x * direct))?;
        dx.compute([x, &direct, &shared, &base], |[x, direct, shared, base]| {
            direct - x * shared / base * (2.0 * self.alpha * self.beta)
        })
    }

    /// The base, and the part of the gradient that does not pass through it.
    fn base_and_direct_gradient(&self, x: &Tensor, dy: &Tensor) -> Result<(Tensor, Tensor)> {
        dy.expect_shape("the gradient of the output", x.shape())?;
        let base = self.base(x)?;
        let direct = map([dy, &base], |[dy, base]| dy * base.pow(-self.beta))?;
        Ok((base, direct))
    }

    /// `bias + alpha · Σ x²`.
    fn base(&self, x: &Tensor) -> Result<Tensor> {
        let base = self.window_sums(x, |terms| terms.compute([x], |[x]| x.square()))?;
        base.compute([&base], |[sum]| sum * self.alpha + self.bias)?;
        Ok(base)
    }

    /// Each window's sum of the terms that `write` stores in a tensor like `model`.
    ///
    /// Differences of running sums would be cheaper for wide windows, but lose small terms beside large ones.
    fn window_sums(&self, model: &Tensor, write: impl FnOnce(&Tensor) -> Result) -> Result<Tensor> {
        let length = model.length_of(self.axis)?;
        let radius = self.radius.min(length.saturating_sub(1));
        let sums = model.like(model.dtype().widened())?;
        let mut shape = Dims::from_slice(model.shape());
        shape[self.axis] += 2 * radius;
        let padded = sums.zeros(&shape)?;
        write(&padded.narrow(self.axis, radius, length)?)?;
        let shifted = (0..=2 * radius).map(|start| padded.narrow(self.axis, start, length));
        let shifted: Vec<Tensor> = shifted.collect::<Result<_>>()?;
        map_slices(&sums, &shifted.iter().collect::<Vec<_>>(), |terms| {
            // From the middle outwards, which rounds as DL4J's plain layer does.
            (1..=radius).fold(terms[radius], |sum, step| sum + terms[radius - step] + terms[radius + step])
        })?;
        Ok(sums)
    }
}
