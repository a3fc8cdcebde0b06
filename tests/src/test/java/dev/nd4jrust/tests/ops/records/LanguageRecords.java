package dev.nd4jrust.tests.ops.records;

import dev.nd4jrust.tests.ops.Check;
import dev.nd4jrust.tests.ops.Input;
import dev.nd4jrust.tests.ops.OpRecord;
import dev.nd4jrust.tests.ops.Records;
import dev.nd4jrust.tests.reference.Values;
import java.util.List;
import org.nd4j.linalg.api.buffer.DataType;

final class LanguageRecords extends Records {
    private static final int WORDS = 9;
    private static final int WIDTH = 19;
    private static final int SEQUENCE_SCALE = 101;
    private static final Input NO_INDICES = absent().as(DataType.INT32);
    private static final Input NO_CODES = absent().as(DataType.INT8);

    @Override
    protected void define() {
        skipGram();
        cbow();
        ctc();
        tsne();
    }

    private void skipGram() {
        Input seed = longsOf(-7_654_321_987L).shaped();
        for (Input inferred : List.of(absent(), vectors(WIDTH))) {
            round("skipgram", 3, intScalar(2), intScalar(5), intsOf(1, 4, 6), codes(3), table(), table(), table(),
                    sigmoid(), noise(), rates(), seed, inferred);
        }
        round("skipgram", 4, indices(WORDS, grow(5)), indices(WORDS, grow(5)), integers(grow(5), 3).between(-1, 8),
                codes(grow(5), 3), table(), table(), table(), sigmoid(), noise(), rates(grow(5)), seeds(grow(5)),
                absent()).notForEmpty().largeScale(7);
        // Scores beyond the sigmoid's table.
        round("skipgram", 6, intScalar(2), intScalar(5), intsOf(1, 4, 6, 0), codes(4), reals(WORDS, 64),
                reals(WORDS, 64), reals(WORDS, 64), sigmoid(), noise(), rates(), seed, absent());
        round("skipgram", 0, intScalar(WORDS), NO_INDICES, intsOf(1), codes(1), table(), table(), absent(), sigmoid(),
                absent(), rates(), seed, absent()).refused("index 9");
    }

    private void cbow() {
        for (Input inferred : List.of(absent(), vectors(1, WIDTH))) {
            for (boolean trainWords : new boolean[] {true, false}) {
                round("cbow", 2, intScalar(0), intScalar(5), intsOf(1, 2, 7, 3), intsOf(3, 4), codes(2), table(),
                        table(), table(), sigmoid(), noise(), rates(), seeds(), intScalar(2), intsOf(0, 1, 0, 1),
                        inferred).bools(trainWords, false);
            }
        }
        round("cbow", 3, indices(WORDS, grow(4)), indices(WORDS, grow(4)), integers(grow(4), 5).between(-1, 8),
                integers(grow(4), 3).between(-1, 8), codes(grow(4), 3), table(), table(), table(), sigmoid(), noise(),
                rates(grow(4)), seeds(grow(4)), NO_INDICES, indices(2, grow(4), 5), absent()).notForEmpty()
                .largeScale(7);

        // A batch without a tree. The score is 0, so the step is half the rate; the noise word is the predicted one.
        Input[] batch = {
            intsOf(1), intsOf(1), intsOf(0, -1).shaped(1, 2), NO_INDICES, NO_CODES, realsOf(2, 0, 9, 9).shaped(2, 2),
            absent(), realsOf(9, 9, 0, 4).shaped(2, 2), realsOf(0, 0.5), realsOf(1), realsOf(0.5), longsOf(3),
            NO_INDICES, intsOf(0, 0).shaped(1, 2), absent(),
        };
        Input[] trained = batch.clone();
        trained[5] = realsOf(2, 1, 9, 9).shaped(2, 2);
        trained[7] = realsOf(9, 9, 0.5, 4).shaped(2, 2);
        round("cbow", 1, batch).expect(trained);
    }

    private OpRecord round(String name, int negatives, Input... inputs) {
        return op(name).in(inputs).ints(1, negatives).updatesInputs(inputs.length);
    }

