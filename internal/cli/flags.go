package cli

import (
	"errors"
	"fmt"
	"os"
	"reflect"
	"slices"
	"strings"

	"github.com/alecthomas/kong"

	"github.com/moderation/moderation/audit"
	"github.com/moderation/moderation/audit/classifier"
	"github.com/moderation/moderation/audit/remote"
	"github.com/moderation/moderation/internal/config"
)

// auditFlags are embedded in every command that audits.
type auditFlags struct {
	Words       []string `placeholder:"FILE" help:"Word list (.txt, .csv or .tsv) to use in place of the starter list. Repeatable."`
	Allow       []string `placeholder:"FILE" help:"List of harmless phrases that contain a listed word. Repeatable."`
	Bank        []string `placeholder:"FILE" help:"Blocked pictures: a list of PDQ hashes, a picture, or a folder of them. Repeatable."`
	Contacts    bool     `help:"Report phone numbers, e-mail, links, messenger handles and QR codes, in the scenes whose rules do not say."`
	AllowDomain []string `placeholder:"NAME" help:"Domain whose links are not contacts, with its subdomains. Repeatable."`
	BlockDomain []string `placeholder:"NAME" help:"Domain whose links and e-mail addresses block, even without --contacts. Repeatable."`
	Config      string   `placeholder:"FILE" help:"TOML file with the policy and values for flags."`
	Encoding    string   `placeholder:"NAME" help:"Encoding of lists and text files without a byte order mark, such as gb18030. Default: UTF-8."`
	Homophones  string   `enum:"off,long,all" default:"long" help:"Match same-sound spellings: off, long for entries of three or more characters, or all for those of two and pinyin too."`
	Model       string   `placeholder:"FILE" help:"Classifier made by auditd train. What it finds means review."`
	WordForms   bool     `help:"Match English entries inflected, in compounds, masked and respelled."`

	policy audit.Policy
	remote *remote.Config
	given  []string // the flags that have more than their default
}

// AfterApply is called by kong once the flags have their values.
func (f *auditFlags) AfterApply(ctx *kong.Context, r *fileResolver) error {
	for _, given := range ctx.Path {
		// With --words "$UNSET", the starter list would pass what the user's own blocks.
		if given.Flag != nil && given.Flag.Name == "words" && len(f.Words) == 0 {
			return errors.New("--words needs the name of a file")
		}
		if given.Flag != nil && given.Flag.Name == "model" && f.Model == "" {
			return errors.New("--model needs the name of a file")
		}
		if given.Flag != nil && given.Flag.Name == "bank" && len(f.Bank) == 0 {
			return errors.New("--bank needs the name of a file or a folder")
		}
	}
	for _, flag := range ctx.Flags() {
		if slices.ContainsFunc(ctx.Path, func(p *kong.Path) bool { return p.Flag == flag }) || len(flag.Envs) > 0 && os.Getenv(flag.Envs[0]) != "" {
			f.given = append(f.given, flag.Name)
		}
	}
	if r.file != nil {
		f.policy, f.remote = r.file.Policy, r.file.Remote
	}
	return nil
}

// moderator builds the moderator that the flags describe.
func (f *auditFlags) moderator(engine audit.Engine) (*audit.Moderator, error) {
	c, err := f.auditConfig(engine)
	if err != nil {
		return nil, err
	}
	return audit.New(c)
}

// auditConfig is all that the flags describe.
func (f *auditFlags) auditConfig(engine audit.Engine) (c audit.Config, err error) {
	if c, err = f.auditors(engine); err != nil {
		return c, err
	}
	c.Policy, c.Homophones, c.WordForms, c.Contacts = f.policy, audit.Homophones(f.Homophones), f.WordForms, f.Contacts
	c.Domains = audit.Domains{Allowed: f.AllowDomain, Blocked: f.BlockDomain}
	if c.Bank, err = readBank(f.Bank, f.Encoding); err != nil {
		return c, err
	}
	if c.Words, err = f.readLists(f.Words); err != nil {
		return c, err
	}
	if len(f.Words) > 0 && len(c.Words) == 0 {
		if err := f.refuseNoWords(); err != nil {
			return c, err
		}
		c.Words = []audit.Entry{} // nil would mean the starter list
	}
	c.Allow, err = f.readLists(f.Allow)
	return c, err
}

