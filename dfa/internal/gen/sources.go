package main

import (
	"compress/bzip2"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// sources is the folder under which the data is installed.
type sources string

// unihan reads one field of one file of the Unihan database.
func (s sources) unihan(file, field string) (map[rune]string, error) {
	f, err := os.Open(filepath.Join(string(s), "unicode", "Unihan_"+file+".txt.bz2"))
	if err != nil {
		return nil, err
	}
	defer f.Close()
	text, err := io.ReadAll(bzip2.NewReader(f))
	if err != nil {
		return nil, err
	}
	values := map[rune]string{}
	for line := range strings.Lines(string(text)) {
		code, value, found := strings.Cut(line, "\t"+field+"\t")
		if !found || strings.HasPrefix(line, "#") {
			continue
		}
		var r rune
		if _, err := fmt.Sscanf(code, "U+%X", &r); err != nil {
			return nil, fmt.Errorf("%s: %q: %w", f.Name(), line, err)
		}
		values[r] = strings.TrimSpace(value)
	}
	return values, nil
}

// openCC reads a dictionary of single characters. Each row is a character and its candidates, best first.
func (s sources) openCC(name string) ([][]rune, error) {
	dictionary := filepath.Join(string(s), "opencc", name+".ocd2")
	text, err := exec.Command("opencc_dict", "-i", dictionary, "-f", "ocd2", "-o", "/dev/stdout", "-t", "text").Output()
	if err != nil {
		return nil, fmt.Errorf("opencc_dict %s: %w", dictionary, err)
	}
	var rows [][]rune
	for line := range strings.Lines(string(text)) {
		rows = append(rows, []rune(strings.Join(strings.Fields(line), "")))
	}
	return rows, nil
}

// radicals reads which ideograph each radical and stroke looks like.
func (s sources) radicals() (map[rune]rune, error) {
	text, err := os.ReadFile(filepath.Join(string(s), "unicode", "EquivalentUnifiedIdeograph.txt"))
	if err != nil {
		return nil, err
	}
	ideographs := map[rune]rune{}
	for line := range strings.Lines(string(text)) {
		var first, last, ideograph rune
		if _, err := fmt.Sscanf(line, "%X ; %X", &first, &ideograph); err == nil {
			ideographs[first] = ideograph
		} else if _, err := fmt.Sscanf(line, "%X..%X ; %X", &first, &last, &ideograph); err == nil {
			for r := first; r <= last; r++ {
				ideographs[r] = ideograph
			}
		}
	}
	return ideographs, nil
}

// jieba reads how often each Chinese word occurs.
func (s sources) jieba() (map[string]int, error) {
	text, err := os.ReadFile(filepath.Join(string(s), "..", "lib", "python3", "dist-packages", "jieba", "dict.txt"))
	if err != nil {
		return nil, err
	}
	counts := map[string]int{}
	for line := range strings.Lines(string(text)) {
		var word string
		var count int
		if _, err := fmt.Sscan(line, &word, &count); err != nil {
			return nil, fmt.Errorf("jieba: %q: %w", line, err)
		}
		counts[word] = count
	}
	return counts, nil
}

// scowl reads word lists, such as "english-words.10".
func (s sources) scowl(names ...string) ([]string, error) {
	var words []string
	for _, name := range names {
		text, err := os.ReadFile(filepath.Join(string(s), "dict", "scowl", name))
		if err != nil {
			return nil, err
		}
		words = append(words, strings.Fields(string(text))...)
	}
	return words, nil
}
