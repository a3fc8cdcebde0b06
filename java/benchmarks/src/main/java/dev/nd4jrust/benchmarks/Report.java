package dev.nd4jrust.benchmarks;

import java.util.ArrayList;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Locale;

/** Prints Markdown tables: a row for each workload as it is timed, then a summary of the groups. */
final class Report {
    private final List<String> summaries = new ArrayList<>();
    private DoubleSummaryStatistics logRatios;

    void startGroup(Group group) {
        logRatios = new DoubleSummaryStatistics();
        System.out.println();
        System.out.println(row(group.title(), "nd4j-native", "nd4j-rust", "Ratio", "nd4j-native's best"));
        System.out.println("|---|--:|--:|--:|---|");
    }

    /** The reference's time is NaN when it did not run. */
    void add(String workload, double referenceNanos, double ourNanos, String bestReference) {
        double ratio = referenceNanos / ourNanos;
        logRatios.accept(Math.log(ratio));
        System.out.println(row(workload, time(referenceNanos), time(ourNanos), times(ratio), bestReference));
    }

    void endGroup(Group group, double referenceBytes, double ourBytes) {
        summaries.add(row(group.title(),
                times(Math.exp(logRatios.getAverage())),
                times(Math.exp(logRatios.getMin())),
                number("%.0f MB", referenceBytes / 1e6),
                number("%.0f MB", ourBytes / 1e6)));
    }

    void summarise() {
        System.out.println();
        System.out.println(row("Group", "Geometric mean", "Lowest", "Peak memory, nd4j-native", "nd4j-rust"));
        System.out.println("|---|--:|--:|--:|--:|");
        summaries.forEach(System.out::println);
    }

    private static String row(String... cells) {
        return "| " + String.join(" | ", cells) + " |";
    }

    private static String time(double nanos) {
        if (nanos < 1e3) {
            return number("%.0f ns", nanos);
        }
        return nanos < 1e6 ? number("%.1f us", nanos / 1e3) : number("%.2f ms", nanos / 1e6);
    }

    private static String times(double ratio) {
        return number("%.2fx", ratio);
    }

    private static String number(String format, double value) {
        return Double.isNaN(value) ? "" : String.format(Locale.ROOT, format, value);
    }
}
