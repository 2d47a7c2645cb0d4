/** Holds what Spillway uses of a running task. Not an API. */
package dev.spillway.internal.task;
