package org.nd4j.nativeblas;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.nd4j.linalg.api.ndarray.INDArray;

/**
 * One of cuDNN's handles or descriptors. It lives until it is closed, and any call that is given it after that throws.
 * Threads may share one while none of them changes it.
 */
public class CudnnDescriptor implements AutoCloseable {
    private final String destroyer;
    private final long handle;
    private final AtomicBoolean closed = new AtomicBoolean();

    /** The arrays whose addresses a variant pack holds, by the attribute that they were set as. */
    private final Map<Object, INDArray[]> kept = new ConcurrentHashMap<>();

    CudnnDescriptor(String creator, Object... arguments) {
        int place = CudnnCall.named(creator).kinds.indexOf(CudnnCall.RESULT);
        if (!creator.contains("Create") || creator.endsWith("Performance") || place > arguments.length) {
            throw new IllegalArgumentException(creator + " does not create one descriptor from these arguments");
        }
        long[] created = new long[1];
        List<Object> all = new ArrayList<>(Arrays.asList(arguments));
        all.add(place, created);
        Cudnn.call(creator, all.toArray());
        destroyer = creator.replace("Create", "Destroy");
        handle = created[0];
    }

    /**
     * Makes a descriptor of any kind, for {@link Cudnn#call}.
     *
     * @param creator the name of cuDNN's call, such as {@code cudnnCreateSeqDataDescriptor}
     * @param arguments that call's arguments, without the place for the descriptor
     */
    public static CudnnDescriptor create(String creator, Object... arguments) {
        return new CudnnDescriptor(creator, arguments);
    }

    /** Returns the number by which calls know this descriptor, and which those that return a descriptor give. */
    public final long handle() {
        return handle;
    }

    /** Runs a constructor's first call on the descriptor. If it fails, nobody else could close it. */
    final void initialise(Runnable setting) {
        try {
            setting.run();
        } catch (RuntimeException refused) {
            close();
            throw refused;
        }
    }

    final void keep(Object attribute, INDArray[] arrays) {
        kept.put(attribute, arrays.clone());
    }

    final Stream<INDArray> kept() {
        return kept.values().stream().flatMap(Arrays::stream);
    }

    @Override
    public final void close() {
        if (!closed.getAndSet(true)) {
            kept.clear();
            Cudnn.call(destroyer, this);
        }
    }
}
