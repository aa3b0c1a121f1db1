package events

import (
	"context"
	"fmt"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/moderation/moderation/pipeline"
)

const produceTimeout = 20 * time.Second

// Kafka writes events to a topic. A record's key is its item, so that an item's
// events share a partition and keep their order.
type Kafka struct {
	options []kgo.Opt
	client  *kgo.Client // nil after a failure
}

// NewKafka does not connect yet. The options name the brokers, and TLS or SASL.
func NewKafka(topic string, options ...kgo.Opt) (*Kafka, error) {
	// The client's defaults are idempotent writes, acknowledged by all replicas.
	k := &Kafka{options: append([]kgo.Opt{
		kgo.DefaultProduceTopic(topic), kgo.AllowAutoTopicCreation(), kgo.ClientID("auditd"), kgo.DisableClientMetrics(),
	}, options...)}
	if err := kgo.ValidateOpts(k.options...); err != nil {
		return nil, fmt.Errorf("kafka: %w", err)
	}
	return k, nil
}

// Handle returns nil once the brokers have all the events. It is not safe for concurrent use.
func (k *Kafka) Handle(ctx context.Context, events []pipeline.Event) (err error) {
	records := make([]*kgo.Record, len(events))
	for i, e := range events {
		value, err := encode(e)
		if err != nil {
			return err
		}
		records[i] = &kgo.Record{Key: []byte(e.Item.String()), Value: value, Headers: []kgo.RecordHeader{
			{Key: "id", Value: []byte(messageID(e))}, {Key: "type", Value: []byte(messageType(e))},
		}}
	}
	if k.client == nil {
		if k.client, err = kgo.NewClient(k.options...); err != nil {
			return err
		}
	}
	if err = k.produce(ctx, records); err != nil {
		k.Close() // nothing of this attempt may be sent during the next
	}
	return err
}

func (k *Kafka) produce(ctx context.Context, records []*kgo.Record) error {
	ctx, cancel := context.WithTimeout(ctx, produceTimeout)
	defer cancel()
	// Producing would retry a wrong address or password until the time-out, and not name it.
	if err := k.client.Ping(ctx); err != nil {
		return err
	}
	// ProduceSync outlasts its context while a request is unanswered.
	done := make(chan error, 1)
	go func(client *kgo.Client) { done <- client.ProduceSync(ctx, records...).FirstErr() }(k.client)
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
		return fmt.Errorf("no answer from the brokers: %w", ctx.Err())
	}
}

// Close drops the connections.
func (k *Kafka) Close() {
	if k.client != nil {
		k.client.Close()
		k.client = nil
	}
}
