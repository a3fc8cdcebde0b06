package dev.nd4jrust.gradient;

import java.util.List;
import java.util.Map;
import org.nd4j.autodiff.samediff.SDVariable;
import org.nd4j.linalg.api.ops.DynamicCustomOp;
import org.nd4j.linalg.api.ops.impl.reduce.TensorMmul;
import org.nd4j.linalg.api.ops.impl.reduce.TensorMmulBp;
import org.nd4j.linalg.api.ops.impl.reduce.custom.BatchMmul;
import org.nd4j.linalg.api.ops.impl.shape.Cross;
import org.nd4j.linalg.api.ops.impl.transforms.custom.MatrixInverse;

/** The gradients of products and inverses. See {@link Substitutes}. */
public final class AlgebraGradients {
    private AlgebraGradients() {
    }

    static List<DynamicCustomOp> all() {
        return List.of(new OfCross(), new OfMatrixInverse(), new OfTensorMmul(), new OfBatchMmul());
    }

    /** nd4j-api's multiplies element by element. */
    public static final class OfCross extends Cross {
        @Override
        public List<SDVariable> doDiff(List<SDVariable> gradients) {
            SDVariable gradient = Substitutes.incoming(this, gradients, 0);
            return List.of(sameDiff.math().cross(arg(1), gradient), sameDiff.math().cross(gradient, arg(0)));
        }
    }

    /** nd4j-api's multiplies element by element. */
    public static final class OfMatrixInverse extends MatrixInverse {
        @Override
        public List<SDVariable> doDiff(List<SDVariable> gradients) {
            SDVariable inverse = outputVariable();
            SDVariable left = sameDiff.mmul(inverse, Substitutes.incoming(this, gradients, 0), true, false, false);
            return List.of(sameDiff.mmul(left, inverse, false, true, false).neg());
        }
    }

    /** nd4j-api's misreads the axes. */
    public static final class OfTensorMmul extends TensorMmul {
        @Override
        public List<SDVariable> doDiff(List<SDVariable> gradients) {
            int count = getIArgument(0).intValue();
            if (numIArguments() != 2 * count + 2) {
                throw new UnsupportedOperationException(
                        "tensorMmul has no gradient over several axes: SameDiff loses all but the first");
            }
            return new TensorMmulBp(sameDiff, arg(0), arg(1), Substitutes.incoming(this, gradients, 0),
                    Substitutes.ints(this, 1, count + 1), Substitutes.ints(this, count + 2, 2 * count + 2)).outputs();
        }
    }

    /** nd4j-api's forgets the factors that come first. They stay as they are, 1 and 0. */
    public static final class OfBatchMmul extends BatchMmul {
        /** The op's arguments say all that its properties do. */
        @Override
        public void setPropertiesForFunction(Map<String, Object> properties) {
        }

        @Override
        public List<SDVariable> doDiff(List<SDVariable> gradients) {
            boolean turnsLeft = getIArgument(0) == 1;
            boolean turnsRight = getIArgument(1) == 1;
            int count = gradients.size();
            SDVariable[] results = new SDVariable[2 + 2 * count];
            results[0] = sameDiff.zerosLike(arg(0));
            results[1] = sameDiff.zerosLike(arg(1));
            for (int k = 0; k < count; k++) {
                SDVariable gradient = Substitutes.incoming(this, gradients, k);
                results[2 + k] = sameDiff.mmul(gradient, arg(2 + count + k), false, !turnsRight, turnsLeft);
                results[2 + count + k] = sameDiff.mmul(arg(2 + k), gradient, !turnsLeft, false, turnsRight);
            }
            return List.of(results);
        }
    }
}
