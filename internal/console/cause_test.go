package console

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

func TestEveryCauseIsStillWordedSoInTheSource(t *testing.T) {
	var source strings.Builder
	for _, folder := range []string{"../../audit", "../../pipeline", ".."} {
		err := filepath.WalkDir(folder, func(path string, _ fs.DirEntry, err error) error {
			if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") {
				return err
			}
			text, err := os.ReadFile(path)
			source.Write(text)
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	known, err := causes()
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range known {
		for _, words := range regexp.MustCompile(`:? ?%[^a-z]*[a-z] ?`).Split(c.format, -1) {
			if !strings.Contains(source.String(), words) {
				t.Errorf("causes.toml has %q, but no error says %q any more", c.format, words)
			}
		}
	}
}

func TestCausesInChinese(t *testing.T) {
	for english, want := range map[string]string{
		"item 12: another reviewer has it: reviewer-1, until 2027-01-04T10:00:00Z":  "reviewer-1 正在审核这条内容。",
		"item 12: not found: it was deleted":                                        "这条内容已被删除。",
		"item 12: not found":                                                        "不存在。",
		"conflict: $1 is the last administrator; make another first":                "$1 是最后一位管理员，请先添加另一位。",
		`invalid input: a.csv: line 3: "x" has the score 2; it must be from 0 to 1`: `a.csv: 第 3 行："x" 的分数是 2，应在 0 到 1 之间。`,
		`invalid input: scene "comment": review (0.9) is above block (0.5)`:         `场景 "comment"：转人工阈值（0.9）不能高于拦截阈值（0.5）。`,
		"invalid input: a must be a whole number\ninvalid input: something new":     "a 应为整数。\nsomething new",
	} {
		if got := causeInChinese(english); got != want {
			t.Errorf("%s: got %s, want %s", english, got, want)
		}
	}
}
