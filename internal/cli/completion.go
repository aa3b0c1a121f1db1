package cli

import (
	"fmt"

	"github.com/alecthomas/kong"
	"github.com/posener/complete"
)

// Each script asks the program at every Tab, so it is never out of date.
// Where the program has nothing to offer, the shell completes a file's name.
const (
	bashCompletion = `_auditd() {
	mapfile -t COMPREPLY < <(COMP_LINE=${COMP_LINE:0:COMP_POINT} auditd complete)
}
complete -o default -F _auditd auditd`

	zshCompletion = `#compdef auditd
_auditd() {
	compset -P '--*='
	local -a offers=(${(f)"$(COMP_LINE="${words[1,CURRENT]}" auditd complete)"})
	compadd -a offers || _files
}
if [[ $funcstack[1] == _auditd ]]; then _auditd; else compdef _auditd auditd; fi`

	fishCompletion = `function __auditd_offers
	set -l flag (commandline -ct | string match -r -- '^--[^=]*=')
	set -l offers (COMP_LINE=(commandline -cp | string join ' ') auditd complete)
	set -q offers[1]; or set offers (__fish_complete_path (commandline -ct | string replace -r -- '^--[^=]*=' ''))
	string join \n -- "$flag"$offers
end
complete -c auditd -f -a '(__auditd_offers)'`
)

type completionCmd struct {
	Shell string `arg:"" enum:"bash,zsh,fish" help:"One of ${enum}."`
}

func (c *completionCmd) Run() error {
	_, err := fmt.Println(map[string]string{"bash": bashCompletion, "zsh": zshCompletion, "fish": fishCompletion}[c.Shell])
	return err
}

// completeCmd prints what may follow $COMP_LINE. It is a command of its own so
// that a stray variable cannot make a scan end, with status 0, before it has begun.
type completeCmd struct{}

func (*completeCmd) Run(ctx *kong.Context) error {
	complete.New(ctx.Model.Name, completions(ctx.Model.Node)).Complete()
	return nil
}

func completions(node *kong.Node) complete.Command {
	c := complete.Command{Sub: complete.Commands{}, Flags: complete.Flags{"--help": complete.PredictNothing}}
	for _, child := range node.Children {
		if !child.Hidden {
			c.Sub[child.Name] = completions(child)
		}
	}
	for _, flag := range node.Flags {
		c.Flags["--"+flag.Name] = choices(flag.Value)
	}
	if len(node.Positional) > 0 {
		c.Args = choices(node.Positional[0])
	}
	return c
}

func choices(value *kong.Value) complete.Predictor {
	switch {
	case value.IsBool():
		return complete.PredictNothing
	case value.Enum != "":
		return complete.PredictSet(value.EnumSlice()...)
	}
	return complete.PredictAnything
}
