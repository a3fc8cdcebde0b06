package dev.nd4jrust.benchmarks;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.LongStream;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.factory.ops.NDBase;
import org.nd4j.linalg.indexing.NDArrayIndex;
import org.nd4j.linalg.ops.transforms.Transforms;

/** Single calls on arrays. Operands are FLOAT unless a row says otherwise, and lie between 0.5 and 1.5. */
final class ArrayWorkloads {
    private static final int SMALL = 12;
    private static final int LARGE = 2000;

    /** Each is rows, depth and columns. */
    private static final int[][] PRODUCTS = {
        {16, 16, 16}, {64, 64, 64}, {256, 256, 256}, {1000, 1000, 1000},
        {1, 1000, 1000}, {4000, 500, 16}, {32, 4000, 32},
    };

    private ArrayWorkloads() {
    }

    static List<Workload> small() {
        Square on = new Square(SMALL);
        return List.of(
                on.one("create", x -> Nd4j.create(DataType.FLOAT, SMALL, SMALL)),
                on.one("view of a row", x -> x.getRow(3)),
                on.one("view of a block", x -> x.get(NDArrayIndex.interval(2, 6), NDArrayIndex.interval(1, 7))),
                on.one("reshape", x -> x.reshape(SMALL / 2, 2 * SMALL)),
                on.one("dup", INDArray::dup),
                on.one("getDouble", x -> x.getDouble(3, 4)),
                on.one("putScalar", x -> x.putScalar(3, 4, 1.5)),
                on.two("add", INDArray::add),
                on.two("addi", INDArray::addi),
                on.withVector("addRowVector", INDArray::addRowVector),
                on.one("mul by a scalar", x -> x.mul(1.5)),
                on.one("tanh", Transforms::tanh),
                on.one("sumNumber", INDArray::sumNumber),
                on.one("sum over axis 0", x -> x.sum(0)),
                on.one("argMax over axis 1", x -> x.argMax(1)),
                on.two("concat", (x, y) -> Nd4j.concat(0, x, y)),
                on.two("mmul", INDArray::mmul));
    }

    static List<Workload> large() {
        Square on = new Square(LARGE);
        return List.of(
                on.two("add", INDArray::add),
                on.two("addi", INDArray::addi),
                on.two("addi, C and F order", (x, y) -> x.addi(y.transpose())),
                on.one("mul by a scalar", x -> x.mul(1.5)),
                on.withVector("addiRowVector", INDArray::addiRowVector),
                on.withVector("addiColumnVector", (x, vector) -> x.addiColumnVector(vector.reshape(LARGE, 1))),
                on.one("exp", Transforms::exp),
                on.one("log", Transforms::log),
                on.one("tanh", Transforms::tanh),
                on.one("sigmoid", Transforms::sigmoid),
                on.one("softmax", x -> Nd4j.nn().softmax(x, 1)),
                on.one("sumNumber", INDArray::sumNumber),
                on.one("sum over axis 0", x -> x.sum(0)),
                on.one("sum over axis 1", x -> x.sum(1)),
                on.one("max over axis 0", x -> x.max(0)),
                on.one("std over axis 1", x -> x.std(1)),
                on.one("argMax over axis 1", x -> x.argMax(1)),
                on.one("cast to half", x -> x.castTo(DataType.FLOAT16)),
                on.one("cast to double", x -> x.castTo(DataType.DOUBLE)),
                on.one("transposed copy", x -> x.transpose().dup('c')),
                new Workload("gather of rows", ArrayWorkloads::gather),
                new Workload("sort of 1M", ArrayWorkloads::sort),
                on.one("rand", x -> Nd4j.rand(DataType.FLOAT, LARGE, LARGE)),
                on.one("randn", x -> Nd4j.randn(DataType.FLOAT, LARGE, LARGE)));
    }

    static List<Workload> products() {
        List<Workload> rows = new ArrayList<>();
        for (DataType type : List.of(DataType.FLOAT, DataType.DOUBLE)) {
            for (int[] sizes : PRODUCTS) {
                rows.add(product(type, sizes[0], sizes[1], sizes[2]));
            }
        }
        return rows;
    }

    private static Workload product(DataType type, int rows, int depth, int columns) {
        return new Workload(String.format("%s %dx%d by %dx%d", type, rows, depth, depth, columns), () -> {
            INDArray left = operand(1, rows, depth).castTo(type);
            INDArray right = operand(2, depth, columns).castTo(type);
            return () -> left.mmul(right);
        });
    }

    private static Workload.Call gather() {
        INDArray table = operand(1, LARGE, LARGE);
        INDArray rows = Nd4j.createFromArray(new Random(2).ints(LARGE, 0, LARGE).toArray());
        return () -> new NDBase().gather(table, rows, 0);
    }

    private static Workload.Call sort() {
        INDArray unsorted = operand(1, 1_000_000);
        return () -> Nd4j.sort(unsorted.dup(), true);
    }

    private static INDArray operand(int seed, long... shape) {
        Random random = new Random(seed);
        float[] elements = new float[(int) LongStream.of(shape).reduce(1, Math::multiplyExact)];
        for (int k = 0; k < elements.length; k++) {
            elements[k] = 0.5f + random.nextFloat();
        }
        return Nd4j.createFromArray(elements).reshape(shape);
    }

    /** Makes rows whose operands are square matrices of one size. */
    private static final class Square {
        private final int side;

        Square(int side) {
            this.side = side;
        }

        Workload one(String name, Function<INDArray, Object> call) {
            return new Workload(name, () -> {
                INDArray x = operand(1, side, side);
                return () -> call.apply(x);
            });
        }

        Workload two(String name, BiFunction<INDArray, INDArray, Object> call) {
            return withSecond(name, call, side, side);
        }

        Workload withVector(String name, BiFunction<INDArray, INDArray, Object> call) {
            return withSecond(name, call, side);
        }

        private Workload withSecond(String name, BiFunction<INDArray, INDArray, Object> call, long... shape) {
            return new Workload(name, () -> {
                INDArray x = operand(1, side, side);
                INDArray y = operand(2, shape);
                return () -> call.apply(x, y);
            });
        }
    }
}
