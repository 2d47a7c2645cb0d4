/** Decides how a task will run. Not an API. */
package dev.spillway.internal.plan;
