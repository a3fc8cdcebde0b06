package dev.nd4jrust.tests;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** Runs a class of the tests in a JVM of its own, for what needs other settings or might end the process. */
public final class ChildJvm {
    /** Far beyond what any program here needs: it only keeps a hang from stopping the build. */
    private static final long HANG_MINUTES = 10;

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
        try {
            Path output = Files.createTempFile("child", ".out");
            Path errors = Files.createTempFile("child", ".err");
            try {
                return run(expectedStatus, output, errors);
            } finally {
                Files.delete(output);
                Files.delete(errors);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } catch (InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }

    private String run(int expectedStatus, Path output, Path errors) throws IOException, InterruptedException {
        ProcessBuilder builder = new ProcessBuilder(command);
        builder.environment().putAll(variables);
        Process process = builder.redirectOutput(output.toFile()).redirectError(errors.toFile()).start();
        boolean ended = process.waitFor(HANG_MINUTES, TimeUnit.MINUTES);
        int status = process.destroyForcibly().waitFor();
        String printed = Files.readString(output);
        String all = printed + Files.readString(errors);
        assertTrue(ended, () -> "The program hangs:\n" + all);
        assertEquals(expectedStatus, status, all);
        return status == 0 ? printed : all;
    }
}
