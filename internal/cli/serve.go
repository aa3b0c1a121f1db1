package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"html/template"
	"log/slog"
	"net"
	"net/http"
	"net/url"
	"os"
	"runtime"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/moderation/moderation/internal/api"
	"github.com/moderation/moderation/internal/console"
	"github.com/moderation/moderation/internal/textfile"
	"github.com/moderation/moderation/pipeline"
	"github.com/moderation/moderation/pipeline/backtest"
	"github.com/moderation/moderation/pipeline/policy"
)

const (
	drainTimeout     = 10 * time.Second // for the calls under way at shutdown
	maxStall         = 30 * time.Second // of a client that reads an answer
	maxTemplateBytes = 4 << 20

	// The daemon keeps so little that the collector would run many times a
	// second. Ballast spaces the runs and, never touched, takes no memory itself.
	// A higher GOGC would also multiply the room that large word lists take.
	ballastBytes = 32 << 20
)

type serveCmd struct {
	Data       string        `placeholder:"DIR" default:"auditd-data" help:"Folder for the database, media and pages. Default: ${default}."`
	Listen     string        `placeholder:"HOST:PORT" default:"127.0.0.1:8080" help:"Address to serve on. Default: ${default}."`
	PublicURL  string        `name:"public-url" placeholder:"URL" help:"Address at which readers reach this server. Default: that of --listen."`
	AdminToken string        `placeholder:"TOKEN" help:"Set or replace the API token. Without it, the first start makes one and prints it. Other users of the machine can see flags, so prefer the variable."`
	Template   string        `placeholder:"FILE" help:"Go html/template to use in place of the built-in page."`
	JobTimeout time.Duration `placeholder:"TIME" default:"10m" help:"Limit for one attempt at an audit. Default: ${default}."`

	MaxConnections int `placeholder:"N" default:"4096" help:"Connections at once; past that, the idlest makes room. Default: ${default}."`

	demoFlags
	clusterFlags
	proxyFlags
	admissionFlags
	downstreamFlags
	logFlags
	importFlags
	auditFlags
	ocrFlags
}

// Run serves until an interrupt or SIGTERM. A second one ends the process at once.
func (c *serveCmd) Run(ctx context.Context) error {
	ctx, stop := untilSignal(ctx)
	defer stop()
	if err := c.checkConnections(); err != nil {
		return err
	}
	log := c.logger()
	defer runtime.KeepAlive(make([]byte, ballastBytes))

	engine, err := c.openOCR()
	if err != nil {
		return err
	}
	defer engine.Close()
	rules, err := c.policyConfig(engine)
	if err != nil {
		return err
	}
	config := pipeline.Config{Moderator: rules.Moderator, JobTimeout: c.JobTimeout, Logger: log}
	if config.Imports, err = c.imports(); err != nil {
		return err
	}
	if config.Template, err = c.readTemplate(); err != nil {
		return err
	}
	listener, err := net.Listen("tcp", c.Listen)
	if err != nil {
		return fmt.Errorf("%w; choose another address with --listen", err)
	}
	defer listener.Close()
	base, err := c.baseURL(listener.Addr().(*net.TCPAddr), log)
	if err != nil {
		return err
	}
	if err := c.checkAdminToken(listener.Addr().(*net.TCPAddr)); err != nil {
		return err
	}
	config.PagesURL = base + api.PagesPath
	if err := c.apply(&config, base); err != nil {
		return err
	}

	node, err := c.openNode(ctx, c.Data, config)
	if err != nil {
		return err
	}
	defer node.Close()
	rules.DB, rules.Node, rules.Rescan, rules.Logger = node.DB, node.Name, node.Rescan, log
	policies, err := policy.Open(ctx, rules)
	if err != nil {
		return err
	}
	people, err := c.openPeople(ctx, node, base+console.Path)
	if err != nil {
		return err
	}
	backtests, err := backtest.Open(ctx, node.DB, node.Pipeline, log)
	if err != nil {
		return err
	}
	defer backtests.Close()
	down, err := c.startDownstream(ctx, node.Pipeline, c.Data, c.Role != "worker", log)
	if err != nil {
		return err
	}
	defer down.stop()
	log.Info("serving", "listen", listener.Addr(), "url", base, "data", c.Data, "role", c.Role, "ocr", engine.Name(), "policy_version", config.Moderator.PolicyVersion())
	return c.serve(ctx, listener, base, api.Services{
		Pipeline: node.Pipeline, Moderator: config.Moderator, People: people, Policy: policies, Backtests: backtests, Log: log,
		Search: down.search, Metrics: down.metrics, Referers: c.LinkReferers,
	})
}

// serve runs the API and the jobs, and stops both when ctx ends or either fails.
func (c *serveCmd) serve(ctx context.Context, listener net.Listener, base string, services api.Services) error {
	if err := c.fillDemo(ctx, services); err != nil {
		return err
	}
	group, ctx := errgroup.WithContext(ctx)
	handler, err := console.New(services, base, api.New(ctx, services))
	if err != nil {
		return err
	}
	server := &http.Server{
		Handler:           c.unproxy(c.restrict(handler)),
		ReadHeaderTimeout: 10 * time.Second,
		ReadTimeout:       time.Minute, // for bodies that no handler reads; handlers set their own
		IdleTimeout:       2 * time.Minute,
		MaxHeaderBytes:    64 << 10,
		ErrorLog:          slog.NewLogLogger(services.Log.Handler(), slog.LevelWarn),
	}
	listener = api.LimitConnections(server, api.Impatient(listener, maxStall), c.MaxConnections)
	group.Go(func() error {
		services.Policy.Run(ctx)
		return nil
	})
	if c.works() {
		group.Go(func() error { return services.Pipeline.Run(ctx) })
	}
	if c.works() && c.Redis != "" {
		group.Go(func() error { return runIntake(ctx, c.Redis, services.Pipeline, services.Log) })
	}
	group.Go(func() error {
		if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
			return err
		}
		return nil
	})
	group.Go(func() error {
		<-ctx.Done()
		services.Log.Info("stopping")
		draining, cancel := context.WithTimeout(context.WithoutCancel(ctx), drainTimeout)
		defer cancel()
		if err := server.Shutdown(draining); err != nil {
			services.Log.Warn("cutting off the calls that are still under way", "error", err)
		}
		return server.Close()
	})
	return group.Wait()
}

func (c *serveCmd) readTemplate() (*template.Template, error) {
	if c.Template == "" {
		return nil, nil
	}
	file, err := os.Open(c.Template)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	text, err := textfile.Encoding{}.ReadAll(file, 0, maxTemplateBytes)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", c.Template, err)
	}
	return template.New(c.Template).Parse(text)
}

func (c *serveCmd) baseURL(listening *net.TCPAddr, log *slog.Logger) (string, error) {
	if c.PublicURL == "" && listening.IP.IsUnspecified() {
		log.Warn("the addresses of pages will name localhost; set --public-url for readers elsewhere")
		return fmt.Sprintf("http://localhost:%d", listening.Port), nil
	}
	base := strings.TrimRight(cmp.Or(c.PublicURL, "http://"+listening.String()), "/")
	if u, err := url.Parse(base); err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Host == "" || strings.ContainsAny(base, "?#") || u.User != nil {
		return "", errors.New("--public-url is not an address such as https://example.com, without a password or a query")
	}
	return base, nil
}

func (c *serveCmd) checkConnections() error {
	if c.MaxConnections < 1 {
		return errors.New("--max-connections is at least 1")
	}
	return nil
}
