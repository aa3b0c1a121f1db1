package console

// Errors are made far from the console, in English, and serve the API and the
// command too. causes.toml has the Chinese of those that people meet here, keyed
// as in gettext by the English format. Any other is shown as it is.

import (
	_ "embed"
	"regexp"
	"strings"
	"sync"

	"github.com/pelletier/go-toml/v2"
)

//go:embed causes.toml
var causesFile []byte

// A cause is a phrase that ends an error or, if it ends in ": ", leads one.
type cause struct {
	format, chinese string
	pattern         *regexp.Regexp
}

var causes = sync.OnceValues(func() (all []cause, err error) {
	var file struct{ Causes [][2]string }
	err = toml.Unmarshal(causesFile, &file)
	verb := regexp.MustCompile(`%[^a-z]*[a-z]`)
	for _, pair := range file.Causes {
		pattern := verb.ReplaceAllString(strings.ReplaceAll(regexp.QuoteMeta(pair[0]), "%d", `(\d+)`), "(.+?)")
		if !strings.HasSuffix(pair[0], ": ") {
			pattern += "$"
		}
		all = append(all, cause{pair[0], pair[1], regexp.MustCompile("(?m)" + pattern)})
	}
	return all, err
})

// errorClass is how errors begin: with their class and their subject, which the page shows anyway.
var errorClass = regexp.MustCompile(`(?m)^(?:(?:invalid input|conflict|forbidden|not found|too large|unsupported media|unavailable|no such case is open|(?:item|bulk takedown|backtest|dead job) \d+): )+`)

func causeInChinese(english string) string {
	text := errorClass.ReplaceAllString(english, "")
	known, _ := causes() // a test reads the file
	for _, c := range known {
		text = c.pattern.ReplaceAllString(text, c.chinese)
	}
	return text
}
