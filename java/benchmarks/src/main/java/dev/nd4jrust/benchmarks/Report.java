package dev.nd4jrust.benchmarks;

import java.util.ArrayList;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Locale;
import java.util.function.ToDoubleFunction;

/** Prints Markdown tables: a row for each workload as it is timed, then a summary of the groups. */
final class Report {
    private final List<String> summaries = new ArrayList<>();
    private final List<Result> results = new ArrayList<>();

    void startGroup(Group group) {
        results.clear();
        System.out.println();
        System.out.println(row(group.title(), "nd4j-native", "PyTorch", "nd4j-rust", "with AVX2",
                "× nd4j-native", "× PyTorch", "nd4j-native's best"));
        System.out.println("|---|--:|--:|--:|--:|--:|--:|---|");
    }

    void add(Result result) {
        results.add(result);
        System.out.println(row(result.name,
                time(result.reference), time(result.pytorch), time(result.ours), time(result.oursOnAvx2),
                ratio(result.againstReference()), ratio(result.againstPytorch()), result.bestReference));
    }

    void endGroup(Group group, double referenceBytes, double ourBytes) {
        DoubleSummaryStatistics logRatios = logarithms(Result::againstReference);
        summaries.add(row(group.title(),
                geometricMean(logRatios),
                ratio(Math.exp(logRatios.getMin())),
                geometricMean(logarithms(result -> result.reference / result.oursOnAvx2)),
                geometricMean(logarithms(Result::againstPytorch)),
                number("%.0f MB", referenceBytes / 1e6),
                number("%.0f MB", ourBytes / 1e6)));
    }

    void summarise() {
        System.out.println();
        System.out.println(row("Group", "× nd4j-native", "Lowest", "with AVX2", "× PyTorch",
                "Peak memory, nd4j-native", "nd4j-rust"));
        System.out.println("|---|--:|--:|--:|--:|--:|--:|");
        summaries.forEach(System.out::println);
    }

    private DoubleSummaryStatistics logarithms(ToDoubleFunction<Result> ratio) {
        return results.stream().mapToDouble(ratio).filter(Double::isFinite).map(Math::log).summaryStatistics();
    }

    private static String geometricMean(DoubleSummaryStatistics logarithms) {
        return logarithms.getCount() == 0 ? "" : ratio(Math.exp(logarithms.getAverage()));
    }

    private static String row(String... cells) {
        return "| " + String.join(" | ", cells) + " |";
    }

    private static String time(double nanos) {
        if (nanos < 1e3) {
            return number("%.0f ns", nanos);
        }
        return nanos < 1e6 ? number("%.1f µs", nanos / 1e3) : number("%.2f ms", nanos / 1e6);
    }

    private static String ratio(double ratio) {
        return number(ratio < 10 ? "%.2f" : "%.1f", ratio);
    }

    private static String number(String format, double value) {
        return Double.isFinite(value) ? String.format(Locale.ROOT, format, value) : "";
    }
}
