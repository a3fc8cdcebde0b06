package dev.nd4jrust.tests.numbers;

import static org.junit.jupiter.api.DynamicTest.dynamicTest;
import static org.nd4j.linalg.indexing.NDArrayIndex.interval;

import dev.nd4jrust.tests.reference.Agreement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import org.nd4j.linalg.api.blas.Level1;
import org.nd4j.linalg.api.blas.Level2;
import org.nd4j.linalg.api.blas.Level3;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.DynamicCustomOp;
import org.nd4j.linalg.api.ops.impl.broadcast.BroadcastMulOp;
import org.nd4j.linalg.api.ops.impl.reduce.floating.Norm2;
import org.nd4j.linalg.api.ops.impl.reduce3.CosineSimilarity;
import org.nd4j.linalg.api.ops.impl.summarystats.Variance;
import org.nd4j.linalg.api.ops.impl.transforms.pairwise.arithmetic.PowPairwise;
import org.nd4j.linalg.api.ops.impl.transforms.strict.Exp;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.indexing.BooleanIndexing;
import org.nd4j.linalg.indexing.INDArrayIndex;
import org.nd4j.linalg.indexing.NDArrayIndex;
import org.nd4j.linalg.indexing.conditions.Conditions;

/** A call whose target overlaps its source gives what it would with a copy of the source. */
final class OverlapTest {
    /** Each cuts a target and a source, both n by n, out of one larger matrix. */
    private static final Map<String, BiFunction<INDArray, Integer, INDArray[]>> OVERLAPS = Map.of(
            "the same", (all, n) -> new INDArray[] {block(all, 0, 0, n), block(all, 0, 0, n)},
            "transposed", (all, n) -> new INDArray[] {block(all, 0, 0, n), block(all, 0, 0, n).transpose()},
            "a row behind", (all, n) -> new INDArray[] {block(all, 1, 0, n), block(all, 0, 0, n)},
            "a column behind", (all, n) -> new INDArray[] {block(all, 0, 1, n), block(all, 0, 0, n)},
            "a column ahead", (all, n) -> new INDArray[] {block(all, 0, 0, n), block(all, 0, 1, n)},
            "dense and behind", (all, n) -> new INDArray[] {dense(all, 1, n), dense(all, 0, n)});

    private final List<DynamicTest> tests = new ArrayList<>();

    private static INDArray block(INDArray all, int row, int column, int n) {
        return all.get(interval(row, row + n), interval(column, column + n));
    }

    private static INDArray dense(INDArray all, int start, int n) {
        return all.reshape(-1).get(interval(start, start + n * n)).reshape(n, n);
    }

    private void check(String name, BiConsumer<INDArray, INDArray> call) {
        tests.add(dynamicTest(name, () -> OVERLAPS.forEach((how, cut) -> {
            for (int n : new int[] {3, 70}) {
                INDArray copied = Nd4j.createFromArray(new Random(n).doubles((n + 1) * (n + 1), 1, 2).toArray())
                        .reshape(n + 1, n + 1);
                INDArray shared = copied.dup();
                INDArray[] apart = cut.apply(copied, n);
                call.accept(apart[0], apart[1].dup());
                INDArray[] together = cut.apply(shared, n);
                call.accept(together[0], together[1]);
                Agreement.assertReals(how + ", " + n, Calls.reals(copied), Calls.reals(shared), 1e-11);
            }
        })));
    }

    private static void into(INDArray target, String name, int[] ints, INDArray... inputs) {
        Nd4j.exec(DynamicCustomOp.builder(name).addInputs(inputs).addIntegerArguments(ints).addOutputs(target).build());
    }

    private void named(String name, int... ints) {
        check(name, (z, x) -> into(z, name, ints, x));
    }

    private static INDArray backwards(INDArray z) {
        return Nd4j.createFromArray(IntStream.range(0, z.rows()).map(k -> z.rows() - 1 - k).toArray());
    }

