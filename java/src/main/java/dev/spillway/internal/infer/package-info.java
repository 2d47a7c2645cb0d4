/** Guesses a key's layout from what the job's comparator says of a sample. Not an API. */
package dev.spillway.internal.infer;
