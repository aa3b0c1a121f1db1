package console

import (
	"errors"
	"math"
	"net"
	"net/http"
	"time"

	"github.com/moderation/moderation/internal/auth"
	"github.com/moderation/moderation/pipeline"
)

const (
	signInPath  = Path + "sign-in"
	accountPath = Path + "account"
)

// selfLogged marks an action that package auth writes to the log as it commits.
func selfLogged(handler func(*request) error) func(*request) error {
	return func(r *request) error {
		r.action.What = ""
		return handler(r)
	}
}

type signInView struct{ Name, Next string }

func (r *request) signInView() signInView { return signInView{r.field("name"), r.field("next")} }

func (c *console) showSignIn(r *request) error {
	if r.who.Name != "" {
		r.enter()
		return nil
	}
	some, err := c.People.HasUsers(r.Context())
	if err != nil {
		return err
	}
	if !some {
		return r.render("first_user", r.signInView())
	}
	return r.render("sign_in", r.signInView())
}

func (c *console) signIn(r *request) error {
	session, err := c.People.SignIn(r.Context(), r.field("name"), r.PostFormValue("password"), r.address(), r.cookie(browserCookie))
	if err != nil {
		return r.refusePassword(err, "sign_in", "signin.wrong")
	}
	if err := c.People.SignOut(r.Context(), r.cookie(sessionCookie)); err != nil {
		return err
	}
	if err := r.keepSession(session); err != nil {
		return err
	}
	r.enter()
	return nil
}

func (c *console) addFirstUser(r *request) error {
	if r.PostFormValue("password") != r.PostFormValue("again") {
		return r.write(http.StatusUnprocessableEntity, "first_user", r.signInView(), r.t("signin.differ"))
	}
	if err := c.People.AddFirstUser(r.Context(), r.field("token"), r.field("name"), r.PostFormValue("password")); err != nil {
		return r.refusePassword(err, "first_user", "signin.wrong_token")
	}
	return c.signIn(r)
}

func (c *console) signOut(r *request) error {
	if err := c.People.SignOut(r.Context(), r.cookie(sessionCookie)); err != nil {
		return err
	}
	r.setCookie(sessionCookie, "", -time.Second)
	return r.done(signInPath, "signin.signed_out")
}

func (c *console) changePassword(r *request) error {
	if r.PostFormValue("password") != r.PostFormValue("again") {
		return r.write(http.StatusUnprocessableEntity, "account", nil, r.t("signin.differ"))
	}
	session, err := c.People.ChangePassword(r.Context(), r.cookie(sessionCookie), r.PostFormValue("present"), r.PostFormValue("password"), r.address())
	if err != nil {
		return r.refusePassword(err, "account", "signin.wrong_present")
	}
	if err := r.keepSession(session); err != nil {
		return err
	}
	return r.done(accountPath, "signin.changed")
}

// refusePassword is renderForm, with the everyday causes in the reader's language.
func (r *request) refusePassword(cause error, page, wrong string) error {
	if errors.Is(cause, auth.ErrUnknown) {
		return r.write(http.StatusForbidden, page, r.signInView(), r.t(wrong))
	}
	if retry, ok := errors.AsType[*pipeline.RetryError](cause); ok && errors.Is(cause, pipeline.ErrRateLimited) {
		return r.write(http.StatusTooManyRequests, page, r.signInView(), r.t("signin.throttled", int(math.Ceil(retry.After.Minutes()))))
	}
	return r.renderForm(page, r.signInView(), cause)
}

func (r *request) keepSession(session string) (err error) {
	if r.who, err = r.console.People.Session(r.Context(), session); err != nil {
		return err
	}
	browser, err := r.console.People.RememberBrowser(r.Context(), session)
	if err != nil {
		return err
	}
	r.setCookie(sessionCookie, session, auth.SessionLife)
	r.setCookie(browserCookie, browser, auth.BrowserLife)
	return nil
}

// enter leads to the page that was asked for, or else to the first.
func (r *request) enter() {
	if next := r.field("next"); next != "" && next != Path {
		r.redirect(next)
	} else {
		r.redirect(r.firstPage())
	}
}

func (r *request) address() string {
	host, _, _ := net.SplitHostPort(r.RemoteAddr)
	return host
}