    private void ctc() {
        for (String name : List.of("ctc_loss", "ctc_loss_grad")) {
            op(name).in(integers(grow(3), 4).between(1, 4), frames(grow(3), 8, 5), integers(grow(3)).between(1, 4),
                    integers(grow(3)).between(8, 9)).ints(0).largeScale(SEQUENCE_SCALE);
            op(name).in(intsOf(3).shaped(1, 1), frames(1, 2, 3), intsOf(1), intsOf(2)).ints(0).refused("label 3");
        }
        // Of the paths of two frames, 3 in 9 spell one label, 1 spells none, and none spells one twice.
        Input uniform = reals(3, 3, 3).then(values -> values.map(element -> -Math.log(3)));
        Input[] inputs = {intsOf(1, 0, 0, 0, 1, 1).shaped(3, 2), uniform, intsOf(1, 0, 2), intsOf(2, 2, 2)};
        op("ctc_loss").in(inputs).expect(realsOf(Math.log(3), Math.log(9), Double.POSITIVE_INFINITY));
        double third = 1.0 / 3;
        op("ctc_loss_grad").in(inputs).ints(2).expect(realsOf(
                third, -third, 0, third, -third, 0, 0, 0, 0,
                third, third, -2 * third, third, third, -2 * third, 0, 0, 0,
                0, 0, 0, 0, 0, 0, 0, 0, 0).shaped(3, 3, 3));

        // A narrower type can reorder labellings that are nearly as likely. nd4j-native leaves the padding unwritten.
        Input padded = integers(grow(2), 2, 5).between(0, 0);
        op("ctc_beam").in(frames(grow(2), 5, 4), integers(grow(2)).between(3, 5)).ints(3, 400, 2)
                .given(padded, reals(grow(2), 2), integers(grow(2), 2)).skip(Check.FLOAT_TYPES)
                .largeScale(SEQUENCE_SCALE);
        op("ctc_beam").in(realsOf(Math.log(3), 0).shaped(1, 1, 2), longsOf(1)).ints(-1, 4, 3).bools(true).expect(
                longsOf(0, 0, 0).shaped(1, 3, 1),
                realsOf(Math.log(0.75), Math.log(0.25), Double.NEGATIVE_INFINITY).shaped(1, 3),
                longsOf(1, 0, 0).shaped(1, 3));
        op("ctc_beam").in(frames(1, 2, 3), intsOf(2)).ints(0, 2, 3).refused("best");
    }

    private void tsne() {
        op("barnes_gains").in(reals(grow(4), 2), reals(grow(4), 2), reals(grow(4), 2));
        Input rowStarts = intsOf(0, 2, 3, 3, 6);
        Input columns = intsOf(1, 3, 0, 3, 2, 1);
        op("barnes_edge_forces").in(rowStarts, columns, positive(6), reals(5, grow(2))).ints(4)
                .largeScale(SEQUENCE_SCALE);
        op("barnes_edge_forces").in(rowStarts, columns, positive(6), reals(4, 2)).ints(5).refused("rows is 5");
        op("barnes_symmetrized").in(rowStarts, columns, positive(6)).ints(4);
        op("barnes_symmetrized").in(intsOf(0, 1, 1), intsOf(2), positive(1)).refused("column 2");
        op("cell_contains").in(reals(grow(3)).between(0, 1), positive(grow(3)).between(1, 2),
                reals(grow(3)).between(0, 1)).ints(grow(3));
        for (int dimensions = 1; dimensions <= 2; dimensions++) {
            op("cell_contains").in(realsOf(0, 0), realsOf(1, 1), realsOf(1, -1.5)).ints(dimensions);
        }
        op("knn_mindistance").in(realsOf(-4, 0.5, 6), realsOf(-1, 0, 1), realsOf(1, 1, 2)).expect(scalar(5));
        op("knn_mindistance").in(reals(grow(5)).between(3, 3), reals(grow(5)).between(0, 1),
                reals(grow(5)).between(2, 2))
                .expect(in -> Values.ofReals(in.get(0).type(), new long[0], Math.sqrt(in.get(0).length())));
    }

    private static Input frames(long... shape) {
        return probabilities(shape).then(values -> values.map(probability -> (float) Math.log(probability)));
    }

    private static Input table() {
        return vectors(WORDS, WIDTH);
    }

    private static Input vectors(long... shape) {
        return reals(shape).between(-0.5, 0.5);
    }

    /** Fine enough that rounding a score into the next step changes little. */
    private static Input sigmoid() {
        return reals(100_000).then(table -> Values.tabulate(table.type(), table.shape(),
                at -> (float) (1 / (1 + Math.exp(6 - 12.0 * at[0] / table.length())))));
    }

    private static Input noise() {
        return reals(40).between(0, WORDS).then(words -> words.map(word -> Math.floor(word)));
    }

    private static Input codes(long... shape) {
        return indices(2, shape).as(DataType.INT8);
    }

    private static Input rates(long... shape) {
        return reals(shape).between(0.05, 0.1).as(DataType.DOUBLE);
    }

    private static Input seeds(long... shape) {
        return integers(shape).between(1, 1e15).as(DataType.INT64);
    }
}
