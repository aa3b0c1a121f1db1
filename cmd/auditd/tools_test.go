package main

import (
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestTools(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:  "testdata/tools",
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits, "bytes": writeBytes},
	})
}
