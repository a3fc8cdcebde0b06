/** The THRESHOLD codec, and the conversions between the types that codecs store. */
package dev.nd4jrust.compression;
