package search

import (
	"context"
	"errors"
	"net/http"
)

// Exists asks the server for the index, and does not create it.
func (o *OpenSearch) Exists(ctx context.Context) (bool, error) {
	_, err := o.uuid(ctx)
	if r, ok := errors.AsType[refusal](err); !ok || r.status != http.StatusNotFound {
		return err == nil, err
	}
	// Any web server can answer 404.
	answer, err := call[struct{ Version struct{ Number string } }](ctx, o, queryTimeout, http.MethodGet, "/", nil)
	if err == nil && answer.Version.Number == "" {
		err = errors.New("the server is not OpenSearch")
	}
	return false, err
}
