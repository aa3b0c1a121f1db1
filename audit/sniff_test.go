package audit_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/moderation/moderation/audit"
)

func ExampleSniff() {
	t := audit.Sniff([]byte("\x89PNG\r\n\x1a\n"))
	fmt.Println(t.Class, t.MIME, t.Extension)
	// Output: picture image/png .png
}

func TestSniff(t *testing.T) {
	packet := "G" + strings.Repeat("\x00", 187)
	for head, want := range map[string]audit.MediaClass{
		"\xff\xd8\xff\xe0": audit.ClassPicture,
		"\x00\x00\x00\x18ftypisom\x00\x00\x02\x00isomiso2": audit.ClassVideo,
		strings.Repeat(packet, 3):                          audit.ClassVideo,
		strings.Repeat("\x00\x00\x00\x09"+packet, 3):       audit.ClassVideo,
		"你好": audit.ClassText,
		"BMW for sale, low mileage, one careful owner": audit.ClassText,
		"P1\nis the first page":                        audit.ClassText,
		"FLV is a video format":                        audit.ClassText,
		"MM, that is good":                             audit.ClassText,
		strings.Repeat("G", 600):                       audit.ClassText,
		`<svg xmlns="http://www.w3.org/2000/svg"/>`:    audit.ClassText,
		"PK\x03\x04\x00\x00":                           audit.ClassOther,
	} {
		if got := audit.Sniff([]byte(head)); got.Class != want {
			t.Errorf("Sniff(%.30q) = %v; want %s", head, got, want)
		}
	}
}
