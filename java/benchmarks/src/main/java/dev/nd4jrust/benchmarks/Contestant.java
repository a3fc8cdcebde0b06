package dev.nd4jrust.benchmarks;

import dev.nd4jrust.memory.Gpus;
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
import java.util.stream.LongStream;

/** One backend with one choice of build and settings, running a {@link Worker} or its twin in a process of its own. */
final class Contestant implements AutoCloseable {
    private final String name;
    private final Process process;
    private final PrintStream commands;
    private final BufferedReader replies;

    private Contestant(String name, List<String> command, Map<String, String> settings) throws IOException {
        this.name = name;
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

    /** The command for a JVM with this one's own options, so that a heap size or a profiler need only be given once. */
    static List<String> java(String classPath, String... arguments) {
        List<String> command = new ArrayList<>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.addAll(ManagementFactory.getRuntimeMXBean().getInputArguments());
        command.addAll(List.of("-cp", classPath));
        command.addAll(List.of(arguments));
        return command;
    }

    static Contestant ours(Group group, Map<String, String> settings) throws IOException {
        String classPath = System.getProperty("java.class.path");
        return new Contestant("nd4j-rust", java(classPath, Worker.class.getName(), group.name(), device()), settings);
    }

    /** Where nd4j-rust and PyTorch run: where this JVM does. */
    private static String device() {
        return Gpus.IN_USE ? "cuda:" + Gpus.current() : "cpu";
    }

    /**
     * nd4j-native in each of the builds in the property {@code reference.builds}, with and without passive OpenMP
     * waits, since its two thread pools can fight over the cores.
     */
    static List<Contestant> references(Group group) throws IOException {
        List<Contestant> all = new ArrayList<>();
        for (String jar : System.getProperty("reference.builds").split(File.pathSeparator)) {
            String build = new File(jar).getName().contains("onednn") ? "oneDNN" : "plain";
            String classPath = System.getProperty("reference.classpath") + File.pathSeparator + jar;
            List<String> command = java(classPath, Worker.class.getName(), group.name(), "cpu");
            all.add(new Contestant(build, command, Map.of()));
            all.add(new Contestant(build + ", passive", command, Map.of("OMP_WAIT_POLICY", "passive")));
            // OpenBLAS's AVX-512 kernels for DOUBLE are slow on some processors, and factor large matrices wrongly.
            if (build.equals("oneDNN") && group.has(Group.Trait.OPENBLAS)) {
                Map<String, String> settings = Map.of("OMP_WAIT_POLICY", "passive", "OPENBLAS_CORETYPE", "Haswell");
                all.add(new Contestant(build + ", passive, Haswell", command, settings));
            }
        }
        return all;
    }

    /** Runs the script in the property {@code pytorch.worker}. */
    static Contestant pytorch(String python, Group group) throws IOException {
        String script = System.getProperty("pytorch.worker");
        List<String> command = new ArrayList<>(List.of(python, "-B", script, group.name(), device()));
        LongStream.of(group.windowNanos(), Timer.SAMPLE_NANOS, Worker.CHECKED_CALLS, Worker.CHECKED_ELEMENTS,
                Worker.SAMPLE_STEP).mapToObj(Long::toString).forEach(command::add);
        return new Contestant("PyTorch", command, Map.of());
    }

    static boolean hasPytorch(String python) {
        ProcessBuilder probe = new ProcessBuilder(python, "-c", "import numpy, torch");
        try {
            return probe.redirectError(ProcessBuilder.Redirect.DISCARD).start().onExit().join().exitValue() == 0;
        } catch (IOException noInterpreter) {
            return false;
        }
    }

    String name() {
        return name;
    }

    /** Sets up a row of the group, and returns samples of its results. */
    double[] prepare(int row) throws IOException {
        return ask("prepare\t" + row);
    }

    /** The same for PyTorch, which knows a row by its name and reads its operands from {@code 0.npy} and on. */
    double[] prepare(String row, Path operands) throws IOException {
        return ask("prepare\t" + row + "\t" + operands);
    }

    /** A quick and rough timing of the row that was last prepared. */
    double trialNanos() throws IOException {
        return ask("trial")[0];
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
        throw new IOException("The process of " + name + " ended during \"" + command + "\"" + printed);
    }

    /** Ends the worker's input, and waits for it to leave the cores to the next group. */
    @Override
    public void close() {
        commands.close();
        process.onExit().join();
    }
}
