//! Running sums and products.

use nd4j_core::{ScanOrder, Scanned};

use crate::prelude::*;
use crate::shape::copying::axes_last;

pub(super) const OPS: &[Op] = &[
    op("cumsum", "x, axes?; i: exclusive, reverse, axes... -> y", |call| cumulative(call, Scanned::Sum)),
    op("cumprod", "x, axes?; i: exclusive, reverse, axes... -> y", |call| cumulative(call, Scanned::Product)),
    op("cumsum_bp", "x, axes?, gradient; i: exclusive, reverse, axes... -> gradients...", cumsum_bp),
    op("cumprod_bp", "x, axes?, gradient; i: exclusive, reverse, axes... -> x_gradient, axes_gradient?", cumprod_bp),
];

/// A scan over `axes` (all by default), taken together in row-major order.
#[derive(Clone)]
struct Scan {
    axes: Dims,
    order: ScanOrder,
    reverse: bool,
}

impl Scan {
    fn new(call: &Call, x: &Tensor, chosen: Option<&Tensor>) -> Result<Scan> {
        let order = if call.int(0, "exclusive")? == 1 { ScanOrder::Exclusive } else { ScanOrder::Inclusive };
        let axes = match chosen {
            Some(chosen) => axes(&chosen.to_vec()?, x.rank())?,
            None => axes(call.ints_from(2), x.rank())?,
        };
        Ok(Scan { axes, order, reverse: call.int(1, "reverse")? == 1 })
    }

    /// The scan that carries gradients back through this one.
    fn transposed(&self) -> Scan {
        Scan { reverse: !self.reverse, ..self.clone() }
    }

    fn run(&self, what: Scanned, x: &Tensor, y: &Tensor) -> Result {
        let (x, y) = (axes_last(x, &self.axes)?, axes_last(y, &self.axes)?);
        let lane = x.rank() - self.axes.len();
        let mut shape = Dims::from_slice(&x.shape()[..lane]);
        shape.push(x.shape()[lane..].iter().product());
        let x = x.reshape(&shape)?;
        y.write_reshaped(&shape, |y| match self.reverse {
            true => x.flip(lane)?.scan_into(what, self.order, lane, &y.flip(lane)?),
            false => x.scan_into(what, self.order, lane, y),
        })
    }

    /// Scans a temporary in place.
    fn over(&self, what: Scanned, values: Tensor) -> Result<Tensor> {
        self.run(what, &values, &values)?;
        Ok(values)
    }
}

/// The sum or product of the elements of `x` up to each one: from the end if `reverse`, and without it if `exclusive`.
fn cumulative(call: &Call, what: Scanned) -> Result<Planned> {
    let x = call.numeric_input(0, "x")?;
    let scan = Scan::new(call, x, call.inputs.get(1))?;
    call.plan_direct(Spec::like(x), |y| scan.run(what, x, y))
}

/// Plans the gradient of `x`, which `backward(scan, x, gradient, x_gradient)` writes.
///
/// Axes that come as an input get ones for their gradient, as on nd4j-native.
fn plan_gradients(call: &Call, backward: fn(&Scan, &Tensor, &Tensor, &Tensor) -> Result) -> Result<Planned> {
    let x = call.numeric_input(0, "x")?;
    let chosen = call.inputs.get(1).filter(|_| call.inputs.len() > 2);
    let gradient = call.numeric_input(if chosen.is_some() { 2 } else { 1 }, "gradient")?;
    gradient.check_broadcast(x.shape())?;
    let scan = Scan::new(call, x, chosen)?;
    let specs: Vec<Spec> = [x].into_iter().chain(chosen).map(Spec::like).collect();
    call.plan_many(&specs, |gradients| {
        backward(&scan, x, &gradient.broadcast_to(x.shape())?, &gradients[0])?;
        gradients.get(1).map_or(Ok(()), |axes_gradient| axes_gradient.fill(1))
    })
}

fn cumsum_bp(call: &Call) -> Result<Planned> {
    plan_gradients(call, |scan, _, gradient, x_gradient| scan.transposed().run(Scanned::Sum, gradient, x_gradient))
}

/// The gradient of an element is the sum of `gradient · y` over the results that it is part of, divided by the element.
///
/// That fails at zeros. The first zero of a lane gets the same sum as if it were 1, and all after it get nothing.
fn cumprod_bp(call: &Call) -> Result<Planned> {
    plan_gradients(call, |scan, x, gradient, x_gradient| {
        let weighted_sums = |factors: Tensor| {
            let products = scan.over(Scanned::Product, factors)?;
            products.compute([&products, gradient], |[product, gradient]| product * gradient)?;
            scan.transposed().over(Scanned::Sum, products)
        };
        let counting = Scan { order: ScanOrder::Exclusive, ..scan.clone() };
        let earlier_zeros = counting.over(Scanned::Sum, map_as(DType::I64, [x], |[x]| x.eq(0))?)?;
        let first_zero = map_as(DType::Bool, [x, &earlier_zeros], |[x, earlier]| x.eq(0).and(earlier.eq(0)))?;
        let plain = weighted_sums(map_as(DType::F64, [x], |[x]| x)?)?;
        let bridged = weighted_sums(map_as(DType::F64, [x, &first_zero], |[x, first]| first.select(1, x))?)?;
        x_gradient.compute([x, &plain, &bridged, &earlier_zeros], |[x, plain, bridged, earlier]| {
            earlier.select(0, x.eq(0).select(bridged, plain / x))
        })
    })
}
