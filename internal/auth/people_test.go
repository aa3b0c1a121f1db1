package auth_test

import (
	"bytes"
	"database/sql"
	"encoding/csv"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	_ "modernc.org/sqlite"

	"github.com/moderation/moderation/internal/auth"
	"github.com/moderation/moderation/internal/testserver"
	"github.com/moderation/moderation/pipeline"
	"github.com/moderation/moderation/pipeline/mysqldb"
)

const password, home = "a long password", "192.0.2.1"

var servers testserver.Shared

func TestMain(m *testing.M) {
	status := m.Run()
	servers.Close()
	os.Exit(status)
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func failure[T any](_ T, err error) error { return err }

// A team is two nodes on one database.
type team struct {
	t *testing.T
	*auth.People
	other *auth.People
	db    *sql.DB
}

func openSQLite(t testing.TB) *sql.DB {
	return must(sql.Open("sqlite", "file:"+filepath.Join(t.TempDir(), "db")+"?_pragma=busy_timeout(30000)&_pragma=journal_mode(WAL)&_txlock=immediate"))
}

func onEachDatabase(t *testing.T, test func(*testing.T, team)) {
	for name, open := range map[string]func(testing.TB) *sql.DB{
		"sqlite": openSQLite,
		"mysql":  func(t testing.TB) *sql.DB { return must(mysqldb.Open(t.Context(), servers.Database(t))) },
	} {
		t.Run(name, func(t *testing.T) {
			db := open(t)
			defer db.Close()
			test(t, team{t, must(auth.Open(t.Context(), db)), must(auth.Open(t.Context(), db)), db})
		})
	}
}

func (p team) is(err, want error) {
	p.t.Helper()
	if !errors.Is(err, want) {
		p.t.Fatalf("got %v, want %v", err, want)
	}
}

// join adds a user, and returns them with a session.
func (p team) join(name, role string) (auth.Principal, string) {
	p.t.Helper()
	p.is(p.AddUser(p.t.Context(), auth.System, name, role, password), nil)
	session := must(p.SignIn(p.t.Context(), name, password, home, ""))
	return must(p.other.Session(p.t.Context(), session)), session
}

func (p team) age(table string, by time.Duration) {
	must(p.db.Exec("UPDATE "+table+" SET expires_at = expires_at - ?", by.Microseconds()))
}

// together runs a call on alternate nodes at once, and counts those that end in want.
func (p team) together(calls int, want error, call func(node *auth.People, i int) error) (matching int) {
	results := make([]error, calls)
	var group sync.WaitGroup
	for i := range results {
		group.Go(func() { results[i] = call([]*auth.People{p.People, p.other}[i%2], i) })
	}
	group.Wait()
	return len(slices.DeleteFunc(results, func(err error) bool { return !errors.Is(err, want) }))
}

func TestSessionsEnd(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, p team) {
		ctx := t.Context()
		who, session := p.join("Desk 一", "Reviewer")
		if who.Name != "Desk 一" || !who.Can(auth.Review) || who.Can(auth.EditPolicy) {
			t.Fatalf("got %+v", who)
		}
		p.is(failure(p.Token(ctx, session)), auth.ErrUnknown)
		p.is(failure(p.Session(ctx, must(p.RememberBrowser(ctx, session)))), auth.ErrUnknown)
		p.is(p.SignOut(ctx, session), nil)
		p.is(failure(p.other.Session(ctx, session)), auth.ErrUnknown)

		session = must(p.SignIn(ctx, " ＤＥＳＫ　一", "ａ long password", home, ""))
		p.age("cookies", auth.SessionLife-time.Minute)
		p.is(failure(p.Session(ctx, session)), nil)
		p.age("cookies", time.Minute)
		p.is(failure(p.Session(ctx, session)), auth.ErrUnknown)

		session, elsewhere := must(p.SignIn(ctx, who.Name, password, home, "")), must(p.SignIn(ctx, who.Name, password, home, ""))
		p.is(failure(p.ChangePassword(ctx, session, "wrong", "the next password", home)), auth.ErrUnknown)
		p.is(failure(p.ChangePassword(ctx, session, password, "short", home)), pipeline.ErrInvalid)
		session = must(p.ChangePassword(ctx, session, password, "the next password", home))
		p.is(failure(p.Session(ctx, session)), nil)
		p.is(failure(p.other.Session(ctx, elsewhere)), auth.ErrUnknown)
		p.is(failure(p.SignIn(ctx, who.Name, password, home, "")), auth.ErrUnknown)

		must(p.ChangeUser(ctx, auth.System, who.Name, auth.UserChange{Password: password}))
		p.is(failure(p.Session(ctx, session)), auth.ErrUnknown)

		session = must(p.SignIn(ctx, who.Name, password, home, ""))
		must(p.ChangeUser(ctx, auth.System, who.Name, auth.UserChange{Disabled: new(true)}))
		p.is(failure(p.SignIn(ctx, who.Name, password, home, "")), auth.ErrUnknown)
		must(p.ChangeUser(ctx, auth.System, who.Name, auth.UserChange{Disabled: new(false)}))
		p.is(failure(p.Session(ctx, session)), auth.ErrUnknown)
		p.is(failure(p.SignIn(ctx, who.Name, password, home, "")), nil)
	})
}

