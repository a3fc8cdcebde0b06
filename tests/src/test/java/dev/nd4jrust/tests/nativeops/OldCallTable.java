package dev.nd4jrust.tests.nativeops;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** The calls that release 0.9.1 carries out on the CPU: each op number, and each signature. */
final class OldCallTable {
    private static final int[] UNARY = {
        0, 1, 2, 3, 4, 6, 8, 10, 11, 12, 13, 15, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 29, 30, 35, 42, 47, 49, 50, 51,
        52, 53, 54, 61, 62, 63, 64, 67, 68, 70,
    };
    private static final int[] UNARY_ON_FRACTIONS = {5, 14, 16, 17, 65, 66};
    private static final int[] UNARY_WITH_ARGUMENT = {28, 31, 32, 33, 34, 46, 59};
    private static final int[] PAIRWISE = {
        0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 45, 46, 56, 57, 58, 59, 60, 69,
    };

    private final List<OldCall> calls = new ArrayList<>();

    OldCallTable() {
        transforms();
        images();
        binary();
        reductions();
        movement();
        aggregates();
    }

    List<OldCall> calls() {
        return calls;
    }

    private void add(String name, Object... arguments) {
        calls.add(new OldCall(name, arguments));
    }

    static double[] reals(double... values) {
        return values;
    }

    static int[] ints(int... values) {
        return values;
    }

    static Object[] table(Object... entries) {
        return entries;
    }

    /** The shape information of a row-major array. */
    static int[] info(int... shape) {
        int rank = shape.length;
        int[] info = Arrays.copyOf(IntStream.concat(IntStream.of(rank), IntStream.of(shape)).toArray(), 2 * rank + 4);
        for (int axis = rank - 1, stride = 1; axis >= 0; stride *= shape[axis--]) {
            info[1 + rank + axis] = stride;
        }
        info[2 * rank + 2] = 1;
        info[2 * rank + 3] = 'c';
        return info;
    }

    private static int[] columnMajor() {
        return ints(2, 2, 3, 1, 2, 0, 1, 'f');
    }

    private static double[] x() {
        return reals(-1.75, 0.5, 2.25, 1, -0.25, 3.5);
    }

    private static double[] y() {
        return reals(0.5, 0.5, -1.5, 2, -3, 1.25);
    }

    private static double[] fractions() {
        return reals(0.25, 0.5, 0.875, 0.125, 0.75, 0.375);
    }

    /** Sixteenths between -0.5 and 0.5, in no order. */
    private static double[] mixed(int length) {
        return IntStream.range(0, length).mapToDouble(index -> (index * 7 % 17 - 8) / 16.0).toArray();
    }

    private void transform(int op, double[] x, double... parameters) {
        add("execTransform", op, x, info(2, 3), new double[6], info(2, 3), parameters.length == 0 ? null : parameters);
    }

    private void transforms() {
        IntStream.of(UNARY).forEach(op -> transform(op, x()));
        IntStream.of(UNARY_ON_FRACTIONS).forEach(op -> transform(op, fractions()));
        IntStream.of(UNARY_WITH_ARGUMENT).forEach(op -> transform(op, op == 46 ? reals(1, Double.NaN, 3, 4, 5, 6) : x(),
                op == 28 ? 2 : 0.5));
        transform(7, fractions(), 1.5);
        transform(55, fractions(), 3);
        transform(9, x(), -1, 2);
        transform(45, x(), 0.5, 9, 0, 3);
        transform(41, x(), 0);
        for (int op : ints(38, 39, 40)) {
            // Release 0.9.1 has these only in place.
            double[] matrix = x();
            add("execTransform", op, matrix, info(2, 3), matrix, info(2, 3), null);
        }
        add("execTransform", 48, x(), info(2, 3), reals(1, 0, 0), info(1, 3), reals(3, -1, 2));
        add("execTransform", 6, x(), columnMajor(), new double[6], info(2, 3), null);
        add("execTransform", 6, x(), 2, new double[7], 3, null, 3L);
        add("execTransform", 6, x(), info(1, 3), new double[5], info(1, 3), null, ints(5, 0, 2), ints(1, 4, 3));
    }

