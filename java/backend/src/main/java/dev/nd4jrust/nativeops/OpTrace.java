package dev.nd4jrust.nativeops;

import dev.nd4jrust.array.ShapeInfo;
import dev.nd4jrust.profile.Reports;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.StreamSupport;
import org.bytedeco.javacpp.Pointer;
import org.nd4j.nativeblas.RustProfile;
import org.nd4j.shade.jackson.databind.JsonNode;

/** One call of an op, with its arguments. The native library keeps the latest calls, and this is a copy of one. */
final class OpTrace {
    /** The traces of the last listing by number, which keeps their handles good. */
    private static Map<Long, OpTrace> listed = Map.of();

    final Pointer handle = Handles.lend(this);
    final String op;
    final List<Form> inputs;
    final List<Form> outputs;
    final long[] ints;
    final double[] reals;
    final boolean[] bools;
    final int[] types;

    private OpTrace(JsonNode call) {
        op = call.get("op").asText();
        inputs = forms(call.get("inputs"));
        outputs = forms(call.get("outputs"));
        ints = longs(call.get("ints")).toArray();
        reals = longs(call.get("reals")).mapToDouble(Double::longBitsToDouble).toArray();
        types = longs(call.get("types")).mapToInt(Math::toIntExact).toArray();
        bools = new boolean[call.get("bools").size()];
        for (int index = 0; index < bools.length; index++) {
            bools[index] = call.get("bools").get(index).asBoolean();
        }
    }

    static OpTrace of(Pointer handle) {
        return Handles.get(handle, OpTrace.class);
    }

    /** Returns the traces, the oldest first. One that was listed before has the same handle. */
    static synchronized List<OpTrace> list() {
        Map<Long, OpTrace> traces = new LinkedHashMap<>();
        for (JsonNode call : Reports.parseJson(RustProfile.calls())) {
            long number = call.get("number").asLong();
            traces.put(number, listed.containsKey(number) ? listed.remove(number) : new OpTrace(call));
        }
        listed.values().forEach(dropped -> Handles.recall(dropped.handle));
        listed = traces;
        return new ArrayList<>(traces.values());
    }

    static synchronized void purge() {
        RustProfile.purgeCalls();
        listed.values().forEach(dropped -> Handles.recall(dropped.handle));
        listed = Map.of();
    }

    private static LongStream longs(JsonNode array) {
        return StreamSupport.stream(array.spliterator(), false).mapToLong(JsonNode::asLong);
    }

    private static List<Form> forms(JsonNode arrays) {
        List<Form> forms = new ArrayList<>();
        for (JsonNode array : arrays) {
            long[] shape = longs(array.get("shape")).toArray();
            long[] strides = longs(array.get("strides")).toArray();
            char order = strides.length > 1 && strides[0] < strides[strides.length - 1] ? 'f' : 'c';
            forms.add(Form.of(ShapeInfo.typeOf(array.get("type").asLong()), shape, strides, order));
        }
        return forms;
    }

    private static String describe(List<Form> forms) {
        return forms.stream().map(form -> form.type + Arrays.toString(form.shape)).collect(Collectors.joining(", "));
    }

    @Override
    public String toString() {
        return op + "(" + describe(inputs) + ") -> (" + describe(outputs) + ") i=" + Arrays.toString(ints)
                + " t=" + Arrays.toString(reals) + " b=" + Arrays.toString(bools) + " d=" + Arrays.toString(types);
    }
}
