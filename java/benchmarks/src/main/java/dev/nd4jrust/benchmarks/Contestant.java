package dev.nd4jrust.benchmarks;

import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.lang.management.ManagementFactory;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;

/** One backend with one choice of build and settings, running a {@link Worker} in a JVM of its own. */
final class Contestant implements AutoCloseable {
    private final String name;
    private final Process process;
    private final PrintStream commands;
    private final BufferedReader replies;

    private Contestant(String name, String classPath, Group group, Map<String, String> settings) throws IOException {
        this.name = name;
        List<String> command = new ArrayList<>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        // Every contestant gets this JVM's own options, so a heap size or a profiler need only be given once.
        command.addAll(ManagementFactory.getRuntimeMXBean().getInputArguments());
        command.addAll(List.of("-cp", classPath, Worker.class.getName(), group.name()));
        ProcessBuilder builder = new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.INHERIT);
        // OpenBLAS gets the best kernels for the processor, whatever this shell says.
        builder.environment().keySet().removeAll(List.of("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"));
        String kernels = System.getProperty("reference.openblas", "");
        if (!kernels.isEmpty()) {
            builder.environment().put("OPENBLAS_CORETYPE", kernels);
        }
        builder.environment().putAll(settings);
        process = builder.start();
        commands = new PrintStream(process.getOutputStream(), true, StandardCharsets.UTF_8);
        replies = new BufferedReader(new InputStreamReader(process.getInputStream(), StandardCharsets.UTF_8));
    }

    /** nd4j-rust, with its default settings. */
    static Contestant ours(Group group) throws IOException {
        return new Contestant("nd4j-rust", System.getProperty("java.class.path"), group, Map.of());
    }

    /**
     * nd4j-native in each of the builds in the property {@code reference.builds}, with and without passive OpenMP
     * waits: its two thread pools can otherwise fight over the cores.
     */
    static List<Contestant> references(Group group) throws IOException {
        List<Contestant> all = new ArrayList<>();
        for (String jar : System.getProperty("reference.builds").split(File.pathSeparator)) {
            String build = new File(jar).getName().replaceAll("^nd4j-native-.*-M[\\d.]+-|\\.jar$", "");
            String classPath = System.getProperty("reference.classpath") + File.pathSeparator + jar;
            all.add(new Contestant(build, classPath, group, Map.of()));
            all.add(new Contestant(build + ", passive", classPath, group, Map.of("OMP_WAIT_POLICY", "passive")));
        }
        return all;
    }

    String name() {
        return name;
    }

    /** Sets up a row of the group, and returns samples of its results. */
    double[] prepare(int row) throws IOException {
        return ask("prepare " + row);
    }

    /** Times the row that was last prepared. */
    double medianNanos() throws IOException {
        return ask("time")[0];
    }

    double peakResidentBytes() throws IOException {
        return ask("memory")[0];
    }

    private double[] ask(String command) throws IOException {
        commands.println(command);
        StringBuilder printed = new StringBuilder();
        for (String line = replies.readLine(); line != null; line = replies.readLine()) {
            if (line.startsWith(Worker.REPLY)) {
                String[] numbers = line.substring(Worker.REPLY.length()).split(" ");
                return Arrays.stream(numbers).mapToDouble(Double::parseDouble).toArray();
            }
            printed.append(System.lineSeparator()).append(line);
        }
        throw new IOException("The JVM of " + name + " ended during \"" + command + "\"" + printed);
    }

    /** Ends the worker's input, and waits for it to leave the cores to the next group. */
    @Override
    public void close() {
        commands.close();
        process.onExit().join();
    }
}
