package dev.nd4jrust.tests.ops.records;

import dev.nd4jrust.tests.ops.Input;
import dev.nd4jrust.tests.ops.OpRecord;
import dev.nd4jrust.tests.ops.Records;
import java.util.ArrayList;
import java.util.List;
import org.nd4j.linalg.api.buffer.DataType;

/** The LSTMs. Each has 3 steps, 4 features and 2 units, and its batch grows. */
final class LstmRecords extends Records {
    private static final int TANH = 0;
    private static final int SIGMOID = 2;
    private static final int LAST_ACTIVATION = 10;
    /** nd4j-native runs a sequence with a length one example at a time. */
    private static final int SCALE = 101;

    @Override
    protected void define() {
        layers();
        activations();
        projected();
        blocks();
    }

    private static Input weights(long... shape) {
        return reals(shape).between(-1, 1);
    }

    private void layers() {
        Input[] sequences = {reals(3, grow(2), 4), reals(grow(2), 3, 4), reals(grow(2), 4, 3), reals(3, grow(2), 4)};
        int[][] formatsAndDirections = {{0, 0}, {1, 1}, {2, 2}, {1, 3}, {2, 3}, {3, 4}};
        for (int[] form : formatsAndDirections) {
            boolean both = form[1] > 1;
            Input state = both ? reals(2, grow(2), 2) : reals(grow(2), 2);
            List<Input> inputs = new ArrayList<>(List.of(sequences[form[0]]));
            inputs.addAll(both
                    ? List.of(weights(2, 4, 8), weights(2, 2, 8), weights(2, 8))
                    : List.of(weights(4, 8), weights(2, 8), weights(8)));
            inputs.addAll(List.of(indices(4, grow(2)), state, state, both ? weights(2, 6) : weights(6)));
            layer("lstmLayer", inputs, form);
            inputs.addAll(List.of(gradient(0), gradient(1), gradient(2)));
            layer("lstmLayer_bp", inputs, form).gradientOf("lstmLayer").expectFiniteDifferences();
        }
        Input[] plain = {reals(3, grow(2), 4), weights(4, 8), weights(2, 8)};
        op("lstmLayer").in(plain).ints(0, 0, SIGMOID, TANH, TANH).reals(0)
                .bools(false, false, false, false, false, true, false, false).backward("lstmLayer_bp");
        op("lstmLayer").in(plain).ints(0, 1, SIGMOID, TANH, TANH).reals(0.25)
                .bools(false, false, false, false, false, false, false, true).backward("lstmLayer_bp");
        op("lstmLayer").in(reals(3, 2, 4), weights(4, 8), weights(2, 8), intsOf(1, 4)).ints(0, 0, SIGMOID, TANH, TANH)
                .reals(0).bools(false, true, false, false, false, true, false, false).refused("lengths");
    }

    private OpRecord layer(String name, List<Input> inputs, int[] form) {
        return op(name).in(inputs.toArray(new Input[0])).ints(form[0], form[1], SIGMOID, TANH, TANH).reals(0)
                .bools(true, true, true, true, true, true, true, true).largeScale(SCALE);
    }

    private void activations() {
        Input state = reals(grow(2), 2);
        for (int code = 0; code <= LAST_ACTIVATION; code++) {
            op("lstmLayerCell")
                    .in(reals(grow(2), 4), weights(4, 8), weights(2, 8), weights(8), state, state, weights(6))
                    .ints(SIGMOID, code, TANH).reals(0, 0.5, 0.25).bools(true, true).largeScale(SCALE)
                    .backward("lstmLayerCellBp").expectFiniteDifferences();
        }
        op("lstmLayerCell").in(reals(4), weights(4, 8), weights(2, 8), reals(2), reals(2))
                .ints(7, 4, 6).reals(0.5, 0.25, 1.5, 0.75).bools(false, false)
                .backward("lstmLayerCellBp");
        op("lstmLayerCell").in(reals(4), weights(4, 8), weights(2, 8), reals(2), reals(2))
                .ints(SIGMOID, LAST_ACTIVATION + 1, TANH).reals(0).bools(false, false).refused("cell_activation");
    }

    private void projected() {
        for (String name : new String[] {"lstm", "lstmCell"}) {
            Input x = name.equals("lstm") ? reals(3, grow(2), 4) : reals(grow(2), 4);
            Input state = reals(grow(2), 2);
            op(name).in(x, state, state, weights(4, 8), weights(2, 8), weights(6), weights(2, 2), weights(8))
                    .ints(0, 0).reals(0, 0, 1);
            Input projected = reals(grow(2), 3);
            op(name).in(x, projected, state, weights(4, 8), weights(3, 8), weights(6), weights(2, 3), weights(8))
                    .ints(1, 1).reals(0.75, 0.25, 0.5);
        }
    }

    private void blocks() {
        Input[] sequences = {reals(3, grow(2), 4), reals(grow(2), 4, 3), reals(grow(2), 3, 4)};
        Input state = reals(grow(2), 2);
        Input peepholes = weights(2);
        for (int format = 0; format < sequences.length; format++) {
            op("lstmBlock").in(intScalar(3).as(DataType.INT64), sequences[format], state, state, weights(6, 8),
                    peepholes, peepholes, peepholes, weights(8)).ints(format % 2, format).reals(1, format * 0.5);
        }
        op("lstmBlockCell")
                .in(reals(grow(2), 4), state, state, weights(6, 8), peepholes, peepholes, peepholes, weights(8))
                .ints(1).reals(0.5, 0.75);
    }
}