func TestGuessesAreThrottledAlikeForAnyName(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, p team) {
		ctx := t.Context()
		p.join("desk", "reviewer")
		for _, name := range []string{"desk", "nobody"} {
			checked := p.together(12, pipeline.ErrRateLimited, func(node *auth.People, i int) error {
				return failure(node.SignIn(ctx, name, "a wrong guess", fmt.Sprintf("[2001:db8::%d]:%d", i+1, i+1), ""))
			})
			if checked != 7 {
				t.Errorf("%s: %d of 12 guesses from one network were throttled, want 7", name, checked)
			}
		}
		p.is(failure(p.SignIn(ctx, "DESK", password, "2001:db8::ff", "")), pipeline.ErrRateLimited)
		for range 6 { // right passwords do not count
			p.is(failure(p.SignIn(ctx, "desk", password, home, "")), nil)
		}
		p.age("guesses", 10*time.Minute)
		p.is(failure(p.SignIn(ctx, "desk", password, "2001:db8::ff", "")), nil)
	})
}

func TestStrangersCannotKeepAUserOut(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, p team) {
		ctx := t.Context()
		_, session := p.join("desk", "reviewer")
		_, another := p.join("another", "reviewer")
		browser := must(p.RememberBrowser(ctx, session))
		for i := range 20 {
			p.is(failure(p.SignIn(ctx, "desk", "a wrong guess", fmt.Sprint("198.51.100.", i), "")), auth.ErrUnknown)
		}
		p.is(failure(p.SignIn(ctx, "desk", password, home, "")), pipeline.ErrRateLimited)
		p.is(failure(p.SignIn(ctx, "desk", password, home, must(p.RememberBrowser(ctx, another)))), pipeline.ErrRateLimited)
		p.is(failure(p.other.SignIn(ctx, "desk", password, home, browser)), nil)

		for range 5 {
			p.is(failure(p.SignIn(ctx, "desk", "a wrong guess", home, browser)), auth.ErrUnknown)
		}
		p.is(failure(p.SignIn(ctx, "desk", password, home, browser)), pipeline.ErrRateLimited)

		must(p.ChangeUser(ctx, auth.System, "desk", auth.UserChange{Password: "the next password"}))
		p.is(failure(p.SignIn(ctx, "desk", "the next password", home, "")), nil)
	})
}

func TestOneAddressCannotTryEveryName(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, p team) {
		for i := range 50 {
			p.is(failure(p.SignIn(t.Context(), fmt.Sprint("name", i), password, home, "")), auth.ErrUnknown)
		}
		p.is(failure(p.SignIn(t.Context(), "one more", password, home, "")), pipeline.ErrRateLimited)
	})
}

func TestANameMeansOneActor(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, p team) {
		ctx := t.Context()
		p.join("desk", "reviewer")
		must(p.AddToken(ctx, auth.System, "site", "producer"))
		p.is(p.RevokeToken(ctx, auth.System, "site"), nil)
		for want, names := range map[error][]string{
			pipeline.ErrConflict: {"desk", "Desk ", "ｄｅｓｋ", "site", "admin", "System", "queue"},
			pipeline.ErrInvalid:  {"", " ", "..", "de\u200bsk", "desk\ufe0f", "desk\u3164", "\u202eksed", "a\x00", "a\xff", strings.Repeat("长", 101)},
		} {
			for _, name := range names {
				if _, err := p.AddToken(ctx, auth.System, name, "producer"); !errors.Is(err, want) {
					t.Errorf("%+q: got %v, want %v", name, err, want)
				}
			}
		}
		p.is(p.AddUser(ctx, auth.System, "SITE", "reviewer", password), pipeline.ErrConflict)
		p.is(p.AddUser(ctx, auth.System, "new", "no such role", password), pipeline.ErrInvalid)
		p.is(failure(p.SignIn(ctx, "site", "", home, "")), auth.ErrUnknown)
	})
}