    private void images() {
        add("execTransform", 37, mixed(24), info(1, 2, 3, 4), new double[96], info(1, 2, 2, 3, 4, 2),
                reals(3, 2, 1, 1, 0, 1, 0));
        add("execTransform", 36, mixed(96), info(1, 2, 2, 3, 4, 2), mixed(24), info(1, 2, 3, 4),
                reals(1, 1, 0, 1, 3, 4));
    }

    private void binary() {
        for (int op : PAIRWISE) {
            add("execPairwiseTransform", op, x(), info(2, 3), y(), columnMajor(), new double[6], info(2, 3),
                    reals(0.5, 0, 0, 3));
        }
        add("execPairwiseTransform", 9, x(), 2, y(), 1, new double[7], 3, null, 3L);
        add("execPairwiseTransform", 9, x(), info(1, 2), y(), info(1, 2), new double[4], info(1, 2), null, ints(5, 0),
                ints(2, 2), ints(3, 1));
        for (int op = 0; op <= 18; op++) {
            boolean modulo = op == 14 || op == 15;
            add("execScalar", op, modulo ? reals(7.5, -8, 3, 2.25, 11, -4) : x(), info(2, 3), new double[6], info(2, 3),
                    modulo ? 5.5 : 1.0 + op % 2, null);
        }
        add("execScalar", 1, x(), 2, new double[7], 3, 0.5, null, 3L);
        add("execScalar", 1, x(), info(1, 2), new double[4], info(1, 2), 0.5, null, 2L, ints(5, 0), ints(3, 1));
        for (int op = 0; op <= 12; op++) {
            add("execBroadcast", op, x(), info(2, 3), reals(1, 0.5, -2), info(1, 3), new double[6], info(2, 3), ints(1),
                    1);
        }
        add("execBroadcast", 1, x(), info(2, 3), reals(1, -2), info(2, 1), new double[6], info(2, 3), ints(0), 1);
    }

    private void reductions() {
        IntStream.rangeClosed(0, 18).filter(op -> op != 2).forEach(op -> {
            double[] x = op == 16 ? fractions() : x();
            add("execReduce", op, x, info(2, 3), reals(0.5, 0.25, 3), new double[2], info(2, 1), ints(1), 1);
            add("execReduceScalar", op, x, info(2, 3), reals(0.5, 0.25, 3));
        });
        add("execReduce", 1, x(), info(2, 3), null, new double[1], info(1, 1));
        for (int op = 0; op <= 5; op++) {
            add("execIndexReduce", op, x(), info(2, 3), reals(0, 0, 3), new double[2], info(2, 1), ints(1), 1);
            add("execIndexReduceScalar", op, x(), info(2, 3), reals(0, 0, 3));
        }
        for (int op = 0; op <= 7; op++) {
            // Release 0.9.1 crashes if it counts mismatches along dimensions.
            if (op != 4) {
                add("execReduce3", op, x(), info(2, 3), null, y(), info(2, 3), new double[2], info(2, 1), ints(1), 1);
            }
            add("execReduce3Scalar", op, x(), info(2, 3), reals(0, 0, 0.125), y(), info(2, 3));
        }
        add("execReduce3All", 1, x(), info(2, 3), null, y(), info(2, 3), new double[4], info(2, 2), ints(1), 1,
                info(1, 3), new long[] {0, 3}, info(1, 3), new long[] {0, 3});
        for (int op = 0; op <= 1; op++) {
            add("execSummaryStats", op, x(), info(2, 3), null, new double[3], info(1, 3), ints(0), 1, false);
            add("execSummaryStats", op, x(), info(2, 3), null, new double[1], info(1, 1), false);
            add("execSummaryStatsScalar", op, x(), info(2, 3), null, false);
        }
    }

