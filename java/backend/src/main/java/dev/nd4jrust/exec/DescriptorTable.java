package dev.nd4jrust.exec;

import dev.nd4jrust.gradient.Substitutes;
import java.util.AbstractMap;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.nd4j.autodiff.samediff.serde.FlatBuffersMapper;
import org.nd4j.imports.converters.DifferentialFunctionClassHolder;
import org.nd4j.linalg.api.ops.CustomOpDescriptor;

/**
 * The descriptors by name, and the way in for {@link Substitutes}. SameDiff copies an op by asking for its hash, and
 * making the class that it has noted for that hash. So the ops that have a substitute give it a second hash.
 */
final class DescriptorTable extends AbstractMap<String, CustomOpDescriptor> {
    private final Map<String, CustomOpDescriptor> descriptors;

    DescriptorTable(Map<String, CustomOpDescriptor> plain) {
        Map<String, CustomOpDescriptor> all = new HashMap<>(plain);
        Substitutes.NAMES.forEach(name -> all.put(name, new Substituted(plain.get(name))));
        descriptors = Collections.unmodifiableMap(all);
    }

    @Override
    public CustomOpDescriptor get(Object name) {
        return descriptors.get(name);
    }

    @Override
    public boolean containsKey(Object name) {
        return descriptors.containsKey(name);
    }

    /** SameDiff comes here as it starts, to note a class for each hash. Only it sees the second hashes. */
    @Override
    public Set<Entry<String, CustomOpDescriptor>> entrySet() {
        if (!Callers.nearest().equals(DifferentialFunctionClassHolder.class.getName())) {
            return descriptors.entrySet();
        }
        Substitutes.register();
        Map<String, CustomOpDescriptor> all = new HashMap<>(descriptors);
        for (String name : Substitutes.NAMES) {
            all.put(Substitutes.alias(name), CustomOpDescriptor.builder().hash(~get(name).getHash()).build());
        }
        return all.entrySet();
    }

    /** Its hash has every bit inverted in a copy, and in no file. */
    private static final class Substituted extends CustomOpDescriptor {
        Substituted(CustomOpDescriptor plain) {
            super(plain.getHash(), plain.getNumInputs(), plain.getNumOutputs(), plain.isAllowsInplace(),
                    plain.getNumTArgs(), plain.getNumIArgs());
        }

        @Override
        public long getHash() {
            return Callers.isIn(FlatBuffersMapper.class, "cloneViaSerialize") ? ~super.getHash() : super.getHash();
        }
    }
}
