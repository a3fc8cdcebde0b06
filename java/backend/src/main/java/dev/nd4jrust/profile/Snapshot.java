package dev.nd4jrust.profile;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.nd4j.nativeblas.RustLibrary;
import org.nd4j.nativeblas.RustProfile;

/** Arrays counted by the line that made them, or the change between two such counts. It holds on to no array. */
public final class Snapshot {
    private static final int PRINTED_LINES = 20;

    private final Tracked kind;
    private final Map<Site, Tally> tallies;
    private final long missed;
    private final boolean swept;

    /** The arrays that one line of code made. */
    public static final class Line {
        private final Site site;
        private final Tally tally;

        /** The stacks share the line. The largest stands for them all. */
        private Line(List<Map.Entry<Site, Tally>> stacks) {
            site = stacks.stream()
                    .max(Comparator.comparingLong(stack -> Math.abs(stack.getValue().bytes)))
                    .orElseThrow()
                    .getKey();
            tally = stacks.stream().map(Map.Entry::getValue).reduce(Tally.NONE, Tally::plus);
        }

        /** Returns the innermost frame outside ND4J, DL4J and the JDK. */
        public StackTraceElement location() {
            return site.line();
        }

        /** Returns the number of arrays. */
        public long count() {
            return tally.count;
        }

        /** Returns their size. */
        public long bytes() {
            return tally.bytes;
        }
    }

    Snapshot(Tracked kind, Map<Site, Tally> tallies, long missed, boolean swept) {
        this.kind = kind;
        this.tallies = tallies;
        this.missed = missed;
        this.swept = swept;
    }

    /** Returns the number of arrays. */
    public long count() {
        return total().count;
    }

    /** Returns their size. */
    public long bytes() {
        return total().bytes;
    }

    private Tally total() {
        return tallies.values().stream().reduce(Tally.NONE, Tally::plus);
    }

    /** Returns the lines that made the arrays, those with the most bytes first. */
    public List<Line> lines() {
        return tallies.entrySet().stream()
                .collect(Collectors.groupingBy(stack -> List.of(stack.getKey().line(), stack.getKey().label())))
                .values().stream()
                .map(Line::new)
                .filter(line -> !line.tally.isNone())
                .sorted(Comparator.comparingLong(Line::bytes).thenComparingLong(Line::count).reversed())
                .collect(Collectors.toUnmodifiableList());
    }

    /** Returns the change from an earlier snapshot. A line that holds less now has negative numbers. */
    public Snapshot since(Snapshot earlier) {
        Map<Site, Tally> changes = new HashMap<>(tallies);
        Objects.requireNonNull(earlier, "earlier").tallies
                .forEach((site, tally) -> changes.merge(site, tally.negated(), Tally::plus));
        return new Snapshot(kind, changes, missed, swept && earlier.swept);
    }

    /** Returns the stacks that hold bytes in the folded format, which flame graph tools read. */
    public String folded() {
        return folded(false);
    }

    private String folded(boolean coloured) {
        Map<String, Long> stacks = new TreeMap<>();
        tallies.forEach((site, tally) -> stacks.merge(site.folded(coloured), tally.bytes, Long::sum));
        return stacks.entrySet().stream()
                .filter(stack -> stack.getValue() > 0)
                .map(stack -> stack.getKey() + " " + stack.getValue() + "\n")
                .collect(Collectors.joining());
    }

    /** Draws the stacks that hold bytes, or have gained them, as an SVG flame graph. A failure leaves the old file. */
    public void writeFlameGraph(Path file) throws IOException {
        RustLibrary.load();
        byte[] svg = RustProfile.flameGraph(describe(total()), folded(true));
        Reports.replace(file, draft -> Files.write(draft, svg));
    }

    /** Writes the report on every line. A failure leaves the old file. */
    public void write(Path file) throws IOException {
        Reports.write(file, report(Integer.MAX_VALUE));
    }

    /** Returns a report on the first lines, each with the call that it made and its callers. */
    public String report(int mostLines) {
        List<Line> lines = lines();
        StringBuilder text = new StringBuilder(
                String.format("%s, from %s%n", describe(total()), Reports.count(lines.size(), "line")));
        if (!swept) {
            text.append(String.format("The JVM ignores System.gc(), so these include garbage.%n"));
        }
        if (missed > 0) {
            text.append(String.format("Too many were alive at once: %s went untracked.%n", missed));
        }
        lines.stream().limit(mostLines).forEach(line -> {
            String label = line.site.label().isEmpty() ? "" : " for " + Reports.printable(line.site.label());
            text.append(String.format("%n%s at %s%s%n", describe(line.tally), Site.describe(line.location()), label));
            line.site.surroundings().forEach(frame -> text.append(String.format("    %s%n", frame)));
        });
        if (lines.size() > mostLines) {
            text.append(String.format("%nand %s%n", Reports.count(lines.size() - mostLines, "more line")));
        }
        return text.toString();
    }

    private String describe(Tally tally) {
        return Reports.size(tally.bytes) + " in " + Reports.count(tally.count, kind.noun());
    }

    @Override
    public String toString() {
        return report(PRINTED_LINES);
    }
}
