package dev.nd4jrust.benchmarks;

import java.util.List;
import java.util.Random;
import java.util.function.BiFunction;
import java.util.function.Function;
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
                new Workload("putScalar", ArrayWorkloads::putScalar),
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
                new Workload("rand", () -> () -> Nd4j.rand(DataType.FLOAT, LARGE, LARGE)),
                new Workload("randn", () -> () -> Nd4j.randn(DataType.FLOAT, LARGE, LARGE)));
    }

    private static Workload.Call putScalar() {
        INDArray x = Operands.positive(1, SMALL, SMALL);
        return () -> x.putScalar(3, 4, 1.5);
    }

    private static Workload.Call gather() {
        INDArray table = Operands.positive(1, LARGE, LARGE);
        INDArray rows = Nd4j.createFromArray(new Random(2).ints(LARGE, 0, LARGE).toArray());
        return Workload.shared(List.of(table, rows), () -> new NDBase().gather(table, rows, 0));
    }

    private static Workload.Call sort() {
        INDArray unsorted = Operands.positive(1, 1_000_000);
        return Workload.shared(List.of(unsorted), () -> Nd4j.sort(unsorted.dup(), true));
    }

    /** Makes rows whose operands are square matrices of one size. */
    private static final class Square {
        private final int side;

        Square(int side) {
            this.side = side;
        }

        Workload one(String name, Function<INDArray, Object> call) {
            return new Workload(name, () -> {
                INDArray x = Operands.positive(1, side, side);
                return Workload.shared(List.of(x), () -> call.apply(x));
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
                INDArray x = Operands.positive(1, side, side);
                INDArray y = Operands.positive(2, shape);
                return Workload.shared(List.of(x, y), () -> call.apply(x, y));
            });
        }
    }
}
