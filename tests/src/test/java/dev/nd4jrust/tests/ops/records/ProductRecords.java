package dev.nd4jrust.tests.ops.records;

import dev.nd4jrust.tests.ops.Records;
import dev.nd4jrust.tests.reference.Values;
import java.util.List;
import java.util.stream.LongStream;
import org.nd4j.linalg.api.ndarray.INDArray;

/** Matrix and tensor products, and biases. */
final class ProductRecords extends Records {
    @Override
    protected void define() {
        matrices();
        batches();
        tensors();
        biases();
    }

    private void matrices() {
        op("matmul").in(reals(grow(3), 19), reals(19, 21)).backward("matmul_bp");
        op("matmul").in(reals(5, grow(3)), reals(4, 5)).ints(1, 1, 1).reals(0.5).backward("matmul_bp");
        op("matmul").in(reals(grow(2), 3, 5), reals(grow(2), 4, 5)).ints(0, 1).backward("matmul_bp");
        op("matmul").in(reals(grow(3), 7), reals(7)).backward("matmul_bp").expectFiniteDifferences();
        op("matmul").in(reals(7), reals(7, grow(3))).backward("matmul_bp").expectFiniteDifferences();
        op("matmul").in(reals(9), reals(9)).backward("matmul_bp").expectFiniteDifferences();
        op("matmul").in(reals(grow(3), 6), reals(6, 4)).reals(2, -1).given(reals(grow(3), 4));
        op("matmul").in(integers(grow(3), 6), integers(6, 4));
        // nd4j-native does not broadcast.
        op("matmul").in(reals(grow(2), 3, 5), reals(5, 4))
                .expectComposed(in -> new INDArray[] {
                    in[0].reshape(-1, 5).mmul(in[1]).dup('c').reshape(in[0].size(0), 3, 4)})
                .backward("matmul_bp").expectFiniteDifferences();
        op("matmul").in(reals(3, 4), reals(5, 2)).refused("4 columns, 5 rows");
        op("matmul").in(scalar(2), reals(1, 2)).refused("x must not be a scalar");
    }

    private void batches() {
        // nd4j-native reads every matrix as if it were F-ordered.
        op("batched_gemm").in(realsOf(2, -1), realsOf(0, 0), reals(4, 3), reals(4, 3), reals(4, 5), reals(4, 5))
                .ints(1, 0, 3, 5, 4, 4, 4, 3, 2)
                .expectAll(in -> List.of(transposedProduct(2, in.get(2), in.get(4)),
                        transposedProduct(-1, in.get(3), in.get(5))));
        op("batched_gemm").in(realsOf(1), realsOf(0), reals(grow(3), 4), reals(4, 5))
                .ints(0, 0, grow(3), 5, 4, grow(3), 4, grow(3), 1)
                .expectComposed(in -> new INDArray[] {in[2].mmul(in[3])});
        // With CBLAS's codes the memory is read column by column, so these C-ordered matrices count as transposed.
        op("batched_gemm").in(realsOf(1), realsOf(0), reals(3, 4), reals(4, 5)).ints(112, 112, 3, 5, 4, 4, 5, 3, 1)
                .layoutDependent();
        op("batched_gemm").in(realsOf(1), realsOf(0), reals(3, 4), reals(4, 5)).ints(111, 111, 3, 5, 4, 9, 4, 3, 1)
                .refused("leading dimension 9");
    }

    private static Values transposedProduct(double alpha, Values a, Values b) {
        return Values.tabulate(a.type(), new long[] {a.size(1), b.size(1)}, index ->
                alpha * LongStream.range(0, a.size(0)).mapToDouble(k -> a.at(k, index[0]) * b.at(k, index[1])).sum());
    }

    private void tensors() {
        op("tensormmul").in(reals(grow(2), 3, 4), reals(5, 3, 4)).ints(2, 1, 2, 2, 1, 2).backward("tensormmul_bp");
        op("tensormmul").in(reals(4, grow(2), 3), reals(3, 2, 4)).ints(2, -1, 0, 2, 0, 2)
                .backward("tensormmul_bp").expectFiniteDifferences();
        op("tensormmul").in(reals(grow(2), 3), reals(4)).ints(0, 0).backward("tensormmul_bp").expectFiniteDifferences();
        op("tensormmul").in(reals(2, 3), reals(4, 2)).ints(1, 1, 1, 0).refused("[3] in a, but [4] in b");
        op("tensormmul").in(reals(2, 3), reals(3, 2)).ints(3, 1).refused("3 axes of a");
    }

    private void biases() {
        op("biasadd").in(reals(grow(2), 3, 4), reals(4)).backward("biasadd_bp");
        op("biasadd").in(reals(grow(2), 3, 4, 2), reals(3)).bools(true).backward("biasadd_bp");
        op("biasadd").in(reals(2, 3), reals(2)).refused("3 elements");
        op("xw_plus_b").in(reals(grow(3), 5), reals(5, 4), reals(4)).backward("xw_plus_b_bp");
        op("xw_plus_b").in(reals(grow(3), 5), reals(4, 5), reals(4)).ints(1).backward("xw_plus_b_bp");
        op("relu_layer").in(reals(grow(3), 5), reals(5, 4), reals(4));
        op("relu_layer").in(reals(grow(3), 5), reals(5, 4), reals(4)).reals(0.5);
    }
}
