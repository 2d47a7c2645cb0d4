/** The {@code survey} command, which finds the jobs in a cluster's history that would gain. */
package dev.spillway.cli.survey;
