package dev.nd4jrust.tests.loading;

import dev.nd4jrust.tests.ChildProcess;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.condition.OS;

/**
 * Starts JVMs as a user does, with a home, a temporary folder and a working directory of their own, and with nothing of
 * this JVM's settings. Each option holds for all later runs.
 */
final class UserJvm {
    /** These tests, the jar and the dependencies that it declares, and nothing else. */
    static final List<Path> BACKEND = paths("backend.classpath");

    final Path home;
    final Path temporary;
    final Path working;

    private final List<String> options = new ArrayList<>();
    private final Map<String, String> variables = new HashMap<>();
    private List<String> wrapper = List.of();
    private Path javaHome = Path.of(System.getProperty("java.home"));
    private List<Path> classPath = BACKEND;

    UserJvm(Path folder) throws IOException {
        home = folder(folder.toRealPath().resolve("home"));
        // Where Windows has it: only the profile is private there.
        temporary = folder(OS.WINDOWS.isCurrentOs() ? home.resolve("Temp") : home.resolveSibling("tmp"));
        working = folder(home.resolveSibling("work"));
        with("-Duser.home=" + home, "-Djava.io.tmpdir=" + temporary);
        with("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-XX:-UsePerfData", "-XX:-CreateCoredumpOnCrash");
    }

    /** Returns the paths in a system property. */
    static List<Path> paths(String property) {
        return Stream.of(System.getProperty(property).split(File.pathSeparator))
                .map(Path::of)
                .filter(Files::exists)
                .collect(Collectors.toUnmodifiableList());
    }

    @SafeVarargs
    static List<Path> join(List<Path>... parts) {
        List<Path> all = new ArrayList<>();
        for (List<Path> part : parts) {
            all.addAll(part);
        }
        return all;
    }

    /** Makes a folder that only its owner may write, whatever the umask. */
    static Path folder(Path path) throws IOException {
        Files.createDirectories(path);
        return OS.WINDOWS.isCurrentOs() ? path : mode(path, "rwxr-xr-x");
    }

    static Path mode(Path path, String permissions) throws IOException {
        return Files.setPosixFilePermissions(path, PosixFilePermissions.fromString(permissions));
    }

    UserJvm with(String... more) {
        options.addAll(List.of(more));
        return this;
    }

    UserJvm setting(String variable, String value) {
        variables.put(variable, value);
        return this;
    }

    /** Sets a command that is given the JVM's as its last arguments. */
    UserJvm under(String... command) {
        wrapper = List.of(command);
        return this;
    }

    UserJvm onJava(Path installation) {
        javaHome = installation;
        return this;
    }

    UserJvm onClassPath(List<Path> entries) {
        classPath = entries;
        return this;
    }

    /** Asserts that the program ends well, and returns its standard output. */
    String run(Class<?> program, String... arguments) {
        return launch(0, mainClass(program, arguments));
    }

    /** Asserts that the program ends with an uncaught error, and returns all that it printed. */
    String fail(Class<?> program) {
        return launch(1, mainClass(program));
    }

    String runJar(Path jar) {
        return launch(0, List.of("-jar", jar.toString()));
    }

    private List<String> mainClass(Class<?> program, String... arguments) {
        String entries = classPath.stream().map(Path::toString).collect(Collectors.joining(File.pathSeparator));
        List<String> words = new ArrayList<>(List.of("-cp", entries, program.getName()));
        words.addAll(List.of(arguments));
        return words;
    }

    private String launch(int status, List<String> program) {
        List<String> command = new ArrayList<>(wrapper);
        command.add(javaHome.resolve("bin").resolve("java").toString());
        command.addAll(options);
        command.addAll(program);
        ProcessBuilder builder = new ProcessBuilder(command).directory(working.toFile());
        builder.environment().putAll(variables);
        return ChildProcess.run(builder, status);
    }
}
