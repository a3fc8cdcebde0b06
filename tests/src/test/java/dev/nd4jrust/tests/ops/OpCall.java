package dev.nd4jrust.tests.ops;

import dev.nd4jrust.tests.reference.Agreement;
import dev.nd4jrust.tests.reference.Layout;
import dev.nd4jrust.tests.reference.Values;
import dev.nd4jrust.tests.sweep.Job;
import java.io.Serializable;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntFunction;
import org.apache.commons.lang3.ArrayUtils;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.DynamicCustomOp;
import org.nd4j.linalg.api.shape.LongShapeDescriptor;
import org.nd4j.linalg.factory.Nd4j;

/** One call of a named op with every value settled, which can run on either backend. */
final class OpCall implements Serializable {
    private static final long serialVersionUID = 1L;
    private static final long SEED = 12_345;

    private final String name;
    private final Arguments arguments;
    private final Values[] inputs;
    private final Values[] given;
    /** This many inputs are also the first outputs. */
    private final int updated;

    OpCall(String name, Arguments arguments, List<Values> inputs, List<Values> given, int updated) {
        this.name = name;
        this.arguments = arguments;
        this.inputs = inputs.toArray(Values[]::new);
        this.given = given.toArray(Values[]::new);
        this.updated = updated;
    }

    List<Values> inputs() {
        return List.of(inputs);
    }

    List<Values> given() {
        return List.of(given);
    }

    int updated() {
        return updated;
    }

    Arguments arguments() {
        return arguments;
    }

    OpCall withInput(int index, Values input) {
        Values[] changed = inputs.clone();
        changed[index] = input;
        return new OpCall(name, arguments, List.of(changed), List.of(given), updated);
    }

    List<LongShapeDescriptor> outputShapes() {
        return Nd4j.getExecutioner().calculateOutputShape(build(createInputs(input -> Layout.C_ORDER)));
    }

    /** Runs the call, with no check of its own. */
    List<Values> runUnchecked() {
        return Values.ofAll(execute(build(createInputs(input -> Layout.C_ORDER))));
    }

    /** Runs the call once, which gives it the outputs that every later run overwrites. */
    Job.Call repeatable() {
        INDArray[] arrays = createInputs(input -> Layout.C_ORDER);
        DynamicCustomOp op = build(arrays);
        return new Job.Call(() -> Nd4j.exec(op), ArrayUtils.addAll(arrays, execute(op)));
    }

    List<Values> run() {
        return run(input -> Layout.C_ORDER);
    }

    /** Runs the call with each input in a layout, and asserts that the inputs stay as they were. */
    List<Values> run(IntFunction<Layout> layouts, INDArray... outputs) {
        INDArray[] arrays = createInputs(layouts);
        List<Values> before = Values.ofAll(arrays);
        DynamicCustomOp op = build(arrays);
        Arrays.stream(outputs).forEach(op::addOutputArgument);
        List<Values> results = Values.ofAll(execute(op));
        for (int k = updated; k < arrays.length; k++) {
            Agreement.assertElements("input " + k + " afterwards", before.get(k), Values.of(arrays[k]), 0);
        }
        return results;
    }

    /** Runs the call with one of its inputs as the first output; the other outputs are like those of {@code plain}. */
    List<Values> runOver(int input, List<Values> plain) {
        INDArray[] arrays = createInputs(index -> Layout.C_ORDER);
        DynamicCustomOp op = build(arrays);
        op.addOutputArgument(arrays[input]);
        plain.stream().skip(1).forEach(output -> op.addOutputArgument(output.toArray().ulike()));
        return Values.ofAll(execute(op));
    }

    private INDArray[] createInputs(IntFunction<Layout> layouts) {
        INDArray[] arrays = new INDArray[inputs.length];
        Arrays.setAll(arrays, k -> layouts.apply(k).create(inputs[k]));
        return arrays;
    }

    private DynamicCustomOp build(INDArray[] arrays) {
        DynamicCustomOp op = new DynamicCustomOp() {
            @Override
            public String opName() {
                return name;
            }
        };
        Arrays.stream(arrays).forEach(op::addInputArgument);
        op.setInplaceCall(updated > 0);
        Arrays.stream(arrays).limit(updated).forEach(op::addOutputArgument);
        Arrays.stream(given).map(Values::toArray).forEach(op::addOutputArgument);
        op.addIArgument(arguments.ints);
        op.addTArgument(arguments.reals);
        op.addBArgument(arguments.bools);
        op.addDArgument(arguments.types);
        return op;
    }

    private static INDArray[] execute(DynamicCustomOp op) {
        Nd4j.getRandom().setSeed(SEED);
        return Nd4j.exec(op);
    }

    /** An op's integer, real, boolean and type arguments. */
    static final class Arguments implements Serializable {
        private static final long serialVersionUID = 1L;

        long[] ints = {};
        double[] reals = {};
        boolean[] bools = {};
        DataType[] types = {};

        Arguments copy() {
            Arguments copy = new Arguments();
            copy.ints = ints;
            copy.reals = reals;
            copy.bools = bools;
            copy.types = types;
            return copy;
        }

        Arguments at(int scale) {
            Arguments resolved = copy();
            resolved.ints = Sizes.resolve(ints, scale);
            return resolved;
        }

        @Override
        public String toString() {
            String all = " i" + Arrays.toString(ints) + " t" + Arrays.toString(reals) + " b" + Arrays.toString(bools)
                    + " d" + Arrays.toString(types);
            return all.replaceAll(" .\\[]", "");
        }
    }
}
