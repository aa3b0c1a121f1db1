package table

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/moderation/moderation/internal/textfile"
)

// MaxEntries is the most that one file may hold. A limit in bytes does not
// bound memory: an entry of two bytes takes a hundred once it is read.
const MaxEntries = 5_000_000

// ErrTooMany is the error for a file with more.
var ErrTooMany = fmt.Errorf("%w: the limit is 5,000,000 entries", textfile.ErrTooLarge)

const bom = "\uFEFF" // joining two files leaves one at the start of a line

// ReadAll returns the text of a list or a table of up to limit bytes, with LF for every line end.
func ReadAll(r io.Reader, e textfile.Encoding, limit int) (string, error) {
	buffered := bufio.NewReader(r)
	head, err := buffered.Peek(4)
	if err != nil && !errors.Is(err, io.EOF) {
		return "", err
	}
	switch string(head) {
	case "PK\x03\x04", "\xd0\xcf\x11\xe0", `{\rt`:
		return "", errors.New(`the file is a workbook, a document or an archive; save it as "CSV UTF-8" or as plain text`)
	}
	text, err := e.ReadAll(buffered, 0, limit)
	text = strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
	if strings.HasPrefix(text, "sep=") && strings.IndexByte(text, '\n') == len("sep=,") { // a hint for Excel
		text = text[len("sep=,"):]
	}
	return unfence(text), err
}

// unfence empties the first and last lines of a code block that was copied from Markdown.
func unfence(text string) string {
	const fence = "```"
	inside, closed := strings.CutSuffix(strings.TrimRight(text, " \n"), "\n"+fence)
	if top := strings.IndexByte(inside, '\n'); closed && top >= 0 && strings.HasPrefix(text, fence) {
		return inside[top:]
	}
	return text
}
