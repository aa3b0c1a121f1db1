package auth

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"

	"github.com/moderation/moderation/pipeline"
)

const maxName = 100 // characters

// reserved are the actors that the daemon names itself; queue submits through Redis.
var reserved = []string{System.Name, adminToken, "queue"}

// fold gives one form to names that differ only in case, width or spacing.
func fold(name string) string {
	return strings.Join(strings.Fields(cases.Fold().String(norm.NFKC.String(name))), " ")
}

// cleanName trims the name of a new account or role, and refuses one that
// could pass for another in the log.
func cleanName(name string) (string, error) {
	name = strings.Join(strings.Fields(name), " ")
	hidden := func(r rune) bool {
		return !unicode.IsPrint(r) || r == utf8.RuneError || unicode.In(r, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point)
	}
	switch {
	case utf8.RuneCountInString(name) > maxName || utf8.RuneCountInString(fold(name)) > maxName:
		return "", fmt.Errorf("%w: a name has at most %d characters", pipeline.ErrInvalid, maxName)
	case strings.ContainsFunc(name, hidden):
		return "", fmt.Errorf("%w: the name %+q has a character that does not show", pipeline.ErrInvalid, name)
	case !strings.ContainsFunc(name, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }):
		return "", fmt.Errorf("%w: a name needs a letter or a digit", pipeline.ErrInvalid)
	}
	return name, nil
}
