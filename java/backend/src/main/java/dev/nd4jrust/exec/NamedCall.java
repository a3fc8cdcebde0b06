package dev.nd4jrust.exec;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import org.apache.commons.lang3.ArrayUtils;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.CustomOp;

/** A copy of what a named op asks for, for {@link FaultyCalls} to correct. */
final class NamedCall {
    String name;
    List<INDArray> inputs;
    long[] ints;
    double[] reals;
    private final boolean[] bools;
    private final DataType[] types;

    /** The arrays and arguments come from the context if there is one, else from the op. */
    NamedCall(CustomOp op, RustOpContext context) {
        name = op.opName();
        inputs = new ArrayList<>(context == null ? op.inputArguments() : context.inputs());
        ints = context == null ? op.iArgs() : context.getIArguments().stream().mapToLong(Long::longValue).toArray();
        reals = context == null
                ? op.tArgs()
                : context.getTArguments().stream().mapToDouble(Double::doubleValue).toArray();
        bools = context == null ? op.bArgs() : ArrayUtils.toPrimitive(context.getBArguments().toArray(new Boolean[0]));
        types = context == null ? op.dArgs() : context.getDArguments().toArray(new DataType[0]);
    }

    /** Keeps the inputs at these positions, in this order. */
    void pickInputs(int... positions) {
        inputs = Arrays.stream(positions).mapToObj(inputs::get).collect(Collectors.toList());
    }

    /** Keeps the integer arguments at these positions, in this order. */
    void pickInts(int... positions) {
        ints = Arrays.stream(positions).mapToLong(position -> ints[position]).toArray();
    }

    OpCall start() {
        OpCall call = NativeOp.named(name).call();
        inputs.forEach(call::in);
        return call.ints(ints).reals(reals).bools(bools).types(types);
    }
}
