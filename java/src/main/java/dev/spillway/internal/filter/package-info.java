/** Chooses a native codec, or runs the job's own codec or cipher. Not an API. */
package dev.spillway.internal.filter;
