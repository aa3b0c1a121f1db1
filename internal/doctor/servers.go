package doctor

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/moderation/moderation/pipeline/events"
	"github.com/moderation/moderation/pipeline/queue"
	"github.com/moderation/moderation/pipeline/search"
)

// Redis runs a script, as asynq does, which deletes a key that does not exist.
func Redis(ctx context.Context, address string) Result {
	options, err := queue.ParseRedisURL(address)
	if err != nil {
		return Failed(err, "correct --redis")
	}
	client := options.MakeRedisClient().(redis.UniversalClient)
	defer client.Close()
	if err := client.Eval(ctx, `return redis.call("DEL", KEYS[1])`, []string{"asynq:" + rand.Text()}).Err(); err != nil {
		return Failed(err, "check --redis, that the server is up and no replica, and that the user may write and run scripts")
	}
	// Hosted servers often refuse CONFIG GET.
	if !strings.Contains(client.Info(ctx, "memory").Val(), "maxmemory_policy:noeviction") {
		return Result{Warning, "when it is full, the server may drop producers' tasks", "set maxmemory-policy noeviction on the server"}
	}
	return OK("the server runs scripts that write, and evicts nothing")
}

// OpenSearch signs in and asks for the index.
func OpenSearch(ctx context.Context, address string) Result {
	index, err := search.NewOpenSearch(address)
	if err != nil {
		return Failed(err, "correct --search")
	}
	defer index.Close()
	switch exists, err := index.Exists(ctx); {
	case err != nil:
		return Failed(err, "check --search, that the server is up, and that the user may manage the index")
	case !exists:
		return OK("the server answers; the daemon will create the index")
	}
	return OK("the server has the index")
}

// Kafka signs in and asks for the topic.
func Kafka(ctx context.Context, kafka *events.Kafka) Result {
	switch exists, err := kafka.TopicExists(ctx); {
	case err != nil:
		return Failed(err, "check --kafka, --kafka-tls, --kafka-user, --kafka-password and --kafka-sasl, and that the brokers are up")
	case !exists:
		return Result{Warning, "the brokers answer, but have no such topic", "create --kafka-topic, unless the brokers do so on first use"}
	}
	return OK("the brokers have the topic")
}

// Webhook sends a HEAD request, since a made-up event might be acted on.
// So it shows that the endpoint can be reached, not that it has the secret.
func Webhook(ctx context.Context, address string) Result {
	request, err := http.NewRequestWithContext(ctx, http.MethodHead, address, nil)
	if err != nil {
		return Result{Fault, "the address is not a URL", "correct --webhook"}
	}
	client := http.Client{Timeout: 15 * time.Second, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	answer, err := client.Do(request)
	if err != nil {
		return Failed(cmp.Or(errors.Unwrap(err), err), "check --webhook, and that the endpoint is up")
	}
	answer.Body.Close()
	detail := fmt.Sprintf("the endpoint answered HEAD with %d; no event was sent", answer.StatusCode)
	switch status := answer.StatusCode; {
	case status/100 == 3:
		return Result{Warning, detail, "redirects are not followed, so give --webhook the final address"}
	case status >= 500 && status != http.StatusNotImplemented:
		return Result{Warning, detail, "see the endpoint's own log"}
	}
	return OK("%s", detail)
}
