package dev.nd4jrust.benchmarks;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * Times nd4j-rust against nd4j-native. Each backend has a JVM of its own, and they take turns row by row, so that a
 * busy spell of the machine falls on both. A row is timed only once their results agree. nd4j-native is credited with
 * its fastest build and settings for each row, and with its smallest peak of memory for each group.
 */
public final class Benchmark {
    private static final String USAGE = "Options: --filter REGEX (sought in \"group: row\"), --ours-only";
    private static final double TOLERANCE = 2e-3;

    private final Report report = new Report();
    private Pattern filter = Pattern.compile("");
    private boolean oursOnly;

    private Benchmark(String[] args) {
        for (int k = 0; k < args.length; k++) {
            if (args[k].equals("--ours-only")) {
                oursOnly = true;
            } else if (args[k].equals("--filter") && k + 1 < args.length) {
                filter = Pattern.compile(args[++k], Pattern.CASE_INSENSITIVE);
            } else {
                throw new IllegalArgumentException("Cannot use " + args[k] + ". " + USAGE);
            }
        }
    }

    /** Takes {@code --filter REGEX}, to run only the rows whose "group: row" holds a match, and {@code --ours-only}. */
    public static void main(String[] args) throws IOException {
        Benchmark benchmark = new Benchmark(args);
        if (Arrays.stream(Group.values()).allMatch(group -> benchmark.chosenRows(group).length == 0)) {
            throw new IllegalArgumentException("No row matches " + benchmark.filter + ". " + USAGE);
        }
        for (Group group : Group.values()) {
            benchmark.run(group);
        }
        benchmark.report.summarise();
    }

    private int[] chosenRows(Group group) {
        List<Workload> workloads = group.workloads();
        return IntStream.range(0, workloads.size())
                .filter(row -> filter.matcher(group.title() + ": " + workloads.get(row).name()).find())
                .toArray();
    }

    private void run(Group group) throws IOException {
        int[] rows = chosenRows(group);
        if (rows.length == 0) {
            return;
        }
        List<Contestant> references = oursOnly ? List.of() : Contestant.references(group);
        try (Contestant ours = Contestant.ours(group)) {
            report.startGroup(group);
            for (int row : rows) {
                run(group.workloads().get(row).name(), row, ours, references);
            }
            List<Double> peaks = new ArrayList<>();
            for (Contestant reference : references) {
                peaks.add(reference.peakResidentBytes());
            }
            report.endGroup(group, peaks.stream().min(Double::compare).orElse(Double.NaN), ours.peakResidentBytes());
        } finally {
            references.forEach(Contestant::close);
        }
    }

    private void run(String name, int row, Contestant ours, List<Contestant> references) throws IOException {
        double[] ourSamples = ours.prepare(row);
        for (Contestant reference : references) {
            requireAgreement(name + " on " + reference.name(), reference.prepare(row), ourSamples);
        }
        double bestNanos = Double.NaN;
        String best = "";
        for (Contestant reference : references) {
            double nanos = reference.medianNanos();
            if (best.isEmpty() || nanos < bestNanos) {
                bestNanos = nanos;
                best = reference.name();
            }
        }
        report.add(name, bestNanos, ours.medianNanos(), best);
    }

    private static void requireAgreement(String what, double[] expected, double[] actual) {
        if (expected.length != actual.length) {
            throw new IllegalStateException(what + " gives a result of another rank than on nd4j-rust");
        }
        for (int k = 0; k < expected.length; k++) {
            boolean close = Math.abs(actual[k] - expected[k]) <= TOLERANCE * (Math.abs(expected[k]) + TOLERANCE);
            if (!close) {
                throw new IllegalStateException(what + " gives " + expected[k] + " where nd4j-rust gives " + actual[k]);
            }
        }
    }
}
