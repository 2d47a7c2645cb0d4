/** Runs the job's combiner. Not an API. */
package dev.spillway.internal.combine;
