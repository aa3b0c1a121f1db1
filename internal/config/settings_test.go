package config

import (
	"bytes"
	"reflect"
	"strings"
	"testing"

	"github.com/moderation/moderation/audit"
	"github.com/moderation/moderation/audit/rulebook"
)

func TestSettingsSurviveTheirFile(t *testing.T) {
	want := rulebook.Settings{Contacts: true, WordForms: true, Homophones: audit.HomophonesOff, Scenes: audit.Policy{
		"article": {Mode: audit.Manual, PassRatio: new(0.0), Publish: new(false), Retention: "90d", Thresholds: audit.Thresholds{Review: new(0.0)}},
		"商品 a.b":  {SpotCheck: 0.1, Categories: map[string]audit.Thresholds{`it's "x"`: {Block: new(2.0)}}},
		"empty":   {},
	}}
	text, err := FormatSettings(want)
	if err != nil {
		t.Fatal(err)
	}
	if got, err := ReadSettings(bytes.NewReader(text), "a.toml"); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("%s became %+v, %v", text, got, err)
	}
}

func TestBadSettingsAreRefusedWithTheirLine(t *testing.T) {
	for text, want := range map[string]string{
		"[scene.a]\r\nreview = 0.1\r\n[scene.b]\r\npass_ratio = 80\r\nblock = 1\r\n": "line 4",
		"[scene.a]\nreview = 0.8\n\nblock = 0.2":                                     "line 4",
		"[scene.a]\nmode = \"of\"\n":                                                 "line 2",
		"\ncontacts = \"perhaps\"":                                                   "line 2",
		"\nhomophones = \"some\"":                                                    "line 2",
		"\nwords = [\"a.txt\"]":                                                      "line 2",
		"[remote]\nurl = \"https://example.com\"":                                    "[remote]",
	} {
		if _, err := ReadSettings(strings.NewReader(text), "a.toml"); err == nil || !strings.Contains(err.Error(), "a.toml: "+want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}