// auditors is the part that is no policy: the engine, the classifier and the remote auditor.
func (f *auditFlags) auditors(engine audit.Engine) (c audit.Config, err error) {
	c.OCR = engine
	if f.Model != "" {
		if c.Classifier, err = classifier.ReadFile(f.Model); err != nil {
			return c, err
		}
	}
	if f.remote != nil {
		if err := remote.Attach(&c, *f.remote); err != nil {
			return c, fmt.Errorf("%s: %w", f.Config, err)
		}
	}
	return c, nil
}

func (f *auditFlags) refuseNoWords() error {
	if f.checksMoreThanWords() {
		return nil
	}
	return fmt.Errorf("%s: the list has no entries, so everything would pass", f.Words[0])
}

func (f *auditFlags) checksMoreThanWords() bool {
	for _, rules := range f.policy {
		if rules.Contacts != nil && *rules.Contacts {
			return true
		}
	}
	return f.Contacts || len(f.BlockDomain) > 0 || len(f.Bank) > 0 || f.Model != "" || f.remote != nil
}

func (f *auditFlags) readLists(paths []string) ([]audit.Entry, error) {
	lists := make([][]audit.Entry, len(paths))
	for i, path := range paths {
		var err error
		if lists[i], err = audit.ReadWordFile(path, f.Encoding); err != nil {
			return nil, err
		}
	}
	if len(lists) == 1 {
		return lists[0], nil
	}
	return slices.Concat(lists...), nil
}

// A fileResolver gives flags their values from the configuration file,
// where neither the command line nor the environment does.
type fileResolver struct {
	tried bool
	path  string
	file  *config.File // nil without --config
	err   error        // kept here because kong would blame it on some flag
}

func (*fileResolver) Validate(*kong.Application) error { return nil }

func (r *fileResolver) Resolve(ctx *kong.Context, _ *kong.Path, flag *kong.Flag) (any, error) {
	if !r.tried {
		r.tried = true
		r.err = r.load(ctx)
	}
	if r.file == nil || !configurable(flag) || os.Getenv(flag.Envs[0]) != "" {
		return nil, r.err
	}
	values := r.file.Values(flag.Name)
	if flag.PlaceHolder == "FILE" || flag.PlaceHolder == "DIR" || flag.Tag.Type == "path" {
		values = r.file.Paths(flag.Name)
	}
	if len(values) == 0 {
		return nil, nil
	}
	value, err := valueFor(flag, values)
	if err != nil {
		r.err = fmt.Errorf("%s: %w", r.path, err)
	}
	return value, r.err
}

// valueFor tries the values on flag, since kong would not say where a bad one came from.
func valueFor(flag *kong.Flag, values []string) (string, error) {
	value := values[0]
	switch {
	case flag.IsSlice():
		value = kong.JoinEscaped(values, flag.Tag.Sep)
	case len(values) > 1:
		return "", fmt.Errorf("%s takes one value, not %d", flag.Name, len(values))
	case flag.Enum != "" && !flag.EnumMap()[value]:
		return "", fmt.Errorf("%s is %.40q; it must be one of %s", flag.Name, value, strings.Join(flag.EnumSlice(), ", "))
	}
	return value, flag.Parse(kong.Scan().PushTyped(value, kong.FlagValueToken), reflect.New(flag.Target.Type()).Elem())
}

// load reads the file that --config names. It may hold the flags of any command.
func (r *fileResolver) load(ctx *kong.Context) (err error) {
	for _, flag := range ctx.Flags() {
		if flag.Name == "config" {
			r.path, _ = ctx.FlagValue(flag).(string)
		}
	}
	if r.path == "" {
		return nil
	}
	var names []string
	for _, command := range ctx.Model.Leaves(false) {
		for _, flag := range command.Flags {
			if configurable(flag) {
				names = append(names, flag.Name)
			}
		}
	}
	slices.Sort(names)
	r.file, err = config.Load(r.path, slices.Compact(names))
	return err
}

// configurable reports whether the file may set flag. Its key "scene" holds the policy.
func configurable(flag *kong.Flag) bool {
	return len(flag.Envs) > 0 && flag.Name != "config" && flag.Name != "scene"
}
