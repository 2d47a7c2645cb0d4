/** What {@code doctor} runs on a node. It knows no command, and no job of a user's loads it. */
package dev.spillway.internal.probe;
