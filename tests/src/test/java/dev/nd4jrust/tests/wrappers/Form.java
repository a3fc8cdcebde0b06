package dev.nd4jrust.tests.wrappers;

/** A way to call a wrapper. */
enum Form {
    /** On arrays. */
    EAGER,
    /** In SameDiff, through the overloads with and without a name. */
    GRAPH,
    /** In a graph that has been saved and loaded. */
    LOADED,
    /** SameDiff's gradient of a weighted sum of the results, against central differences. */
    GRADIENT,
    /** The gradient with the result itself as the loss, whatever its shape. */
    AS_LOSS
}
