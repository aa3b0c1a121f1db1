package events

import (
	"context"
	"errors"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// TopicExists signs in to the brokers and asks for the topic, without creating it.
func (k *Kafka) TopicExists(ctx context.Context) (bool, error) {
	client, err := kgo.NewClient(k.options...)
	if err != nil {
		return false, err
	}
	defer client.Close()
	if err := client.Ping(ctx); err != nil {
		return false, err
	}
	request := kmsg.NewPtrMetadataRequest()
	request.Topics = []kmsg.MetadataRequestTopic{{Topic: new(client.OptValue(kgo.DefaultProduceTopic).(string))}}
	answer, err := request.RequestWith(ctx, client)
	if err != nil || len(answer.Topics) == 0 {
		return false, err
	}
	if err = kerr.ErrorForCode(answer.Topics[0].ErrorCode); errors.Is(err, kerr.UnknownTopicOrPartition) {
		return false, nil
	}
	return err == nil, err
}
