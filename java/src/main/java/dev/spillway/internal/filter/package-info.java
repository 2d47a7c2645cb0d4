/** Runs the job's codec or cipher. Not an API. */
package dev.spillway.internal.filter;
