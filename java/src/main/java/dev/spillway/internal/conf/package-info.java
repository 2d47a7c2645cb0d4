/** Reads settings, and names Spillway's own. Not an API. */
package dev.spillway.internal.conf;
