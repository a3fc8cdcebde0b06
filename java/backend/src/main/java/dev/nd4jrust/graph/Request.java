package dev.nd4jrust.graph;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.nd4j.linalg.api.ndarray.INDArray;

/** What a plan is made for: the outputs that are asked for, and the shapes and strides of the placeholders. */
final class Request {
    private final List<String> outputs;
    private final Map<String, Form> placeholders = new HashMap<>();

    Request(List<String> outputs, Map<String, INDArray> placeholders) {
        this.outputs = new ArrayList<>(outputs);
        placeholders.forEach((name, array) -> this.placeholders.put(name, new Form(array)));
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof Request && outputs.equals(((Request) other).outputs)
                && placeholders.equals(((Request) other).placeholders);
    }

    @Override
    public int hashCode() {
        return 31 * outputs.hashCode() + placeholders.hashCode();
    }

    private static final class Form {
        private final long[] shape;
        private final long[] strides;

        Form(INDArray array) {
            shape = array.shape().clone();
            strides = array.stride().clone();
        }

        @Override
        public boolean equals(Object other) {
            return other instanceof Form && Arrays.equals(shape, ((Form) other).shape)
                    && Arrays.equals(strides, ((Form) other).strides);
        }

        @Override
        public int hashCode() {
            return Arrays.hashCode(shape);
        }
    }
}
