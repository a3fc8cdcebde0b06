/**
 * The backend as ND4J finds it. {@link dev.nd4jrust.profile} is for programs to use. The other packages below this one
 * are public only because ND4J, or another of them, must reach their classes: they may change in any release.
 */
package dev.nd4jrust;
