package cli

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/sasl"
	"github.com/twmb/franz-go/pkg/sasl/plain"
	"github.com/twmb/franz-go/pkg/sasl/scram"

	"github.com/moderation/moderation/internal/metrics"
	"github.com/moderation/moderation/pipeline"
	"github.com/moderation/moderation/pipeline/events"
	"github.com/moderation/moderation/pipeline/search"
)

// downstreamFlags say where events go.
type downstreamFlags struct {
	Search        string   `placeholder:"URL" help:"OpenSearch, as http[s]://[USER:PASSWORD@]HOST:PORT[/INDEX]. Default: an index in the data folder."`
	Webhook       []string `placeholder:"[NAME=]URL" help:"Post every event here. Repeatable, with a name for each."`
	WebhookSecret []string `placeholder:"SECRET" help:"Key that signs webhooks: whsec_ and at least 24 bytes in base64. Repeatable, to replace one. Prefer the variable."`
	Kafka         []string `placeholder:"HOST:PORT" help:"Write every event to these Kafka brokers."`
	KafkaTopic    string   `placeholder:"NAME" default:"auditd.events" help:"Default: ${default}."`
	KafkaTLS      bool     `name:"kafka-tls" help:"Reach Kafka over TLS."`
	KafkaUser     string   `placeholder:"NAME" help:"Sign in to Kafka with SASL."`
	KafkaPassword string   `placeholder:"SECRET" help:"Password of --kafka-user. Prefer the variable."`
	KafkaSASL     string   `name:"kafka-sasl" enum:"plain,scram-sha-256,scram-sha-512" default:"scram-sha-512" help:"One of ${enum}."`
}

// downstream is all that follows a pipeline's events.
type downstream struct {
	search  *search.Engine
	metrics *metrics.Metrics
	stop    func()
}

// startDownstream needs no server to be up. A node without an API only delivers
// events: nobody could search its index or read its counters.
func (f *downstreamFlags) startDownstream(ctx context.Context, p *pipeline.Pipeline, folder string, servesAPI bool, log *slog.Logger) (downstream, error) {
	consumers, err := f.webhooks()
	if err != nil {
		return downstream{}, err
	}
	kafka, err := f.kafka()
	if err != nil {
		return downstream{}, err
	}
	index, err := f.openIndex(folder)
	if err != nil {
		return downstream{}, err
	}

	ctx, cancel := context.WithCancel(ctx)
	var running sync.WaitGroup
	d := downstream{search: search.New(p, index, log), metrics: metrics.New(p, log), stop: func() {
		cancel()
		running.Wait()
		index.Close()
	}}
	for _, c := range consumers {
		running.Go(func() { p.Follow(ctx, c) })
	}
	if kafka != nil {
		running.Go(func() {
			defer kafka.Close()
			p.Follow(ctx, pipeline.Consumer{Name: "kafka", Handle: kafka.Handle})
		})
	}
	if servesAPI || f.Search != "" {
		running.Go(func() { d.search.Run(ctx) })
	}
	if servesAPI {
		running.Go(func() { d.metrics.Run(ctx) })
	}
	return d, nil
}

func (f *downstreamFlags) openIndex(folder string) (search.Index, error) {
	if f.Search == "" {
		return search.OpenFTS5(filepath.Join(folder, "search.db"))
	}
	index, err := search.NewOpenSearch(f.Search)
	if err != nil {
		return nil, fmt.Errorf("--search: %w", err)
	}
	return index, nil
}

var namedURL = regexp.MustCompile(`^([\w-]{1,64})=(.*)$`)

// webhooks are known by name, so one whose address is corrected gets what it missed.
func (f *downstreamFlags) webhooks() ([]pipeline.Consumer, error) {
	var all []pipeline.Consumer
	for _, address := range f.Webhook {
		name := "webhook"
		if m := namedURL.FindStringSubmatch(address); m != nil {
			name, address = "webhook:"+m[1], m[2]
		}
		if slices.ContainsFunc(all, func(c pipeline.Consumer) bool { return c.Name == name }) {
			return nil, errors.New("--webhook: give each one a name of its own, as in NAME=URL")
		}
		hook, err := events.NewWebhook(address, f.WebhookSecret...)
		if err != nil {
			return nil, fmt.Errorf("--webhook, --webhook-secret: %w", err)
		}
		all = append(all, pipeline.Consumer{Name: name, Handle: hook.Handle})
	}
	return all, nil
}

// kafka returns nil without brokers.
func (f *downstreamFlags) kafka() (*events.Kafka, error) {
	if f.KafkaPassword != "" && f.KafkaUser == "" {
		return nil, errors.New("--kafka-password needs --kafka-user")
	}
	if len(f.Kafka) == 0 {
		return nil, nil
	}
	if strings.ContainsAny(strings.Join(f.Kafka, ""), "@/") {
		return nil, errors.New("--kafka takes HOST:PORT alone; sign in with --kafka-user and --kafka-password")
	}
	options := []kgo.Opt{kgo.SeedBrokers(f.Kafka...)}
	if f.KafkaTLS {
		options = append(options, kgo.DialTLSConfig(&tls.Config{MinVersion: tls.VersionTLS12}))
	}
	if f.KafkaUser != "" {
		options = append(options, kgo.SASL(f.kafkaMechanism()))
	}
	return events.NewKafka(f.KafkaTopic, options...)
}

func (f *downstreamFlags) kafkaMechanism() sasl.Mechanism {
	switch login := (scram.Auth{User: f.KafkaUser, Pass: f.KafkaPassword}); f.KafkaSASL {
	case "plain":
		return plain.Auth{User: login.User, Pass: login.Pass}.AsMechanism()
	case "scram-sha-256":
		return login.AsSha256Mechanism()
	default:
		return login.AsSha512Mechanism()
	}
}
