package dev.nd4jrust.exec;

import dev.nd4jrust.buffer.RustBuffer;
import dev.nd4jrust.buffer.StringsBuffer;
import java.util.ArrayList;
import java.util.List;
import org.nd4j.linalg.api.buffer.DataType;

/** The strings of one call. Rust sees a UTF8 array as LONG indices into this table, whose entry 0 is "". */
final class StringTable {
    private final List<Output> outputs = new ArrayList<>();
    private List<String> strings = new ArrayList<>(List.of(""));

    /** Adds the first {@code count} strings of a buffer, and returns the buffer of indices that stands in for it. */
    RustBuffer index(StringsBuffer buffer, long count, boolean written) {
        RustBuffer indices = RustBuffer.allocate(DataType.INT64, count, false, null);
        if (written) {
            outputs.add(new Output(buffer, indices, strings.size()));
        }
        for (long position = 0; position < count; position++) {
            indices.put(position, (long) strings.size());
            strings.add(buffer.getString(position));
        }
        return indices;
    }

    String[] toArray() {
        return strings.toArray(new String[0]);
    }

    /** Takes the table as the op left it. */
    void replace(String[] table) {
        strings = List.of(table);
    }

    /** Stores what the op wrote. */
    void storeOutputs() {
        for (Output output : outputs) {
            for (long position = 0; position < output.indices.length(); position++) {
                long index = output.indices.getLong(position);
                // The gaps of a strided output may belong to another output.
                if (index != output.firstIndex + position) {
                    output.buffer.putString(position, strings.get(Math.toIntExact(index)));
                }
            }
        }
    }

    private static final class Output {
        final StringsBuffer buffer;
        final RustBuffer indices;
        final int firstIndex;

        Output(StringsBuffer buffer, RustBuffer indices, int firstIndex) {
            this.buffer = buffer;
            this.indices = indices;
            this.firstIndex = firstIndex;
        }
    }
}
