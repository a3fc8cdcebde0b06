package dev.nd4jrust.benchmarks;

/** One row's times, in nanoseconds. That of a contestant which did not run is NaN. */
final class Result {
    final String name;
    double reference = Double.NaN;
    /** The build and settings with which nd4j-native was fastest. */
    String bestReference = "";
    double pytorch = Double.NaN;
    double ours = Double.NaN;
    double oursOnAvx2 = Double.NaN;

    Result(String name) {
        this.name = name;
    }

    double againstReference() {
        return reference / ours;
    }

    double againstPytorch() {
        return pytorch / ours;
    }
}
