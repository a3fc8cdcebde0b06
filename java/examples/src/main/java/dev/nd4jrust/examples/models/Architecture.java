package dev.nd4jrust.examples.models;

import java.util.Arrays;
import java.util.Random;
import java.util.function.Function;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.linalg.factory.Nd4j;

/** The models that the example, the differential tests and the benchmark share. Each is seeded, and uses Adam. */
public enum Architecture {
    /** 784, 512, 256 and 10 units. */
    MLP("MLP", Networks::mlp, 128, 784),
    /** Two 5x5 convolutions of 20 and 50 filters, each pooled, then 500 units, on flat 28x28 images. */
    LENET("LeNet", Networks::leNet, 64, 784),
    /** A stem and three residual blocks of 3x3 convolutions with batch norm, 32 channels wide, on 32x32 images. */
    RESIDUAL_CNN("Residual CNN", Networks::residual, 16, 3, 32, 32),
    /** Two LSTM layers of 128 units over 50 steps of 32 features, classifying the last step. */
    LSTM("LSTM", Networks::lstm, 32, 32, 50),
    /** A SameDiff encoder of two blocks with four heads, 64 wide, over 32 positions. */
    TRANSFORMER("Transformer", Transformer::new, 16, Transformer.POSITIONS, Transformer.WIDTH);

    static final int CLASSES = 10;
    static final long SEED = 42;
    static final double LEARNING_RATE = 1e-3;

    private final String title;
    private final Function<DataType, Model> factory;
    private final int usualBatchSize;
    private final long[] exampleShape;

    Architecture(String title, Function<DataType, Model> factory, int usualBatchSize, long... exampleShape) {
        this.title = title;
        this.factory = factory;
        this.usualBatchSize = usualBatchSize;
        this.exampleShape = exampleShape;
    }

    /** The name by which people know it. */
    public String title() {
        return title;
    }

    /** Builds the model with fresh weights of a type. */
    public Model create(DataType type) {
        return factory.apply(type);
    }

    /** The batch size at which such a model is commonly trained. */
    public int usualBatchSize() {
        return usualBatchSize;
    }

    /** Draws normal features and one-hot labels in Java, so that every backend gets the same. */
    public DataSet randomBatch(DataType type, int size, Random random) {
        long[] shape = new long[exampleShape.length + 1];
        Arrays.setAll(shape, axis -> axis == 0 ? size : exampleShape[axis - 1]);
        double[] features = new double[(int) Arrays.stream(shape).reduce(1, Math::multiplyExact)];
        Arrays.setAll(features, k -> random.nextGaussian());
        double[][] labels = new double[size][CLASSES];
        for (double[] label : labels) {
            label[random.nextInt(CLASSES)] = 1;
        }
        INDArray shaped = Nd4j.createFromArray(features).reshape(shape);
        return new DataSet(shaped.castTo(type), Nd4j.createFromArray(labels).castTo(type));
    }
}