    private void movement() {
        long[] rows = {0, 2, 4};
        add("flatten", 1, 'f', new double[8], info(1, 8), x(), info(2, 3));
        add("flatten", 2, 'c', new double[8], info(1, 8), x(), columnMajor());
        add("concat", 1, 2, table(x(), reals(7, 8)), table(info(2, 3), info(2, 1)), new double[8], info(2, 4), null,
                null);
        add("specialConcat", 0, 2, table(x(), y()), table(info(2, 3), info(2, 3)), new double[12], info(4, 3), null,
                null);
        add("pullRows", x(), info(3, 2), new double[4], info(2, 2), 2, ints(2, 0), info(1, 2), rows, info(1, 2),
                new long[] {0, 2});
        add("tear", x(), info(3, 2), table(new double[2], new double[2], new double[2]), info(1, 2), info(1, 2), rows);
        Object[] shuffled = table(x());
        Object[] infos = table((Object) info(3, 2));
        add("shuffle", shuffled, infos, shuffled, infos, 1, ints(2, -1, 1), table((Object) info(1, 2)),
                table((Object) rows));
        add("average", table(x(), y()), fractions(), 2, 6L, true);
        add("accumulate", table(x(), y()), fractions(), 2, 6L);
        add("sort", x(), info(1, 6), true);
        add("sortTad", x(), info(3, 2), ints(1), 1, info(1, 2), rows, true);
        add("sortCooIndices", ints(1, 0, 0, 2, 0, 1), reals(1, 2, 3), 3L, 2);
        int threshold = Float.floatToIntBits(0.25f);
        add("encodeBitmap", mixed(20), 20L, ints(20, 20, threshold, 1, 0, 0), 0.25f);
        add("decodeBitmap", ints(0, 0, threshold, 0, 0x0006_0003, 0x0001_0008), 20L, mixed(20));
    }

    private void aggregate(int op, Object[] arrays, int[] integers, Object[] lists, double... reals) {
        add("execAggregate", op, arrays, arrays.length, table((Object) ints(0)), 0, integers, integers.length, lists,
                lists.length, reals, reals.length);
    }

    private void aggregates() {
        Object[] none = table((Object) ints(0));
        double[] sigmoid = IntStream.range(0, 12).mapToDouble(entry -> (entry + 2) / 16.0).toArray();
        aggregate(0, table(fractions(), y(), sigmoid, x()), ints(6, 12, 1, 0), none, 0.25);
        aggregate(0, table(fractions(), y(), sigmoid, x()), ints(6, 12, 0, 1), none, 0.25);
        aggregate(1, table(x(), y(), new double[1]), ints(6), none, 0);
        aggregate(2, table(x(), y()), ints(6), none, 1.5);
        for (int inferring = 0; inferring <= 1; inferring++) {
            Supplier<Object[]> model = () -> table(mixed(18), x(), sigmoid, mixed(19), reals(1, 2, 3, 4, 5, 1, 2),
                    reals(0.5, 0.25, 1));
            // Only skip-gram's first noise word is drawn alike by both releases.
            aggregate(3, model.get(), ints(4, 3, 2, 1, 12, 6, 2, 7, inferring), table(ints(1, 0), ints(0, 1)), 0.25,
                    37);
            aggregate(4, model.get(), ints(3, 2, 3, 12, 6, 2, 7, 3, 0, 1, inferring, inferring),
                    table(ints(5, 0, 3), ints(1, 0), ints(0, 1)), 0.25, 37);
        }
        double[] addend = x();
        double[] sum = y();
        OldCall.Special batch = (ops, element, memory) ->
                AxpyBatch.of(Map.of("Half", 2, "Float", 4, "Double", 8)
                        .get(element), 6, memory.apply(addend), memory.apply(sum), 0.5, 2);
        add("execAggregateBatch", 2, 2, 2, 0, 0, 0, 1, 1, batch);
    }
}
