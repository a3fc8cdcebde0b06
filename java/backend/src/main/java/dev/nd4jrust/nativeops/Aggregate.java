package dev.nd4jrust.nativeops;

import dev.nd4jrust.array.NDArrays;
import dev.nd4jrust.buffer.Buffers;
import dev.nd4jrust.exec.NativeOp;
import dev.nd4jrust.exec.OpCall;
import dev.nd4jrust.exec.OpFamily;
import java.lang.ref.Reference;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.LongStream;
import org.bytedeco.javacpp.Pointer;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;

/**
 * One call of an aggregate op: raw arrays, ints, lists of ints and reals, whose meanings are those of release 0.9. The
 * ops are 0 hierarchic softmax, 1 dot, 2 axpy, 3 skip-gram, 4 CBOW and 5 GEMM.
 */
final class Aggregate {
    /** A batch has room for this many calls, however many it holds. */
    private static final long BATCH_ROOM = 512;
    private static final int COUNTS_PER_CALL = 5;

    private final DataType type;
    private final Pointer[] arrays;
    private final long[] ints;
    private final Pointer[] lists;
    private final double[] reals;

    Aggregate(DataType type, Pointer arrays, long arrayCount, Pointer ints, long intCount, Pointer lists,
            long listCount, Pointer reals, long realCount) {
        this.type = type;
        this.arrays = CallerMemory.pointers(arrays, arrayCount, "the table of arrays");
        this.ints = CallerMemory.ints(ints, intCount, "the integer arguments");
        this.lists = CallerMemory.pointers(lists, listCount, "the table of lists");
        this.reals = CallerMemory.reals(reals, type, realCount, "the floating-point arguments");
    }

    /** A batch has five parts, each with a slot for every call: counts, ints, lists, reals, and arrays' addresses. */
    static void runBatch(DataType type, int count, int op, int mostArrays, int mostLists, int mostListLength,
            int mostInts, int mostReals, Pointer batch) {
        CallerMemory.index(count, BATCH_ROOM + 1, "batch size");
        long listBytes = (long) mostListLength * Integer.BYTES;
        long[] slots = {
            COUNTS_PER_CALL * Integer.BYTES,
            (long) mostInts * Integer.BYTES,
            mostLists * listBytes,
            (long) mostReals * type.width(),
            (long) mostArrays * Long.BYTES,
        };
        if (Arrays.stream(slots).anyMatch(bytes -> bytes < 0 || bytes > Integer.MAX_VALUE) || mostLists < 0) {
            throw new IllegalArgumentException("a call's parts cannot have " + Arrays.toString(slots) + " bytes");
        }
        long start = CallerMemory.checked(batch, Arrays.stream(slots).sum(), (int) BATCH_ROOM, "the batch");
        for (int call = 0; call < count; call++) {
            Pointer[] parts = new Pointer[slots.length];
            long partStart = start;
            for (int part = 0; part < parts.length; part++) {
                parts[part] = CallerMemory.pointer(partStart + call * slots[part]).capacity(slots[part]);
                partStart += BATCH_ROOM * slots[part];
            }
            long[] counts = CallerMemory.ints(parts[0], COUNTS_PER_CALL, "the counts");
            long[] addresses = LongStream.range(0, mostLists).map(list -> parts[2].address() + list * listBytes)
                    .toArray();
            try (Staging staging = new Staging()) {
                new Aggregate(type, parts[4], counts[0], parts[1], counts[2], staging.of(addresses), mostLists,
                        parts[3], counts[3]).run(op);
            }
        }
        Reference.reachabilityFence(batch);
    }

    void run(int op) {
        List<Runnable> ops = List.of(this::hierarchicSoftmax, this::dot, this::axpy, this::skipGram, this::cbow,
                this::gemm);
        ops.get(CallerMemory.index(op, ops.size(), "aggregate op")).run();
    }

    private long integer(int position) {
        return ints[CallerMemory.index(position, ints.length, "integer argument")];
    }

    private double real(int position) {
        return reals[CallerMemory.index(position, reals.length, "floating-point argument")];
    }

    private INDArray array(int position, Form form) {
        return form.extent == 0 ? form.allocate() : form.at(arrays[CallerMemory.index(position, arrays.length,
                "array")], "array " + position);
    }

    private INDArray array(int position, long... shape) {
        return array(position, Form.packed(type, shape));
    }

