package dev.nd4jrust.tests.blas;

import static dev.nd4jrust.tests.reference.Matrices.matrix;
import static dev.nd4jrust.tests.reference.Matrices.random;
import static dev.nd4jrust.tests.reference.Matrices.transpose;

import dev.nd4jrust.tests.reference.Values;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.nd4j.linalg.api.buffer.DataType;

/** A well-conditioned triangular band matrix, BLAS's letters for it, and each way to store it. */
final class Triangular {
    final char triangle;
    final char transpose;
    final char diagonal;

    private final int order;
    private final int width;
    private final Values elements;

    private Triangular(int letters, int order, int width) {
        this.triangle = "UL".charAt(letters % 2);
        this.transpose = "NT".charAt(letters / 2 % 2);
        this.diagonal = "NU".charAt(letters / 4);
        this.order = order;
        this.width = width;
        Values noise = random(letters, order, order);
        this.elements = matrix(order, order, (i, j) -> noise.at(i, j) / 4 + (i.equals(j) ? 2 : 0));
    }

    /** One for each choice of letters, with {@code width} diagonals beside the main one. */
    static List<Triangular> all(int order, int width) {
        List<Triangular> all = new ArrayList<>();
        for (int letters = 0; letters < 8; letters++) {
            all.add(new Triangular(letters, order, width));
        }
        return all;
    }

    /** What a triangular routine multiplies by. */
    Values operator() {
        Values whole = matrix(order, order, (i, j) -> diagonal == 'U' && i.equals(j) ? 1 : element(i, j, 0));
        return transpose == 'T' ? transpose(whole) : whole;
    }

    /** What a symmetric routine multiplies by. */
    Values symmetric() {
        return matrix(order, order, (i, j) -> element(i, j, element(j, i, 0)));
    }

    /** The triangle, and NaN in what must not be read. */
    Values full() {
        return keepTriangle(matrix(order, order, (i, j) -> element(i, j, 0)));
    }

    Values keepTriangle(Values whole) {
        return matrix(order, order, (i, j) -> inTriangle(i, j) ? whole.at(i, j) : Double.NaN);
    }

    Values packed(Values whole) {
        double[] columns = IntStream.range(0, order * order)
                .filter(k -> inTriangle(k % order, k / order))
                .mapToDouble(k -> whole.at(k % order, k / order))
                .toArray();
        return Values.ofReals(DataType.DOUBLE, new long[] {columns.length}, columns);
    }

    Values band() {
        int main = triangle == 'U' ? width : 0;
        return matrix(width + 1, order, (stored, j) -> element(j + stored - main, j, Double.NaN));
    }

    private double element(int row, int column, double otherwise) {
        boolean stored = row >= 0 && row < order && inTriangle(row, column) && Math.abs(row - column) <= width;
        return stored ? elements.at(row, column) : otherwise;
    }

    private boolean inTriangle(int row, int column) {
        return triangle == 'U' ? row <= column : row >= column;
    }

    @Override
    public String toString() {
        return " " + triangle + transpose + diagonal;
    }
}
