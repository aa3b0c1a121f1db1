package search

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"path"
	"regexp"
	"strings"
	"time"

	"github.com/opensearch-project/opensearch-go/v4"

	"github.com/moderation/moderation/pipeline"
)

const bulkTimeout = time.Minute

// The documents hold terms, so they are only split at spaces.
const openSearchSchema = `{
	"settings": {"auto_expand_replicas": "0-1"},
	"mappings": {"dynamic": "strict", "properties": {
		"id":     {"type": "long"},
		"title":  {"type": "text", "analyzer": "whitespace"},
		"author": {"type": "text", "analyzer": "whitespace"},
		"text":   {"type": "text", "analyzer": "whitespace"}
	}},
	"aliases": {%q: {}}
}`

var indexName = regexp.MustCompile(`^[a-z0-9][a-z0-9_.-]{0,99}$`)

// OpenSearch is an index that all nodes share.
type OpenSearch struct {
	client *opensearch.Client
	name   string

	// Writes go through the alias. It vanishes with the index, where a write to
	// the name would make a new one with guessed mappings.
	alias string
}

// NewOpenSearch takes http[s]://[USER:PASSWORD@]HOST:PORT[/INDEX], where the
// index is auditd if not given. It does not need the server to be up.
func NewOpenSearch(address string) (*OpenSearch, error) {
	u, err := url.Parse(address)
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "" || strings.ContainsAny(address, "?#") || strings.Contains(u.Path, "@") {
		return nil, errors.New("the address of OpenSearch is http[s]://[USER:PASSWORD@]HOST:PORT[/INDEX], with any / ? # % in the password percent-encoded")
	}
	prefix, name := path.Split(strings.TrimRight(u.Path, "/"))
	if name = cmp.Or(name, "auditd"); !indexName.MatchString(name) {
		return nil, fmt.Errorf("the index name %q is not made of lower-case letters, digits and _.-", name)
	}
	config := opensearch.Config{
		Addresses:             []string{u.Scheme + "://" + u.Host + strings.TrimRight(prefix, "/")},
		Username:              u.User.Username(),
		DisableRetry:          true, // the consumer retries
		DiscoverNodesOnStart:  new(false),
		HealthCheckMaxRetries: -1,
	}
	config.Password, _ = u.User.Password()
	client, err := opensearch.NewClient(config)
	return &OpenSearch{client: client, name: name, alias: name + "-write"}, err
}

// Close drops the connections.
func (o *OpenSearch) Close() error { return o.client.Close() }

// A refusal is an answer with an error status.
type refusal struct {
	status int
	body   []byte
}

func (r refusal) Error() string { return fmt.Sprintf("OpenSearch answered %d: %s", r.status, r.body) }

func call[Answer any](ctx context.Context, o *OpenSearch, timeout time.Duration, method, target string, body []byte) (answer Answer, err error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, method, target, bytes.NewReader(body))
	if err != nil {
		return answer, err
	}
	request.Header.Set("Content-Type", "application/json")
	response, err := o.client.Stream(request)
	if err != nil {
		return answer, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		reason, _ := io.ReadAll(io.LimitReader(response.Body, 500))
		return answer, refusal{response.StatusCode, reason}
	}
	err = json.NewDecoder(response.Body).Decode(&answer)
	return answer, err
}

func (o *OpenSearch) identify(ctx context.Context) (string, error) {
	uuid, err := o.uuid(ctx)
	if r, ok := errors.AsType[refusal](err); !ok || r.status != http.StatusNotFound {
		return uuid, err
	}
	_, creating := call[struct{}](ctx, o, bulkTimeout, http.MethodPut, "/"+o.name, fmt.Appendf(nil, openSearchSchema, o.alias))
	if uuid, err = o.uuid(ctx); err != nil { // if another node was first, that is as good
		return "", cmp.Or(creating, err)
	}
	return uuid, nil
}

func (o *OpenSearch) uuid(ctx context.Context) (string, error) {
	type index struct {
		Settings struct{ Index struct{ UUID string } }
	}
	indexes, err := call[map[string]index](ctx, o, queryTimeout, http.MethodGet, "/"+o.alias+"/_settings/index.uuid", nil)
	uuid := indexes[o.name].Settings.Index.UUID
	if err == nil && uuid == "" {
		err = fmt.Errorf("%s is not an alias of the index %s", o.alias, o.name)
	}
	return uuid, err
}

// apply gives asOf as the version, so a node that lost its lease cannot undo
// the work of the next with a late write.
func (o *OpenSearch) apply(ctx context.Context, documents []document, asOf int64) error {
	var body bytes.Buffer
	for _, d := range documents {
		const action = `{%q:{"_id":"%d","version":%d,"version_type":"external_gte"}}` + "\n"
		if d.removed {
			fmt.Fprintf(&body, action, "delete", d.id, asOf)
			continue
		}
		fmt.Fprintf(&body, action, "index", d.id, asOf)
		source := struct {
			ID int64 `json:"id"`
			document
		}{int64(d.id), d}
		if err := json.NewEncoder(&body).Encode(source); err != nil {
			return err
		}
	}
	// Deleting ignores require_alias and would create an index, so look first.
	if _, err := o.uuid(ctx); err != nil {
		return err
	}
	type outcome struct {
		Status int
		Error  json.RawMessage
	}
	answer, err := call[struct{ Items []map[string]outcome }](ctx, o, bulkTimeout, http.MethodPost, "/"+o.alias+"/_bulk?require_alias=true", body.Bytes())
	for _, item := range answer.Items {
		for _, result := range item {
			if result.Error != nil && result.Status != http.StatusConflict {
				return refusal{result.Status, result.Error}
			}
		}
	}
	return err
}

func (o *OpenSearch) rank(ctx context.Context, q query, offset, limit int) ([]pipeline.ID, error) {
	clauses := make([]string, len(q))
	for i, clause := range q {
		phrases := make([]string, len(clause))
		for j, p := range clause {
			phrases[j] = fmt.Sprintf(`{"multi_match":{"query":"%s","type":"phrase","tie_breaker":1,"fields":["title^%d","author^%d","text"]}}`,
				p, titleWeight, authorWeight)
		}
		clauses[i] = `{"bool":{"should":[` + strings.Join(phrases, ",") + `]}}`
	}
	body := fmt.Appendf(nil, `{"from":%d,"size":%d,"_source":false,"track_total_hits":false,
		"sort":["_score",{"id":"desc"}],"query":{"bool":{"must":[%s]}}}`, offset, limit, strings.Join(clauses, ","))
	type hit struct {
		ID pipeline.ID `json:"_id"`
	}
	answer, err := call[struct{ Hits struct{ Hits []hit } }](ctx, o, queryTimeout, http.MethodPost, "/"+o.name+"/_search?allow_partial_search_results=false", body)
	ids := make([]pipeline.ID, len(answer.Hits.Hits))
	for i, h := range answer.Hits.Hits {
		ids[i] = h.ID
	}
	return ids, err
}
