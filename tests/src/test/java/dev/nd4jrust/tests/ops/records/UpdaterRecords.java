package dev.nd4jrust.tests.ops.records;

import dev.nd4jrust.tests.ops.Input;
import dev.nd4jrust.tests.ops.Records;
import java.util.List;

/** The updaters' steps. */
final class UpdaterRecords extends Records {
    @Override
    protected void define() {
        Input signed = reals(grow(3), 5);
        Input squares = positive(grow(3), 5);
        op("sgd_updater").in(signed).reals(0.125);
        op("sgd_updater").in(signed, scalar(0.125));
        op("sgd_updater").in(signed).refused("rate");
        op("apply_sgd").in(signed, signed).reals(0.125);
        op("nesterovs_updater").in(signed, signed).reals(0.125, 0.9);
        op("ada_grad_updater").in(signed, squares).reals(0.125, 1e-3);
        op("rms_prop_updater").in(signed, squares).reals(0.125, 0.95, 1e-3);
        op("ada_delta_updater").in(signed, squares, squares).reals(0.95, 1e-3);
        for (String name : List.of("adam_updater", "nadam_updater", "ada_max_updater", "adabelief_updater")) {
            op(name).in(signed, squares, signed).ints(3).reals(0.125, 0.9, 0.99, 1e-3);
        }
        op("adam_updater").in(signed, squares, signed).reals(0.125, 0.9, 0.99, 1e-3).updatesInputs(3);
        op("adam_updater").in(signed, squares, signed, scalar(0.125), scalar(0.5), scalar(0.75), scalar(0.25));
        op("adam_updater").in(reals(4), positive(5), reals(4)).reals(0.125, 0.9, 0.99, 1e-3).refused("[5]");
        op("ams_grad_updater").in(signed, squares, signed, squares).ints(3).reals(0.125, 0.9, 0.99, 1e-3);
    }
}
