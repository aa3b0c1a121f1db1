package table

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/moderation/moderation/internal/textfile"
)

// Text reads a cell that holds the user's own words.
func Text(cell string) string { return textfile.UnescapeFormula(strings.TrimSpace(cell)) }

// Keyword gives one spelling to a name however it was typed, such as ＯＫ or "Ok.".
func Keyword(cell string) string {
	return strings.ToLower(strings.TrimSpace(strings.Trim(norm.NFKC.String(cell), " .。")))
}

func keywords(cells []string) []string {
	names := make([]string, len(cells))
	for i, cell := range cells {
		names[i] = Keyword(cell)
	}
	return names
}

// Score reads a number from 0 to 1, such as 0.6, 0,6, ０．６ or 60%.
func Score(cell string) (*float64, error) {
	text, percent := strings.CutSuffix(number(cell), "%")
	if percent {
		text = strings.TrimSpace(text) + "e-2"
	}
	if score, err := strconv.ParseFloat(strings.Replace(text, ",", ".", 1), 64); err == nil && score >= 0 && score <= 1 {
		return &score, nil
	}
	return nil, fmt.Errorf("score %.80q is not a number from 0 to 1", cell)
}

// Whole reads a whole number, also as data tools write it: 20.0, 2E+01.
func Whole(cell string) (n int, ok bool) {
	x, err := strconv.ParseFloat(number(cell), 64)
	if err != nil || x != math.Trunc(x) || math.Abs(x) > math.MaxInt32 {
		return 0, false
	}
	return int(x), true
}

func number(cell string) string { return strings.TrimSpace(norm.NFKC.String(cell)) }
