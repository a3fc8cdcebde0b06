import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;

/** Fits a plane to noisy points by gradient descent, with ND4J alone. */
public final class FitPlane {
    private static final int POINTS = 500;

    private FitPlane() {
    }

    /** Prints the plane that it finds, and what it ran on. */
    public static void main(String[] arguments) {
        Nd4j.getRandom().setSeed(1);
        INDArray points = Nd4j.randn(POINTS, 2);
        INDArray noise = Nd4j.randn(POINTS, 1).muli(0.1);
        INDArray heights = points.mmul(Nd4j.createFromArray(new float[][] {{2}, {-3}})).addi(noise);

        INDArray slopes = Nd4j.zeros(2, 1);
        for (int step = 0; step < 100; step++) {
            INDArray errors = points.mmul(slopes).subi(heights);
            slopes.subi(points.transpose().mmul(errors).muli(0.1 / POINTS));
        }

        System.out.println("first slope: " + slopes.getDouble(0));
        System.out.println("second slope: " + slopes.getDouble(1));
        System.out.println("backend: " + Nd4j.getBackend().getClass().getName());
        System.out.println("class path: " + System.getProperty("java.class.path"));
    }
}
