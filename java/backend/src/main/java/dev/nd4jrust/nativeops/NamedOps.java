package dev.nd4jrust.nativeops;

import dev.nd4jrust.exec.OpDescriptors;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;
import org.nd4j.graph.OpType;
import org.nd4j.linalg.api.ops.CustomOpDescriptor;

/** The named ops as {@code NativeOps} knows them: by hash, and in its two listings. */
final class NamedOps {
    private static final Map<String, CustomOpDescriptor> BY_NAME = new TreeMap<>(OpDescriptors.ALL);
    private static final Map<Long, String> BY_HASH = new HashMap<>();

    static {
        BY_NAME.forEach((name, descriptor) -> BY_HASH.put(descriptor.getHash(), name));
    }

    private NamedOps() {
    }

    /** Returns one of the op's names. */
    static String name(long hash) {
        String name = BY_HASH.get(hash);
        if (name == null) {
            throw new IllegalArgumentException("no op has the hash " + hash);
        }
        return name;
    }

    /** {@code name:hash:inputs:outputs:inPlace:reals:ints;} for each name. */
    static String descriptors() {
        StringBuilder list = new StringBuilder();
        BY_NAME.forEach((name, op) -> list.append(name + ":" + op.getHash() + ":" + op.getNumInputs() + ":"
                + op.getNumOutputs() + ":" + (op.isAllowsInplace() ? 1 : 0) + ":" + op.getNumTArgs() + ":"
                + op.getNumIArgs() + ";"));
        return list.toString();
    }

    /** One block of libnd4j's op tracker: the type, then {@code hash:number:name<<} for each name. */
    static String tracked() {
        StringBuilder list = new StringBuilder(OpType.CUSTOM + " ");
        BY_NAME.forEach((name, op) -> list.append(op.getHash() + ":" + op.getHash() + ":" + name + "<<"));
        return list + ">>";
    }
}
