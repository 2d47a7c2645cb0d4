/** Serializes records, and carries them to and from native code. Not an API. */
package dev.spillway.internal.record;
