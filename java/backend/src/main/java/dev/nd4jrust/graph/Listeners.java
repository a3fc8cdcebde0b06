package dev.nd4jrust.graph;

import java.util.Arrays;
import java.util.List;
import java.util.Set;
import org.nd4j.autodiff.listeners.BaseListener;
import org.nd4j.autodiff.listeners.Listener;
import org.nd4j.autodiff.listeners.debugging.ControlflowListener;

/** Tells the listeners that must see each op from those that only hear of whole runs. */
final class Listeners {
    private static final Set<String> PER_OP_METHODS = Set.of("preOpExecution", "opExecution", "activationAvailable");

    /** SameDiff adds a ControlflowListener by itself. It counts only ops that no plan has. */
    private static final ClassValue<Boolean> WATCHES_OPS = new ClassValue<>() {
        @Override
        protected Boolean computeValue(Class<?> type) {
            return type != ControlflowListener.class && Arrays.stream(type.getMethods()).anyMatch(
                    method -> PER_OP_METHODS.contains(method.getName())
                            && method.getDeclaringClass() != BaseListener.class);
        }
    };

    private Listeners() {
    }

    /** Tells whether any of the listeners, which may be null, is called for each op. */
    static boolean watchOps(List<Listener> listeners) {
        if (listeners != null) {
            for (Listener listener : listeners) {
                if (WATCHES_OPS.get(listener.getClass())) {
                    return true;
                }
            }
        }
        return false;
    }
}
