/** Runs the job's comparator on batches of keys. Not an API. */
package dev.spillway.internal.compare;
