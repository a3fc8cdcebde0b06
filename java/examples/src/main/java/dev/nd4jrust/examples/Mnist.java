package dev.nd4jrust.examples;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.zip.GZIPInputStream;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.linalg.factory.Nd4j;

/** Reads the 5,000 MNIST digits that come with the example; mnist_5k.md, beside them, gives the credit. */
public final class Mnist {
    private static final int PIXELS = 28 * 28;
    private static final int DIGITS = 10;

    private Mnist() {
    }

    /** The digits in a shuffled order, with pixels from 0 to 1 and one-hot labels. */
    public static List<DataSet> batches(int batchSize, Random random) throws IOException {
        List<String> rows;
        try (BufferedReader reader = new BufferedReader(new InputStreamReader(
                new GZIPInputStream(Mnist.class.getResourceAsStream("mnist_5k.csv.gz")), StandardCharsets.US_ASCII))) {
            rows = reader.lines().collect(Collectors.toList());
        }
        Collections.shuffle(rows, random);
        List<DataSet> batches = new ArrayList<>();
        for (int start = 0; start < rows.size(); start += batchSize) {
            batches.add(parse(rows.subList(start, Math.min(start + batchSize, rows.size()))));
        }
        return batches;
    }

    private static DataSet parse(List<String> rows) {
        float[][] pixels = new float[rows.size()][PIXELS];
        float[][] labels = new float[rows.size()][DIGITS];
        for (int row = 0; row < rows.size(); row++) {
            String[] fields = rows.get(row).split(",");
            for (int pixel = 0; pixel < PIXELS; pixel++) {
                pixels[row][pixel] = Float.parseFloat(fields[pixel]);
            }
            labels[row][Integer.parseInt(fields[PIXELS])] = 1;
        }
        return new DataSet(Nd4j.create(pixels).divi(255), Nd4j.create(labels));
    }
}
