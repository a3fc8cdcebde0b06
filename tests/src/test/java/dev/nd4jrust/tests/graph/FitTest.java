package dev.nd4jrust.tests.graph;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.nd4j.autodiff.listeners.At;
import org.nd4j.autodiff.listeners.BaseListener;
import org.nd4j.autodiff.listeners.Loss;
import org.nd4j.autodiff.listeners.Operation;
import org.nd4j.autodiff.listeners.impl.ScoreListener;
import org.nd4j.autodiff.listeners.records.History;
import org.nd4j.autodiff.samediff.InferenceFactory;
import org.nd4j.autodiff.samediff.SDVariable;
import org.nd4j.autodiff.samediff.SameDiff;
import org.nd4j.autodiff.samediff.TrainingConfig;
import org.nd4j.autodiff.samediff.VariableType;
import org.nd4j.autodiff.samediff.internal.SameDiffOp;
import org.nd4j.evaluation.regression.RegressionEvaluation;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.OpContext;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.linalg.dataset.ViewIterator;
import org.nd4j.linalg.dataset.api.MultiDataSet;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.learning.config.Adam;

/** {@code fit} gives on a plan what it gives on SameDiff's own interpreter, and listeners see no difference. */
final class FitTest {
    private static final int BATCH = 4;

    @Test
    void historyAndParametersAgree() {
        assertAgree(model -> {
            model.setListeners(new ScoreListener(100));
            History history = model.fit(new ViewIterator(data(18), BATCH), 3, new ViewIterator(data(8), BATCH), 1);
            RegressionEvaluation trained = history.finalTrainingEvaluations().evaluation("prediction");
            return Nd4j.concat(0, history.lossCurve().getLossValues().castTo(DataType.DOUBLE).ravel(),
                    Nd4j.createFromArray(trained.meanSquaredError(0), Nd4j.getRandom().nextDouble()));
        });
    }

    @Test
    void changesBetweenCallsAreSeen() {
        assertAgree(model -> {
            steps(model);
            model.getVariable("w").setArray(Nd4j.randn(DataType.DOUBLE, 3, 5));
            steps(model);
            model.getVariable("b").convertToConstant();
            steps(model);
            model.setLossVariables(model.math().abs(model.getVariable("prediction")).sum());
            steps(model);
            DataSet batch = data(BATCH);
            return model.calculateGradients(Map.of("x", batch.getFeatures(), "y", batch.getLabels()), "w").get("w");
        });
    }

    @Test
    void aStepIsPlannedUnlessAListenerCouldTell() {
        SameDiff model = model();
        steps(model);
        SameDiff gradients = model.getFunction("grad");
        assertTrue(gradients.ops().length > 10);
        assertEquals(List.of(), new ArrayList<>(model.getListeners()));
        assertFalse(isInterpreted(model, () -> model.fit(data(BATCH), new ScoreListener(100))));

        OpCounter counter = new OpCounter();
        assertTrue(isInterpreted(model, () -> model.fit(data(BATCH), new ScoreListener(100), counter)));
        assertTrue(counter.ops > 10, "ops seen: " + counter.ops);

        GraphKeeper keeper = new GraphKeeper();
        model.addListeners(keeper);
        model.fit(data(BATCH));
        assertSame(gradients, keeper.graph);
    }

    /** Only the interpreter walks the lists of a variable's users. */
    private static boolean isInterpreted(SameDiff model, Runnable step) {
        var variable = model.getFunction("grad").getVariables().get("prediction");
        List<String> users = variable.getInputsForOp();
        boolean[] walked = {false};
        variable.setInputsForOp(new ArrayList<>(users) {
            private static final long serialVersionUID = 1L;

            @Override
            public Iterator<String> iterator() {
                walked[0] = true;
                return super.iterator();
            }
        });
        step.run();
        variable.setInputsForOp(users);
        return walked[0];
    }

    private static void assertAgree(Function<SameDiff, INDArray> training) {
        InferenceFactory planning = SameDiff.getInferenceFactory();
        List<INDArray> expected;
        SameDiff.bindInferenceFactory(new SameDiff.DefaultInferenceFactory());
        try {
            expected = outcome(training);
        } finally {
            SameDiff.bindInferenceFactory(planning);
        }
        List<INDArray> actual = outcome(training);
        assertEquals(expected.size(), actual.size());
        for (int index = 0; index < expected.size(); index++) {
            assertArrayEquals(expected.get(index).ravel().toDoubleVector(), actual.get(index).ravel().toDoubleVector(),
                    1e-12, "array " + index);
        }
    }

    private static List<INDArray> outcome(Function<SameDiff, INDArray> training) {
        SameDiff model = model();
        List<INDArray> arrays = new ArrayList<>(List.of(training.apply(model)));
        arrays.addAll(model.variables().stream().filter(v -> v.getVariableType() == VariableType.VARIABLE)
                .map(SDVariable::getArr).collect(Collectors.toList()));
        return arrays;
    }

    private static SameDiff model() {
        Nd4j.getRandom().setSeed(1);
        SameDiff model = SameDiff.create();
        SDVariable x = model.placeHolder("x", DataType.DOUBLE, -1, 3);
        SDVariable y = model.placeHolder("y", DataType.DOUBLE, -1, 2);
        SDVariable hidden = model.math().tanh(x.mmul(model.var("w", Nd4j.randn(DataType.DOUBLE, 3, 5)))
                .add(model.var("b", Nd4j.randn(DataType.DOUBLE, 5))));
        hidden = hidden.mul(model.random().uniform(0.5, 1.5, DataType.DOUBLE, 5));
        model.var("unused", Nd4j.ones(DataType.DOUBLE, 2));
        SDVariable prediction = hidden.mmul("prediction", model.var("v", Nd4j.randn(DataType.DOUBLE, 5, 2)));
        model.setLossVariables(model.math().square("loss", model.math().square(prediction.sub(y)).mean()));
        model.setTrainingConfig(TrainingConfig.builder().updater(new Adam(0.01)).l2(0.01)
                .dataSetFeatureMapping("x").dataSetLabelMapping("y")
                // SameDiff's own interpreter would report a loss of 0 without this.
                .trainEvaluation("loss", 0)
                .trainEvaluation("prediction", 0, new RegressionEvaluation())
                .validationEvaluation("prediction", 0, new RegressionEvaluation()).build());
        return model;
    }

    private static void steps(SameDiff model) {
        IntStream.range(0, Twin.RUNS_TO_PLAN + 2).forEach(step -> model.fit(data(BATCH)));
    }

    private static DataSet data(int examples) {
        return new DataSet(Nd4j.randn(DataType.DOUBLE, examples, 3), Nd4j.randn(DataType.DOUBLE, examples, 2));
    }

    private static final class OpCounter extends BaseListener {
        private int ops;

        @Override
        public boolean isActive(Operation operation) {
            return true;
        }

        @Override
        public void preOpExecution(SameDiff sd, At at, SameDiffOp op, OpContext context) {
            ops++;
        }
    }

    private static final class GraphKeeper extends BaseListener {
        private SameDiff graph;

        @Override
        public boolean isActive(Operation operation) {
            return true;
        }

        @Override
        public void iterationDone(SameDiff sd, At at, MultiDataSet batch, Loss loss) {
            graph = sd;
        }
    }
}
