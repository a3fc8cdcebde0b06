package dev.nd4jrust.tests.wrappers;

import static dev.nd4jrust.tests.wrappers.Namespace.BASE;
import static dev.nd4jrust.tests.wrappers.Namespace.BITWISE;
import static dev.nd4jrust.tests.wrappers.Namespace.CNN;
import static dev.nd4jrust.tests.wrappers.Namespace.IMAGE;
import static dev.nd4jrust.tests.wrappers.Namespace.LINALG;
import static dev.nd4jrust.tests.wrappers.Namespace.LOSS;
import static dev.nd4jrust.tests.wrappers.Namespace.MATH;
import static dev.nd4jrust.tests.wrappers.Namespace.ND4J;
import static dev.nd4jrust.tests.wrappers.Namespace.NN;
import static dev.nd4jrust.tests.wrappers.Namespace.RANDOM;
import static dev.nd4jrust.tests.wrappers.Namespace.RNN;
import static dev.nd4jrust.tests.wrappers.Namespace.TRANSFORMS;

import java.util.function.Function;
import java.util.function.Supplier;
import org.nd4j.autodiff.samediff.SameDiff;
import org.nd4j.autodiff.samediff.ops.SDBaseOps;
import org.nd4j.autodiff.samediff.ops.SDBitwise;
import org.nd4j.autodiff.samediff.ops.SDCNN;
import org.nd4j.autodiff.samediff.ops.SDImage;
import org.nd4j.autodiff.samediff.ops.SDLinalg;
import org.nd4j.autodiff.samediff.ops.SDLoss;
import org.nd4j.autodiff.samediff.ops.SDMath;
import org.nd4j.autodiff.samediff.ops.SDNN;
import org.nd4j.autodiff.samediff.ops.SDRNN;
import org.nd4j.autodiff.samediff.ops.SDRandom;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.factory.ops.NDBase;
import org.nd4j.linalg.factory.ops.NDBitwise;
import org.nd4j.linalg.factory.ops.NDCNN;
import org.nd4j.linalg.factory.ops.NDImage;
import org.nd4j.linalg.factory.ops.NDLinalg;
import org.nd4j.linalg.factory.ops.NDLoss;
import org.nd4j.linalg.factory.ops.NDMath;
import org.nd4j.linalg.factory.ops.NDNN;
import org.nd4j.linalg.factory.ops.NDRNN;
import org.nd4j.linalg.factory.ops.NDRandom;
import org.nd4j.linalg.ops.transforms.Transforms;

/** A class of wrappers, with its twin in SameDiff if it has one. */
enum Namespace {
    BASE(NDBase.class, NDBase::new, SDBaseOps.class, graph -> graph),
    BITWISE(NDBitwise.class, NDBitwise::new, SDBitwise.class, SameDiff::bitwise),
    CNN(NDCNN.class, NDCNN::new, SDCNN.class, SameDiff::cnn),
    IMAGE(NDImage.class, NDImage::new, SDImage.class, SameDiff::image),
    LINALG(NDLinalg.class, NDLinalg::new, SDLinalg.class, SameDiff::linalg),
    LOSS(NDLoss.class, NDLoss::new, SDLoss.class, SameDiff::loss),
    MATH(NDMath.class, NDMath::new, SDMath.class, SameDiff::math),
    NN(NDNN.class, NDNN::new, SDNN.class, SameDiff::nn),
    RANDOM(NDRandom.class, NDRandom::new, SDRandom.class, SameDiff::random),
    RNN(NDRNN.class, NDRNN::new, SDRNN.class, SameDiff::rnn),
    TRANSFORMS(Transforms.class, () -> null, null, null),
    ND4J(Nd4j.class, () -> null, null, null);

    final Class<?> eagerClass;
    final Supplier<Object> eager;
    final Class<?> graphClass;
    final Function<SameDiff, Object> inGraph;

    Namespace(Class<?> eagerClass, Supplier<Object> eager, Class<?> graphClass, Function<SameDiff, Object> inGraph) {
        this.eagerClass = eagerClass;
        this.eager = eager;
        this.graphClass = graphClass;
        this.inGraph = inGraph;
    }
}
