// Package retryafter reads the Retry-After header of RFC 9110.
package retryafter

import (
	"net/http"
	"strconv"
	"time"
)

// Parse returns how long an answer asks its caller to wait, or 0.
func Parse(header http.Header) time.Duration {
	value := header.Get("Retry-After")
	if seconds, err := strconv.ParseUint(value, 10, 32); err == nil {
		return time.Duration(seconds) * time.Second
	}
	if at, err := http.ParseTime(value); err == nil {
		return max(time.Until(at), 0)
	}
	return 0
}
