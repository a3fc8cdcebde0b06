package dev.nd4jrust.graph;

import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.nd4j.autodiff.listeners.BaseListener;
import org.nd4j.autodiff.listeners.Listener;
import org.nd4j.autodiff.listeners.debugging.ControlflowListener;
import org.nd4j.autodiff.listeners.impl.ScoreListener;

/** Tells from the methods that a listener overrides whether it could notice that a graph is planned. */
final class Listeners {
    private static final Set<String> PER_OP = Set.of("preOpExecution", "opExecution", "activationAvailable");
    private static final Set<String> GIVEN_GRADIENT_GRAPH = Set.of("operationStart", "preUpdate", "iterationDone");

    /** SameDiff adds the first by itself, and it counts only control flow. The second only logs the loss. */
    private static final Set<Class<?>> BLIND = Set.of(ControlflowListener.class, ScoreListener.class);

    private static final ClassValue<Set<String>> OVERRIDDEN = new ClassValue<>() {
        @Override
        protected Set<String> computeValue(Class<?> type) {
            return BLIND.contains(type) ? Set.of() : Arrays.stream(type.getMethods())
                    .filter(method -> method.getDeclaringClass() != BaseListener.class)
                    .map(Method::getName).collect(Collectors.toUnmodifiableSet());
        }
    };

    private Listeners() {
    }

    /** Tells whether any of the listeners, which may be null, is called for each op. */
    static boolean watchOps(List<Listener> listeners) {
        if (listeners != null) {
            for (Listener listener : listeners) {
                if (overridesAny(listener, PER_OP)) {
                    return true;
                }
            }
        }
        return false;
    }

    /** Tells whether a listener of {@code fit} is shown the graph that is trained on, or its ops. */
    static boolean seesGradientGraph(Listener listener) {
        return overridesAny(listener, PER_OP) || overridesAny(listener, GIVEN_GRADIENT_GRAPH);
    }

    private static boolean overridesAny(Listener listener, Set<String> methods) {
        return !Collections.disjoint(OVERRIDDEN.get(listener.getClass()), methods);
    }
}
