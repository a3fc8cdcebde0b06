/** The records of the named ops: a subclass of {@link dev.nd4jrust.tests.ops.Records} for each family. */
package dev.nd4jrust.tests.ops.records;
