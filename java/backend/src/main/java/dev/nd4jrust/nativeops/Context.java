package dev.nd4jrust.nativeops;

import dev.nd4jrust.exec.RustOpContext;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import org.bytedeco.javacpp.Pointer;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.nativeblas.OpaqueContext;

/** What an {@code OpaqueContext} stands for: an op's arrays and arguments, and what callers keep beside them. */
public final class Context {
    final RustOpContext arguments;
    final List<Intermediate> intermediates = new ArrayList<>();
    private final Map<Object, Pointer> loans = new IdentityHashMap<>(2);
    /** Where each output of strings is stored once the op has run. */
    private final Map<Integer, BufferView> textOutputs = new HashMap<>();

    Context(RustOpContext arguments) {
        this.arguments = arguments;
    }

    /** Returns a handle for one of the backend's own contexts. It lasts as long as the pointer that is returned. */
    public static OpaqueContext lend(RustOpContext arguments) {
        return new Lent(new Context(arguments));
    }

    static Context of(Pointer handle) {
        return Handles.get(handle, Context.class);
    }

    /** Returns the handle of something that the context holds. It ends when the context is deleted or purged. */
    Pointer handleOf(Object part) {
        return loans.computeIfAbsent(part, Handles::lend);
    }

    void setInput(int index, INDArray array) {
        arguments.setInputArray(position(index), array);
    }

    void setOutput(int index, INDArray array) {
        arguments.setOutputArray(position(index), array);
        textOutputs.remove(index);
    }

    void setOutput(int index, Pointer buffer, Form form) {
        if (form.type != DataType.UTF8 || form.extent == 0) {
            setOutput(index, BufferView.array(buffer, form, 0));
            return;
        }
        BufferView target = BufferView.of(buffer);
        setOutput(index, form.allocate());
        textOutputs.put(index, target);
    }

    void setOutputs(INDArray[] arrays) {
        for (int index = 0; index < arrays.length; index++) {
            setOutput(index, Form.writable(arrays[index]));
        }
    }

    void run(long hash) {
        arguments.run(NamedOps.name(hash));
        textOutputs.forEach((index, target) -> target.store(arguments.getOutputArray(index).data().asBytes()));
    }

    /** Forgets the arrays. */
    void purge() {
        arguments.purge();
        textOutputs.clear();
        Pointer generator = loans.remove(arguments);
        recallLoans();
        if (generator != null) {
            loans.put(arguments, generator);
        }
    }

    void recallLoans() {
        loans.values().forEach(Handles::recall);
        loans.clear();
    }

    /** Gaps are filled with nulls, so a wild index would exhaust the heap. */
    private static int position(int index) {
        return CallerMemory.index(index, 1 << 20, "position");
    }

    /** An array that a caller keeps with the context. */
    static final class Intermediate {
        final BufferView buffer;
        final Constant info;

        Intermediate(BufferView buffer, Constant info) {
            this.buffer = buffer;
            this.info = info;
        }
    }

    private static final class Lent extends OpaqueContext {
        /** It is here only to stay reachable. */
        private final Context context;

        Lent(Context context) {
            super(Handles.lend(context));
            this.context = context;
        }
    }
}
