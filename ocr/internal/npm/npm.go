// Package npm downloads a package's archive from where npm would, without needing npm.
package npm

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path"
	"strings"
	"time"
)

const (
	publicRegistry = "https://registry.npmjs.org/"
	patience       = 2 * time.Minute // with a silent server; a mirror may first have to fetch the archive itself
)

var errStalled = errors.New("the registry has stopped sending")

// A Package is one version of an npm package.
type Package struct{ Name, Version string }

func (p Package) String() string { return p.Name + "@" + p.Version }

// FileName is what "npm pack" calls the archive.
func (p Package) FileName() string {
	return strings.NewReplacer("@", "", "/", "-").Replace(p.Name) + "-" + p.Version + ".tgz"
}

// RegistryFileName is what a registry, and so a browser, calls the archive.
func (p Package) RegistryFileName() string { return path.Base(p.Name) + "-" + p.Version + ".tgz" }

// Download returns the archive, unchecked, and its address without any password.
func Download(ctx context.Context, p Package) (archive io.ReadCloser, from string, err error) {
	settings, err := loadSettings()
	if err != nil {
		return nil, "", err
	}
	address, err := settings.address(p)
	if err != nil {
		return nil, "", err
	}
	transport, err := settings.transport()
	if err != nil {
		return nil, "", err
	}
	request, err := http.NewRequest(http.MethodGet, address.String(), nil)
	if err != nil {
		return nil, "", err
	}
	if authorization := settings.authorization(address); authorization != "" {
		request.Header.Set("Authorization", authorization)
	}
	ctx, cancel := context.WithCancelCause(ctx)
	body := &watchedBody{cancel: cancel, watch: time.AfterFunc(patience, func() { cancel(errStalled) })}
	response, err := (&http.Client{Transport: transport}).Do(request.WithContext(ctx)) //nolint:bodyclose // the caller closes it
	if err != nil {
		body.stop()
		return nil, "", err
	}
	body.ReadCloser = response.Body
	if response.StatusCode != http.StatusOK {
		return nil, "", errors.Join(fmt.Errorf("%s: %s", address.Redacted(), response.Status), body.Close())
	}
	return body, address.Redacted(), nil
}

// A watchedBody gives up on a silent server, however long a slow one may take.
type watchedBody struct {
	io.ReadCloser
	watch  *time.Timer
	cancel context.CancelCauseFunc
}

func (b *watchedBody) Read(p []byte) (int, error) {
	b.watch.Reset(patience)
	return b.ReadCloser.Read(p)
}

func (b *watchedBody) Close() error {
	defer b.stop()
	return b.ReadCloser.Close()
}

func (b *watchedBody) stop() {
	b.watch.Stop()
	b.cancel(nil)
}

func (s settings) address(p Package) (*url.URL, error) {
	registry, err := url.Parse(cmp.Or(s[path.Dir(p.Name)+":registry"], s["registry"], publicRegistry))
	if err != nil || registry.Scheme != "http" && registry.Scheme != "https" {
		return nil, errors.New("npm's registry setting is not an http or https address")
	}
	registry.Path = cmp.Or(registry.Path, "/")
	return registry.JoinPath(p.Name, "-", p.RegistryFileName()), nil
}

// authorization finds the credentials for the longest leading part of the address.
func (s settings) authorization(address *url.URL) string {
	for scope := "//" + address.Host + address.Path; len(scope) > len("//"); {
		for _, key := range []string{scope + "/", scope} {
			if token := s[key+":_authToken"]; token != "" {
				return "Bearer " + token
			}
			if basic := s[key+":_auth"]; basic != "" {
				return "Basic " + basic
			}
		}
		scope = scope[:strings.LastIndexByte(scope, '/')]
	}
	return ""
}

func (s settings) transport() (*http.Transport, error) {
	// Some mirrors label an archive as gzip-encoded, and it must arrive as it was published.
	transport := &http.Transport{Proxy: http.ProxyFromEnvironment, DisableCompression: true, DisableKeepAlives: true}
	if file := s["cafile"]; file != "" {
		certificates, err := os.ReadFile(file)
		if err != nil {
			return nil, fmt.Errorf("npm's cafile setting: %w", err)
		}
		transport.TLSClientConfig = &tls.Config{RootCAs: x509.NewCertPool()}
		transport.TLSClientConfig.RootCAs.AppendCertsFromPEM(certificates)
	}
	return transport, nil
}
