package search

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/moderation/moderation/pipeline"
)

const maxQueryLength = 100 // characters

// A phrase is terms that follow each other, separated by spaces. Terms hold no
// ASCII but letters and digits, so no index can take one for an operator.
type phrase string

// A query matches an article that has a phrase from each of its clauses.
type query [][]phrase

var quotes = strings.NewReplacer("“", `"`, "”", `"`, "＂", `"`)

// parse requires each word, and each passage in quotes.
func parse(text string) (query, error) {
	switch {
	case !utf8.ValidString(text):
		return nil, fmt.Errorf("%w: the query is not UTF-8", pipeline.ErrInvalid)
	case strings.TrimSpace(text) == "":
		return nil, fmt.Errorf("%w: the query is empty", pipeline.ErrInvalid)
	case utf8.RuneCountInString(text) > maxQueryLength:
		return nil, fmt.Errorf("%w: the query is longer than %d characters", pipeline.ErrInvalid, maxQueryLength)
	}
	var q query
	for i, passage := range strings.Split(quotes.Replace(text), `"`) {
		if i%2 == 0 {
			q.requireWords(passage)
		} else if exact := strings.TrimSpace(spaced(passage)); exact != "" {
			q.require(phrase(exact))
		}
	}
	return q, nil
}

func (q *query) require(oneOf ...phrase) {
	if !slices.ContainsFunc(*q, func(clause []phrase) bool { return slices.Equal(clause, oneOf) }) {
		*q = append(*q, oneOf)
	}
}

func (q *query) requireWords(text string) {
	var run []phrase
	for t := range terms(text) {
		if t.unspaced {
			run = append(run, phrase(t.text))
			continue
		}
		q.requireRun(run)
		if run = nil; string(t.text) != gap {
			q.require(phrase(t.text))
		}
	}
	q.requireRun(run)
}

// requireRun cannot know where the words of a run end, so it asks that each
// character be found beside one of its neighbours: 北京天气 finds 北京的天气.
func (q *query) requireRun(run []phrase) {
	pair := func(i int) phrase { return run[i] + " " + run[i+1] }
	switch last := len(run) - 1; {
	case last == 0:
		q.require(run[0])
	case last > 0:
		q.require(pair(0))
		q.require(pair(last - 1))
		for i := 2; i < last-1; i++ {
			q.require(pair(i-1), pair(i))
		}
	}
}
