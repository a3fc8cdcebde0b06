package dev.nd4jrust.tests.sweep;

import dev.nd4jrust.tests.differential.NumberedSubjects;
import dev.nd4jrust.tests.ops.RecordSubjects;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Times every op against nd4j-native at a small and a large size, and checks how its time grows beyond that. */
public final class Sweep {
    private static final String USAGE = "Options: [--filter REGEX] [--native-times FILE]";
    private static final double GROWTH = 10;

    private Sweep() {
    }

    /**
     * Runs the sweep. {@code --filter} keeps the subjects in whose name it is found. {@code --native-times} names a
     * file that keeps nd4j-native's times from one run to the next.
     */
    public static void main(String[] args) throws IOException {
        Pattern filter = Pattern.compile("");
        Path kept = null;
        for (int k = 0; k < args.length; k += 2) {
            if (k + 1 < args.length && args[k].equals("--filter")) {
                filter = Pattern.compile(args[k + 1]);
            } else if (k + 1 < args.length && args[k].equals("--native-times")) {
                kept = Path.of(args[k + 1]);
            } else {
                throw new IllegalArgumentException("Cannot use \"" + args[k] + "\". " + USAGE);
            }
        }
        if (kept == null) {
            kept = Files.createTempFile("nd4j-native-times", ".tsv");
            kept.toFile().deleteOnExit();
        }
        run(subjects(filter), new NativeTimes(kept)).print(System.out);
    }

    private static List<Subject> subjects(Pattern filter) {
        return Stream.of(RecordSubjects.all(), NumberedSubjects.all(), BlasSubjects.all())
                .flatMap(List::stream)
                .filter(subject -> filter.matcher(subject.name).find())
                .collect(Collectors.toList());
    }

    private static Report run(List<Subject> subjects, NativeTimes theirs) throws IOException {
        // The backends do not take turns, since each one's threads keep spinning for a while after a call.
        for (Subject subject : subjects) {
            theirs.measure(subject, 1);
            if (!Double.isNaN(theirs.nanos(subject, 1))) {
                theirs.measure(subject, subject.largeScale);
            }
        }
        WarmUp.ensure();
        Report report = new Report();
        for (Subject subject : subjects) {
            Timing small = time(subject, 1);
            report.addRatio(subject, "small", theirs.nanos(subject, 1), small.nanos);
            if (subject.largeScale > 1) {
                Timing large = time(subject, subject.largeScale);
                report.addRatio(subject, "large", theirs.nanos(subject, subject.largeScale), large.nanos);
                int scale = largerScale(subject, small, large);
                Timing larger = time(subject, scale);
                // A large table that does not grow would hide the growth of the rest.
                double grown = Math.max((double) larger.elements / large.elements, (double) scale / subject.largeScale);
                report.addGrowth(subject, larger.nanos / large.nanos, Math.pow(grown, subject.costExponent));
            }
        }
        return report;
    }

    /** The scale with about ten times the large size's elements, which grow as a whole power of the scale. */
    private static int largerScale(Subject subject, Timing small, Timing large) {
        double power = Math.log((double) large.elements / small.elements) / Math.log(subject.largeScale);
        double wholePower = Math.max(1, Math.ceil(power - 0.01));
        return (int) Math.round(subject.largeScale * Math.pow(GROWTH, 1 / wholePower));
    }

    private static Timing time(Subject subject, int scale) {
        try {
            return Timing.of(subject.atScale.apply(scale));
        } catch (RuntimeException failure) {
            throw new IllegalStateException(subject.name + " failed at scale " + scale, failure);
        }
    }
}
