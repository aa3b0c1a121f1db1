package rulebook_test

import (
	"bytes"
	"strings"
	"testing"

	"github.com/moderation/moderation/audit/rulebook"
)

// A list that is read survives its export, and does not depend on how its lines end.
func FuzzList(f *testing.F) {
	hash := strings.Repeat("0f", 32)
	f.Add("# a\n赌博、free spins\n\"a, b\"\n'=x", uint8(0))
	f.Add("Title;;\nScore;word;mode;near;within\n0,5;\"a;b\";exact\n;'-c;;d|e;20.0\nword;category\nf;g", uint8(1))
	f.Add("word\tcategory\n\"a\tb\n", uint8(2))
	f.Add("word\ncasino royale\n", uint8(3))
	f.Add(hash+",scam,\"a, b\"\nhash="+hash+",quality=90,filename=a.jpg\npdq "+hash, uint8(4))
	f.Add("Title\nlabel|hash|score\nred|"+hash+"|60%", uint8(4))
	files := []struct {
		kind rulebook.Kind
		name string
	}{{rulebook.Words, "a.txt"}, {rulebook.Words, "a.csv"}, {rulebook.Words, "a.tsv"}, {rulebook.Allow, "a.csv"}, {rulebook.Pictures, "a.txt"}}
	f.Fuzz(func(t *testing.T, text string, which uint8) {
		file := files[int(which)%len(files)]
		list, err := file.kind.Read("a", strings.NewReader(text), file.name, "")
		if err != nil {
			return
		}
		again, err := file.kind.Read("a", bytes.NewReader(list.CSV()), "b.csv", "")
		if err != nil || !again.Equal(list) {
			t.Errorf("exported as %q, %+v became %+v, %v", list.CSV(), list.Entries, again.Entries, err)
		}
		if strings.ContainsAny(text, "\r\uFEFF\uFFFD") {
			return
		}
		windows := "\uFEFF" + strings.ReplaceAll(text, "\n", "\r\n")
		if again, err = file.kind.Read("a", strings.NewReader(windows), file.name, ""); err != nil || !again.Equal(list) {
			t.Errorf("saved on Windows, %+v became %+v, %v", list.Entries, again.Entries, err)
		}
	})
}
