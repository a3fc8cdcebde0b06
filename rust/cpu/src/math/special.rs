//! Gamma, beta and zeta functions, in DOUBLE and one value at a time.

use std::f64::consts::PI;

use libm::lgamma;

/// Series and continued fractions need about `√a` terms, so this covers shapes up to 10¹⁰.
const MOST_TERMS: usize = 1_000_000;

/// The Bernoulli numbers B₂, B₄, …, B₁₆.
const BERNOULLI: [f64; 8] =
    [1.0 / 6.0, -1.0 / 30.0, 1.0 / 42.0, -1.0 / 30.0, 5.0 / 66.0, -691.0 / 2730.0, 7.0 / 6.0, -3617.0 / 510.0];

/// The derivative of `lgamma`.
pub(crate) fn digamma(mut x: f64) -> f64 {
    if x <= 0.0 {
        return if x == x.floor() { f64::INFINITY } else { digamma(1.0 - x) - PI / (PI * (x - x.round())).tan() };
    }
    let mut sum = 0.0;
    while x < 10.0 {
        sum -= 1.0 / x;
        x += 1.0;
    }
    let terms = BERNOULLI.iter().zip(1..).map(|(number, k)| number / (f64::from(2 * k) * x.powi(2 * k)));
    sum + x.ln() - 0.5 / x - terms.sum::<f64>()
}

/// Hurwitz's `Σ (q + k)⁻ˢ`, by Euler-Maclaurin summation.
pub(crate) fn zeta(s: f64, mut q: f64) -> f64 {
    if s == 1.0 || (s > 1.0 && q <= 0.0 && q == q.floor()) {
        return f64::INFINITY;
    }
    if s.is_nan() || s < 1.0 || q < -(MOST_TERMS as f64) {
        return f64::NAN;
    }
    let mut sum = 0.0;
    // The tail's series converges once q is well past s. For a huge s the terms vanish long before that.
    while q < 15.0 + s.min(1000.0) {
        sum += q.powf(-s);
        q += 1.0;
    }
    let power = q.powf(-s);
    sum += q.powf(1.0 - s) / (s - 1.0) + 0.5 * power;
    let mut factor = power * s / (2.0 * q);
    for (number, k) in BERNOULLI.iter().zip(1..) {
        sum += number * factor;
        let order = f64::from(2 * k);
        factor *= (s + order - 1.0) * (s + order) / ((order + 1.0) * (order + 2.0) * q * q);
    }
    sum
}

/// `first + a₁ / (b₁ + a₂ / (b₂ + …))`, where `term(k)` is `(aₖ, bₖ)`. Wallis's recurrence needs no division in a step.
fn continued_fraction(first: f64, precision: f64, term: impl Fn(usize) -> (f64, f64)) -> f64 {
    /// A power of two, so that scaling by it is exact.
    const LARGE: f64 = (1u128 << 127) as f64;
    // The latest two convergents, and their difference times both denominators.
    let (mut numerators, mut denominators, mut gap) = ([1.0, first], [0.0, 1.0], 1.0);
    for k in 1..MOST_TERMS {
        let (a, b) = term(k);
        let next = |[earlier, last]: [f64; 2]| [last, b * last + a * earlier];
        (numerators, denominators, gap) = (next(numerators), next(denominators), gap * a.abs());
        let size = numerators[1].abs() + denominators[1].abs();
        if !size.is_finite() || gap <= precision * (numerators[1] * denominators[0]).abs() {
            break;
        }
        if !(1.0 / LARGE..LARGE).contains(&size) {
            let factor = if size < 1.0 { LARGE } else { 1.0 / LARGE };
            (numerators, denominators) = (numerators.map(|n| n * factor), denominators.map(|d| d * factor));
            gap *= factor * factor;
        }
    }
    numerators[1] / denominators[1]
}

/// The regularised lower and upper incomplete gamma functions. The smaller one is computed, and the other from it.
/// The iteration ends when a step changes the result by less than the relative `precision`.
pub(crate) fn incomplete_gamma(a: f64, x: f64, precision: f64) -> (f64, f64) {
    if a.is_nan() || x.is_nan() || a < 0.0 || x < 0.0 {
        return (f64::NAN, f64::NAN);
    }
    if x == 0.0 || a.is_infinite() {
        return (0.0, 1.0);
    }
    if x.is_infinite() || a == 0.0 {
        return (1.0, 0.0);
    }
    let scale = (a * x.ln() - x - lgamma(a)).exp();
    if x >= a + 1.0 {
        let term = |k: usize| (k as f64 * (a - k as f64), x + 1.0 - a + 2.0 * k as f64);
        // The fraction's terms may overflow where nothing is left of the tail.
        let upper = if scale == 0.0 { 0.0 } else { scale / continued_fraction(x + 1.0 - a, precision, term) };
        return (1.0 - upper, upper);
    }
    let (mut term, mut sum) = (1.0 / a, 0.0);
    for k in 1..MOST_TERMS {
        sum += term;
        term *= x / (a + k as f64);
        if term < sum * precision {
            break;
        }
    }
    (scale * sum, 1.0 - scale * sum)
}

/// The regularised incomplete beta function.
pub(crate) fn incomplete_beta(a: f64, b: f64, x: f64) -> f64 {
    if !(a > 0.0 && b > 0.0 && (0.0..=1.0).contains(&x)) {
        return f64::NAN;
    }
    // The fraction converges fast only on the near side of the mean.
    if x > (a + 1.0) / (a + b + 2.0) { 1.0 - beta_fraction(b, a, 1.0 - x) } else { beta_fraction(a, b, x) }
}

fn beta_fraction(a: f64, b: f64, x: f64) -> f64 {
    let scale = (lgamma(a + b) - lgamma(a) - lgamma(b) + a * x.ln() + b * (-x).ln_1p()).exp();
    let term = |k: usize| {
        let m = (k / 2) as f64;
        let numerator = if k.is_multiple_of(2) { m * (b - m) } else { -(a + m) * (a + b + m) };
        (numerator * x / ((a + k as f64 - 1.0) * (a + k as f64)), 1.0)
    };
    scale / (a * continued_fraction(1.0, f64::EPSILON, term))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn assert_close(actual: f64, expected: f64) {
        assert!((actual - expected).abs() <= 1e-12 * expected.abs(), "{actual} is not {expected}");
    }

    #[test]
    fn closed_forms_hold() {
        let euler = 0.577_215_664_901_532_9;
        assert_close(digamma(1.0), -euler);
        assert_close(digamma(-0.5), 2.0 - euler - 2.0 * 2f64.ln());
        assert_close(zeta(2.0, 1.0), PI * PI / 6.0);
        assert_close(zeta(4.0, 0.5), PI.powi(4) / 6.0);
        for x in [0.01, 0.4, 2.0, 30.0] {
            assert_close(incomplete_gamma(0.5, x, f64::EPSILON).0, libm::erf(x.sqrt()));
            assert_close(incomplete_gamma(3.0, x, f64::EPSILON).1, (-x).exp() * (1.0 + x + x * x / 2.0));
        }
        for x in [0.0, 0.1, 0.5, 0.9, 1.0] {
            assert_close(incomplete_beta(0.5, 0.5, x), 2.0 / PI * x.sqrt().asin());
            assert_close(incomplete_beta(2.0, 2.0, x), x * x * (3.0 - 2.0 * x));
        }
    }
}
