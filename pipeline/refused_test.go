package pipeline_test

import (
	"bytes"
	"errors"
	"testing"

	"github.com/moderation/moderation/pipeline"
)

func TestARefusedTaskIsKeptOnce(t *testing.T) {
	eachBackend(t, func(t *testing.T, s *site) {
		s.open()
		ctx, huge := t.Context(), bytes.Repeat([]byte{0xff, 0}, pipeline.MaxTaskBytes)
		for _, payload := range [][]byte{nil, huge, nil} {
			s.check(s.KeepRefusedTask(ctx, "id\xff", "type", payload, errors.New("malformed")))
		}
		kept := must(s.RefusedTasks(ctx, 0, 10))
		if len(kept) != 2 || kept[1].Size != len(huge) || !bytes.Equal(must(s.RefusedPayload(ctx, kept[1].ID)), huge[:pipeline.MaxTaskBytes]) {
			t.Fatalf("%+v", kept)
		}
		s.check(s.DeleteRefusedTask(ctx, kept[0].ID))
		if _, err := s.RefusedPayload(ctx, kept[0].ID); !errors.Is(err, pipeline.ErrNotFound) {
			t.Errorf("after deleting: %v", err)
		}
	})
}
