//! Which pixels of an axis make each pixel of its resized form, and with what weights.
//!
//! Positions are worked out in `f32`, as in TensorFlow and nd4j-native: at a tie, their rounding picks the pixel.

use nd4j_core::fast::Tap;

use std::f64::consts::PI;

/// Where an output pixel lies on the input's axis.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Grid {
    /// The first pixels coincide.
    Asymmetric,
    /// The first pixels coincide, and so do the last.
    AlignedCorners,
    /// The outer edges coincide.
    HalfPixel,
    /// As `HalfPixel`, but measured from the first pixel's edge instead of its centre.
    HalfPixelFromEdge,
}

#[derive(Clone, Copy)]
pub(super) enum Rounding {
    Down,
    HalfDown,
    HalfUp,
    Up,
}

/// A weight as a function of distance.
#[derive(Clone, Copy)]
pub(super) enum Kernel {
    Triangle,
    /// Keys's cubic with this coefficient.
    Cubic(f64),
    Mitchell,
    Gaussian,
    /// Lanczos's window of this radius.
    Lanczos(f64),
}

#[derive(Clone, Copy)]
pub(super) enum Method {
    Nearest(Grid, Rounding),
    Linear(Grid),
    /// Four taps. Those beyond the image are dropped if `exclude_outside`, and otherwise repeat its edge.
    Cubic {
        grid: Grid,
        coefficient: f64,
        exclude_outside: bool,
    },
    /// The mean of what the output pixel covers.
    Area(Grid),
    /// A kernel on the half-pixel grid. With `antialias`, it widens as the image shrinks.
    Filter {
        kernel: Kernel,
        antialias: bool,
    },
}

impl Method {
    /// The taps of pixel `index`, on an axis that goes from `from` pixels to `to`.
    pub fn taps(self, index: usize, from: usize, to: usize) -> Vec<Tap> {
        let inside = |pixel: i64| pixel.clamp(0, from as i64 - 1) as usize;
        match self {
            Method::Nearest(grid, rounding) => vec![(inside(rounding.apply(grid.place(index, from, to)) as i64), 1.0)],
            Method::Linear(grid) => {
                let place = f64::from(grid.place(index, from, to));
                let (before, fraction) = (place.floor() as i64, place - place.floor());
                vec![(inside(before), 1.0 - fraction), (inside(before + 1), fraction)]
            }
            Method::Cubic { grid, coefficient, exclude_outside } => {
                // TensorFlow looks the weights up in a table of this many steps.
                const STEPS: f64 = 1024.0;
                let place = (f64::from(grid.place(index, from, to)) * STEPS).round() / STEPS;
                let pixels = (-1..=2).map(|offset| place.floor() as i64 + offset);
                let pixels = pixels.filter(|pixel| !exclude_outside || (0..from as i64).contains(pixel));
                normalised(pixels.map(|pixel| (inside(pixel), Kernel::Cubic(coefficient).weight(pixel as f64 - place))))
            }
            Method::Area(grid) => {
                let edge = |index| f64::from(grid.place(index, from, to));
                let (start, end) = (edge(index), edge(index + 1));
                if start == end {
                    return vec![(inside(start as i64), 1.0)];
                }
                let covered = |pixel: i64| end.min(pixel as f64 + 1.0) - start.max(pixel as f64);
                normalised((start.floor() as i64..end.ceil() as i64).map(|pixel| (inside(pixel), covered(pixel))))
            }
            Method::Filter { kernel, antialias } => {
                let scale = 1.0 / (to as f32 / from as f32);
                let centre = f64::from((index as f32 + 0.5) * scale) - 0.5;
                let stretch = if antialias { f64::from(scale).max(1.0) } else { 1.0 };
                let reach = kernel.radius() * stretch;
                let pixels = inside((centre - reach).ceil() as i64)..=inside((centre + reach).floor() as i64);
                normalised(pixels.map(|pixel| (pixel, kernel.weight((pixel as f64 - centre) / stretch))))
            }
        }
    }
}

fn normalised(taps: impl Iterator<Item = Tap> + Clone) -> Vec<Tap> {
    let total: f64 = taps.clone().map(|(_, weight)| weight).sum();
    taps.map(|(pixel, weight)| (pixel, weight / total)).collect()
}

impl Grid {
    fn place(self, index: usize, from: usize, to: usize) -> f32 {
        let aligned = self == Grid::AlignedCorners && to > 1;
        let scale = if aligned { (from - 1) as f32 / (to - 1) as f32 } else { from as f32 / to as f32 };
        match self {
            Grid::Asymmetric | Grid::AlignedCorners => index as f32 * scale,
            Grid::HalfPixel => (index as f32 + 0.5) * scale - 0.5,
            Grid::HalfPixelFromEdge => (index as f32 + 0.5) * scale,
        }
    }
}

impl Rounding {
    fn apply(self, place: f32) -> f32 {
        match self {
            Rounding::Down => place.floor(),
            Rounding::HalfDown => (place - 0.5).ceil(),
            Rounding::HalfUp => place.round(),
            Rounding::Up => place.ceil(),
        }
    }
}

impl Kernel {
    fn radius(self) -> f64 {
        match self {
            Kernel::Triangle => 1.0,
            Kernel::Gaussian => 1.5,
            Kernel::Cubic(_) | Kernel::Mitchell => 2.0,
            Kernel::Lanczos(radius) => radius,
        }
    }

    fn weight(self, distance: f64) -> f64 {
        let x = distance.abs();
        let sinc = |x: f64| if x == 0.0 { 1.0 } else { (PI * x).sin() / (PI * x) };
        match self {
            _ if x >= self.radius() => 0.0,
            Kernel::Triangle => 1.0 - x,
            Kernel::Cubic(coefficient) => spline(0.0, -coefficient, x),
            Kernel::Mitchell => spline(1.0 / 3.0, 1.0 / 3.0, x),
            // The radius is three standard deviations.
            Kernel::Gaussian => (-0.5 * (3.0 * x / self.radius()).powi(2)).exp(),
            Kernel::Lanczos(radius) => sinc(x) * sinc(x / radius),
        }
    }
}

/// Mitchell and Netravali's family of cubics, for `x` from 0 to 2.
fn spline(b: f64, c: f64, x: f64) -> f64 {
    let coefficients = match x < 1.0 {
        true => [12.0 - 9.0 * b - 6.0 * c, -18.0 + 12.0 * b + 6.0 * c, 0.0, 6.0 - 2.0 * b],
        false => [-b - 6.0 * c, 6.0 * b + 30.0 * c, -12.0 * b - 48.0 * c, 8.0 * b + 24.0 * c],
    };
    coefficients.into_iter().fold(0.0, |sum, coefficient| sum * x + coefficient) / 6.0
}
