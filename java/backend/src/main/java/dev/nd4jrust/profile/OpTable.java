package dev.nd4jrust.profile;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import org.nd4j.shade.jackson.databind.JsonNode;

/** Time and bytes for each op and shape, the costliest first. */
public final class OpTable {
    private static final int PRINTED_ROWS = 20;
    private static final String CPU = "cpu";

    private final List<Row> rows;
    private final long elapsedNanos;
    private final long droppedEvents;

    /** The calls of one op, on one device, with the same types and shapes. */
    public static final class Row {
        private final String op;
        private final String device;
        private final String operands;
        private final long calls;
        private final long nanos;
        private final long bytes;

        private Row(String op, String device, String operands, long calls, long nanos, long bytes) {
            this.op = op;
            this.device = device;
            this.operands = operands;
            this.calls = calls;
            this.nanos = nanos;
            this.bytes = bytes;
        }

        /** Returns the op's name, or {@code upload} or {@code download} for a copy to or from a GPU. */
        public String op() {
            return op;
        }

        /** Returns {@code cpu} or {@code cuda:N}. */
        public String device() {
            return device;
        }

        /** Returns the types and shapes, such as {@code FLOAT[2,3] FLOAT[3,4] -> FLOAT[2,4]}. */
        public String operands() {
            return operands;
        }

        /** Returns the number of calls. */
        public long calls() {
            return calls;
        }

        /** Returns the time of all the calls, without the Java code round them. */
        public Duration time() {
            return Duration.ofNanos(nanos);
        }

        /** Returns the size of the inputs and outputs of all the calls. */
        public long bytes() {
            return bytes;
        }

        private Row plus(Row other) {
            String shared = operands.equals(other.operands) ? operands : "(several shapes)";
            return new Row(op, device, shared, calls + other.calls, nanos + other.nanos, bytes + other.bytes);
        }
    }

    private OpTable(Collection<Row> rows, long elapsedNanos, long droppedEvents) {
        this.rows = rows.stream()
                .sorted(Comparator.comparing(Row::time).reversed())
                .collect(Collectors.toUnmodifiableList());
        this.elapsedNanos = elapsedNanos;
        this.droppedEvents = droppedEvents;
    }

    static OpTable parse(String json) {
        JsonNode table = Reports.parseJson(json);
        List<Row> rows = new ArrayList<>();
        for (JsonNode row : table.get("rows")) {
            rows.add(new Row(row.get("op").asText(), row.get("device").asText(), row.get("operands").asText(),
                    row.get("calls").asLong(), row.get("nanos").asLong(), row.get("bytes").asLong()));
        }
        return new OpTable(rows, table.get("nanos").asLong(), table.get("dropped").asLong());
    }

    /** Returns the rows. */
    public List<Row> rows() {
        return rows;
    }

    /** Returns the table with each op's shapes added together. */
    public OpTable byOp() {
        Map<List<String>, Row> sums = new HashMap<>();
        rows.forEach(row -> sums.merge(List.of(row.op, row.device), row, Row::plus));
        return new OpTable(sums.values(), elapsedNanos, droppedEvents);
    }

    /** Returns how many early events the trace has lost to its size limit. The table counts them all. */
    public long droppedEvents() {
        return droppedEvents;
    }

    /** Writes every row as text. A failure leaves the old file. */
    public void write(Path file) throws IOException {
        Reports.write(file, format(rows.size()));
    }

    /** Returns the first rows as text. */
    @Override
    public String toString() {
        return format(PRINTED_ROWS);
    }

    private String format(int mostRows) {
        long calls = rows.stream().mapToLong(row -> row.calls).sum();
        long nanos = rows.stream().mapToLong(row -> row.nanos).sum();
        int width = rows.stream().limit(mostRows).mapToInt(row -> row.op.length()).reduce(2, Math::max);
        String columns = "%9s %6s %10s %9s %9s %7s  %-" + width + "s  %s%n";

        StringBuilder text = new StringBuilder(String.format("%s took %s of %s%n",
                Reports.count(calls, "op"), Reports.time(nanos), Reports.time(elapsedNanos)));
        text.append(String.format(columns, "time", "share", "calls", "each", "bytes", "GB/s", "op", "operands"));
        rows.stream().limit(mostRows).forEach(row -> text.append(String.format(columns,
                Reports.time(row.nanos),
                String.format(Locale.ROOT, "%.1f%%", 100.0 * row.nanos / Math.max(nanos, 1)),
                String.format(Locale.ROOT, "%,d", row.calls),
                Reports.time(row.nanos / row.calls),
                Reports.size(row.bytes),
                String.format(Locale.ROOT, "%.1f", (double) row.bytes / Math.max(row.nanos, 1)),
                Reports.printable(row.op),
                row.device.equals(CPU) ? row.operands : row.operands + " on " + row.device)));
        if (rows.size() > mostRows) {
            long rest = rows.stream().skip(mostRows).mapToLong(row -> row.nanos).sum();
            String more = Reports.count(rows.size() - mostRows, "more row");
            text.append(String.format("%9s in %s%n", Reports.time(rest), more));
        }
        return text.toString();
    }
}