    @TestFactory
    List<DynamicTest> arrayMethods() {
        check("assign", INDArray::assign);
        check("assign of a row", (z, x) -> z.assign(x.getRow(1)));
        check("assign of an element", (z, x) -> z.assign(x.get(NDArrayIndex.point(1), NDArrayIndex.point(1))));
        check("addi", INDArray::addi);
        check("subi", INDArray::subi);
        check("rdivi", INDArray::rdivi);
        check("muli of a row", (z, x) -> z.muli(x.getRow(1)));
        check("addi into", (z, x) -> x.addi(1.5, z));
        check("fmodi", (z, x) -> z.fmodi(x));
        check("addiRowVector", (z, x) -> z.addiRowVector(x.getRow(1)));
        check("diviColumnVector", (z, x) -> z.diviColumnVector(x.getColumn(1)));
        check("putiRowVector", (z, x) -> z.putiRowVector(x.getColumn(1)));
        check("putiColumnVector", (z, x) -> z.putiColumnVector(x.getRow(1)));
        check("putRow", (z, x) -> z.putRow(2, x.getColumn(1)));
        check("putColumn", (z, x) -> z.putColumn(2, x.getRow(1)));
        check("putSlice", (z, x) -> z.putSlice(2, x.getColumn(1)));
        check("put", (z, x) -> z.put(new INDArrayIndex[] {NDArrayIndex.all(), NDArrayIndex.all()}, x));
        check("put at listed indices", (z, x) -> z.put(
                new INDArrayIndex[] {NDArrayIndex.indices(backwards(z).toLongVector()), NDArrayIndex.all()}, x));
        check("mmuli", (z, x) -> x.mmuli(x, z));
        check("mmuli of itself", (z, x) -> z.mmuli(x));
        check("sum into", (z, x) -> x.sum(z.getRow(1), 0));
        check("mean into", (z, x) -> x.mean(z.getColumn(1), 0));
        check("broadcast into", (z, x) -> x.getRow(1, true).broadcast(z));
        check("copy", (z, x) -> Nd4j.copy(x, z));
        check("pullRows", (z, x) -> Nd4j.pullRows(x, z, 1, backwards(z).toIntVector()));
        check("accumulate", (z, x) -> Nd4j.accumulate(z, new INDArray[] {x, x.transpose()}));
        check("replaceWhere", (z, x) -> BooleanIndexing.replaceWhere(z, x, Conditions.greaterThan(1.5)));
        return tests;
    }

    @TestFactory
    List<DynamicTest> ops() {
        check("Exp", (z, x) -> Nd4j.exec(new Exp(x, z)));
        check("PowPairwise", (z, x) -> Nd4j.exec(new PowPairwise(z, x, z)));
        check("BroadcastMulOp", (z, x) -> Nd4j.exec(new BroadcastMulOp(x, x.getRow(1), z, 1)));
        check("Variance", (z, x) -> Nd4j.exec(new Variance(x, z.getRow(1), true, 0)));
        check("Norm2", (z, x) -> Nd4j.exec(new Norm2(x, z.getColumn(1), 0)));
        check("CosineSimilarity", (z, x) -> Nd4j.exec(new CosineSimilarity(x, x.transpose(), z.getRow(1), 0)));
        for (String name : List.of("identity", "transpose", "softmax", "log_softmax", "sigmoid", "triu", "ismax",
                "matrix_inverse")) {
            named(name);
        }
        named("reverse", 0, 1);
        named("roll", 1);
        named("cumsum", 1, 1, 0);
        named("standardize", 0);
        named("tile", 1, 1);
        named("permute", 1, 0);
        check("concat", (z, x) -> into(z, "concat", Calls.ints(0), x.get(interval(1, x.rows())), x.getRow(0, true)));
        check("gather", (z, x) -> into(z, "gather", Calls.ints(0), x, backwards(z)));
        check("scatter_add", (z, x) -> into(z, "scatter_add", Calls.ints(), z, backwards(z), x));
        check("matmul", (z, x) -> into(z, "matmul", Calls.ints(), z, x));
        check("biasadd", (z, x) -> into(z, "biasadd", Calls.ints(), z, x.getRow(1)));
        check("layer_norm", (z, x) -> into(z, "layer_norm", Calls.ints(1), x, x.getRow(1)));
        check("mergeadd", (z, x) -> into(z, "mergeadd", Calls.ints(), z, x, x));
        check("softmax_bp", (z, x) -> into(z, "softmax_bp", Calls.ints(), z, x));
        check("conv2d", (z, x) -> into(z, "conv2d", Calls.ints(2, 2, 1, 1, 0, 0, 1, 1, 1),
                x.get(NDArrayIndex.newAxis(), NDArrayIndex.newAxis()), Nd4j.ones(DataType.DOUBLE, 2, 2, 1, 1)));
        return tests;
    }

    @TestFactory
    List<DynamicTest> blas() {
        Level1 one = Nd4j.getBlasWrapper().level1();
        Level2 two = Nd4j.getBlasWrapper().level2();
        Level3 three = Nd4j.getBlasWrapper().level3();
        check("axpy", (z, x) -> one.axpy(z.rows(), 2, x.getRow(1), z.getRow(1)));
        check("copy", (z, x) -> one.copy(x.getColumn(1), z.getRow(2)));
        check("gemv", (z, x) -> two.gemv('c', 'N', 2, x, x.getRow(1), 1, z.getRow(1)));
        check("symv", (z, x) -> two.symv('c', 'U', 2, x, x.getRow(1), 1, z.getRow(1)));
        check("ger", (z, x) -> two.ger('c', 2, x.getRow(1), x.getColumn(1), z));
        check("syr2", (z, x) -> two.syr2('c', 'U', 2, x.getRow(1), x.getColumn(1), z));
        check("trmv", (z, x) -> two.trmv('c', 'U', 'N', 'N', x, z.getRow(1)));
        check("gemm", (z, x) -> three.gemm('c', 'N', 'N', 2, x, x, 1, z));
        check("syrk", (z, x) -> three.syrk('c', 'U', 'N', 2, x, 1, z));
        check("symm", (z, x) -> three.symm('c', 'L', 'U', 2, x, x, 1, z));
        return tests;
    }
}
