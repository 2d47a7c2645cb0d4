/** Adapts the engine to Tez: its edges, settings, paths, counters and combiners. Not an API. */
package dev.spillway.internal.tez;
