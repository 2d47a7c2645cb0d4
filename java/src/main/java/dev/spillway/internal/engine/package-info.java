/** Loads and calls the native library, and serves its calls, for any framework. Not an API. */
package dev.spillway.internal.engine;
