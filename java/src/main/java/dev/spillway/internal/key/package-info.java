/** Describes known and declared key orders. Not an API. */
package dev.spillway.internal.key;
