// Package events sends a pipeline's events to webhooks and to Kafka. The Handle
// method of each sender is that of a [pipeline.Consumer].
//
// Delivery is at least once, and in order for each item.
package events

import (
	"encoding/json"
	"fmt"
	"time"

	"github.com/moderation/moderation/pipeline"
)

// A Message is the body of a webhook call, and the value of a Kafka record.
type Message struct {
	Type      string         `json:"type"` // such as item.published
	Timestamp time.Time      `json:"timestamp"`
	Data      pipeline.Event `json:"data"`
}

func messageType(e pipeline.Event) string { return "item." + string(e.Type) }

// messageID is the same in every attempt. The item keeps it apart from the IDs
// of another database, whose events are numbered alike.
func messageID(e pipeline.Event) string { return fmt.Sprintf("evt_%s_%d", e.Item, e.Seq) }

func encode(e pipeline.Event) ([]byte, error) {
	return json.Marshal(Message{Type: messageType(e), Timestamp: e.At, Data: e})
}
