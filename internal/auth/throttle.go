package auth

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/netip"
	"time"

	"github.com/moderation/moderation/pipeline"
)

// Wrong passwords are counted whether the name exists or not. A browser that
// has signed in under a name before has an allowance of its own, so strangers
// who use up theirs do not keep the user out.
const (
	guessWindow   = 10 * time.Minute
	guessesAtOnce = 5  // for one name, from one address or one known browser
	guessesAtName = 20 // for one name, from all unknown browsers
	guessesByHost = 50 // for all names, from the unknown browsers at one address
)

// An allowance is how many wrong passwords a source may try in a window.
type allowance struct {
	source []byte
	name   []byte // the hash of the name that it is for, or of none
	tries  int
}

func strangerAllowances(name, address string) []allowance {
	host, named := digest("host "+network(address)), digest(fold(name))
	return []allowance{
		{digest("pair " + string(host) + string(named)), named, guessesAtOnce},
		{digest("name " + string(named)), named, guessesAtName},
		{host, digest(""), guessesByHost},
	}
}

func cookieAllowances(name, secret string) []allowance {
	return []allowance{{digest("cookie " + secret), digest(fold(name)), guessesAtOnce}}
}

// network drops the port, and the half of an IPv6 address that its holder can choose.
func network(address string) string {
	ip, err := netip.ParseAddr(address)
	if withPort, portErr := netip.ParseAddrPort(address); portErr == nil {
		ip, err = withPort.Addr(), nil
	}
	switch ip = ip.Unmap(); {
	case err != nil:
		return address
	case ip.Is6():
		return netip.PrefixFrom(ip, 64).Masked().String()
	}
	return ip.String()
}

// spend counts a try before the password is checked, so that guesses sent
// together gain nothing. [refund] takes it back.
func (p *People) spend(ctx context.Context, allowances []allowance) error {
	// Whoever has run out is refused without a write.
	if _, err := tallies(ctx, p.db, allowances); err != nil {
		return err
	}
	return p.inTurn(ctx, func(tx querier) error {
		spent, err := tallies(ctx, tx, allowances)
		if err != nil {
			return err
		}
		now := time.Now()
		for i, t := range spent {
			err := exec(ctx, tx, "REPLACE INTO guesses (source, name, tries, expires_at) VALUES (?, ?, ?, ?)",
				allowances[i].source, allowances[i].name, t.tries+1, cmp.Or(t.expires, now.Add(guessWindow).UnixMicro()))
			if err != nil {
				return err
			}
		}
		return exec(ctx, tx, "DELETE FROM guesses WHERE expires_at <= ?", now.UnixMicro())
	})
}

type tally struct {
	tries   int
	expires int64
}

// tallies returns what has been spent of each allowance, or a RetryError if one is used up.
func tallies(ctx context.Context, q querier, allowances []allowance) ([]tally, error) {
	now, spent := time.Now(), make([]tally, len(allowances))
	var wait time.Duration
	for i, a := range allowances {
		t := &spent[i]
		err := q.QueryRowContext(ctx, "SELECT tries, expires_at FROM guesses WHERE source = ? AND expires_at > ?", a.source, now.UnixMicro()).Scan(&t.tries, &t.expires)
		if err != nil && !errors.Is(err, sql.ErrNoRows) {
			return nil, err
		}
		if t.tries >= a.tries {
			wait = max(wait, time.UnixMicro(t.expires).Sub(now))
		}
	}
	if wait > 0 {
		return nil, &pipeline.RetryError{After: wait, Err: fmt.Errorf("%w: too many wrong passwords; try again in %s", pipeline.ErrRateLimited, wait.Round(time.Second))}
	}
	return spent, nil
}

func refund(ctx context.Context, tx querier, allowances []allowance) error {
	for _, a := range allowances {
		if err := exec(ctx, tx, "UPDATE guesses SET tries = tries - 1 WHERE source = ? AND tries > 0", a.source); err != nil {
			return err
		}
	}
	return nil
}

// forgive forgets the wrong passwords tried for a name, which has a new one.
func forgive(ctx context.Context, tx querier, name string) error {
	return exec(ctx, tx, "DELETE FROM guesses WHERE name = ?", digest(fold(name)))
}
