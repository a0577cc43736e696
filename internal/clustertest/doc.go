// Package clustertest holds only tests. They run several sbd processes on one
// database, under load and faults, on Linux. docs/cluster.md gives the commands.
package clustertest
