package auth

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"encoding/base64"
	"fmt"
	"strings"
	"time"
	"unicode/utf8"

	"golang.org/x/crypto/argon2"
	"golang.org/x/text/unicode/norm"

	"github.com/moderation/moderation/pipeline"
)

const (
	minPassword, maxPassword = 10, 256 // characters

	// A hash takes 19 MiB and a core for a moment. A flood of them must take
	// neither from the audits.
	hashers  = 1
	hashWait = 5 * time.Second

	// The PHC string format: memory in KiB, passes, lanes, and salt. The key follows.
	recipeFormat = "$argon2id$v=19$m=%d,t=%d,p=%d$%s"
)

// newRecipe returns today's costs with a fresh salt.
func newRecipe() string {
	return fmt.Sprintf(recipeFormat, 19<<10, 2, 1, base64.RawStdEncoding.EncodeToString([]byte(rand.Text())))
}

// hash returns the recipe followed by the key that it gives for the password.
func (p *People) hash(ctx context.Context, recipe, password string) (string, error) {
	var memory, passes uint32
	var lanes uint8
	var encoded string
	if _, err := fmt.Sscanf(recipe, recipeFormat, &memory, &passes, &lanes, &encoded); err != nil {
		return "", fmt.Errorf("reading a password's hash: %w", err)
	}
	salt, err := base64.RawStdEncoding.DecodeString(encoded)
	if err != nil {
		return "", fmt.Errorf("reading a password's salt: %w", err)
	}
	select {
	case p.hashing <- struct{}{}:
		defer func() { <-p.hashing }()
	case <-time.After(hashWait):
		return "", &pipeline.RetryError{After: hashWait, Err: fmt.Errorf("%w: too many are signing in at once", pipeline.ErrBusy)}
	case <-ctx.Done():
		return "", ctx.Err()
	}
	// An input method may give the same keys at full width.
	key := argon2.IDKey([]byte(norm.NFKC.String(password)), salt, passes, memory, lanes, 32)
	return recipe + "$" + base64.RawStdEncoding.EncodeToString(key), nil
}

// hashNew checks and hashes the password that a user is to have.
func (p *People) hashNew(ctx context.Context, name, password string) (string, error) {
	if n := utf8.RuneCountInString(password); n < minPassword || n > maxPassword {
		return "", fmt.Errorf("%w: a password has %d to %d characters", pipeline.ErrInvalid, minPassword, maxPassword)
	}
	if fold(password) == fold(name) {
		return "", fmt.Errorf("%w: the password must differ from the name", pipeline.ErrInvalid)
	}
	return p.hash(ctx, newRecipe(), password)
}

// matches takes as long without a stored hash as with one.
func (p *People) matches(ctx context.Context, stored, password string) (bool, error) {
	recipe := newRecipe()
	if end := strings.LastIndexByte(stored, '$'); end >= 0 {
		recipe = stored[:end]
	}
	hashed, err := p.hash(ctx, recipe, password)
	return err == nil && subtle.ConstantTimeCompare([]byte(hashed), []byte(stored)) == 1, err
}
