package dev.nd4jrust.tests;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Runs a class of the tests in a JVM of its own, for what needs other settings or might end the process. */
public final class ChildJvm {
    private final List<String> command = new ArrayList<>();
    private final Map<String, String> variables = new HashMap<>();

    private ChildJvm(String... flags) {
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.add("--class-path=" + System.getProperty("java.class.path"));
        command.add("-Djava.library.path=" + System.getProperty("java.library.path"));
        command.add("--enable-native-access=ALL-UNNAMED");
        command.add("-XX:-CreateCoredumpOnCrash");
        command.addAll(List.of(flags));
    }

    /** Prepares a JVM with this one's class path, and these flags. */
    public static ChildJvm with(String... flags) {
        return new ChildJvm(flags);
    }

    /** Caps the address space, so that the system itself refuses memory. It needs a POSIX shell. */
    public ChildJvm inAddressSpace(long bytes) {
        // Each of glibc's arenas reserves 64 MB, and it makes eight for each core.
        String script = "ulimit -v " + bytes / 1024 + " && MALLOC_ARENA_MAX=2 exec \"$@\"";
        command.addAll(0, List.of("sh", "-c", script, "sh"));
        return this;
    }

    /** Sets an environment variable. */
    public ChildJvm setting(String variable, String value) {
        variables.put(variable, value);
        return this;
    }

    /** Runs a class's {@code main}, asserts that it ends with status 0, and returns its standard output. */
    public String run(Class<?> program, String... arguments) {
        return run(0, program, arguments);
    }

    /** Runs a class's {@code main}, asserts that it ends as an uncaught error does, and returns all that it printed. */
    public String fail(Class<?> program, String... arguments) {
        return run(1, program, arguments);
    }

    private String run(int expectedStatus, Class<?> program, String... arguments) {
        command.add(program.getName());
        command.addAll(List.of(arguments));
        ProcessBuilder builder = new ProcessBuilder(command);
        builder.environment().putAll(variables);
        return ChildProcess.run(builder, expectedStatus);
    }
}
