//! Pooling. The inputs are small integers, so many windows have a tie for their greatest.

use nd4j_core::DType::{self, F32, F64};
use nd4j_core::fast::Pooling;
use nd4j_tensor::{pool, pool_backward};

use super::convolution::{FORMATS, Format, GEOMETRIES, Geometry, image, scattered_geometries, shapes};
use super::{agree, device, is_cuda};

const FORMS: [Pooling; 3] =
    [Pooling::Max, Pooling::Average { counts_padding: false }, Pooling::Average { counts_padding: true }];

/// `odd` replaces the least input value.
#[track_caller]
fn check(dtype: DType, how: Pooling, geometry: Geometry, formats: [Format; 2], odd: f64) {
    let (window, input, output) = shapes(geometry, 5, 5);
    agree((dtype, how, geometry, formats), 1e-6, |on| {
        let operands = |format| [&input, &output].map(|shape| image(on, dtype, shape, format).unwrap());
        let ([x, dy], [dx, y]) = (operands(formats[0]), operands(formats[1]));
        x.compute([&x], |[x]| x.eq(-3.0).select(odd, x))?;
        // Gradients of one sign cannot cancel, which would magnify the rounding of their shares.
        dy.compute([&dy], |[dy]| dy + 4.0)?;
        if is_cuda(on) {
            assert!(on.pool(how, &window, &x, &y)? && on.pool_backward(how, &window, &x, &dy, &dx)?);
        } else {
            pool(how, &window, &x, &y)?;
            pool_backward(how, &window, &x, &dy, &dx)?;
        }
        Ok([y, dx])
    });
}

#[test]
fn every_form_in_every_format() {
    for how in FORMS {
        for (k, geometry) in GEOMETRIES.into_iter().enumerate() {
            FORMATS.into_iter().for_each(|format| check(F32, how, geometry, [format; 2], -3.0));
            check(F64, how, geometry, [FORMATS[k % 4], FORMATS[(k + 1) % 4]], -3.0);
        }
    }
}

#[test]
fn pooling_of_scattered_geometries() {
    for (geometry, [how, first, second, _]) in scattered_geometries() {
        check(F32, FORMS[how % 3], &geometry, [FORMATS[first % 4], FORMATS[second % 4]], -3.0);
    }
}

#[test]
fn nan_wins_and_padding_can_tie() {
    for geometry in GEOMETRIES {
        for odd in [f64::NAN, f64::NEG_INFINITY] {
            check(F32, Pooling::Max, geometry, [FORMATS[0]; 2], odd);
        }
    }
}

#[test]
fn a_norm_is_composed() {
    let (window, input, output) = shapes(GEOMETRIES[0], 2, 2);
    let operands = |on| [&input, &output].map(|shape| image(on, F32, shape, FORMATS[0]).unwrap());
    let [x, y] = operands(device());
    assert!(!device().pool(Pooling::Norm(2.0), &window, &x, &y).unwrap());
    agree("a 2-norm", 1e-5, |on| {
        let [x, y] = operands(on);
        pool(Pooling::Norm(2.0), &window, &x, &y).map(|()| [y])
    });
}
