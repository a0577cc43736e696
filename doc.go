// Package protocol holds no code. Import the part that you need; sovereignty,
// for review packets and their records, is the place to start.
package protocol
