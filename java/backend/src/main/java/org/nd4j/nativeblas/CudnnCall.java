package org.nd4j.nativeblas;

import java.util.HashMap;
import java.util.Map;

/** A row of the table of calls. {@code rust/dnn/src/table/entry.rs} explains the letters. */
final class CudnnCall {
    static final char HANDLE = 'h';
    static final char SOURCE = 'r';
    static final char MEMORY = 'm';
    static final char RESULT = 'o';
    static final char STATUS = 'S';
    static final char TEXT = 'T';

    private static final Map<String, CudnnCall> CALLS = new HashMap<>();

    static {
        for (String line : RustDnn.table().split("\n")) {
            String[] fields = line.split(" ", -1);
            CALLS.put(fields[0], new CudnnCall(CALLS.size(), fields[0], fields[1].charAt(0), fields[2]));
        }
    }

    final int position;
    final String name;
    final char outcome;

    /** A letter for each parameter. */
    final String kinds;

    /** Whether it reaches arrays through the addresses that a variant pack holds. */
    final boolean usesKeptArrays;

    private final boolean isCudnns;

    private CudnnCall(int position, String name, char outcome, String kinds) {
        this.position = position;
        this.name = name;
        this.outcome = outcome;
        this.kinds = kinds;
        usesKeptArrays = name.endsWith("Execute");
        isCudnns = name.startsWith("cudnn");
    }

    /** Returns the call with this name, or null if there is none. */
    static CudnnCall find(String name) {
        return CALLS.get(name);
    }

    /** Returns cuDNN's call with this name. */
    static CudnnCall named(String name) {
        CudnnCall call = find(name);
        if (call == null || !call.isCudnns) {
            throw new IllegalArgumentException("cuDNN 8 has no call named " + name);
        }
        return call;
    }
}
