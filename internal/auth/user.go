package auth

import (
	"context"
	"fmt"
	"strings"

	"github.com/moderation/moderation/pipeline"
)

// AddUser makes a user with a role that holds nothing which by lacks.
func (p *People) AddUser(ctx context.Context, by Principal, name, role, password string) error {
	return p.addUser(ctx, by, Account{Name: name, Role: role}, password, false)
}

// AddFirstUser makes an administrator for the holder of an administrator's
// token, as long as there is no user. Any other token gives [ErrUnknown].
func (p *People) AddFirstUser(ctx context.Context, token, name, password string) error {
	by, err := p.Token(ctx, token)
	if err != nil {
		return err
	}
	if by.Role != Administrator {
		return ErrUnknown
	}
	return p.addUser(ctx, by, Account{Name: name, Role: Administrator}, password, true)
}

func (p *People) addUser(ctx context.Context, by Principal, user Account, password string, first bool) (err error) {
	user.kind = User
	if user.password, err = p.hashNew(ctx, user.Name, password); err != nil {
		return err
	}
	return p.manage(ctx, by, func(tx querier) (Action, error) {
		switch some, err := hasUsers(ctx, tx); {
		case err != nil:
			return Action{}, err
		case some && first:
			return Action{}, fmt.Errorf("%w: the first user has been made; sign in", pipeline.ErrConflict)
		}
		user, err := addAccount(ctx, tx, by, user)
		return Action{What: "add-user", Target: user.Name, Detail: user.Role}, err
	})
}

// HasUsers reports whether the first user has been made.
func (p *People) HasUsers(ctx context.Context) (bool, error) { return hasUsers(ctx, p.db) }

func hasUsers(ctx context.Context, q querier) (some bool, err error) {
	err = q.QueryRowContext(ctx, "SELECT EXISTS (SELECT 1 FROM accounts WHERE kind = ?)", User).Scan(&some)
	return some, err
}

// User returns one by name.
func (p *People) User(ctx context.Context, name string) (Account, error) {
	return findAccount(ctx, p.db, User, name)
}

// A UserChange leaves alone what it does not name.
type UserChange struct {
	Role     string `json:"role,omitempty"`
	Password string `json:"password,omitempty" doc:"Ends the user's sessions."`
	Disabled *bool  `json:"disabled,omitempty" doc:"Disabling ends the user's sessions."`
}

// ChangeUser changes a user who, before and after, can do nothing that by cannot.
func (p *People) ChangeUser(ctx context.Context, by Principal, name string, change UserChange) (user Account, err error) {
	if change == (UserChange{}) {
		return user, fmt.Errorf("%w: name a role, a password or whether the user is disabled", pipeline.ErrInvalid)
	}
	var hashed string
	if change.Password != "" {
		if fold(name) == fold(by.Name) { // or an unattended browser could take the account
			return user, fmt.Errorf("%w: changing your own password takes the present one", pipeline.ErrForbidden)
		}
		if hashed, err = p.hashNew(ctx, name, change.Password); err != nil {
			return user, err
		}
	}
	err = p.manage(ctx, by, func(tx querier) (Action, error) {
		was, err := manageable(ctx, tx, by, User, name)
		if err != nil {
			return Action{}, err
		}
		user = was
		var changes []string
		if change.Role != "" {
			if user.Role, err = grantable(ctx, tx, by, change.Role); err != nil {
				return Action{}, err
			}
			changes = append(changes, was.Role+" → "+user.Role)
		}
		if change.Disabled != nil {
			user.Disabled = *change.Disabled
			changes = append(changes, fmt.Sprint("disabled: ", user.Disabled))
		}
		if hashed != "" {
			user.password = hashed
			changes = append(changes, "new password")
			if err := forgive(ctx, tx, was.Name); err != nil {
				return Action{}, err
			}
		}
		return Action{What: "change-user", Target: user.Name, Detail: strings.Join(changes, "; ")}, updateAccount(ctx, tx, was, user)
	})
	return user, err
}
