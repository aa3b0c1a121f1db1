// Package system tests and times the built daemon as a whole, on real servers.
// It has only tests; docs/performance.md says how to run them at full size.
package system
