package dev.nd4jrust.tests.wrappers;

import static dev.nd4jrust.tests.wrappers.Namespace.IMAGE;
import static dev.nd4jrust.tests.wrappers.Namespace.ND4J;
import static dev.nd4jrust.tests.wrappers.Namespace.NN;
import static dev.nd4jrust.tests.wrappers.Namespace.RANDOM;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.nd4jrust.tests.reference.Values;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.commons.lang3.ArrayUtils;
import org.nd4j.enums.ImageResizeMethod;
import org.nd4j.linalg.api.buffer.DataType;

/** The wrappers of image ops, and the random ones. */
final class ImageTables extends Tables {
    private static final Values PICTURE = noise(1, 1, 4, 5, 3).map(Math::abs);
    private static final int DRAWS = 4000;

    @Override
    void define() {
        colours();
        geometry();
        distributions();
    }

    private void colours() {
        Map.of("rgbToHsv", "rgb_to_hsv", "hsvToRgb", "hsv_to_rgb", "rgbToYiq", "rgb_to_yiq", "yiqToRgb", "yiq_to_rgb",
                "rgbToYuv", "rgb_to_yuv", "yuvToRgb", "yuv_to_rgb")
                .forEach((name, opName) -> call(IMAGE, name, PICTURE).gives(op(opName, PICTURE)));
        call(IMAGE, "adjustContrast", reals("1 2 3 6").reshape(1, 2, 2, 1), 2.0)
                .gives(reals("-1 1 3 9").reshape(1, 2, 2, 1));
        call(IMAGE, "adjustHue", reals("1 0 0").reshape(1, 1, 3), 0.5).gives(reals("0 1 1").reshape(1, 1, 3));
        call(IMAGE, "adjustSaturation", reals("1 0 0").reshape(1, 1, 3), 0.5)
                .gives(reals("1 0.5 0.5").reshape(1, 1, 3));
    }

    private static Supplier<List<Values>> inAnyType(NamedOp op) {
        return () -> List.of(op.get().get(0).as(DataType.DOUBLE));
    }

    private void geometry() {
        Values small = reals("1 2 3 6").reshape(1, 2, 2, 1);
        Values box = reals("1 0 1 2").reshape(1, 4);
        call(IMAGE, "cropAndResize", small, box, ints("0"), ints("1 3")).withoutGradient()
                .gives(reals("3 6 0").reshape(1, 1, 3, 1));
        call(IMAGE, "cropAndResize", small, box, ints("0"), ints("1 3"), 9.0).withoutGradient()
                .gives(reals("3 6 9").reshape(1, 1, 3, 1));
        Values size = ints("6 7");
        call(IMAGE, "imageResize", PICTURE, size, ImageResizeMethod.ResizeNearest)
                .gives(inAnyType(op("image_resize", PICTURE, size).ints(1)));
        call(IMAGE, "imageResize", PICTURE, ints("2 3"), false, true, ImageResizeMethod.ResizeBilinear)
                .gives(inAnyType(op("image_resize", PICTURE, ints("2 3")).ints(0).bools(false, true)));
        for (boolean corners : new boolean[] {true, false}) {
            call(IMAGE, "resizeBiCubic", PICTURE, size, corners, !corners)
                    .gives(inAnyType(op("resize_bicubic", PICTURE, size).bools(corners, !corners)));
            call(IMAGE, "resizeBiLinear", PICTURE, 6, 7, corners, !corners)
                    .gives(inAnyType(op("resize_bilinear", PICTURE, size).bools(corners, !corners)))
                    .throwsIn(Form.LOADED);
        }
        call(IMAGE, "nonMaxSuppression", reals("0 0 1 1; 0 0 1 0.9; 2 2 3 3; 5 5 6 6"), reals("0.5 0.9 0.7 0.1"),
                3, 0.5, 0.2).withoutGradient().gives(reals("1 2"));
        call(IMAGE, "randomCrop", reals("1 2 3 4 5"), ints("2")).withoutGradient().satisfies(results -> {
            assertArrayEquals(shape(2), results.get(0).shape());
            assertEquals(results.get(0).real(0) + 1, results.get(0).real(1));
        });
    }

    private void distribution(String name, double mean, double deviation, Object... parameters) {
        call(RANDOM, name, ArrayUtils.addAll(parameters, DataType.DOUBLE, shape(2, DRAWS / 2)))
                .satisfies(results -> {
                    assertEquals("DOUBLE[2, " + DRAWS / 2 + "]", results.get(0).toString());
                    assertMoments(mean, deviation, results.get(0));
                });
    }

    private void drawn(String name, double mean, double deviation, Object... arguments) {
        call(ND4J, name, arguments).overwriting().satisfies(results -> assertMoments(mean, deviation, results.get(0)));
    }

    private static void assertMoments(double mean, double deviation, Values draws) {
        double[] gaps = draws.map(x -> x - mean).reals();
        assertEquals(0, sum(gaps) / DRAWS, 4 * deviation / Math.sqrt(DRAWS), "the mean's error");
        assertEquals(deviation, Math.sqrt(dot(gaps, gaps) / DRAWS), 0.1 * deviation, "the deviation");
    }

    private void distributions() {
        distribution("bernoulli", 0.2, 0.4, 0.2);
        distribution("binomial", 5, 2, 25, 0.2);
        distribution("exponential", 0.25, 0.25, 4.0);
        distribution("logNormal", Math.exp(1.02), Math.exp(1.02) * Math.sqrt(Math.expm1(0.04)), 1.0, 0.2);
        distribution("normal", 3, 2, 3.0, 2.0);
        distribution("normalTruncated", 3, 1.76, 3.0, 2.0);
        distribution("uniform", 4, Math.sqrt(3), 1.0, 7.0);
        // In a graph these two ignore the type that they are asked for.
        Stream.concat(calls("exponential"), calls("normalTruncated"))
                .forEach(call -> call.wrongIn(Form.GRAPH, Form.LOADED));
        Values ones = tabulate(index -> 1, DRAWS);
        for (Object target : List.of(shape(DRAWS), ones)) {
            drawn("rand", 0.5, Math.sqrt(1 / 12.0), target);
            drawn("randn", 0, 1, target);
            drawn("randomBernoulli", 0.2, 0.4, 0.2, target);
            drawn("randomBinomial", 5, 2, 25, 0.2, target);
            drawn("randomExponential", 0.25, 0.25, 4.0, target);
        }
        call(NN, "dropout", ones, 0.8).withoutGradient().satisfies(results -> assertMoments(0.8, 0.4, results.get(0)));
        call(NN, "dropoutInverted", ones, 0.2).withoutGradient()
                .satisfies(results -> assertMoments(1, 0.5, results.get(0)));
    }
}
