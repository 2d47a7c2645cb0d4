/** Reads settings. Not an API. */
package dev.spillway.internal.conf;
