package dev.nd4jrust.graph;

import dev.nd4jrust.exec.Diversion;
import dev.nd4jrust.exec.OpCall;
import dev.nd4jrust.random.RandomState;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.nd4j.autodiff.functions.DifferentialFunction;
import org.nd4j.autodiff.samediff.SDVariable;
import org.nd4j.autodiff.samediff.SameDiff;
import org.nd4j.autodiff.samediff.config.ExecutionResult;
import org.nd4j.autodiff.samediff.config.SDValue;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.OpContext;
import org.nd4j.linalg.api.ops.ScalarOp;
import org.nd4j.linalg.api.ops.impl.transforms.same.Identity;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.nativeblas.RustGraphs;
import org.nd4j.nativeblas.RustOps;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Watches SameDiff's own interpreter run a graph, and hands each op's call to Rust. So the order of the ops, and what
 * each op object means, are the interpreter's and the executioner's. A graph can be planned if each of its ops is
 * exactly one call on the op's own arrays; control flow, lists and strings are not.
 */
final class Recording implements Diversion {
    private static final Logger LOG = LoggerFactory.getLogger(Recording.class);
    private static final int MOST_SETTING_ELEMENTS = 64;

    private final SameDiff graph;
    private final Map<String, INDArray> placeholders;
    private final NativeGraph calls = new NativeGraph();
    private final List<Node> nodes = new ArrayList<>();
    private final List<Source> sources = new ArrayList<>();
    /** The variable that each identity op hands on. */
    private final Map<String, String> aliases = new HashMap<>();
    private final Map<String, Integer> computedNumbers = new HashMap<>();
    private final Map<String, Integer> sourceNumbers = new HashMap<>();
    private boolean refused;

    /** The op that is running, its arrays, and those of its call. */
    private DifferentialFunction function;
    private OpContext context;
    private final List<INDArray> inputs = new ArrayList<>();
    private final List<INDArray> outputs = new ArrayList<>();
    /** The names of the op's inputs that its call has. */
    private final Set<String> passed = new HashSet<>();
    private int callCount;

    Recording(SameDiff graph, Map<String, INDArray> placeholders) {
        this.graph = graph;
        this.placeholders = placeholders;
    }

    /** Has {@code interpreter} run one op, whose arrays are in {@code arrays}, and notes what it does. */
    ExecutionResult watch(DifferentialFunction op, OpContext arrays, Supplier<ExecutionResult> interpreter) {
        attempt(() -> require(arrays != null, op.opName() + " is control flow or works on lists"));
        if (refused) {
            return interpreter.get();
        }
        function = op;
        context = arrays;
        inputs.clear();
        outputs.clear();
        passed.clear();
        callCount = 0;
        ExecutionResult result;
        OpCall.divert(this);
        try {
            result = interpreter.get();
        } finally {
            OpCall.divert(null);
        }
        attempt(this::addNode);
        return result;
    }

    @Override
    public void added(INDArray array, boolean output) {
        (output ? outputs : inputs).add(array);
    }

    @Override
    public void execute(long frame, RandomState random) {
        callCount++;
        attempt(() -> addCall(frame, random));
        RustOps.execute(frame);
    }

    /** Returns the plan that gives results like these, or null if there can be none. */
    Plan finish(List<String> requested, Map<String, SDValue> results) {
        Results wanted = new Results();
        attempt(() -> {
            require(results.keySet().containsAll(requested), "an output was not computed");
            results.forEach((name, value) -> addResult(wanted, name, value.getTensorValue()));
            calls.plan(wanted.computedNumbers());
        });
        return refused ? null : new Plan(calls, nodes, sources, wanted);
    }

    private void addCall(long frame, RandomState random) {
        String[] names = graph.getOutputsForOp(function);
        require(callCount == 1 && outputs.size() == names.length, function.opName() + " is more than one call");
        for (int position = 0; position < names.length; position++) {
            INDArray output = outputs.get(position);
            boolean fresh = output == context.getOutputArray(position) && indexOf(output, context.getInputArrays()) < 0;
            require(fresh, function.opName() + " does not write new arrays");
            computedNumbers.put(names[position], computedNumbers.size());
        }
        int[] origins = new int[inputs.size()];
        for (int position = 0; position < origins.length; position++) {
            origins[position] = originOfInput(position);
        }
        calls.record(frame, origins, random == Nd4j.getRandom());
    }

