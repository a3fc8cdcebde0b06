package dev.nd4jrust.tests.ops;

import dev.nd4jrust.tests.reference.Values;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.StringJoiner;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.nd4j.linalg.api.buffer.DataType;

/** Writes the small call of each record as a line, in the form of fuzz/calls.txt, for the property tests to vary. */
final class RecordCalls {
    /** Leaves out the records that need many elements for their statistics. */
    private static final int MOST_ELEMENTS = 5000;

    private RecordCalls() {
    }

    /** Takes the file to write. */
    public static void main(String[] args) throws IOException {
        List<String> lines = new ArrayList<>();
        for (Records family : Records.families()) {
            for (OpRecord record : family.records()) {
                boolean takesFloat = record.floatTypes.contains(DataType.FLOAT);
                OpCall call = record.call(takesFloat ? DataType.FLOAT : record.floatTypes.get(0), 1);
                if (Stream.concat(call.inputs().stream(), call.given().stream()).allMatch(RecordCalls::isSmall)) {
                    lines.add(line(record, call));
                }
            }
        }
        Files.write(Path.of(args[0]), lines);
    }

    private static boolean isSmall(Values array) {
        return array.length() <= MOST_ELEMENTS;
    }

    private static String line(OpRecord record, OpCall call) {
        OpCall.Arguments arguments = call.arguments();
        StringJoiner words = new StringJoiner(" ").add(record.name);
        call.inputs().forEach(input -> words.add("in:" + array(input)));
        call.given().forEach(output -> words.add("out:" + array(output)));
        words.add("updated:" + call.updated());
        words.add("i:" + list(arguments.ints.length, k -> arguments.ints[k]));
        words.add("t:" + list(arguments.reals.length, k -> arguments.reals[k]));
        words.add("b:" + list(arguments.bools.length, k -> arguments.bools[k]));
        words.add("d:" + list(arguments.types.length, k -> arguments.types[k]));
        if (record.skipped.contains(Check.LAYOUTS)) {
            words.add("by-layout");
        }
        if (record.skipped.contains(Check.FLOAT_TYPES)) {
            words.add("by-type");
        }
        if (record.shapesOnly) {
            words.add("not-unique");
        }
        return words.toString();
    }

    private static String array(Values values) {
        if (values.length() == 0 && values.shape().length == 0) {
            return values.type().toString();
        }
        String form = values.type() + Arrays.toString(values.shape()).replace(" ", "") + "=";
        if (values.type() == DataType.UTF8) {
            // The property tests have strings of their own, which these numbers pick.
            return form + list(values.length(), k -> k);
        }
        return form + list(values.length(), values.type().isFPType() ? values::real : values::integer);
    }

    private static String list(int length, IntFunction<Object> item) {
        return IntStream.range(0, length).mapToObj(item).map(String::valueOf).collect(Collectors.joining(","));
    }
}
