package dev.nd4jrust.tests.sweep;

import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.impl.reduce.same.Sum;
import org.nd4j.linalg.api.ops.impl.scalar.ScalarAdd;
import org.nd4j.linalg.api.ops.impl.transforms.pairwise.arithmetic.AddOp;
import org.nd4j.linalg.api.ops.impl.transforms.strict.Cos;
import org.nd4j.linalg.factory.Nd4j;

/** Has the JIT compile the executioner, which a single timing is too short for. */
final class WarmUp {
    private static final int CALLS = 20_000;

    private static boolean done;

    private WarmUp() {
    }

    /** Does its work once in each JVM. */
    static void ensure() {
        if (done) {
            return;
        }
        done = true;
        INDArray x = Nd4j.ones(4, 8);
        INDArray z = x.ulike();
        AddOp named = new AddOp(x, x, z);
        Cos transform = new Cos(x, z);
        ScalarAdd scalar = new ScalarAdd(x, null, z, 1);
        Sum reduction = new Sum(x, 0);
        for (int k = 0; k < CALLS; k++) {
            Nd4j.exec(named);
            Nd4j.exec(transform);
            Nd4j.exec(scalar);
            Nd4j.exec(reduction);
            Nd4j.getBlasWrapper().level1().nrm2(x);
        }
    }
}