    private long[] list(int position, long length) {
        return length == 0 ? new long[0] : CallerMemory.ints(lists[CallerMemory.index(position, lists.length, "list")],
                length, "list " + position);
    }

    private void hierarchicSoftmax() {
        long width = integer(0);
        OpCall call = NativeOp.named("rust.hierarchic_softmax").call().in(array(0, width)).in(array(2, integer(1)));
        call.ints(integer(2)).reals(real(0)).bools(integer(3) != 0).out(array(1, width)).out(array(3, width)).run();
    }

    private void dot() {
        new NumberedCall(OpFamily.REDUCE3, 3).in(array(0, integer(0))).in(array(1, integer(0))).into(array(2), null);
    }

    private void axpy() {
        INDArray y = array(1, integer(0));
        OpFamily.PAIRWISE_TRANSFORM.op(10).call().in(array(0, integer(0))).in(y).reals(real(0)).out(y).run();
    }

    private void gemm() {
        long rows = integer(0);
        long columns = integer(1);
        long depth = integer(2);
        boolean rowMajor = Character.toLowerCase((char) integer(8)) == 'c';
        INDArray a = matrix(0, rows, depth, integer(3), rowMajor != isTransposed(integer(6)));
        INDArray b = matrix(1, depth, columns, integer(4), rowMajor != isTransposed(integer(7)));
        INDArray c = matrix(2, rows, columns, integer(5), rowMajor);
        NativeOp.named("rust.gemm").call().in(a).in(b).reals(real(0), real(1)).out(c).run();
    }

    private static boolean isTransposed(long code) {
        return "tTcC".indexOf((char) code) >= 0;
    }

    private INDArray matrix(int position, long rows, long columns, long leading, boolean byRows) {
        long[] strides = byRows ? new long[] {leading, 1} : new long[] {1, leading};
        return array(position, Form.of(type, new long[] {rows, columns}, strides, byRows ? 'c' : 'f'));
    }

    private void skipGram() {
        long word = integer(0);
        long width = integer(1);
        long[] nodes = list(0, integer(2));
        long negatives = integer(3);
        boolean inferring = integer(8) != 0;
        List<INDArray> inputs = new ArrayList<>(List.of(indices(word), indices(integer(6))));
        inputs.addAll(List.of(indices(nodes), indices(list(1, nodes.length))));
        inputs.addAll(tables(width, inferring ? 0 : word + 1, nodes, integer(4), negatives > 0 ? integer(5) : 0,
                negatives > 0 ? integer(7) : 0));
        inputs.add(array(5, inferring ? width : 0));
        train(NativeOp.named("skipgram").call().ints(1, negatives), inputs);
    }

    private void cbow() {
        long width = integer(0);
        long[] nodes = list(1, integer(1));
        long negatives = integer(2);
        long[] context = list(0, integer(7));
        INDArray contextRow = Form.packed(DataType.INT64, 1, context.length).on(indices(context).data(), 0);
        List<INDArray> inputs = new ArrayList<>(List.of(indices(0), indices(integer(5)), contextRow));
        inputs.addAll(List.of(indices(nodes), indices(list(2, nodes.length))));
        inputs.addAll(tables(width, rowsFor(context), nodes, integer(3), negatives > 0 ? integer(4) : 0,
                negatives > 0 ? integer(6) : 0));
        inputs.addAll(List.of(indices(integer(9)), indices(), array(5, integer(11) != 0 ? width : 0)));
        train(NativeOp.named("cbow").call().ints(1, negatives).bools(integer(10) == 1), inputs);
    }

    /** The inputs from syn0 to the seed. A table whose size is not given has the rows up to the last that is used. */
    private List<INDArray> tables(long width, long words, long[] nodes, long sigmoidLength, long vocabulary,
            long noiseLength) {
        INDArray rate = NDArrays.vector(Buffers.of(new double[] {real(0)}, DataType.DOUBLE, null));
        return List.of(array(0, words, width), array(1, rowsFor(nodes), width), array(3, vocabulary, width),
                array(2, sigmoidLength), array(4, noiseLength), rate, indices((long) real(1)));
    }

    private static long rowsFor(long[] indices) {
        return Arrays.stream(indices).max().orElse(-1) + 1;
    }

    private static INDArray indices(long... values) {
        return Form.indices(values);
    }

    private static void train(OpCall call, List<INDArray> inputs) {
        inputs.forEach(input -> call.in(input).out(input));
        call.run();
    }
}
