package dev.nd4jrust.exec;

import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.Map;
import org.nd4j.linalg.api.ops.CustomOpDescriptor;
import org.nd4j.nativeblas.RustOps;

/** ND4J's descriptors of the named ops. SameDiff stores their hashes in its files, so those are libnd4j's. */
public final class OpDescriptors {
    private static final long TABLE_SEED = 0x544B2FBACAAF1684L;
    private static final long HASH_START = 0xBB40E64DA205B064L;
    private static final long HASH_MULTIPLIER = 7664345821815920749L;
    private static final long NO_HASH = -1;
    private static final int NAME_FIELD = 4;
    private static final long[] BYTE_HASHES = byteHashes();

    /** By name and by synonym. A synonym has its op's hash. Any op may run in place: the driver sees to overlap. */
    public static final Map<String, CustomOpDescriptor> ALL = read();

    private OpDescriptors() {
    }

    private static Map<String, CustomOpDescriptor> read() {
        Map<String, CustomOpDescriptor> descriptors = new HashMap<>();
        for (String line : RustOps.descriptors().lines().toArray(String[]::new)) {
            String[] fields = line.split("\t");
            CustomOpDescriptor descriptor = CustomOpDescriptor.builder()
                    .numInputs(Integer.parseInt(fields[0]))
                    .numOutputs(Integer.parseInt(fields[1]))
                    .numTArgs(Integer.parseInt(fields[2]))
                    .numIArgs(FaultyCalls.LACKING_INTS.contains(fields[NAME_FIELD]) ? -1 : Integer.parseInt(fields[3]))
                    .allowsInplace(true)
                    .hash(hash(fields[NAME_FIELD]))
                    .build();
            for (int field = NAME_FIELD; field < fields.length; field++) {
                descriptors.put(fields[field], descriptor);
            }
        }
        addControlFlow(descriptors, hash("Switch"), 2, "Switch", "switch", "if");
        addControlFlow(descriptors, hash("expose"), -1, "expose", "Enter", "enter");
        addControlFlow(descriptors, hash("invoke"), 2, "invoke");
        addControlFlow(descriptors, NO_HASH, 1, "Conditional", "cond", "While", "while");
        addControlFlow(descriptors, NO_HASH, 1, "Scope", "scope", "Return", "return");
        return new DescriptorTable(descriptors);
    }

    /** SameDiff runs these nodes itself, so they are no Rust ops, but it looks them up like any other. */
    private static void addControlFlow(
            Map<String, CustomOpDescriptor> descriptors, long hash, int arrays, String... names) {
        for (String name : names) {
            descriptors.put(name, CustomOpDescriptor.builder().hash(hash).numInputs(arrays).numOutputs(arrays).build());
        }
    }

    /** The table-driven 64-bit hash of Numerical Recipes, over the name's UTF-16 bytes, low byte first. */
    private static long hash(String name) {
        long hash = HASH_START;
        for (byte value : name.getBytes(StandardCharsets.UTF_16LE)) {
            hash = hash * HASH_MULTIPLIER ^ BYTE_HASHES[Byte.toUnsignedInt(value)];
        }
        return hash;
    }

    private static long[] byteHashes() {
        long[] table = new long[256];
        long state = TABLE_SEED;
        for (int entry = 0; entry < table.length; entry++) {
            for (int round = 0; round < 31; round++) {
                state ^= state >>> 7;
                state ^= state << 11;
                state ^= state >>> 10;
            }
            table[entry] = state;
        }
        return table;
    }
}
