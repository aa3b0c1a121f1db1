package cli

import (
	"regexp"
	"strings"
)

var (
	secretFlag = regexp.MustCompile(`^--[\w-]*(token|secret|password)$`)
	withLogin  = regexp.MustCompile(`:.*@`)
)

// withoutSecrets blanks out what a complaint about a command line may repeat of
// them: addresses with a password, and whatever follows a flag that takes a secret.
func withoutSecrets(complaint string, args []string) string {
	var flag string
	for _, arg := range args {
		value := arg
		if strings.HasPrefix(arg, "--") {
			flag, value, _ = strings.Cut(arg, "=")
		}
		if len(value) > 2 && secretFlag.MatchString(flag) || withLogin.MatchString(value) {
			complaint = strings.ReplaceAll(complaint, value, "…")
		}
	}
	return complaint
}
