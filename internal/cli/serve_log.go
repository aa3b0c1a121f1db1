package cli

import (
	"fmt"
	"log/slog"
	"os"
)

type logFlags struct {
	LogFormat string `enum:"text,json" default:"text" help:"Write the log as key=value text or as json."`
	LogLevel  string `enum:"debug,info,warn,error" default:"info" help:"One of ${enum}. Debug logs each call and event."`
}

func (f *logFlags) logger() *slog.Logger {
	var level slog.Level
	_ = level.UnmarshalText([]byte(f.LogLevel)) // kong has checked it
	options := &slog.HandlerOptions{Level: level}
	if f.LogFormat == "json" {
		options.ReplaceAttr = func(_ []string, a slog.Attr) slog.Attr {
			if s, ok := a.Value.Any().(fmt.Stringer); ok && a.Value.Kind() != slog.KindTime { // addresses and durations read as in text
				return slog.String(a.Key, s.String())
			}
			return a
		}
		return slog.New(slog.NewJSONHandler(os.Stderr, options))
	}
	return slog.New(slog.NewTextHandler(os.Stderr, options))
}
