package dev.nd4jrust.examples;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;

/** Computes a covariance matrix with ND4J's arrays, and passes it through a file that NumPy reads. */
public final class NumpyFiles {
    private NumpyFiles() {
    }

    /** Takes the folder for the file. */
    public static void main(String[] args) throws IOException {
        Path folder = Files.createDirectories(Path.of(args.length > 0 ? args[0] : "build/numpy"));
        File file = folder.resolve("covariance.npy").toFile();

        INDArray points = Nd4j.createFromArray(new double[][] {{1, 2}, {2, 6}, {3, 4}, {4, 10}, {5, 8}});
        INDArray centred = points.subRowVector(points.mean(0));
        // A transpose is a view, and a method whose name ends in i works in place: neither copies.
        INDArray covariance = centred.transpose().mmul(centred).divi(points.rows() - 1);
        Nd4j.writeAsNumpy(covariance, file);

        // Nd4j.createFromNpzFile reads an archive of several arrays.
        INDArray loaded = Nd4j.createFromNpyFile(file);
        System.out.println(loaded);
        System.out.println("Read it in Python with numpy.load: " + file);
    }
}
