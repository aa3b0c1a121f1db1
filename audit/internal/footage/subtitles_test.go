package footage

import (
	"fmt"
	"strings"
	"testing"
	"testing/iotest"
)

// No text is lost, whatever a cue holds and however the pipe divides it.
func FuzzCues(f *testing.F) {
	f.Add("a\n\nb", "2\n00:00:09,000 --> 00:00:10,000\nc")
	f.Fuzz(func(t *testing.T, a, b string) {
		const head = "1\n00:00:01,000 --> 01:02:03,004\n"
		track := fmt.Sprint(head, a, "\n\n", head, b, "\n\n")
		if len(track) > 1000 {
			t.Skip("slow, a byte at a time")
		}
		var cues []Cue
		if err := readCues(iotest.OneByteReader(strings.NewReader(track)), func(c Cue) error {
			cues = append(cues, c)
			return nil
		}); err != nil {
			t.Fatal(err)
		}
		var read []string
		for _, c := range cues {
			read = append(read, strings.Fields(c.Text)...)
		}
		if got, want := strings.Join(read, " "), strings.Join(strings.Fields(cueHead.ReplaceAllString(track, "")), " "); got != want || cues[0].To != 3723.004 {
			t.Errorf("got %+v, want %q", cues, want)
		}
	})
}
