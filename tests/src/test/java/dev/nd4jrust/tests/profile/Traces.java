package dev.nd4jrust.tests.profile;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.nd4j.shade.jackson.databind.JsonNode;
import org.nd4j.shade.jackson.databind.ObjectMapper;

/** Reads traces in the Trace Event Format. */
final class Traces {
    private Traces() {
    }

    static List<JsonNode> events(Path trace, String name) throws IOException {
        List<JsonNode> events = new ArrayList<>();
        new ObjectMapper().readTree(trace.toFile()).get("traceEvents").forEach(events::add);
        events.removeIf(event -> !event.get("name").asText().equals(name));
        return events;
    }

    static JsonNode only(Path trace, String name) throws IOException {
        List<JsonNode> events = events(trace, name);
        assertEquals(1, events.size(), name);
        return events.get(0);
    }

    static boolean isInside(JsonNode inner, JsonNode outer) {
        return inner.get("tid").equals(outer.get("tid")) && start(outer) <= start(inner) && end(inner) <= end(outer);
    }

    private static long start(JsonNode slice) {
        return nanos(slice.get("ts"));
    }

    private static long end(JsonNode slice) {
        return start(slice) + nanos(slice.get("dur"));
    }

    static long nanos(JsonNode microseconds) {
        return Math.round(microseconds.asDouble() * 1000);
    }
}
