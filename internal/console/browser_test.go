package console_test

import (
	"context"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/chromedp"

	"github.com/moderation/moderation/internal/testserver"
)

const width, height = 1360, 850

var screenshots = flag.String("screenshots", "", "folder in which to save a picture of each page, in both languages")

// A browser is one person's Chromium. Its test fails on a script's error or a
// breach of the content security policy. Selectors are CSS.
type browser struct {
	*site
	ctx context.Context
}

// stranger opens a browser that is not signed in.
func (s *site) stranger() *browser {
	s.Helper()
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(testserver.Chromium(s.T)),
		chromedp.WSURLReadTimeout(patience), chromedp.Flag("accept-lang", "en"),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost"))
	allocator, release := chromedp.NewExecAllocator(context.WithoutCancel(s.Context()), options...)
	ctx, closeTab := chromedp.NewContext(allocator)
	b := &browser{s, ctx}
	if err := chromedp.Do(ctx, chromedp.EmulateViewport(width, height)); err != nil { // the first action's context is the browser's life
		s.Fatal(err)
	}
	messages, ended := chromedp.Console(ctx), make(chan struct{})
	go func() {
		defer close(ended)
		for message, err := range messages {
			if text := fmt.Sprint(message); err == nil && (strings.Contains(text, "Uncaught") ||
				strings.Contains(text, "Content Security Policy") && strings.Contains(text, "/console/")) {
				s.Errorf("Chromium says: %s", text)
			}
		}
	}()
	s.Cleanup(func() {
		closeTab()
		release()
		<-ended
	})
	return b
}

// signIn adds a user, and opens their browser.
func (s *site) signIn(name, role string) *browser {
	s.Helper()
	b := s.stranger()
	b.setCookie("auditd_session", s.session(name, role))
	return b
}

func (b *browser) setCookie(name, value string) {
	b.Helper()
	if _, err := chromedp.Call(b.ctx, network.SetCookie, network.SetCookieParams{Name: name, Value: value, URL: b.url, Path: "/console/"}); err != nil {
		b.Fatal(err)
	}
}

func run[T any](b *browser, what string, action chromedp.Action[T]) T {
	b.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, patience)
	defer cancel()
	result, err := chromedp.Run(ctx, action)
	if err != nil {
		b.Fatalf("%s: %v", what, err)
	}
	return result
}

func evaluate[T any](b *browser, script string) T {
	b.Helper()
	return run(b, script, chromedp.Evaluate[T](script))
}

func (b *browser) open(path string) {
	b.Helper()
	run(b, "open "+path, chromedp.Navigate(b.url+path))
}

// click first waits for work in progress, whose part of the page is replaced each second.
func (b *browser) click(selector string) {
	b.Helper()
	b.until(`!document.querySelector("[data-live]")`)
	run(b, "click "+selector, chromedp.Click(chromedp.CSS(selector)))
}

// follow clicks a link or a button, and waits for the page that comes of it.
func (b *browser) follow(selector string) {
	b.Helper()
	evaluate[bool](b, "window.confirm = () => true, window.left = true")
	b.click(selector)
	b.until(`!window.left && document.readyState === "complete"`)
}

func (b *browser) fill(selector, value string) {
	b.Helper()
	evaluate[string](b, fmt.Sprintf("document.querySelector(%q).value = %q", selector, value))
}

func (b *browser) attach(selector, path string) {
	b.Helper()
	run(b, "attach to "+selector, chromedp.SetUploadFiles(chromedp.CSS(selector), []string{path}))
}

func (b *browser) press(keys string) {
	b.Helper()
	run(b, "press "+keys, chromedp.KeyEvent(keys))
}

// until waits for a condition in JavaScript, even across pages.
func (b *browser) until(condition string) {
	b.Helper()
	defer func() {
		if b.Failed() {
			text, _ := chromedp.Run(b.ctx, chromedp.Evaluate[string]("location + '\\n' + document.body.innerText"))
			b.Logf("the page: %s", text)
		}
	}()
	b.await(condition, func() bool {
		holds, _ := chromedp.Run(b.ctx, chromedp.Evaluate[bool]("!!("+condition+")")) // it fails while a page is changing
		return holds
	})
}

// sees waits until the page shows each text.
func (b *browser) sees(texts ...string) {
	b.Helper()
	for _, text := range texts {
		b.until(fmt.Sprintf("document.body.innerText.includes(%q)", text))
	}
}

// inspect loads the present address in both languages, checks that hostile text
// stayed text, and takes the screenshots.
func (b *browser) inspect(name string) {
	b.Helper()
	address := evaluate[string](b, "location.pathname + location.search")
	for _, language := range []string{"zh", "en"} {
		b.setCookie("auditd_language", language)
		b.open(address)
		b.examine(name + "-" + language)
	}
}

// examine is inspect for the page as it stands, such as the answer to a form.
func (b *browser) examine(name string) {
	b.Helper()
	if evaluate[bool](b, `!!(window.hacked || document.querySelector("[onerror], body script"))`) {
		b.Errorf("%s: hostile text became markup", name)
	}
	if evaluate[bool](b, "document.documentElement.scrollWidth > innerWidth") {
		b.Errorf("%s: the page is wider than the window", name)
	}
	if text := evaluate[string](b, "document.body.innerText"); strings.Contains(text, "%!") {
		b.Errorf("%s: a message does not fit its arguments:\n%s", name, text)
	}
	if *screenshots != "" {
		// A window as high as the page, or the fixed bar would lie across its middle.
		run(b, "enlarge", chromedp.EmulateViewport(width, evaluate[int64](b, "document.documentElement.scrollHeight")))
		picture := run(b, "screenshot", chromedp.CaptureScreenshot())
		run(b, "shrink", chromedp.EmulateViewport(width, height))
		if err := os.WriteFile(filepath.Join(*screenshots, name+".png"), picture, 0o600); err != nil {
			b.Fatal(err)
		}
	}
}
