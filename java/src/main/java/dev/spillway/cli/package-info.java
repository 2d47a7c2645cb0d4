/** The commands of {@code hadoop jar spillway.jar}. No class here is an API or runs in a task. */
package dev.spillway.cli;
