package dev.nd4jrust.tests.ops;

import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import dev.nd4jrust.tests.reference.Agreement;
import dev.nd4jrust.tests.reference.Client;
import dev.nd4jrust.tests.reference.Layout;
import dev.nd4jrust.tests.reference.Values;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import org.nd4j.linalg.api.buffer.DataType;

/**
 * Each named op's record gives the same through nd4j-native's classes on our {@code NativeOps} as on our own backend,
 * whose values {@link OpRecordsTest} checks.
 */
final class OpRecordsClientTest {
    @TestFactory
    Stream<DynamicTest> records() {
        return Records.families().stream()
                .flatMap(family -> family.records().stream())
                .filter(record -> record.refusal == null && record.name.matches(System.getProperty("ops", ".*")))
                .map(record -> dynamicTest(record.toString(), () -> check(record)));
    }

    private static void check(OpRecord record) {
        OpCall call = inAscii(record.call(record.floatTypes.get(0), 1));
        List<Values> actual = Client.call(() -> call.run(Layout.C_ORDER::plus));
        Agreement.assertAgree(record.name, call.run(Layout.C_ORDER::plus), actual);
    }

    /** nd4j-native's string buffer keeps only the low byte of each character. */
    private static OpCall inAscii(OpCall call) {
        OpCall plain = call;
        for (int index = 0; index < call.inputs().size(); index++) {
            Values input = call.inputs().get(index);
            if (input.type() == DataType.UTF8) {
                String[] strings = new String[input.length()];
                Arrays.setAll(strings, position -> input.string(position).replaceAll("\\P{ASCII}", "x"));
                plain = plain.withInput(index, Values.ofStrings(input.shape(), strings));
            }
        }
        return plain;
    }
}