    private void addNode() {
        if (function instanceof Identity) {
            aliases.put(graph.getOutputsForOp(function)[0], unaliased(function.arg(0).name()));
            nodes.add(new Node(graph, function, List.of()));
            return;
        }
        require(callCount == 1, function.opName() + " is run by SameDiff itself");
        List<Supplier<INDArray>> settings = new ArrayList<>();
        for (SDVariable argument : function.args()) {
            if (!passed.contains(argument.name())) {
                boolean fixed = argument.isConstant() && argument.getArr().length() <= MOST_SETTING_ELEMENTS;
                require(fixed, function.opName() + " takes its arguments from " + argument.name());
                settings.add(argument::getArr);
            }
        }
        if (function instanceof ScalarOp && indexOf(((ScalarOp) function).scalar(), inputs) < 0) {
            settings.add(((ScalarOp) function)::scalar);
        }
        nodes.add(new Node(graph, function, settings));
    }

    private void addResult(Results wanted, String name, INDArray array) {
        Integer number = computedNumbers.get(unaliased(name));
        if (number == null) {
            wanted.addGiven(name, sourceOf(unaliased(name), array));
        } else {
            wanted.addComputed(name, number, array);
        }
    }

    private int originOfInput(int position) {
        INDArray array = inputs.get(position);
        String[] names = function.argNames();
        int argument = array == context.getInputArray(position) ? position : indexOf(array, context.getInputArrays());
        if (argument >= 0) {
            // One array may be given for two placeholders now, and different ones later.
            require(argument == position || isGivenOnce(array), function.opName() + " has ambiguous inputs");
            passed.add(names[argument]);
            return originOfVariable(unaliased(names[argument]), array);
        }
        int output = indexOf(array, outputs);
        if (output >= 0) {
            return originOfVariable(graph.getOutputsForOp(function)[output], array);
        }
        require(function instanceof ScalarOp && ((ScalarOp) function).scalar() == array,
                function.opName() + " takes an array that is not in the graph");
        ScalarOp op = (ScalarOp) function;
        sources.add(given -> op.scalar());
        return RustGraphs.origin(RustGraphs.CONSTANT, sources.size() - 1);
    }

    private int originOfVariable(String name, INDArray array) {
        if (computedNumbers.containsKey(name)) {
            return RustGraphs.origin(RustGraphs.COMPUTED, computedNumbers.get(name));
        }
        if (!sourceNumbers.containsKey(name)) {
            sourceNumbers.put(name, sources.size());
            sources.add(sourceOf(name, array));
        }
        int kind = graph.getVariable(name).isConstant() ? RustGraphs.CONSTANT : RustGraphs.INPUT;
        return RustGraphs.origin(kind, sourceNumbers.get(name));
    }

    private Source sourceOf(String name, INDArray array) {
        Source source = Source.named(graph, name);
        require(source.array(placeholders) == array, name + " is made by SameDiff itself");
        return source;
    }

    private String unaliased(String name) {
        return aliases.getOrDefault(name, name);
    }

    private boolean isGivenOnce(INDArray array) {
        return context.getInputArrays().stream().filter(input -> input == array).count() == 1;
    }

    /** Goes by identity: {@code INDArray.equals} compares values. */
    private static int indexOf(INDArray array, List<INDArray> arrays) {
        for (int index = 0; index < arrays.size(); index++) {
            if (arrays.get(index) == array) {
                return index;
            }
        }
        return -1;
    }

    /** What cannot be planned ends the recording, and must not disturb the run that is watched. */
    private void attempt(Runnable work) {
        if (refused) {
            return;
        }
        try {
            work.run();
        } catch (RuntimeException obstacle) {
            LOG.debug("The graph stays with SameDiff's interpreter: {}", obstacle.getMessage());
            refused = true;
            calls.close();
        }
    }

    private static void require(boolean condition, String obstacle) {
        if (!condition) {
            throw new UnsupportedOperationException(obstacle);
        }
    }
}
