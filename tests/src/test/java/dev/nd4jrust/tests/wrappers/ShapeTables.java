package dev.nd4jrust.tests.wrappers;

import static dev.nd4jrust.tests.wrappers.Namespace.BASE;
import static dev.nd4jrust.tests.wrappers.Namespace.IMAGE;
import static dev.nd4jrust.tests.wrappers.Namespace.LINALG;
import static dev.nd4jrust.tests.wrappers.Namespace.MATH;
import static dev.nd4jrust.tests.wrappers.Namespace.ND4J;
import static dev.nd4jrust.tests.wrappers.Namespace.NN;
import static dev.nd4jrust.tests.wrappers.Namespace.TRANSFORMS;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.nd4jrust.tests.reference.Values;
import java.util.List;
import java.util.Map;
import org.nd4j.enums.Mode;
import org.nd4j.enums.PadMode;
import org.nd4j.enums.PartitionMode;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ops.impl.transforms.Pad;

/** The wrappers that create, move and pick elements. */
final class ShapeTables extends Tables {
    private static final Values M = reals("1 2 3; 4 5 6");
    private static final Values ROW = reals("7 8 9").reshape(1, 3);
    private static final Values V = reals("1 2 3");

    @Override
    void define() {
        creation();
        shapes();
        joining();
        slicing();
        indexing();
        padding();
        statics();
    }

    private void creation() {
        Values size = longs("2 3");
        call(BASE, "create", size, DataType.FLOAT, "f", true).gives(M.map(x -> 0).as(DataType.FLOAT));
        call(BASE, "create", size, DataType.FLOAT)
                .satisfies(results -> assertEquals("FLOAT[2, 3]", results.get(0).toString()));
        call(BASE, "fill", size, DataType.INT32, 7.0).gives(ints("7 7 7; 7 7 7"));
        call(BASE, "onesLike", M).gives(M.map(x -> 1));
        call(BASE, "onesLike", M, DataType.INT32).gives(ints("1 1 1; 1 1 1"));
        call(BASE, "zerosLike", M).gives(M.map(x -> 0));
        Values steps = reals("1 1.5 2 2.5").as(DataType.FLOAT);
        Values[] ends = {scalar(1), scalar(2.5), scalar(3), scalar(0.5)};
        call(BASE, "linspace", DataType.FLOAT, 1.0, 2.5, 4L).withoutGradient().gives(steps);
        call(BASE, "linspace", ends[0], ends[1], intScalar(4), DataType.FLOAT).holding(ends).gives(steps);
        call(BASE, "range", 1.0, 3.0, 0.5, DataType.FLOAT).gives(steps);
        call(BASE, "range", ends[0], ends[2], ends[3], DataType.FLOAT).holding(ends).gives(steps);
        call(BASE, "minMax", DataType.INT8.toInt(), 1).gives(scalar(127));
        Values wide = reals("1 0 0; 0 1 0");
        call(MATH, "eye", 2).gives(reals("1 0; 0 1"));
        call(MATH, "eye", 2, 3).gives(wide);
        call(MATH, "eye", intScalar(2)).gives(reals("1 0; 0 1"));
        call(MATH, "eye", intScalar(2), intScalar(3)).gives(wide);
        call(MATH, "eye", 2, 3, DataType.INT32, list(4)).gives(wide.fit(4, 2, 3).as(DataType.INT32));
        call(LINALG, "tri", 2, 3).gives(reals("1 0 0; 1 1 0"));
        call(LINALG, "tri", DataType.INT32, 2, 3, 1).gives(ints("1 1 0; 1 1 1"));
        call(BASE, "oneHot", ints("0 2"), 3).gives(reals("1 0 0; 0 0 1"));
        call(BASE, "oneHot", ints("0 2"), 3, 0, 5.0, 2.0).gives(reals("5 2; 2 2; 2 5"));
        call(BASE, "oneHot", ints("0 2"), 3, -1, 5.0, 2.0, DataType.INT32).gives(ints("5 2 2; 2 2 5"));
        call(BASE, "sequenceMask", ints("1 2"), DataType.INT32).gives(ints("1 0; 1 1"));
        call(BASE, "sequenceMask", ints("1 2"), 3, DataType.INT32).gives(ints("1 0 0; 1 1 0"));
        call(BASE, "sequenceMask", ints("1 2"), intScalar(3), DataType.INT32).gives(ints("1 0 0; 1 1 0"));
        call(MATH, "meshgrid", all(V, reals("8 9")), true).gives(V.fit(2, 3), reals("8 8 8; 9 9 9"));
        call(MATH, "meshgrid", all(V, reals("8 9")), false).gives(reals("1 1; 2 2; 3 3"), reals("8 9; 8 9; 8 9"));
        call(BASE, "sparseToDense", longs("0 1; 1 2"), size, reals("4 5")).gives(reals("0 4 0; 0 0 5"));
        call(BASE, "sparseToDense", longs("0 1; 1 2"), size, reals("4 5"), scalar(9)).gives(reals("9 4 9; 9 9 5"));
    }