func TestNobodyGrantsMoreThanTheyHave(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, p team) {
		ctx := t.Context()
		must(p.AddRole(ctx, auth.System, "staffing", []auth.Permission{auth.ManagePeople, auth.Review}))
		must(p.AddToken(ctx, auth.System, "site", "producer"))
		by, _ := p.join("staffer", "staffing")
		lead, _ := p.join("chief", "lead")

		must(p.SetRole(ctx, by, "trainee", []auth.Permission{auth.Review}))
		p.is(p.AddUser(ctx, by, "novice", "trainee", password), nil)
		for what, err := range map[string]error{
			"add a higher user":       p.AddUser(ctx, by, "x", "lead", password),
			"add a higher token":      failure(p.AddToken(ctx, by, "x", auth.Administrator)),
			"promote":                 failure(p.ChangeUser(ctx, by, "novice", auth.UserChange{Role: "lead"})),
			"promote oneself":         failure(p.ChangeUser(ctx, by, "staffer", auth.UserChange{Role: auth.Administrator})),
			"take a higher account":   failure(p.ChangeUser(ctx, by, "chief", auth.UserChange{Password: "the next password"})),
			"demote a higher user":    failure(p.ChangeUser(ctx, by, "chief", auth.UserChange{Role: "trainee"})),
			"skip the old password":   failure(p.ChangeUser(ctx, by, "Staffer", auth.UserChange{Password: "the next password"})),
			"revoke a higher token":   p.RevokeToken(ctx, by, "site"),
			"widen one's role":        failure(p.SetRole(ctx, by, "staffing", auth.Permissions)),
			"narrow a higher role":    failure(p.SetRole(ctx, by, "lead", nil)),
			"delete a higher role":    p.DeleteRole(ctx, by, "reviewer"),
			"manage without leave":    p.AddUser(ctx, lead, "x", "trainee", password),
			"manage while a stranger": p.DeleteRole(ctx, auth.Principal{}, "trainee"),
		} {
			if !errors.Is(err, pipeline.ErrForbidden) {
				t.Errorf("%s: got %v", what, err)
			}
		}
	})
}

func TestRolesReachTheirHolders(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, p team) {
		ctx := t.Context()
		_, session := p.join("desk", "reviewer")
		token := must(p.AddToken(ctx, auth.System, "robot", "reviewer")).Secret
		must(p.Token(ctx, token))
		must(p.SetRole(ctx, auth.System, "Reviewer", []auth.Permission{auth.Overview, auth.Overview}))
		for _, who := range []auth.Principal{must(p.other.Session(ctx, session)), must(p.Token(ctx, token))} {
			if !slices.Equal(who.Permissions, []auth.Permission{auth.Overview}) {
				t.Errorf("got %+v", who)
			}
		}
		p.is(failure(p.SetRole(ctx, auth.System, "x", []auth.Permission{auth.Anyone})), pipeline.ErrInvalid)
		p.is(failure(p.AddRole(ctx, auth.System, "LEAD", nil)), pipeline.ErrConflict)
		p.is(failure(p.SetRole(ctx, auth.System, auth.Administrator, nil)), pipeline.ErrConflict)
		p.is(p.DeleteRole(ctx, auth.System, auth.Administrator), pipeline.ErrConflict)

		must(p.ChangeUser(ctx, auth.System, "desk", auth.UserChange{Role: "lead"}))
		p.is(p.DeleteRole(ctx, auth.System, "reviewer"), pipeline.ErrConflict)
		must(p.other.Token(ctx, token))
		p.is(p.RevokeToken(ctx, auth.System, "robot"), nil)
		p.is(failure(p.Token(ctx, token)), auth.ErrUnknown)
		time.Sleep(time.Second)
		p.is(failure(p.other.Token(ctx, token)), auth.ErrUnknown)
		p.is(p.DeleteRole(ctx, auth.System, "reviewer"), nil)
		p.is(p.DeleteRole(ctx, auth.System, "reviewer"), pipeline.ErrNotFound)
	})
}

func TestThereIsAlwaysAnAdministrator(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, p team) {
		ctx := t.Context()
		secrets := make([]string, 4)
		p.together(4, nil, func(node *auth.People, i int) error {
			secrets[i] = must(node.EnsureAdmin(ctx))
			return nil
		})
		token := strings.Join(secrets, "") // valid only if just one node made it
		p.is(p.RevokeToken(ctx, auth.System, "admin"), pipeline.ErrConflict)

		p.is(p.AddFirstUser(ctx, "a guess", "first", password), auth.ErrUnknown)
		p.is(p.AddFirstUser(ctx, must(p.AddToken(ctx, auth.System, "site", "lead")).Secret, "first", password), auth.ErrUnknown)
		made := p.together(2, nil, func(node *auth.People, i int) error {
			return node.AddFirstUser(ctx, token, fmt.Sprint("first", i), password)
		})
		if made != 1 {
			t.Fatalf("%d first users were made", made)
		}
		p.join("second", auth.Administrator)
		users := must(p.Accounts(ctx, auth.User))
		removed := p.together(2, nil, func(node *auth.People, i int) error {
			return failure(node.ChangeUser(ctx, auth.System, users[i].Name, []auth.UserChange{{Role: "lead"}, {Disabled: new(true)}}[i]))
		})
		if removed != 1 {
			t.Fatalf("%d of two administrators were removed at once", removed)
		}

		// A restart does not bring a revoked token back; a new secret does.
		p.is(p.RevokeToken(ctx, auth.System, "admin"), nil)
		p.is(p.SetAdmin(ctx, token), nil)
		if again := must(p.EnsureAdmin(ctx)); again != "" {
			t.Error("another token was made")
		}
		p.is(failure(p.Token(ctx, token)), auth.ErrUnknown)
		p.is(p.SetAdmin(ctx, "another"), nil)
		if who := must(p.Token(ctx, "another")); !slices.Equal(who.Permissions, auth.Permissions) {
			t.Errorf("got %+v", who)
		}
	})
}

