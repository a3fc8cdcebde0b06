package dev.nd4jrust.graph;

import dev.nd4jrust.exec.OpChecks;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.nd4j.autodiff.functions.DifferentialFunction;
import org.nd4j.autodiff.listeners.At;
import org.nd4j.autodiff.listeners.Listener;
import org.nd4j.autodiff.samediff.SameDiff;
import org.nd4j.autodiff.samediff.config.ExecutionResult;
import org.nd4j.autodiff.samediff.config.SDValue;
import org.nd4j.autodiff.samediff.internal.FrameIter;
import org.nd4j.autodiff.samediff.internal.InferenceSession;
import org.nd4j.autodiff.samediff.internal.memory.ArrayCacheMemoryMgr;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.OpContext;
import org.nd4j.linalg.dataset.api.MultiDataSet;
import org.nd4j.linalg.factory.Nd4j;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One thread's session for a graph. It interprets a request at first, records the second run, and from then on runs the
 * plan. Whenever a plan cannot be used or fails, the interpreter does the whole run, and so reports errors as it does.
 */
final class PlanningSession extends InterpretingSession {
    private static final Logger LOG = LoggerFactory.getLogger(PlanningSession.class);
    private static final int MOST_REQUESTS = 64;

    /** The least recently used comes first. */
    private final Map<Request, Planning> requests = new LinkedHashMap<>(MOST_REQUESTS, 1, true);
    private final Thread owner = Thread.currentThread();
    private Recording recording;
    /** The last run, if it was a plan's. */
    private PlannedRun last;

    PlanningSession(SameDiff graph) {
        super(graph);
    }

    /** Tells whether a session is one of ours whose thread has ended. */
    static boolean isOrphan(InferenceSession session) {
        return session instanceof PlanningSession && !((PlanningSession) session).owner.isAlive();
    }

    @Override
    public ExecutionResult output(List<String> variables, Map<String, INDArray> placeholders,
            Map<String, SDValue> otherPlaceholders, MultiDataSet batch, Collection<String> requiredActivations,
            List<Listener> listeners, At at) {
        Map<String, INDArray> arrays = placeholders == null ? null : cast(placeholders);
        boolean plain = arrays != null && !arrays.containsValue(null) && otherPlaceholders.isEmpty()
                && (requiredActivations == null || requiredActivations.isEmpty()) && !isWatched(listeners);
        Planning planning = plain ? planningOf(new Request(variables, arrays)) : null;
        Map<String, SDValue> planned = plain ? runPlan(planning, variables, arrays) : null;
        if (planned != null) {
            return ExecutionResult.builder().valueOutputs(planned).build();
        }
        last = null;
        recording = plain && planning.isDue() ? new Recording(sameDiff, arrays) : null;
        try {
            ExecutionResult result =
                    super.output(variables, arrays, otherPlaceholders, batch, requiredActivations, listeners, at);
            if (recording != null) {
                keep(planning, recording.finish(variables, result.getValueOutputs()));
            }
            return result;
        } finally {
            recording = null;
        }
    }

    @Override
    public ExecutionResult doExec(DifferentialFunction op, OpContext context, FrameIter frame, Set<VarId> inputs,
            Set<VarId> loopInputs, Set<String> fixedInputs, Map<String, SDValue> otherPlaceholders) {
        if (recording == null) {
            return super.doExec(op, context, frame, inputs, loopInputs, fixedInputs, otherPlaceholders);
        }
        return recording.watch(op, context,
                () -> super.doExec(op, context, frame, inputs, loopInputs, fixedInputs, otherPlaceholders));
    }

    @Override
    public boolean contains(String variable, String frame, int iteration, FrameIter parent) {
        recover(variable);
        return super.contains(variable, frame, iteration, parent);
    }

    @Override
    public SDValue get(String variable, String frame, int iteration, FrameIter parent, boolean enforceExistence) {
        recover(variable);
        return super.get(variable, frame, iteration, parent, enforceExistence);
    }

    private boolean isWatched(List<Listener> listeners) {
        return Listeners.watchOps(listeners) || sameDiff.isDebugMode() || OpChecks.isProfiling()
                || Nd4j.getExecutioner().isVerbose();
    }

    private Planning planningOf(Request request) {
        Planning planning = requests.get(request);
        if (planning == null) {
            if (requests.size() == MOST_REQUESTS) {
                requests.remove(requests.keySet().iterator().next()).discard();
            }
            planning = new Planning();
            requests.put(request, planning);
        }
        return planning;
    }

    /** Returns the plan's results, or null if there is no plan that gives them. */
    private Map<String, SDValue> runPlan(Planning planning, List<String> variables, Map<String, INDArray> arrays) {
        Plan plan = planning.use();
        if (plan == null) {
            return null;
        }
        PlannedRun run = new PlannedRun(planning, plan, variables, arrays);
        Map<String, SDValue> results;
        try {
            results = plan.run(arrays, getMmgr());
        } catch (RuntimeException failure) {
            LOG.debug("The plan for {} is dropped: {}", variables, failure.getMessage());
            planning.discard();
            return null;
        }
        if (last == null || last.plan != plan) {
            plan.computed().forEach(name -> nodeValueOutputs.remove(VarId.createDefault(name)));
        }
        results.forEach((name, value) -> putNodeValue(value, VarId.createDefault(name)));
        last = run;
        return results;
    }

    private void keep(Planning planning, Plan plan) {
        planning.recorded(plan);
        if (plan != null && getMmgr().getClass() == ArrayCacheMemoryMgr.class) {
            // The old one holds the arrays of the interpreted runs, which the plan has no use for.
            setMmgr(new ArrayCacheMemoryMgr());
        }
    }

    /**
     * {@code SDVariable.getArr()} may ask for a variable that the last run computed but did not return. A plan does not
     * keep those, so the interpreter repeats that run, and serves the request for a while.
     */
    private void recover(String variable) {
        PlannedRun run = last;
        if (run == null || !run.hasDropped(variable)) {
            return;
        }
        last = null;
        if (run.isRepeatable()) {
            Map<VarId, SDValue> returned = new LinkedHashMap<>();
            run.variables.stream().map(VarId::createDefault).forEach(id -> returned.put(id, getSdValue(id)));
            run.repeat(() -> super.output(run.variables, run.placeholders, Map.of(), null, null, null, null));
            nodeValueOutputs.putAll(returned);
        }
        run.planning.discard();
    }
}
