package dev.nd4jrust.gradient;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.nd4j.autodiff.samediff.SDVariable;
import org.nd4j.linalg.api.ops.DynamicCustomOp;
import org.nd4j.linalg.api.ops.impl.image.ResizeBilinear;
import org.nd4j.linalg.api.ops.impl.layers.convolution.BatchNorm;
import org.nd4j.linalg.api.ops.impl.reduce.custom.LogSumExp;
import org.nd4j.linalg.api.ops.impl.transforms.clip.ClipByNorm;
import org.nd4j.linalg.api.ops.impl.transforms.clip.ClipByValue;
import org.nd4j.linalg.api.ops.impl.transforms.custom.ATan2;
import org.nd4j.linalg.api.ops.impl.transforms.custom.LogSoftMax;
import org.nd4j.linalg.api.ops.impl.transforms.custom.Min;
import org.nd4j.linalg.api.ops.impl.transforms.gradient.LogSoftMaxDerivative;

/** The gradients of element-wise ops, norms and reductions. See {@link Substitutes}. */
public final class FormulaGradients {
    private FormulaGradients() {
    }

    static List<DynamicCustomOp> all() {
        return List.of(new OfMin(), new OfATan2(), new OfClipByValue(), new OfClipByNorm(), new OfLogSumExp(),
                new OfLogSoftMax(), new OfBatchNorm(), new OfResizeBilinear());
    }

    /** nd4j-api's has the shape of the result. */
    public static final class OfMin extends Min {
        @Override
        public List<SDVariable> doDiff(List<SDVariable> gradients) {
            List<SDVariable> wide = super.doDiff(gradients);
            return List.of(Substitutes.unbroadcast(wide.get(0), arg(0)), Substitutes.unbroadcast(wide.get(1), arg(1)));
        }
    }

    /** nd4j-api's has the shape of the result. */
    public static final class OfATan2 extends ATan2 {
        @Override
        public List<SDVariable> doDiff(List<SDVariable> gradients) {
            List<SDVariable> wide = super.doDiff(gradients);
            return List.of(Substitutes.unbroadcast(wide.get(0), arg(0)), Substitutes.unbroadcast(wide.get(1), arg(1)));
        }
    }

    /** nd4j-api's is zero if the bounds are variables. */
    public static final class OfClipByValue extends ClipByValue {
        /** The op's arguments say all that its properties do. */
        @Override
        public void setPropertiesForFunction(Map<String, Object> properties) {
        }

        @Override
        public List<SDVariable> doDiff(List<SDVariable> gradients) {
            boolean given = numTArguments() == 2;
            SDVariable x = arg();
            SDVariable gradient = gradients.get(0);
            SDVariable below = (given ? x.lte(getTArgument(0)) : x.lte(arg(1))).castTo(x.dataType());
            SDVariable above = (given ? x.gte(getTArgument(1)) : x.gte(arg(2))).castTo(x.dataType());
            SDVariable inside = below.rsub(1).mul(above.rsub(1)).mul(gradient);
            return args().length < 3 ? List.of(inside) : List.of(inside,
                    Substitutes.unbroadcast(below.mul(gradient), arg(1)),
                    Substitutes.unbroadcast(above.mul(gradient), arg(2)));
        }
    }

    /** nd4j-api's needs axes. */
    public static final class OfClipByNorm extends ClipByNorm {
        @Override
        public List<SDVariable> doDiff(List<SDVariable> gradients) {
            dimensions = Substitutes.ints(this, 0, numIArguments());
            return super.doDiff(List.of(Substitutes.incoming(this, gradients, 0)));
        }
    }

    /** nd4j-api's loses the axes, and overflows. */
    public static final class OfLogSumExp extends LogSumExp {
        /** The op's arguments say all that its properties do. */
        @Override
        public void setPropertiesForFunction(Map<String, Object> properties) {
        }

        @Override
        public List<SDVariable> doDiff(List<SDVariable> gradients) {
            int[] axes = args().length > 1
                    ? arg(1).eval().ravel().toIntVector()
                    : Substitutes.ints(this, 0, numIArguments());
            SDVariable kept = new LogSumExp(sameDiff, arg(), true, axes).outputVariable();
            SDVariable gradient = sameDiff.reshape(Substitutes.incoming(this, gradients, 0), kept.shape());
            return List.of(sameDiff.math().exp(arg().sub(kept)).mul(gradient));
        }
    }

    /** nd4j-api cannot copy the op's dimension. */
    public static final class OfLogSoftMax extends LogSoftMax {
        /** The op's arguments say all that its properties do. */
        @Override
        public void setPropertiesForFunction(Map<String, Object> properties) {
        }

        @Override
        public List<SDVariable> doDiff(List<SDVariable> gradients) {
            int axis = numIArguments() > 0 ? getIArgument(0).intValue() : -1;
            return new LogSoftMaxDerivative(sameDiff, arg(), Substitutes.incoming(this, gradients, 0), axis).outputs();
        }
    }

    /** nd4j-api's cannot be built. */
    public static final class OfBatchNorm extends BatchNorm {
        /** The op's arguments say all that its properties do. */
        @Override
        public void setPropertiesForFunction(Map<String, Object> properties) {
        }

        @Override
        public List<SDVariable> doDiff(List<SDVariable> gradients) {
            SDVariable gradient = Substitutes.incoming(this, gradients, 0);
            int[] axes = numIArguments() > 2 ? Substitutes.ints(this, 2, numIArguments()) : new int[] {-1};
            // The lengths of the axes, and 1 elsewhere: the shape in which a parameter broadcasts.
            SDVariable shape = arg().shape().div(arg().sum(true, axes).shape());
            boolean hasGamma = getIArgument(0) != 0;
            SDVariable mean = arg(1).reshape(shape);
            SDVariable scale = sameDiff.math().rsqrt(arg(2).reshape(shape).add(getTArgument(0)));
            SDVariable gain = hasGamma ? arg(3).reshape(shape).mul(scale) : scale;
            SDVariable ofBeta = Substitutes.unbroadcast(gradient, mean);
            SDVariable ofGamma = Substitutes.unbroadcast(gradient.mul(arg().sub(mean)), mean).mul(scale);

            SDVariable stored = arg(1).shape();
            List<SDVariable> results = new ArrayList<>(List.of(
                    gradient.mul(gain),
                    ofBeta.mul(gain).neg().reshape(stored),
                    ofGamma.mul(gain).mul(scale).mul(-0.5).reshape(stored)));
            if (hasGamma) {
                results.add(ofGamma.reshape(stored));
            }
            if (getIArgument(1) != 0) {
                results.add(ofBeta.reshape(stored));
            }
            return results;
        }
    }

    /** nd4j-api cannot copy a graph that holds this op. */
    public static final class OfResizeBilinear extends ResizeBilinear {
        /** The op's arguments say all that its properties do. */
        @Override
        public void setPropertiesForFunction(Map<String, Object> properties) {
        }
    }
}
