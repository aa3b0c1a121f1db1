package config

import (
	"bytes"
	"strings"
	"testing"
)

func TestLookAlikesAreNamed(t *testing.T) {
	for text, want := range map[string]string{
		"contacts =\u00a0true": "U+00A0", "homophones = “all”": "U+201C", "contacts＝true": "U+FF1D", "[scene.评论]": "U+8BC4",
	} {
		if _, err := ReadSettings(strings.NewReader("# 配置\n"+text), "a.toml"); err == nil || !strings.Contains(err.Error(), "line 2: "+want) {
			t.Errorf("%q: got %v", text, err)
		}
	}
}

// An error names the file, and settings that are read survive being written.
func FuzzSettings(f *testing.F) {
	f.Add("contacts = true\nhomophones = 'all'\n[scene.a]\nmode = \"shadow\"\nreview = 0.4\nretention = \"90d\"\n[scene.a.category.\"赌博\"]\nblock = 2\n")
	f.Add("scene.b = {pass_ratio = 0.5, publish = false, word_forms = true}\r\n[remote]\ntimeout = \"1s\"")
	f.Fuzz(func(t *testing.T, text string) {
		s, err := ReadSettings(strings.NewReader(text), "a.toml")
		if err != nil {
			if !strings.HasPrefix(err.Error(), "a.toml") {
				t.Error(err)
			}
			return
		}
		written, err := FormatSettings(s)
		if err != nil {
			t.Fatal(err)
		}
		if s, err = ReadSettings(bytes.NewReader(written), "b.toml"); err != nil {
			t.Fatalf("%q: %v", written, err)
		}
		if again, err := FormatSettings(s); err != nil || !bytes.Equal(again, written) {
			t.Errorf("%q became %q, %v", written, again, err)
		}
	})
}