    private void shapes() {
        call(BASE, "shape", M).gives(longs("2 3"));
        call(BASE, "rank", M).gives(scalar(2));
        call(BASE, "size", M).withoutGradient().gives(scalar(6));
        call(BASE, "sizeAt", M, 1).gives(scalar(3));
        call(BASE, "expandDims", M, 1).gives(M.reshape(2, 1, 3));
        call(BASE, "expandDims", M, -1).gives(M.reshape(2, 3, 1));
        call(BASE, "squeeze", M.reshape(2, 1, 3, 1), 1).gives(M.reshape(2, 3, 1));
        call(BASE, "reshape", M, shape(3, -1)).gives(M.reshape(3, 2));
        call(BASE, "reshape", M, longs("3 2")).gives(M.reshape(3, 2));
        call(BASE, "setShape", M, longs("3 2")).overwriting().gives(M.reshape(3, 2));
        call(BASE, "transpose", M).gives(transposed(M));
        Values cube = noise(1, 2, 3, 4);
        Values turned = tabulate(index -> cube.at(index[2], index[0], index[1]), 3, 4, 2);
        call(BASE, "permute", cube, list(1, 2, 0)).gives(turned);
        call(BASE, "permute", cube, ints("1 2 0")).gives(turned);
        call(ND4J, "rollAxis", turned, 2).gives(cube);
        call(ND4J, "rollAxis", cube, 0, 3).gives(turned);
        call(BASE, "invertPermutation", ints("1 2 0")).gives(ints("2 0 1"));
        call(BASE, "reverse", M, list(1)).gives(reals("3 2 1; 6 5 4"));
        call(TRANSFORMS, "reverse", M, true).gives(reals("6 5 4; 3 2 1"));
        call(BASE, "reverseSequence", M, ints("2 3")).gives(reals("2 1 3; 6 5 4"));
        call(BASE, "reverseSequence", M, ints("2 1 2"), 0, 1).gives(reals("4 2 6; 1 5 3"));
        call(BASE, "merge", M, M).withoutGradient().gives(M);
        call(BASE, "switchOp", M, scalar(1).as(DataType.BOOL)).withoutGradient().gives(M);
    }

    private void joining() {
        call(BASE, "concat", 0, all(M, ROW)).gives(reals("1 2 3; 4 5 6; 7 8 9"));
        call(BASE, "concat", -1, all(M, reals("7; 8"))).gives(reals("1 2 3 7; 4 5 6 8"));
        call(BASE, "stack", 1, all(V, reals("4 5 6"))).gives(transposed(M));
        call(BASE, "unstack", M, 1, 3).gives(reals("1 4"), reals("2 5"), reals("3 6"));
        call(BASE, "flatten", (Object) all(M, ROW)).gives(reals("1 2 3 4 5 6 7 8 9"));
        call(BASE, "flatten", all(M, ROW), "f").gives(reals("1 4 2 5 3 6 7 8 9"));
        Values[] columns = {reals("1; 4"), reals("2; 5"), reals("3; 6")};
        call(BASE, "split", M, 3, 1).gives(columns);
        call(BASE, "split", M, intScalar(3), 1).gives(columns).throwsInGraph();
        call(BASE, "splitV", M, ints("1 2"), 2, 1).gives(columns[0], reals("2 3; 5 6"));
        call(BASE, "tile", M, list(1, 2)).gives(reals("1 2 3 1 2 3; 4 5 6 4 5 6"));
        call(BASE, "tile", M, ints("1 2")).gives(reals("1 2 3 1 2 3; 4 5 6 4 5 6"));
        call(BASE, "repeat", M, ints("2 0 1"), 1).gives(reals("1 1 3; 4 4 6")).throwsIn(Form.LOADED);
        call(BASE, "dynamicPartition", V, ints("1 0 1"), 2).gives(reals("2"), reals("1 3"));
        call(BASE, "dynamicStitch", all(ints("1"), ints("2 0")), all(reals("7"), reals("8 9"))).gives(reals("9 7 8"));
        call(MATH, "listDiff", ints("4 5 6"), ints("5")).gives(ints("4 6"), reals("0 2"));
    }

