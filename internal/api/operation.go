package api

import (
	"net/http"

	"github.com/danielgtaylor/huma/v2"
)

// A section is a heading of the specification, and the start of its paths.
type section struct{ tag, prefix string }

func (s section) operation(id, method, path, summary string) huma.Operation {
	return huma.Operation{OperationID: id, Method: method, Path: s.prefix + path, Summary: summary, Tags: []string{s.tag}}
}

func accepted(op huma.Operation) huma.Operation {
	op.DefaultStatus = http.StatusAccepted
	return op
}

func created(op huma.Operation) huma.Operation {
	op.DefaultStatus = http.StatusCreated
	return op
}
