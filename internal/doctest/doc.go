// Package doctest has the tests of the README and the manual: it runs their
// shell examples, compiles their Go, loads their TOML and follows their links.
package doctest
