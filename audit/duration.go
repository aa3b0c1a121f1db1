package audit

import (
	"fmt"
	"strconv"
	"strings"
	"time"
)

// A Duration is a length of time with its unit, such as "30m", "12h" or "90d".
// It is text so that a bare 90 in a file is an error, and not 90 nanoseconds.
type Duration string

// or returns d, or fallback if d is empty.
func (d Duration) or(fallback time.Duration) (time.Duration, error) {
	if d == "" {
		return fallback, nil
	}
	length, err := time.ParseDuration(string(d))
	if count, ok := strings.CutSuffix(string(d), "d"); ok {
		var days int64
		days, err = strconv.ParseInt(count, 10, 17) // more would overflow
		length = time.Duration(days) * 24 * time.Hour
	}
	if err != nil || length <= 0 {
		return 0, fmt.Errorf(`%q is not a time above zero such as "30m", "12h" or "90d"`, string(d))
	}
	return length, nil
}
