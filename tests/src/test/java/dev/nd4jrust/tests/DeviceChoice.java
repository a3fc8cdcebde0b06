package dev.nd4jrust.tests;

import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.file.Path;
import org.nd4j.linalg.factory.Nd4j;

/** Starts a user's program with a choice of device by property, by environment variable or both. Null is unset. */
public final class DeviceChoice {
    private DeviceChoice() {
    }

    /** Asserts that the program computes, on a device whose description starts as expected. */
    public static void assertRuns(String device, String property, String variable) {
        String printed = run(property, variable, true);
        assertTrue(printed.contains("12.0 from nd4j-rust") && printed.contains(" on " + device), printed);
    }

    /** Asserts that the program ends with one error, whose message holds the expected words. */
    public static void assertRefused(String expected, String property, String variable) {
        String printed = run(property, variable, false);
        assertTrue(printed.contains(expected), printed);
        assertFalse(printed.contains("Caused by"), printed);
    }

    private static String run(String property, String variable, boolean succeeds) {
        ProcessBuilder builder = new ProcessBuilder(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        if (property != null) {
            builder.command().add("-Dnd4j.rust.device=" + property);
        }
        builder.command().add("--class-path=" + System.getProperty("backend.classpath"));
        builder.command().add(Program.class.getName());
        builder.environment().compute("ND4J_RUST_DEVICE", (name, inherited) -> variable);
        return ChildProcess.run(builder.redirectErrorStream(true), succeeds ? 0 : 1);
    }

    /** The user's program. */
    static final class Program {
        private Program() {
        }

        public static void main(String[] args) {
            double sum = Nd4j.createFromArray(1f, 2f, 3f).mul(2).sumNumber().doubleValue();
            System.out.println(sum + " from " + Nd4j.getBackend().buildInfo());
        }
    }
}
