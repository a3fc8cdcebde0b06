package dev.nd4jrust.tests.ops.records;

import dev.nd4jrust.tests.ops.Check;
import dev.nd4jrust.tests.ops.Input;
import dev.nd4jrust.tests.ops.Records;
import dev.nd4jrust.tests.reference.Values;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;

/** nd4j-native's codecs work only in place, and order a message by which thread came first. */
final class CodecRecords extends Records {
    private static final int HALF = Float.floatToIntBits(0.5f);

    @Override
    protected void define() {
        Input gradient = realsOf(0.75, -0.25, -1, 0.25, 0.5);
        // The message's length depends on the data, and so follows no trend.
        op("encode_threshold").in(reals(grow(20))).reals(0.5).expectAll(in -> thresholdEncoded(in.get(0)))
                .skip(Check.EMPTY);
        op("encode_threshold").in(gradient).ints(2).reals(0.5)
                .expect(realsOf(0.25, -0.25, -0.5, 0.25, 0.5), intsOf(2, 5, HALF, 0, 1, -3));
        op("encode_threshold").in(gradient).reals(1).expect(gradient, intsOf(0, 5, Float.floatToIntBits(1), 0));
        op("encode_threshold").in(gradient).reals(-1).refused("threshold");
        op("decode_threshold").in(gradient, intsOf(3, 5, HALF, 0, 5, -1, 5))
                .expect(realsOf(0.25, -0.25, -1, 0.25, 1.5));
        op("decode_threshold").in(reals(2, 3), intsOf(2, 6, HALF, 0, 2, -6)).updatesInputs(1).layoutDependent();
        op("decode_threshold").in(gradient, intsOf(1, 5, HALF, 0, 6)).refused("index 5");
        op("decode_threshold").in(gradient, intsOf(1, 4, HALF, 0, 1)).refused("4 elements");

        op("encode_bitmap").in(reals(grow(37))).reals(0.5).expectComposed(CodecRecords::bitmapEncoded)
                .skip(Check.EMPTY);
        op("decode_bitmap").in(gradient, intsOf(5, 5, HALF, 1, 0x0006_0015)).expect(realsOf(1.25, -0.5, -1.5, 0.25, 1));
        op("decode_bitmap").in(reals(17), intsOf(17, 17, HALF, 1, 0)).refused("17 elements");
    }

    private static List<Values> thresholdEncoded(Values x) {
        long[] entries = IntStream.range(0, x.length())
                .filter(k -> Math.abs(x.real(k)) >= 0.5)
                .mapToLong(k -> x.real(k) > 0 ? k + 1 : -k - 1)
                .toArray();
        LongStream header = LongStream.of(entries.length, x.length(), HALF, 0);
        long[] message = LongStream.concat(header, LongStream.of(entries)).toArray();
        return List.of(
                x.map(element -> Math.abs(element) >= 0.5 ? element - Math.copySign(0.5, element) : element),
                Values.ofIntegers(DataType.INT32, new long[] {message.length}, message));
    }

    private static INDArray[] bitmapEncoded(INDArray... inputs) {
        INDArray remainder = inputs[0].dup();
        INDArray message = Nd4j.zeros(DataType.INT32, remainder.length() / 16 + 5);
        long count = Nd4j.getExecutioner().bitmapEncode(remainder, message, 0.5);
        return new INDArray[] {remainder, message, Nd4j.scalar((int) count)};
    }
}
