package doctor

import (
	"log/slog"
	"net/http/httptest"
	"strings"
	"testing"
)

func TestAnUntrustedCertificateIsRefusedWithAdvice(t *testing.T) {
	server := httptest.NewUnstartedServer(nil)
	server.Config.ErrorLog = slog.NewLogLogger(slog.DiscardHandler, slog.LevelError)
	server.StartTLS()
	defer server.Close()
	for _, r := range []Result{Webhook(t.Context(), server.URL), Redis(t.Context(), "rediss://"+server.Listener.Addr().String())} {
		if r.Level != Fault || !strings.Contains(r.Fix, "SSL_CERT_FILE") {
			t.Errorf("got %+v", r)
		}
	}
}
