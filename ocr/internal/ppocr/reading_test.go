package ppocr

import "testing"

func TestALikelySpacePartsOnlyLatinLetters(t *testing.T) {
	letter := func(r rune) guess { return guess{character: r, confidence: 1} }
	likely, unlikely := guess{space: 0.2}, guess{space: 0.02}
	steps := []guess{likely, letter('g'), unlikely, letter('o'), likely, letter('o'), letter('n'), likely, letter('吧'), likely}
	var text []rune
	for _, m := range newReading(strip{}, steps).marks {
		text = append(text, m.character)
	}
	if string(text) != "go on吧" {
		t.Errorf("got %q", string(text))
	}
}
