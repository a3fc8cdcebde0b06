package dev.nd4jrust.benchmarks;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Times nd4j-rust against nd4j-native and PyTorch, and prints the tables of docs/performance.md. */
public final class Benchmark {
    private static final String USAGE = "Options: --filter REGEX (sought in \"group: row\"), --ours-only,"
            + " --pytorch PYTHON, --avx2, --chart FILE";

    private final Report report = new Report();
    private final Chart chart = new Chart();
    private Pattern filter = Pattern.compile("");
    private boolean oursOnly;
    private boolean withAvx2;
    private String python;
    private Path chartFile;

    private Benchmark(String[] args) {
        for (int k = 0; k < args.length; k++) {
            boolean hasValue = k + 1 < args.length;
            if (args[k].equals("--ours-only")) {
                oursOnly = true;
            } else if (args[k].equals("--avx2")) {
                withAvx2 = true;
            } else if (args[k].equals("--filter") && hasValue) {
                filter = Pattern.compile(args[++k], Pattern.CASE_INSENSITIVE);
            } else if (args[k].equals("--pytorch") && hasValue) {
                python = args[++k];
            } else if (args[k].equals("--chart") && hasValue) {
                chartFile = Path.of(args[++k]);
            } else {
                throw new IllegalArgumentException("Cannot use " + args[k] + ". " + USAGE);
            }
        }
    }

    /** Takes the options that docs/performance.md lists. */
    public static void main(String[] args) throws IOException {
        Benchmark benchmark = new Benchmark(args);
        if (Arrays.stream(Group.values()).allMatch(group -> benchmark.chosenRows(group).length == 0)) {
            throw new IllegalArgumentException("No row matches " + benchmark.filter + ". " + USAGE);
        }
        if (benchmark.python == null && !benchmark.oursOnly && Contestant.hasPytorch("python3")) {
            benchmark.python = "python3";
        }
        for (Group group : Group.values()) {
            benchmark.run(group);
        }
        benchmark.report.summarise();
        if (benchmark.chartFile != null) {
            benchmark.chart.write(benchmark.chartFile);
        }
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
        try (Contest contest = new Contest(group, !oursOnly, withAvx2, python)) {
            report.startGroup(group);
            for (int row : rows) {
                Result result = contest.run(row);
                report.add(result);
                if (group.has(Group.Trait.LAYERS) && !oursOnly) {
                    chart.add(group, result);
                }
            }
            contest.reportMemory(report);
        }
    }
}
