package dev.nd4jrust.tests.sweep;

import java.io.PrintStream;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;

/** Collects the sweep's figures, and prints them worst first. */
final class Report {
    /** Caches alone can make an element cost about this many times as much in an array ten times as large. */
    private static final double MOST_EXCESS_GROWTH = 3;

    private final List<Ratio> ratios = new ArrayList<>();
    private final List<String> unanswered = new ArrayList<>();
    private final List<String> outgrown = new ArrayList<>();
    private int grown;

    private static final class Ratio {
        String size;
        String name;
        double theirs;
        double ours;

        double value() {
            return theirs / ours;
        }
    }

    void addRatio(Subject subject, String size, double theirs, double ours) {
        if (Double.isNaN(theirs)) {
            unanswered.add(format("%10s %s  %s", time(ours), size, subject.name));
            return;
        }
        Ratio ratio = new Ratio();
        ratio.size = size;
        ratio.name = subject.name;
        ratio.theirs = theirs;
        ratio.ours = ours;
        ratios.add(ratio);
    }

    void addGrowth(Subject subject, double ofTime, double ofJob) {
        grown++;
        if (ofTime > MOST_EXCESS_GROWTH * ofJob) {
            outgrown.add(format("time %6.1fx, job %6.1fx  %s", ofTime, ofJob, subject.name));
        }
    }

    void print(PrintStream out) {
        ratios.sort(Comparator.comparingDouble(Ratio::value));
        out.println("    ratio nd4j-native  nd4j-rust size");
        for (Ratio ratio : ratios) {
            out.println(format("%8.2fx  %10s %10s %s  %s", ratio.value(), time(ratio.theirs), time(ratio.ours),
                    ratio.size, ratio.name));
        }
        out.println(format("%nnd4j-native threw, died or hung on %d calls:", unanswered.size()));
        unanswered.forEach(out::println);
        out.println(format("%n%d of %d grew faster than their job:", outgrown.size(), grown));
        outgrown.forEach(out::println);
        out.println();
        ratios.stream().collect(Collectors.groupingBy(ratio -> ratio.size)).forEach((size, ofSize) -> {
            double logarithm = ofSize.stream().collect(Collectors.averagingDouble(ratio -> Math.log(ratio.value())));
            long slower = ofSize.stream().filter(ratio -> ratio.value() < 1).count();
            out.println(format("%s: %d calls, geometric mean %.2fx, lowest %.2fx, %d below 1x", size, ofSize.size(),
                    Math.exp(logarithm), ofSize.get(0).value(), slower));
        });
    }

    private static String time(double nanos) {
        return format("%.2f us", nanos / 1000);
    }

    private static String format(String pattern, Object... values) {
        return String.format(Locale.ROOT, pattern, values);
    }
}
