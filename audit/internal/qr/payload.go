package qr

import (
	"bytes"
	"net/url"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/makiuchi-d/gozxing"
	"github.com/makiuchi-d/gozxing/common"
	"golang.org/x/text/encoding/simplifiedchinese"
)

// readings returns the texts that a decoded code may stand for.
//
// Few codes name their encoding. gozxing then chooses among UTF-8, Shift JIS
// and Latin-1, whereas Chinese generators write GBK.
func readings(result *common.DecoderResult, modules func() *gozxing.BitMatrix) []string {
	texts := []string{result.GetText()}
	if raw := bytes.Join(result.GetByteSegments(), nil); !utf8.Valid(raw) {
		if chinese := decodeModules(modules(), simplifiedchinese.GB18030); chinese != nil {
			texts = append(texts, chinese.GetText())
			// Half-width kana have the bytes of Chinese, but Chinese seldom has those of their voicing marks.
			if isGB2312(raw) && !strings.ContainsAny(texts[0], "ﾞﾟ") {
				slices.Reverse(texts)
			}
		}
	}
	if shown, err := url.PathUnescape(texts[0]); err == nil && utf8.ValidString(shown) {
		texts = append(texts, shown)
	}
	return slices.Compact(texts)
}

// isGB2312 reports whether b is ASCII and everyday Chinese characters.
func isGB2312(b []byte) bool {
	for i := 0; i < len(b); i++ {
		if b[i] >= utf8.RuneSelf {
			if i++; i == len(b) || b[i-1] < 0xA1 || b[i] < 0xA1 {
				return false
			}
		}
	}
	return true
}
