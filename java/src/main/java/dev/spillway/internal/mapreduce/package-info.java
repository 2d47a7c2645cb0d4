/** Adapts the engine to MapReduce: its settings, paths, counters and combiners. Not an API. */
package dev.spillway.internal.mapreduce;
