// Package java holds the tests of Java's mpi package, whose classes are in the folder mpi and whose C
// is in internal/face/java/c.
package java
