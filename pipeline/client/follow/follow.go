// Package follow keeps a moderator in your own program on the policy of a
// daemon. Audits stay in your process, and never wait for the daemon: while it
// is away, the last good policy stays in force.
package follow

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"slices"
	"time"

	"github.com/google/renameio/v2/maybe"

	"github.com/moderation/moderation/audit"
	"github.com/moderation/moderation/audit/rulebook"
	"github.com/moderation/moderation/pipeline/client"
)

const (
	pollInterval = 500 * time.Millisecond
	pollTimeout  = time.Minute
	startTimeout = 5 * time.Second // where the file can stand in
)

// A Config describes what to follow. Only Client is required; its token needs
// the permission policy.read.
type Config struct {
	Client *client.Client

	// Base has what the policy lacks: an OCR engine, a classifier, further
	// auditors. Its lists and rules are not used.
	Base audit.Config

	// File, if set, keeps the last good policy, so that the program can start while the daemon is away.
	File string

	Logger *slog.Logger // the default logger if nil
}

type follower struct {
	Config
	moderator *audit.Moderator
	binder    rulebook.Binder
	book      rulebook.Book // in force
	outline   []byte        // of book
	saved     bool
}

// Start returns a moderator that has the daemon's policy, and follows it until
// ctx ends. If the daemon cannot be reached and File has no policy, that is an
// error: there is no falling back on the starter list.
func Start(ctx context.Context, c Config) (*audit.Moderator, error) {
	if c.Client == nil {
		return nil, errors.New("follow: Client is required")
	}
	c.Logger = cmp.Or(c.Logger, slog.Default())
	f := &follower{Config: c, moderator: new(audit.Moderator), binder: rulebook.Binder{Base: c.Base}}
	timeout, unread := startTimeout, f.readFile()
	if unread != nil {
		timeout = pollTimeout
	}
	switch err := f.poll(ctx, timeout); {
	case err == nil:
	case unread == nil && ctx.Err() == nil && !errors.Is(err, client.ErrUnauthorized):
		c.Logger.Warn("cannot get the daemon's policy; starting with the last good one", "version", f.book.Version, "error", err)
	default:
		return nil, fmt.Errorf("follow: %w", errors.Join(err, unread))
	}
	if err := f.save(); err != nil {
		return nil, fmt.Errorf("follow: %w", err)
	}
	go f.run(ctx)
	return f.moderator, nil
}

func (f *follower) run(ctx context.Context) {
	for failing := false; ; {
		select {
		case <-ctx.Done():
			return
		case <-time.After(pollInterval):
		}
		err := errors.Join(f.poll(ctx, pollTimeout), f.save())
		if err != nil && !failing && ctx.Err() == nil {
			f.Logger.Warn("cannot follow the daemon's policy; the last good one stays in force", "version", f.book.Version, "error", err)
		}
		failing = err != nil
	}
}

// poll fetches only the lists that have changed.
func (f *follower) poll(ctx context.Context, timeout time.Duration) error {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	const digestsInURL = 100 // which proxies still take; the smallest lists beyond them come each time
	known := map[string][]rulebook.Entry{}
	var have []string
	for _, l := range slices.SortedFunc(slices.Values(f.book.Lists), func(a, b rulebook.List) int { return b.Size - a.Size }) {
		if known[l.Digest] = l.Entries; len(have) < digestsInURL {
			have = append(have, l.Digest)
		}
	}
	body, err := f.Client.OpenPolicy(ctx, have...)
	if err != nil {
		return err
	}
	defer body.Close()
	data, err := io.ReadAll(body)
	if err != nil {
		return err
	}
	return f.adopt(data, known)
}

func (f *follower) readFile() error {
	if f.File == "" {
		return errors.New("no File keeps an earlier policy")
	}
	data, err := os.ReadFile(f.File)
	if err != nil {
		return err
	}
	if err := f.adopt(data, nil); err != nil {
		return fmt.Errorf("%s: %w", f.File, err)
	}
	f.saved = true
	return nil
}

// adopt puts a book in force, if it is whole and sound.
func (f *follower) adopt(data []byte, known map[string][]rulebook.Entry) error {
	var book rulebook.Book
	if err := json.Unmarshal(data, &book); err != nil {
		return err
	}
	if book.Version < 1 || book.Lists == nil {
		return errors.New("this is no version of a policy")
	}
	outline, err := json.Marshal(book.Outline(func(rulebook.List) bool { return true }))
	if err != nil || bytes.Equal(outline, f.outline) {
		return err
	}
	for i := range book.Lists {
		l := &book.Lists[i]
		if l.Entries == nil {
			l.Entries = known[l.Digest]
		}
		if len(l.Entries) != l.Size || !slices.Contains(rulebook.Kinds, l.Kind) {
			return fmt.Errorf("the list %q is incomplete, or of a kind that this program does not know", l.Name)
		}
	}
	config, err := f.binder.Config(book)
	if err == nil {
		err = f.moderator.Replace(config)
	}
	if err == nil {
		f.book, f.outline, f.saved = book, outline, false
	}
	return err
}

func (f *follower) save() error {
	if f.File == "" || f.saved {
		return nil
	}
	data, err := json.Marshal(f.book)
	if err == nil {
		err = maybe.WriteFile(f.File, data, 0o600)
	}
	f.saved = err == nil
	return err
}
