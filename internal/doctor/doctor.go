// Package doctor tries what the daemon depends on, and changes none of it.
// No result repeats an address as it was given, since that may hold a secret.
package doctor

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/moderation/moderation/internal/terminal"
)

// A Level says how a check went.
type Level string

// The levels.
const (
	Sound   Level = "ok"
	Warning Level = "warn" // the daemon will run, but not as well as it could
	Fault   Level = "FAULT"
)

// A Result is what a check found.
type Result struct {
	Level       Level
	Detail, Fix string
}

// OK reports what was seen to work.
func OK(format string, args ...any) Result {
	return Result{Level: Sound, Detail: fmt.Sprintf(format, args...)}
}

// Failed reports a fault.
func Failed(err error, fix string) Result {
	if errors.As(err, new(*tls.CertificateVerificationError)) {
		fix = "use a host name that the server's certificate has; for an authority of your own, set SSL_CERT_FILE to its certificate"
	}
	return Result{Fault, err.Error(), fix}
}

// A Check tries one thing.
type Check struct {
	Name string
	Run  func(context.Context) Result
}

// patience is for each check, and is long enough for OCR on a busy machine.
const patience = time.Minute

// Run prints the result of each check in turn, and counts the faults.
func Run(ctx context.Context, out io.Writer, checks []Check) (faults int) {
	for _, check := range checks {
		ctx, cancel := context.WithTimeout(ctx, patience)
		r := check.Run(ctx)
		cancel()
		fmt.Fprintf(out, "%-5s  %-12s  %s\n", r.Level, check.Name, terminal.Printable(r.Detail))
		if r.Fix != "" {
			fmt.Fprintf(out, "%-5s  %-12s  Fix: %s\n", "", "", terminal.Printable(r.Fix))
		}
		if r.Level == Fault {
			faults++
		}
	}
	return faults
}
