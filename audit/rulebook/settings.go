package rulebook

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/moderation/moderation/audit"
)

const (
	maxScenes     = 200
	maxSceneBytes = 64
)

// Settings are the rules of the scenes, and what scenes inherit. Their keys
// are those of the configuration file.
type Settings struct {
	Contacts   bool             `json:"contacts,omitempty" toml:"contacts,omitempty"`
	Homophones audit.Homophones `json:"homophones,omitempty" toml:"homophones,omitempty"`
	WordForms  bool             `json:"word_forms,omitempty" toml:"word_forms,omitempty"`
	Scenes     audit.Policy     `json:"scene,omitempty" toml:"scene,omitempty"`
}

// Validate reports the first setting that makes no sense.
func (s Settings) Validate() error {
	if !slices.Contains([]audit.Homophones{"", audit.HomophonesOff, audit.HomophonesLong, audit.HomophonesAll}, s.Homophones) {
		return fmt.Errorf("homophones is %q; it must be off, long or all", s.Homophones)
	}
	if len(s.Scenes) > maxScenes {
		return fmt.Errorf("a policy has at most %d scenes", maxScenes)
	}
	for name := range s.Scenes {
		if len(name) > maxSceneBytes || !utf8.ValidString(name) || name != strings.TrimSpace(name) || strings.ContainsFunc(name, unicode.IsControl) {
			return fmt.Errorf("%.80q cannot name a scene: give up to %d bytes on one line", name, maxSceneBytes)
		}
	}
	return s.Scenes.Validate()
}

// Resolve returns every scene with its defaults filled in.
func (s Settings) Resolve() ([]audit.Scene, error) {
	m, err := audit.New(audit.Config{
		Policy: s.Scenes, Contacts: s.Contacts,
		Lexicon: audit.Lexicon{Words: []audit.Entry{}, Homophones: s.Homophones, WordForms: s.WordForms},
	})
	if err != nil {
		return nil, err
	}
	return m.Scenes(), nil
}

// WithScene returns s with the rules of one scene replaced or, if nil, removed.
func (s Settings) WithScene(name string, rules *audit.Rules) Settings {
	scenes := audit.Policy{}
	maps.Copy(scenes, s.Scenes)
	if delete(scenes, name); rules != nil {
		scenes[name] = *rules
	}
	s.Scenes = scenes
	return s
}

// Settings are walked by reflection, so that a new rule is compared and merged without a word here.

// flat returns what is set, by key, as in "scene.article.review": "0.6".
func (s Settings) flat() map[string]string {
	values := map[string]string{}
	flatten(reflect.ValueOf(s), "", values)
	for _, always := range []string{audit.DefaultScene, "comment", "nickname"} {
		delete(values, "scene."+always)
	}
	return values
}

func flatten(v reflect.Value, key string, into map[string]string) {
	switch {
	case v.Kind() == reflect.Struct:
		for field, value := range v.Fields() {
			name, _, _ := strings.Cut(field.Tag.Get("toml"), ",")
			flatten(value, strings.Trim(key+"."+name, "."), into)
		}
	case v.Kind() == reflect.Map:
		for name, value := range v.Seq2() {
			if key == "scene" { // one without rules exists all the same
				into[key+"."+name.String()] = "defined"
			}
			flatten(value, key+"."+name.String(), into)
		}
	case !v.IsZero():
		into[key] = fmt.Sprint(reflect.Indirect(v))
	}
}

// mergeSetting returns into, with each value that differs between before and after taken from after.
func mergeSetting(before, after, into reflect.Value) reflect.Value {
	merged := reflect.New(into.Type()).Elem()
	switch {
	case reflect.DeepEqual(before.Interface(), after.Interface()):
		return into
	case into.Kind() == reflect.Struct:
		for i := range into.NumField() {
			merged.Field(i).Set(mergeSetting(before.Field(i), after.Field(i), into.Field(i)))
		}
	case into.Kind() == reflect.Map:
		merged.Set(reflect.MakeMap(into.Type()))
		for _, key := range slices.Concat(before.MapKeys(), after.MapKeys(), into.MapKeys()) {
			was, had := lookUp(before, key)
			is, has := lookUp(after, key)
			own, kept := lookUp(into, key)
			value := mergeSetting(was, is, own)
			if isSet(value) || has && !had || kept && had == has {
				merged.SetMapIndex(key, value)
			}
		}
	default:
		return after
	}
	return merged
}

func lookUp(table, key reflect.Value) (reflect.Value, bool) {
	if value := table.MapIndex(key); value.IsValid() {
		return value, true
	}
	return reflect.Zero(table.Type().Elem()), false
}

func isSet(v reflect.Value) bool {
	values := map[string]string{}
	flatten(v, "", values)
	return len(values) > 0
}
