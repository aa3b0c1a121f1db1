// Package bench times the product beside its peers. It is a module of its own,
// so that the peers stay out of the product's go.mod. README.md says how to run it.
package bench
