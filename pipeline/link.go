package pipeline

import (
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"strings"
	"time"
)

const maxLinkLife = 24 * time.Hour

// A Link lets whoever has it read one upload for a while.
type Link struct {
	URL       string    `json:"url"`
	ExpiresAt time.Time `json:"expires_at"`
}

// SignMedia returns a link to an upload, approved or not, that any node on the
// same database honours for the given time, at most 24 hours.
func (p *Pipeline) SignMedia(ctx context.Context, id ID, life time.Duration) (Link, error) {
	if life <= 0 || life > maxLinkLife {
		return Link{}, invalid("a link lasts more than 0s and at most 24h, not %s", life)
	}
	if _, err := p.loadMedia(ctx, id); err != nil {
		return Link{}, err
	}
	expires := p.now().Add(life).UTC().Truncate(time.Millisecond)
	name, err := p.linkName(ctx, id, expires.UnixMilli())
	return Link{p.config.LinksURL + name, expires}, err
}

// OpenLink opens the file behind a link, by the name that follows
// [Config.LinksURL]. A forged or expired one is [ErrForbidden].
func (p *Pipeline) OpenLink(ctx context.Context, name string) (File, error) {
	var id, expires int64
	_, _ = fmt.Fscanf(strings.NewReader(name), "%d.%d.", &id, &expires) // what is malformed fails the comparison
	genuine, err := p.linkName(ctx, ID(id), expires)
	switch {
	case err != nil:
		return File{}, err
	case !hmac.Equal([]byte(name), []byte(genuine)):
		return File{}, fmt.Errorf("%w: the link is not valid", ErrForbidden)
	case p.now().UnixMilli() >= expires:
		return File{}, fmt.Errorf("%w: the link has expired", ErrForbidden)
	}
	return p.OpenMedia(ctx, ID(id))
}

func (p *Pipeline) linkName(ctx context.Context, id ID, expires int64) (string, error) {
	key, err := p.linkSecret(ctx)
	if err != nil {
		return "", err
	}
	claim, mac := fmt.Sprintf("%d.%d.", id, expires), hmac.New(sha256.New, []byte(key))
	mac.Write([]byte(claim))
	return claim + base64.RawURLEncoding.EncodeToString(mac.Sum(nil)), nil
}

type secret string

func (s *secret) columns() []any { return []any{(*string)(s)} }

// linkSecret is made by the first node that needs it.
func (p *Pipeline) linkSecret(ctx context.Context) (secret, error) {
	if known := p.linkKey.Load(); known != nil {
		return *known, nil
	}
	var key secret
	err := p.writer.write(ctx, func(tx *transaction) (err error) {
		if key, err = queryOne[secret](tx.ctx, tx.sql, "SELECT secret FROM link_key"); !errors.Is(err, ErrNotFound) {
			return err
		}
		key = secret(rand.Text())
		return tx.exec("INSERT INTO link_key (id, secret) VALUES (1, ?)", key)
	})
	if err == nil {
		p.linkKey.Store(&key)
	}
	return key, err
}
