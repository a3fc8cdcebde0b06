package dev.nd4jrust.tests.ops;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.DynamicContainer.dynamicContainer;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicNode;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.nd4j.linalg.api.ops.CustomOpDescriptor;
import org.nd4j.linalg.factory.Nd4j;

/**
 * Runs every record through every check. The system property {@code ops} narrows that to the families and ops that a
 * regular expression matches, and {@code checks} does the same for the checks.
 */
final class OpRecordsTest {
    private static final String OPS = System.getProperty("ops", ".*");
    private static final String CHECKS = System.getProperty("checks", ".*");

    /** Nodes that SameDiff runs itself. They have descriptors, but no call reaches the backend. */
    private static final Set<String> CONTROL_FLOW = Set.of("Conditional", "cond", "Enter", "enter", "expose", "invoke",
            "Return", "return", "Scope", "scope", "Switch", "switch", "if", "While", "while");

    @TestFactory
    Stream<DynamicNode> records() {
        return Records.families().stream().map(family -> dynamicContainer(family.familyName(), chosen(family)));
    }

    @Test
    void everyOpHasARecord() {
        Map<String, CustomOpDescriptor> registered = Nd4j.getExecutioner().getCustomOperations();
        // An op's synonyms share its hash.
        Set<Long> covered = Records.families().stream()
                .flatMap(family -> family.records().stream())
                .filter(record -> registered.containsKey(record.name))
                .map(record -> registered.get(record.name).getHash())
                .collect(Collectors.toSet());
        List<String> missing = registered.keySet().stream()
                .filter(name -> !CONTROL_FLOW.contains(name) && !covered.contains(registered.get(name).getHash()))
                .sorted()
                .collect(Collectors.toList());
        assertEquals(List.of(), missing, "ops with no record");
    }

    private static Stream<DynamicNode> chosen(Records family) {
        return family.records().stream()
                .filter(record -> family.familyName().matches(OPS) || record.name.matches(OPS))
                .map(record -> dynamicContainer(record.toString(), checks(record)));
    }

    private static Stream<DynamicNode> checks(OpRecord record) {
        return new RecordChecks(record).applicable().entrySet().stream()
                .filter(check -> check.getKey().name().matches(CHECKS))
                .map(check -> dynamicTest(check.getKey().name(), check.getValue()));
    }
}