    private void slicing() {
        Values corner = reals("2 3; 5 6");
        call(BASE, "slice", M, list(0, 1), list(2, 2)).gives(corner);
        call(BASE, "slice", M, ints("0 1"), ints("2 2")).gives(corner);
        call(BASE, "stridedSlice", M, shape(0, 0), shape(2, 3), shape(1, 2)).gives(reals("1 3; 4 6"));
        call(BASE, "stridedSlice", M, ints("0 0"), ints("2 3"), ints("1 2")).gives(reals("1 3; 4 6"));
        call(BASE, "stridedSlice", M, shape(1, 1), shape(2, 0), shape(1, 1), 0, 2, 0, 0, 1).gives(reals("5 6"));
        call(BASE, "stridedSlice", M, ints("1 1"), ints("2 0"), ints("1 1"), 0, 2, 0, 0, 1).gives(reals("5 6"));
        // CreateView's encodings of all() and of interval(1, 3).
        call(BASE, "createView", M, all(longs("2 0 1 0"), longs("1 2 1 1 3 1 0"))).gives(corner).throwsInGraph();
        for (Namespace namespace : List.of(MATH, LINALG)) {
            call(namespace, "diag", reals("1 2")).gives(reals("1 0; 0 2")).throwsIn(Form.EAGER);
            call(namespace, namespace == MATH ? "diagPart" : "diag_part", corner).gives(reals("2 6"));
        }
        call(MATH, "setDiag", corner, reals("8 9")).gives(reals("8 3; 5 9"));
        call(MATH, "trace", corner).gives(scalar(8));
        call(LINALG, "triu", M).gives(reals("1 2 3; 0 5 6"));
        call(LINALG, "triu", M, 1).gives(reals("0 2 3; 0 0 6"));
        call(LINALG, "matrixBandPart", M, 0, 1).gives(reals("1 2 0; 0 5 6"));
    }

    private void indexing() {
        call(BASE, "gather", M, list(2, 0, 2), 1).gives(reals("3 1 3; 6 4 6"));
        call(BASE, "gather", M, ints("1 1 0"), 0).gives(reals("4 5 6; 4 5 6; 1 2 3"));
        call(BASE, "gather", M, ints("2 0; 2 2"), -1).gives(reals("3 1 3 3 6 4 6 6").reshape(2, 2, 2));
        call(BASE, "gather", M, intScalar(1), 1).gives(reals("2 5"));
        call(BASE, "gather", longs("7 8 9"), list(2, 0), 0).gives(longs("9 7"));
        call(BASE, "gatherNd", M, ints("1 2; 0 1; 1 2")).gives(reals("6 2 6"));
        call(MATH, "embeddingLookup", M, ints("1 1 0"), PartitionMode.MOD).gives(reals("4 5 6; 4 5 6; 1 2 3"));
        Map.of("Add", "5 2 3.5", "Sub", "-3 2 2.5", "Mul", "4 2 1.5", "Div", "0.25 2 6", "Max", "4 2 3",
                "Min", "1 2 0.5", "Update", "4 2 0.5").forEach((kind, expected) ->
                        call(BASE, "scatter" + kind, V, ints("2 0"), reals("0.5 4")).gives(reals(expected)));
    }

    private void padding() {
        Values widths = ints("0 0; 1 2");
        Values constant = reals("9 1 2 3 9 9; 9 4 5 6 9 9");
        Values reflected = reals("2 1 2 3 2 1; 5 4 5 6 5 4");
        call(NN, "pad", M, widths, 9.0).gives(constant);
        call(NN, "pad", M, widths, PadMode.REFLECT, 0.0).gives(reflected);
        call(IMAGE, "pad", M, widths, Mode.SYMMETRIC, 0.0).gives(reals("1 1 2 3 3 2; 4 4 5 6 6 5"));
        call(ND4J, "pad", M, widths).gives(constant.map(x -> x % 9));
        call(ND4J, "pad", M, new int[][] {{0, 0}, {1, 2}}).gives(constant.map(x -> x % 9));
        call(ND4J, "pad", M, widths, Pad.Mode.REFLECT, 0.0).gives(reflected);
        call(ND4J, "pad", M, new int[][] {{0, 0}, {1, 2}}, Pad.Mode.CONSTANT, 9.0).gives(constant);
        call(ND4J, "pad", V, list(1, 2)).gives(reals("0 1 2 3 0 0"));
        call(ND4J, "pad", V, list(1, 2), Pad.Mode.CONSTANT, 9.0).gives(reals("9 1 2 3 9 9"));
        call(ND4J, "append", M, 1, 9.0, 1).gives(reals("1 2 3 9; 4 5 6 9"));
        call(ND4J, "prepend", M, 1, 9.0, 0).gives(reals("9 9 9; 1 2 3; 4 5 6"));
    }