func TestNoSecretIsStored(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, p team) {
		ctx := t.Context()
		_, session := p.join("desk", "reviewer")
		p.is(failure(p.SignIn(ctx, password, "desk", home, "")), auth.ErrUnknown) // the fields swapped
		secrets := []string{password, session, must(p.RememberBrowser(ctx, session)), must(p.AddToken(ctx, auth.System, "site", "producer")).Secret}
		stored := p.dump("accounts") + p.dump("tokens") + p.dump("cookies") + p.dump("guesses") + p.dump("actions")
		if !strings.Contains(stored, "$argon2id$") || slices.ContainsFunc(secrets, func(s string) bool { return strings.Contains(stored, s) }) {
			t.Errorf("stored: %q", stored)
		}
	})
}

func (p team) dump(table string) string {
	rows := must(p.db.Query("SELECT * FROM " + table))
	defer rows.Close()
	var all strings.Builder
	for rows.Next() {
		var cells []any
		for range must(rows.Columns()) {
			cells = append(cells, new(string))
		}
		p.is(rows.Scan(cells...), nil)
		for _, cell := range cells {
			all.WriteString(*cell.(*string))
		}
	}
	p.is(rows.Err(), nil)
	return all.String()
}

func TestLog(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, p team) {
		ctx := t.Context()
		p.join("=Desk", "reviewer")
		p.is(failure(p.SignIn(ctx, "=desk", "a wrong guess", home, "")), auth.ErrUnknown)
		must(p.ChangeUser(ctx, auth.System, "=desk", auth.UserChange{Role: "lead"}))
		p.is(p.Record(ctx, auth.Action{Actor: "=Desk", What: "reject-item", Target: strings.Repeat("长", 999), Detail: "\t+1,\"a\"\nb"}), nil)

		var got []string
		for q := (auth.LogQuery{Limit: 2}); ; {
			page := must(p.other.Log(ctx, q))
			for _, a := range page.Actions {
				got = append(got, fmt.Sprintf("%s|%s|%.5s|%s", a.Actor, a.What, a.Target, a.Detail))
			}
			if q.Before = page.Next; page.Next == 0 {
				break
			}
		}
		want := []string{
			"=Desk|reject-item|长长长长长|\t+1,\"a\"\nb", "system|change-user|=Desk|reviewer → lead",
			"|refused-password|=Desk|" + home, "=Desk|sign-in||" + home, "system|add-user|=Desk|reviewer",
		}
		if !slices.Equal(got, want) {
			t.Errorf("got %q", got)
		}

		if deeds := strings.Join(must(p.Deeds(ctx)), " "); deeds != "add-user change-user refused-password reject-item sign-in" {
			t.Errorf("got the deeds %s", deeds)
		}

		// More than a page.
		must(p.db.Exec("INSERT INTO actions (at, actor, what, target, detail) SELECT 1, '=Desk', 'reject-item', '', '' FROM actions a, actions b, actions c, actions d, actions e"))
		var file bytes.Buffer
		p.is(p.ExportLog(ctx, &file, auth.LogQuery{Actor: "=desk", What: "reject-item"}), nil)
		rows := must(csv.NewReader(&file).ReadAll())
		if last := rows[len(rows)-1]; len(rows) != 1+3125+1 || last[2] != "'=Desk" || last[5] != "'+1,\"a\"\nb" {
			t.Errorf("got %d rows, ending in %q", len(rows), last)
		}
	})
}

func BenchmarkToken(b *testing.B) {
	db := openSQLite(b)
	defer db.Close()
	people := must(auth.Open(b.Context(), db))
	token := must(people.EnsureAdmin(b.Context()))
	b.ReportAllocs()
	for b.Loop() {
		must(people.Token(b.Context(), token))
	}
}
