// Gamma, beta and zeta functions, by the methods of rust/cpu/src/math/special.rs.
#pragma once

#include "include/number.cuh"

// The library's larger functions, compiled once instead of at each use.

OUTLINE double exponential(double x) {
    return exp(x);
}

OUTLINE double logarithm(double x) {
    return log(x);
}

OUTLINE double logarithm_of_one_plus(double x) {
    return log1p(x);
}

OUTLINE double real_power(double x, double y) {
    return pow(x, y);
}

OUTLINE double tangent(double x) {
    return tan(x);
}

OUTLINE double log_gamma(double x) {
    return lgamma(x);
}

// Series and continued fractions need about the root of their shape in terms.
constexpr int MOST_TERMS = 1000000;

constexpr double EPSILON = 0x1p-52;
constexpr double PI = 3.141592653589793;

// The Bernoulli numbers B2, B4 and so on.
constexpr int BERNOULLI_COUNT = 8;
__constant__ double BERNOULLI[BERNOULLI_COUNT] = {1.0 / 6,  -1.0 / 30,     1.0 / 42, -1.0 / 30,
                                                  5.0 / 66, -691.0 / 2730, 7.0 / 6,  -3617.0 / 510};

INLINE double digamma(double x) {
    double sum = 0;
    if (x <= 0) {
        if (x == floor(x)) {
            return infinity();
        }
        sum = -PI / tangent(PI * (x - round(x)));
        x = 1 - x;
    }
#pragma unroll 1
    for (; x < 10; x += 1) {
        sum -= 1 / x;
    }
    double series = 0;
    double power = 1;
#pragma unroll 1
    for (int k = 0; k < BERNOULLI_COUNT; ++k) {
        power *= x * x;
        series += BERNOULLI[k] / ((2 * k + 2) * power);
    }
    return sum + logarithm(x) - 0.5 / x - series;
}

// Hurwitz's function, by Euler-Maclaurin summation.
INLINE double zeta(double s, double q) {
    if (s == 1 || (s > 1 && q <= 0 && q == floor(q))) {
        return infinity();
    }
    if (!(s > 1) || q < -MOST_TERMS) {
        return not_a_number();
    }
    double sum = 0;
    // The tail's series converges once q is well past s. For a huge s the terms vanish long before that.
#pragma unroll 1
    for (; q < 15 + fmin(s, 1000.0); q += 1) {
        sum += real_power(q, -s);
    }
    double power = real_power(q, -s);
    sum += real_power(q, 1 - s) / (s - 1) + 0.5 * power;
    double factor = power * s / (2 * q);
#pragma unroll 1
    for (int k = 0; k < BERNOULLI_COUNT; ++k) {
        sum += BERNOULLI[k] * factor;
        double order = 2 * k + 2;
        factor *= (s + order - 1) * (s + order) / ((order + 1) * (order + 2) * q * q);
    }
    return sum;
}

struct Term {
    double numerator;
    double denominator;
};

// By Lentz's method.
template <typename Terms>
INLINE double continued_fraction(double first, Terms terms) {
    auto nonzero = [](double value) { return fabs(value) < 1e-300 ? 1e-300 : value; };
    double value = nonzero(first);
    double numerators = value;
    double denominators = 0;
#pragma unroll 1
    for (int k = 1; k < MOST_TERMS; ++k) {
        Term term = terms(k);
        denominators = 1 / nonzero(term.denominator + term.numerator * denominators);
        numerators = nonzero(term.denominator + term.numerator / numerators);
        double step = numerators * denominators;
        value *= step;
        if (!(fabs(step - 1) > EPSILON)) {
            break;
        }
    }
    return value;
}

// The regularised lower or upper function. The smaller of the two is computed, and the other from it.
INLINE double incomplete_gamma(bool upper, double a, double x) {
    if (!(a >= 0 && x >= 0)) {
        return not_a_number();
    }
    if (x == 0 || a == infinity()) {
        return upper;
    }
    if (x == infinity() || a == 0) {
        return !upper;
    }
    double scale = exponential(a * logarithm(x) - x - log_gamma(a));
    if (x >= a + 1) {
        double tail =
            scale / continued_fraction(x + 1 - a, [=](int k) { return Term{k * (a - k), x + 1 - a + 2 * k}; });
        return upper ? tail : 1 - tail;
    }
    double term = 1 / a;
    double sum = 0;
#pragma unroll 1
    for (int k = 1; k < MOST_TERMS && term >= sum * EPSILON; ++k) {
        sum += term;
        term *= x / (a + k);
    }
    return upper ? 1 - scale * sum : scale * sum;
}

INLINE double beta_fraction(double a, double b, double x) {
    double beta = log_gamma(a + b) - log_gamma(a) - log_gamma(b);
    double scale = exponential(beta + a * logarithm(x) + b * logarithm_of_one_plus(-x));
    auto terms = [=](int k) {
        double m = k / 2;
        double numerator = k % 2 == 0 ? m * (b - m) : -(a + m) * (a + b + m);
        return Term{numerator * x / ((a + k - 1) * (a + k)), 1};
    };
    return scale / (a * continued_fraction(1, terms));
}

INLINE double incomplete_beta(double a, double b, double x) {
    if (!(a > 0 && b > 0 && x >= 0 && x <= 1)) {
        return not_a_number();
    }
    // The fraction converges fast only on the near side of the mean.
    bool far = x > (a + 1) / (a + b + 2);
    double fraction = beta_fraction(far ? b : a, far ? a : b, far ? 1 - x : x);
    return far ? 1 - fraction : fraction;
}
