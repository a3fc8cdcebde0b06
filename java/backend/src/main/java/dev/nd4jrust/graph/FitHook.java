package dev.nd4jrust.graph;

import java.util.Iterator;
import java.util.List;
import java.util.Map;
import org.apache.commons.lang3.reflect.FieldUtils;
import org.nd4j.autodiff.listeners.BaseListener;
import org.nd4j.autodiff.listeners.Listener;
import org.nd4j.autodiff.listeners.Operation;
import org.nd4j.autodiff.samediff.SameDiff;
import org.nd4j.shade.guava.collect.ForwardingList;
import org.nd4j.shade.guava.collect.ForwardingMap;
import org.nd4j.shade.guava.collect.Iterators;

/**
 * Has {@code SameDiff.fit} train on a {@link CondensedGraph}, unless one of its listeners could tell.
 *
 * <p>{@code fit} makes its session itself, so all that can be chosen is the graph that it interprets. Two private
 * collections of the model are wrapped for that, and they answer every caller but {@code fitHelper} as before:
 *
 * <ul>
 *   <li>The listeners end with a {@link Witness}. {@code fitHelper} checks that it is not yet among the call's
 *       listeners, and so shows it each of them. Nothing else reveals those that were given as arguments.
 *   <li>The functions, which it asks next, then give the condensed graph for the gradient graph.
 * </ul>
 */
final class FitHook {
    private static final String GRADIENTS = "grad";
    private static final String LISTENERS_FIELD = "listeners";
    private static final String FUNCTIONS_FIELD = "sameDiffFunctionInstances";

    /** Its lock, which {@code fit} holds, guards the other fields. */
    private final SameDiff model;
    private Witness witness;
    private CondensedGraph condensed;

    private FitHook(SameDiff model) {
        this.model = model;
    }

    /** Hooks a graph, unless it is hooked already. */
    @SuppressWarnings("unchecked")
    static synchronized void install(SameDiff model) {
        if (model.getListeners() instanceof HookedListeners) {
            return;
        }
        FitHook hook = new FitHook(model);
        try {
            var functions = (Map<String, SameDiff>) FieldUtils.readField(model, FUNCTIONS_FIELD, true);
            FieldUtils.writeField(model, FUNCTIONS_FIELD, hook.new HookedFunctions(functions), true);
            FieldUtils.writeField(model, LISTENERS_FIELD, hook.new HookedListeners(model.getListeners()), true);
        } catch (IllegalAccessException e) {
            throw new IllegalStateException("Cannot reach the fields of SameDiff", e);
        }
    }

    private boolean isCalledByFit() {
        return Thread.holdsLock(model) && StackWalker.getInstance().walk(frames -> frames
                .dropWhile(frame -> frame.getClassName().startsWith(FitHook.class.getName())
                        || frame.getMethodName().equals("getFunction"))
                .findFirst()
                .filter(frame -> frame.getClassName().equals(SameDiff.class.getName()))
                .filter(frame -> frame.getMethodName().equals("fitHelper"))
                .isPresent());
    }

    private SameDiff graphToFit(SameDiff gradients) {
        if (witness == null || witness.sawWatcher || gradients.isDebugMode()) {
            return gradients;
        }
        if (condensed == null || !condensed.isFor(model, gradients)) {
            condensed = new CondensedGraph(model, gradients);
        }
        gradients.setTrainingConfig(model.getTrainingConfig());
        return condensed.graph();
    }

    private final class HookedListeners extends ForwardingList<Listener> {
        private final List<Listener> listeners;

        HookedListeners(List<Listener> listeners) {
            this.listeners = listeners;
        }

        @Override
        protected List<Listener> delegate() {
            return listeners;
        }

        @Override
        public Iterator<Listener> iterator() {
            if (!isCalledByFit()) {
                return listeners.iterator();
            }
            witness = new Witness();
            return Iterators.concat(listeners.iterator(), Iterators.singletonIterator(witness));
        }
    }

    private final class HookedFunctions extends ForwardingMap<String, SameDiff> {
        private final Map<String, SameDiff> functions;

        HookedFunctions(Map<String, SameDiff> functions) {
            this.functions = functions;
        }

        @Override
        protected Map<String, SameDiff> delegate() {
            return functions;
        }

        @Override
        public SameDiff get(Object name) {
            SameDiff function = functions.get(name);
            return function != null && GRADIENTS.equals(name) && isCalledByFit() ? graphToFit(function) : function;
        }
    }

    /** A listener that hears nothing, and notes those that it is compared with. */
    private static final class Witness extends BaseListener {
        private boolean sawWatcher;

        @Override
        public boolean isActive(Operation operation) {
            return false;
        }

        @Override
        public boolean equals(Object other) {
            sawWatcher |= other instanceof Listener && Listeners.seesGradientGraph((Listener) other);
            return other == this;
        }

        @Override
        public int hashCode() {
            return System.identityHashCode(this);
        }
    }
}