    private void statics() {
        Values three = reals("1 2 3; 4 5 6; 7 8 9");
        call(ND4J, "expandDims", M, 2).gives(M.reshape(2, 3, 1));
        call(ND4J, "squeeze", ROW, 0).gives(reals("7 8 9"));
        call(ND4J, "stripOnes", M.reshape(1, 2, 1, 3)).gives(M);
        call(ND4J, "repeat", V, 2).gives(V.fit(2, 3));
        call(ND4J, "tile", M, list(2, 1)).gives(reals("1 2 3; 4 5 6; 1 2 3; 4 5 6"));
        call(ND4J, "reverse", V).overwriting().gives(reals("3 2 1"));
        call(ND4J, "diag", V).gives(reals("1 0 0; 0 2 0; 0 0 3"));
        call(ND4J, "diag", three).gives(reals("1 5 9"));
        call(ND4J, "eye", 2L).gives(reals("1 0; 0 1"));
        call(ND4J, "triu", three, 1).gives(reals("0 2 3; 0 0 6; 0 0 0"));
        call(ND4J, "tri", 2).gives(reals("1 0; 1 1"));
        call(ND4J, "tri", 2, -1).gives(reals("0 0; 1 0"));
        call(ND4J, "tri", 2, 3, 1).gives(reals("1 1 0; 1 1 1"));
        call(ND4J, "arange", 3.0).gives(reals("0 1 2"));
        call(ND4J, "arange", 1.0, 4.0).gives(V);
        call(ND4J, "arange", 1.0, 2.0, 0.4).gives(reals("1 1.4 1.8"));
        call(ND4J, "linspace", 1L, 3L, 3L).gives(V);
        call(ND4J, "linspace", 1L, 5L, 3L, DataType.INT64).gives(longs("1 3 5"));
        call(ND4J, "linspace", DataType.INT64, 1L, 3L, 2L).gives(longs("1 3 5"));
        call(ND4J, "linspace", DataType.DOUBLE, 1.0, 0.5, 3L).gives(reals("1 1.5 2"));
        call(ND4J, "linspace", 1.0, 2.0, 3L, DataType.DOUBLE).gives(reals("1 1.5 2"));
        call(ND4J, "meshgrid", V, reals("8 9")).gives(V.fit(2, 3), reals("8 8 8; 9 9 9"));
        call(ND4J, "toFlattened", (Object) all(M, ROW)).gives(three.reshape(9));
        call(ND4J, "toFlattened", 'f', all(M, ROW)).gives(reals("1 4 2 5 3 6 7 8 9"));
        call(ND4J, "vstack", (Object) all(M, ROW)).gives(three);
        call(ND4J, "hstack", (Object) all(M, reals("7; 8"))).gives(reals("1 2 3 7; 4 5 6 8"));
        call(ND4J, "appendBias", (Object) all(reals("7; 8"))).gives(reals("7; 8; 1"));
        call(ND4J, "concat", 0, all(M, ROW)).gives(three);
        call(ND4J, "specialConcat", 0, all(M, ROW)).gives(three);
        call(ND4J, "stack", 1, all(V, reals("4 5 6"))).gives(transposed(M));
        call(ND4J, "pile", (Object) all(V, reals("4 5 6"))).gives(M);
        call(ND4J, "tear", M, list(1)).gives(V, reals("4 5 6"));
        call(ND4J, "accumulate", (Object) all(X, Y)).gives(zip(X, Y, Double::sum));
        call(ND4J, "accumulate", M.map(x -> 0), all(X, Y)).overwriting().gives(zip(X, Y, Double::sum));
        call(ND4J, "averageAndPropagate", (Object) all(X, Y)).overwriting().gives(zip(X, Y, (x, y) -> (x + y) / 2));
        Values pulled = reals("7 8 9; 1 2 3");
        call(ND4J, "pullRows", three, 1, list(2, 0)).gives(pulled);
        call(ND4J, "pullRows", three, 1, list(2, 0), 'f').gives(pulled);
        call(ND4J, "pullRows", three, M, 1, list(2, 0)).overwriting().gives(pulled);
        call(ND4J, "clearNans", reals("1 NaN")).overwriting().gives(reals("1 0.00001"));
        call(ND4J, "rot90", three).overwriting().gives(reals("7 4 1; 8 5 2; 9 6 3"));
        call(ND4J, "choice", V, reals("0 1 0"), 2).gives(reals("2 2"));
    }
}
