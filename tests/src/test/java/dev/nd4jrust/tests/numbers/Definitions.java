package dev.nd4jrust.tests.numbers;

/** The functions that {@code Math} lacks, in forms that neither overflow nor cancel. Each is good to 2 ULP or so. */
final class Definitions {
    private static final double LARGE = 1e9;

    private Definitions() {
    }

    static double asinh(double x) {
        double size = Math.abs(x);
        return Math.copySign(size > LARGE
                ? Math.log(size) + Math.log(2)
                : Math.log1p(size + size * size / (1 + Math.hypot(1, size))), x);
    }

    static double acosh(double x) {
        if (x < 1) {
            return Double.NaN;
        }
        return x > LARGE ? Math.log(x) + Math.log(2) : Math.log1p(x - 1 + Math.sqrt((x - 1) * (x + 1)));
    }

    static double atanh(double x) {
        double size = Math.abs(x);
        return size > 1 ? Double.NaN : Math.copySign(Math.log1p(2 * size / (1 - size)) / 2, x);
    }
}
