package dev.nd4jrust.tests.ops.records;

import dev.nd4jrust.tests.ops.Input;
import dev.nd4jrust.tests.ops.Records;
import java.util.List;
import org.nd4j.linalg.api.buffer.DataType;

/** Comparisons, logic, and operations on bits. */
final class LogicRecords extends Records {
    @Override
    protected void define() {
        comparisons();
        logic();
        bits();
    }

    private void comparisons() {
        Input coarse = reals(grow(3), 5).then(values -> values.map(Math::rint));
        for (String name : List.of("equals", "not_equals", "less", "less_equal", "greater", "greater_equal")) {
            op(name).in(coarse, coarse).broadcastable();
            op(name).in(realsOf(Double.NaN, 1, Double.NaN), realsOf(1, Double.NaN, Double.NaN));
            op(name).in(longsOf(Long.MAX_VALUE, Long.MIN_VALUE), longsOf(Long.MAX_VALUE - 1, Long.MIN_VALUE + 1));
        }
        for (String name : List.of("eq_scalar", "neq_scalar", "lt_scalar", "lte_scalar", "gt_scalar", "gte_scalar")) {
            for (double other : new double[] {0.5, 1, 2}) {
                op(name).in(scalar(1), scalar(other));
            }
        }
    }

    private void logic() {
        for (String name : List.of("boolean_and", "boolean_or", "boolean_xor")) {
            op(name).in(bools(grow(3), 5), bools(grow(3), 5)).broadcastable();
        }
        op("boolean_and").in(intsOf(2, 0, -1), intsOf(1, 1, 4)).expect(intsOf(1, 0, 1));
        op("boolean_not").in(bools(grow(3), 5));
        op("select").in(bools(grow(3), 5), reals(grow(3), 5), reals(grow(3), 5));
        op("select").in(bools(4), integers(4, 2, 3), integers(4, 2, 3));
        op("select").in(bools(3), reals(4, 3), reals(4, 3)).refused("[3]");
    }

    private void bits() {
        Input words = integers(grow(3), 5).between(-1e9, 1e9);
        Input counts = integers(grow(3), 5).between(0, 31);
        for (String name : List.of("bitwise_and", "bitwise_or", "bitwise_xor")) {
            op(name).in(words, words).broadcastable();
        }
        op("shift_bits").in(words, counts).broadcastable().expectEach((x, count) -> (int) x << (int) count);
        op("rshift_bits").in(words, counts).broadcastable().expectEach((x, count) -> (int) x >> (int) count);
        op("cyclic_shift_bits").in(words, counts).broadcastable()
                .expectEach((x, count) -> Integer.rotateLeft((int) x, (int) count));
        op("cyclic_rshift_bits").in(words, counts).broadcastable()
                .expectEach((x, count) -> Integer.rotateRight((int) x, (int) count));
        op("cyclic_shift_bits").in(longsOf(Long.MIN_VALUE + 1, -2), longsOf(1, 0)).expect(longsOf(3, -2));
        op("cyclic_rshift_bits").in(bytesOf(-127, 1), bytesOf(1, 9)).expect(bytesOf(-64, -128));
        op("bitwise_and").in(reals(3), reals(3)).refused("integer");
        op("toggle_bits").in(words, integers(4).between(0, 255).as(DataType.UINT8));
        op("bits_hamming_distance").in(words.between(0, 1e9), words.between(0, 1e9));
        op("bits_hamming_distance").in(bytesOf(-1, 0), bytesOf(0, 3)).expect(longsOf(10).shaped());
    }

    private static Input bytesOf(long... elements) {
        return intsOf(elements).as(DataType.INT8);
    }
}
