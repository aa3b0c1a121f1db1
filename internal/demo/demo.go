// Package demo fills an empty site with sample items, through the calls that any producer makes.
package demo

import (
	"bytes"
	"context"
	"embed"
	"errors"
	"fmt"
	"time"

	"github.com/pelletier/go-toml/v2"
	"golang.org/x/sync/errgroup"

	"github.com/moderation/moderation/pipeline"
)

//go:embed samples
var files embed.FS

const (
	producer = "demo-site"
	reviewer = "demo-reviewer"
)

// A sample is an entry of samples/items.toml.
type sample struct {
	Title, Author, Body, Scene string
	Format                     pipeline.Format
	Media                      []string
	Copies                     int

	Then    string // "approve", "reject", "appeal", "report" or "edit"
	Edit    string
	Reasons []string
}

// Fill submits the samples, and acts on some as readers, authors and a reviewer
// would. The pipeline must be running.
func Fill(ctx context.Context, p *pipeline.Pipeline) error {
	var samples struct{ Item []sample }
	text, _ := files.ReadFile("samples/items.toml")
	if err := toml.Unmarshal(text, &samples); err != nil {
		return err
	}
	var group errgroup.Group
	for _, s := range samples.Item {
		for i := range max(s.Copies, 1) {
			submission := pipeline.Submission{Title: s.Title, Author: s.Author, Body: s.Body, Scene: s.Scene, Format: s.Format, Actor: producer}
			if s.Copies > 0 {
				submission.Author = fmt.Sprintf("%s-%d", s.Author, i+1)
			}
			group.Go(func() error { return s.play(ctx, p, submission) })
		}
	}
	return group.Wait()
}

func (s sample) play(ctx context.Context, p *pipeline.Pipeline, submission pipeline.Submission) error {
	for _, name := range s.Media {
		content, _ := files.ReadFile("samples/" + name)
		media, err := p.Upload(ctx, bytes.NewReader(content))
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		submission.Media = append(submission.Media, media.ID)
	}
	item, err := p.Submit(ctx, submission)
	if err != nil {
		return err
	}
	if item, err = p.Wait(ctx, item.ID, time.Minute); err != nil {
		return err
	}
	if err := s.follow(ctx, p, item.ID); !errors.Is(err, pipeline.ErrConflict) { // the user's own lists may judge it otherwise
		return err
	}
	return nil
}

func (s sample) follow(ctx context.Context, p *pipeline.Pipeline, id pipeline.ID) (err error) {
	switch s.Then {
	case "approve":
		_, err = p.Approve(ctx, id, pipeline.Decision{Actor: reviewer})
	case "reject", "appeal":
		_, err = p.Reject(ctx, id, pipeline.Decision{Actor: reviewer, Reason: "Advertising / 广告"})
		if err == nil && s.Then == "appeal" {
			_, err = p.Appeal(ctx, id, pipeline.Decision{Actor: producer, Reason: s.Reasons[0]})
		}
	case "report":
		for i, reason := range s.Reasons {
			err = errors.Join(err, p.Report(ctx, id, fmt.Sprintf("demo-reader-%d", i+1), pipeline.Decision{Actor: producer, Reason: reason}))
		}
	case "edit":
		_, err = p.Edit(ctx, id, pipeline.Edit{Title: s.Title, Body: s.Edit, Actor: producer})
	}
	return err
}
