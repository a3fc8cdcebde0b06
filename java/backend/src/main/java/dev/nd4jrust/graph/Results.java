package dev.nd4jrust.graph;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import org.nd4j.autodiff.samediff.config.SDValue;
import org.nd4j.autodiff.samediff.internal.SessionMemMgr;
import org.nd4j.autodiff.samediff.internal.memory.ArrayCacheMemoryMgr;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;

/** The variables that a plan returns. As in the interpreter, one that is an input is returned as the same array. */
final class Results {
    private final List<Integer> numbers = new ArrayList<>();
    private final List<DataType> types = new ArrayList<>();
    private final List<long[]> shapes = new ArrayList<>();
    /** How to pick each variable from the placeholders and the plan's outputs. */
    private final Map<String, BiFunction<Map<String, INDArray>, INDArray[], INDArray>> picks = new LinkedHashMap<>();

    void addGiven(String name, Source source) {
        picks.put(name, (placeholders, outputs) -> source.array(placeholders));
    }

    /** Adds the recorded output with this number, which was {@code model}. */
    void addComputed(String name, int number, INDArray model) {
        if (!numbers.contains(number)) {
            numbers.add(number);
            types.add(model.dataType());
            shapes.add(model.shape().clone());
        }
        int position = numbers.indexOf(number);
        picks.put(name, (placeholders, outputs) -> outputs[position]);
    }

    int[] computedNumbers() {
        return numbers.stream().mapToInt(Integer::intValue).toArray();
    }

    /** Returns new arrays for the plan's outputs. SameDiff's cache would have none to give, and is slow to say so. */
    INDArray[] allocate(SessionMemMgr memory) {
        INDArray[] outputs = new INDArray[numbers.size()];
        for (int position = 0; position < outputs.length; position++) {
            long[] shape = shapes.get(position).clone();
            outputs[position] = memory.getClass() == ArrayCacheMemoryMgr.class
                    ? Nd4j.createUninitializedDetached(types.get(position), shape)
                    : memory.allocate(true, types.get(position), shape);
        }
        return outputs;
    }

    Map<String, SDValue> byName(Map<String, INDArray> placeholders, INDArray[] outputs) {
        Map<String, SDValue> values = new LinkedHashMap<>();
        picks.forEach((name, pick) -> values.put(name, SDValue.create(Plan.usable(pick.apply(placeholders, outputs)))));
        return values;
    }
}
