package dev.nd4jrust.tests.ops;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.nd4jrust.tests.reference.Agreement;
import dev.nd4jrust.tests.reference.Layout;
import dev.nd4jrust.tests.reference.Values;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import org.junit.jupiter.api.function.Executable;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.shape.LongShapeDescriptor;

/** Carries out each {@link Check} for one record. */
final class RecordChecks {
    private static final int SMALL_PROBES = 48;
    private static final int LARGE_PROBES = 3;

    private final OpRecord record;
    private final DataType widest;

    RecordChecks(OpRecord record) {
        this.record = record;
        this.widest = record.floatTypes.get(0);
    }

    /** The checks that apply to the record. */
    Map<Check, Executable> applicable() {
        Map<Check, Executable> checks = new EnumMap<>(Check.class);
        if (record.refusal != null) {
            checks.put(Check.VALUES, this::refusal);
            return checks;
        }
        if (record.oracle != OpRecord.Oracle.FINITE_DIFFERENCES) {
            checks.put(Check.VALUES, this::values);
        }
        checks.put(Check.LAYOUTS, this::layouts);
        if (!record.hasOutputs()) {
            checks.put(Check.OUTPUTS, this::outputs);
        }
        if (record.broadcastable) {
            checks.put(Check.BROADCAST, this::broadcast);
        }
        if (!narrowerTypes().isEmpty()) {
            checks.put(Check.FLOAT_TYPES, () -> narrowerTypes().forEach(type -> againstWidest(type, 1)));
        }
        if (record.forward != null) {
            checks.put(Check.GRADIENT, () -> new FiniteDifferences(record, small()).check("small", SMALL_PROBES));
        }
        if (record.grows()) {
            checks.put(Check.EMPTY, this::empty);
            checks.put(Check.LARGE, this::large);
        }
        checks.keySet().removeAll(record.skipped);
        return checks;
    }

    private void refusal() {
        OpCall call = small();
        StringBuilder messages = new StringBuilder();
        Throwable thrown = assertThrows(RuntimeException.class, call::run);
        for (Throwable cause = thrown; cause != null; cause = cause.getCause()) {
            messages.append(cause.getMessage()).append(' ');
        }
        assertTrue(messages.toString().contains(record.refusal), "no \"" + record.refusal + "\" in: " + messages);
    }

    private void values() {
        againstOracle(widest.name(), small());
        if (record.oracle == OpRecord.Oracle.NATIVE && narrowerTypes().contains(DataType.FLOAT)) {
            againstOracle("FLOAT", record.call(DataType.FLOAT, 1));
        }
    }

    private void layouts() {
        OpCall call = small();
        List<Values> plain = call.run();
        inLayouts("F-ordered", call, plain, input -> Layout.F_ORDER);
        inLayouts("strided", call, plain, input -> Layout.STRIDED);
        inLayouts("mixed", call, plain, Layout.C_ORDER::plus);
    }

    private void inLayouts(String what, OpCall call, List<Values> plain, IntFunction<Layout> layouts) {
        List<Values> actual = call.run(layouts);
        compare(what, plain, actual);
        record.property.accept(call.inputs(), actual);
    }

    private void outputs() {
        OpCall call = small();
        List<Values> plain = call.run();
        List<LongShapeDescriptor> foretold = call.outputShapes();
        assertEquals(plain.size(), foretold.size(), "number of shapes");
        for (int k = 0; k < plain.size(); k++) {
            assertEquals(plain.get(k).type(), foretold.get(k).dataType(), "type of output " + k);
            assertArrayEquals(plain.get(k).shape(), foretold.get(k).getShape(), "shape of output " + k);
        }
        for (Layout layout : record.skipped.contains(Check.LAYOUTS) ? new Layout[] {Layout.C_ORDER} : Layout.values()) {
            intoDirtyOutputs(call, plain, layout);
        }
        inPlace(call, plain);
    }

    /** An element that the op fails to write, or only adds to, shows up as a difference. */
    private void intoDirtyOutputs(OpCall call, List<Values> plain, Layout layout) {
        if (plain.stream().anyMatch(output -> output.type() == DataType.UTF8)) {
            // A string array's storage depends on its contents, so a caller cannot provide one.
            return;
        }
        INDArray[] dirty = plain.stream()
                .map(output -> layout.create(output.map(element -> element == 1 ? 0 : 1)))
                .toArray(INDArray[]::new);
        call.run(input -> Layout.C_ORDER, dirty);
        compare("into " + layout + " outputs", plain, Values.ofAll(dirty));
    }

    private void inPlace(OpCall call, List<Values> plain) {
        for (int k = 0; k < call.inputs().size() && !plain.isEmpty(); k++) {
            Values input = call.inputs().get(k);
            boolean fits = input.type() == plain.get(0).type() && Arrays.equals(input.shape(), plain.get(0).shape());
            if (fits && input.length() > 0 && input.type() != DataType.UTF8) {
                compare("over input " + k, plain, call.runOver(k, plain));
            }
        }
    }

