package pipeline_test

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/moderation/moderation/pipeline"
)

func TestListing(t *testing.T) {
	eachBackend(t, func(t *testing.T, s *site) {
		s.start()
		var all []pipeline.Item
		for i := range 7 {
			id := s.submit(pipeline.Submission{
				Author: []string{"writer", "Writer"}[i%2], Scene: []string{"article", "comment"}[i/4], Body: "x", ExternalID: fmt.Sprint("e", i), Draft: i%3 == 0,
			})
			all = append(all, must(s.Wait(t.Context(), id, patience)))
		}
		s.check(s.Delete(t.Context(), all[2].ID, nobody))
		for _, test := range []struct {
			filter pipeline.ItemFilter
			want   []int
		}{
			{pipeline.ItemFilter{}, []int{6, 5, 4, 3, 1, 0}},
			{pipeline.ItemFilter{State: pipeline.Draft}, []int{6, 3, 0}},
			{pipeline.ItemFilter{Scene: "comment"}, []int{6, 5, 4}},
			{pipeline.ItemFilter{Author: "writer"}, []int{6, 4, 0}},
			{pipeline.ItemFilter{Author: "writer", Scene: "comment", State: pipeline.Approved}, []int{4}},
			{pipeline.ItemFilter{ExternalID: "e5"}, []int{5}},
			{pipeline.ItemFilter{ExternalID: "e2"}, nil},
			{pipeline.ItemFilter{Since: all[1].CreatedAt, Until: all[4].CreatedAt}, []int{3, 1}},
		} {
			var got []int
			for f := test.filter; ; {
				f.Limit = 2
				page := must(s.Items(t.Context(), f))
				for _, item := range page.Items {
					got = append(got, slices.IndexFunc(all, func(i pipeline.Item) bool { return i.ID == item.ID }))
				}
				if f.After = page.Next; f.After == 0 {
					break
				}
			}
			if !slices.Equal(got, test.want) {
				t.Errorf("%+v: got %v, want %v", test.filter, got, test.want)
			}
		}
	})
}

func TestSignedLinks(t *testing.T) {
	eachBackend(t, func(t *testing.T, s *site) {
		s.start()
		id, another := s.upload(), s.upload()
		good, brief := must(s.SignMedia(t.Context(), id, time.Minute)), must(s.SignMedia(t.Context(), id, time.Millisecond))
		name := path.Base(good.URL)
		s.check(must(s.secondNode().OpenLink(t.Context(), name)).Close())
		s.eventually("the brief link has expired", func() bool {
			file, err := s.OpenLink(t.Context(), path.Base(brief.URL))
			return err != nil || file.Close() != nil
		})
		for _, bad := range []string{path.Base(brief.URL), "", name[:len(name)-1], strings.Replace(name, id.String(), another.String(), 1), strings.Replace(name, ".", ".9", 1)} {
			if _, err := s.OpenLink(t.Context(), bad); !errors.Is(err, pipeline.ErrForbidden) {
				t.Errorf("%q: %v", bad, err)
			}
		}
	})
}
