package api

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"unicode/utf8"

	"github.com/danielgtaylor/huma/v2"
)

const (
	// Two bytes can stand for a value, which takes hundreds to decode and to complain of.
	maxRequestValues = 250_000

	maxComplaints = 20
)

// unmarshal refuses other encodings: package json would turn their characters
// into U+FFFD, and the audit would pass that.
func unmarshal(data []byte, into any) error {
	if !utf8.Valid(data) {
		return errors.New("the request is not UTF-8")
	}
	data = bytes.TrimPrefix(data, []byte("\ufeff"))
	if hasTooManyValues(data) {
		return fmt.Errorf("the request has more than %d keys and values", maxRequestValues)
	}
	err := json.Unmarshal(data, into)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		before := data[:max(syntax.Offset-1, 0)]
		line := before[bytes.LastIndexByte(before, '\n')+1:]
		return fmt.Errorf("line %d, column %d: %w", 1+bytes.Count(before, []byte("\n")), 1+utf8.RuneCount(line), err)
	}
	return err
}

func hasTooManyValues(data []byte) bool {
	var marks int // one stands before each key and value, but more can be in strings
	for _, mark := range [...]string{",", ":", "[", "{"} {
		marks += bytes.Count(data, []byte(mark))
	}
	if marks < maxRequestValues {
		return false
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	for values := 0; values <= maxRequestValues; {
		token, err := decoder.Token()
		if err != nil {
			return false
		}
		if token != json.Delim(']') && token != json.Delim('}') {
			values++
		}
	}
	return true
}

// shortenProblem keeps the cause and the place of the first complaints. huma
// would repeat the request, or the object at fault, in each of them.
func shortenProblem(_ huma.Context, _ string, answer any) (any, error) {
	problem, ok := answer.(*huma.ErrorModel)
	if !ok {
		return answer, nil
	}
	short := *problem
	short.Detail, short.Errors = fmt.Sprintf("%.2000s", problem.Detail), nil
	for _, e := range problem.Errors[:min(len(problem.Errors), maxComplaints)] {
		short.Errors = append(short.Errors, &huma.ErrorDetail{Message: fmt.Sprintf("%.300s", e.Message), Location: fmt.Sprintf("%.100s", e.Location)})
	}
	if len(problem.Errors) > maxComplaints {
		short.Detail += fmt.Sprintf("; these are %d of %d errors", maxComplaints, len(problem.Errors))
	}
	return &short, nil
}