    private void broadcast() {
        OpCall call = small();
        for (int k = 0; k < 2; k++) {
            Values full = call.inputs().get(k);
            for (long[] shape : broadcastingShapes(full.shape())) {
                Values part = full.fit(shape);
                OpCall narrow = call.withInput(k, part);
                String what = "input " + k + " as " + part;
                if (record.forward == null) {
                    compare(what, call.withInput(k, part.fit(full.shape())).run(), narrow.run());
                } else {
                    new FiniteDifferences(record, narrow).check(what, SMALL_PROBES);
                }
            }
        }
    }

    private static List<long[]> broadcastingShapes(long[] full) {
        List<long[]> shapes = new ArrayList<>();
        for (int axis = 0; axis < full.length; axis++) {
            long[] squashed = full.clone();
            squashed[axis] = 1;
            shapes.add(squashed);
            shapes.add(Arrays.copyOfRange(full, axis + 1, full.length));
        }
        return shapes;
    }

    private void againstWidest(DataType type, int scale) {
        OpCall narrow = record.call(type, scale);
        OpCall wide = record.call(widest, scale);
        for (int k = 0; k < record.inputs.size(); k++) {
            if (record.inputs.get(k).followsFloatType()) {
                wide = wide.withInput(k, Values.of(narrow.inputs().get(k).toArray()).as(widest));
            }
        }
        List<Values> expected = new ArrayList<>(wide.run());
        List<Values> actual = narrow.run();
        for (int k = 0; k < Math.min(expected.size(), actual.size()); k++) {
            // An output may follow the inputs' type or have one of its own.
            if (expected.get(k).type().isFPType() && actual.get(k).type().isFPType()) {
                expected.set(k, expected.get(k).as(actual.get(k).type()));
            }
        }
        compare(type + " against " + widest, expected, actual, type);
    }

    private void empty() {
        OpCall call = record.call(widest, 0);
        List<Values> actual = call.run();
        List<Values> once = small().run();
        List<Values> twice = record.call(widest, 2).run();
        assertEquals(once.size(), actual.size(), "number of outputs");
        for (int k = 0; k < actual.size(); k++) {
            long[] trend = once.get(k).shape();
            long[] doubled = twice.get(k).shape();
            Arrays.setAll(trend, axis -> Math.max(0, 2 * trend[axis] - doubled[axis]));
            assertEquals(once.get(k).type(), actual.get(k).type(), "type of output " + k);
            assertArrayEquals(trend, actual.get(k).shape(),
                    "output " + k + " is " + actual.get(k) + ", not " + Arrays.toString(trend));
        }
        if (!record.hasOutputs() && !record.skipped.contains(Check.OUTPUTS)) {
            intoDirtyOutputs(call, actual, Layout.C_ORDER);
        }
    }

    private void large() {
        int scale = record.scaleOfLargeRun();
        OpCall call = record.call(widest, scale);
        String what = "at scale " + scale;
        if (record.oracle == OpRecord.Oracle.FINITE_DIFFERENCES) {
            new FiniteDifferences(record, call).check(what, LARGE_PROBES);
        } else if (record.oracle == OpRecord.Oracle.LITERAL) {
            inLayouts(what, call, call.run(), input -> Layout.STRIDED);
        } else {
            againstOracle(what, call);
        }
        if (narrowerTypes().contains(DataType.FLOAT) && !record.skipped.contains(Check.FLOAT_TYPES)) {
            againstWidest(DataType.FLOAT, scale);
        }
    }

    private void againstOracle(String what, OpCall call) {
        List<Values> actual = call.run();
        DataType computedIn = call.inputs().stream().map(Values::type).filter(DataType::isFPType).findFirst()
                .orElse(widest);
        compare(what, record.expected.apply(call), actual, computedIn);
        record.property.accept(call.inputs(), actual);
    }

    private void compare(String what, List<Values> expected, List<Values> actual) {
        compare(what, expected, actual, widest);
    }

    private void compare(String what, List<Values> expected, List<Values> actual, DataType computedIn) {
        assertEquals(expected.size(), actual.size(), what + ": number of outputs");
        for (int k = 0; k < expected.size(); k++) {
            String output = what + ", output " + k;
            Agreement.assertSameForm(output, expected.get(k), actual.get(k));
            if (!record.shapesOnly) {
                double tolerance = Math.max(Agreement.tolerance(computedIn), Agreement.tolerance(actual.get(k).type()));
                Agreement.assertElements(output, expected.get(k), actual.get(k), tolerance);
            }
        }
    }

    private List<DataType> narrowerTypes() {
        boolean varies = record.inputs.stream().anyMatch(Input::followsFloatType);
        return varies ? record.floatTypes.subList(1, record.floatTypes.size()) : List.of();
    }

    private OpCall small() {
        return record.call(widest, 1);
    }
}
