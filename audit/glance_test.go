package audit_test

import (
	"bytes"
	"context"
	"fmt"
	"image"
	"image/color"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/disintegration/imaging"
	"github.com/makiuchi-d/gozxing"
	"github.com/makiuchi-d/gozxing/qrcode"

	"github.com/moderation/moderation/audit"
	"github.com/moderation/moderation/audit/pdq"
)

// illiterate is an engine that sees no text.
type illiterate struct{}

func (illiterate) Name() string                                            { return "illiterate" }
func (illiterate) Read(context.Context, image.Image) ([]audit.Line, error) { return nil, nil }

func asJPEG(t *testing.T, picture image.Image) []byte {
	t.Helper()
	var file bytes.Buffer
	if err := imaging.Encode(&file, picture, imaging.JPEG, imaging.JPEGQuality(60)); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

func clouds(seed byte) *image.NRGBA {
	noise := image.NewGray(image.Rect(0, 0, 24, 24))
	_, _ = rand.NewChaCha8([32]byte{seed}).Read(noise.Pix)
	return imaging.Resize(noise, 400, 300, imaging.CatmullRom)
}

func glanceAt(t *testing.T, c audit.Config, scene string, picture image.Image) audit.Result {
	t.Helper()
	c.OCR = illiterate{}
	m, err := audit.New(c)
	if err != nil {
		t.Fatal(err)
	}
	r, err := m.AuditImage(t.Context(), scene, audit.Bytes(asJPEG(t, picture)))
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func TestQRCodes(t *testing.T) {
	policy := audit.Policy{"comment": {Contacts: new(true)}, "shop": {Contacts: new(false)}}
	for _, tt := range []struct {
		payload, scene string
		contacts       bool
		verdict        audit.Verdict
		found          string
	}{
		{"hello", "article", false, audit.Pass, ""},
		{"hello", "article", true, audit.Review, "qr:hello"},
		{"hello", "comment", false, audit.Review, "qr:hello"},
		{"hello", "shop", true, audit.Pass, ""},
		{"代*开*发*票", "article", false, audit.Block, "word:代*开*发*票"},
		{"/%E4%BB%A3%E5%BC%80%E5%8F%91%E7%A5%A8", "article", false, audit.Block, "word:代开发票"},
	} {
		code, err := qrcode.NewQRCodeWriter().Encode(tt.payload, gozxing.BarcodeFormat_QR_CODE, 120, 120, nil)
		if err != nil {
			t.Fatal(err)
		}
		c := audit.Config{Lexicon: audit.Lexicon{Words: audit.Words("fraud", "代开发票")}, Policy: policy, Contacts: tt.contacts}
		r := glanceAt(t, c, tt.scene, imaging.Paste(clouds(1), code, image.Pt(200, 100)))
		found := ""
		for _, f := range r.Findings {
			found += fmt.Sprintf("%s:%s", f.Kind, f.Text)
			if b := f.Box; b.X < 200 || b.Y < 100 || b.X+b.Width > 320 || b.Y+b.Height > 220 || b.Width < 70 {
				t.Errorf("%+v: the box is %v", tt, b)
			}
		}
		if r.Verdict != tt.verdict || found != tt.found || !slices.Contains(r.Checks, "qr") {
			t.Errorf("%+v: got %v with %q after %v", tt, r.Verdict, found, r.Checks)
		}
	}
}

func bankOf(t *testing.T, batches ...[]audit.BlockedPicture) (bank audit.Bank) {
	t.Helper()
	for _, pictures := range batches {
		var err error
		if bank, err = bank.With(pictures...); err != nil {
			t.Fatal(err)
		}
	}
	return bank
}

func TestBankFindsCopies(t *testing.T) {
	original := clouds(1)
	hash, _ := pdq.Of(original)
	c := audit.Config{Bank: bankOf(t,
		[]audit.BlockedPicture{{Label: "first"}},
		[]audit.BlockedPicture{{}, {Hash: hash, Category: "scam", Score: new(0.6)}, {Hash: hash, Category: "scam", Label: "poster"}},
		[]audit.BlockedPicture{{Label: "last"}})}
	for name, picture := range map[string]image.Image{
		"smaller":  imaging.Resize(original, 130, 0, imaging.Linear),
		"larger":   imaging.Resize(original, 1100, 0, imaging.Linear),
		"turned":   imaging.Rotate90(imaging.Resize(original, 256, 256, imaging.Linear)),
		"mirrored": imaging.FlipH(original),
		"in bars":  imaging.PasteCenter(imaging.New(640, 300, color.Black), original),
		"on paper": imaging.Paste(imaging.New(500, 700, color.White), original, image.Pt(20, 90)),
	} {
		r := glanceAt(t, c, "", picture)
		if r.Verdict != audit.Block || len(r.Findings) != 1 {
			t.Errorf("%s: got %+v", name, r)
		} else if f := r.Findings[0]; f.Kind != audit.KindPicture || f.Category != "scam" || f.Text != "poster" || f.Entry != hash.String() {
			t.Errorf("%s: got %+v", name, f)
		}
	}
	// A blank picture has the zero hash, which is in the bank, but no quality.
	for _, picture := range []image.Image{clouds(2), imaging.New(200, 200, color.Black)} {
		if r := glanceAt(t, c, "", picture); r.Verdict != audit.Pass || !slices.Contains(r.Checks, "pdq") {
			t.Errorf("got %+v", r)
		}
	}
}

func TestPolicyVersionCoversTheBankAndContacts(t *testing.T) {
	version := func(c audit.Config) string { return glanceAt(t, c, "", clouds(1)).PolicyVersion }
	a, b := []audit.BlockedPicture{{Hash: pdq.Hash{1}}}, []audit.BlockedPicture{{Hash: pdq.Hash{2}}}
	seen := map[string]bool{}
	for i, c := range []audit.Config{{}, {Contacts: true}, {Bank: bankOf(t, a)}, {Bank: bankOf(t, b)}, {Bank: bankOf(t, a, b)},
		{Bank: bankOf(t, []audit.BlockedPicture{{Hash: pdq.Hash{1}, Category: "other"}})},
		{Bank: bankOf(t, []audit.BlockedPicture{{Hash: pdq.Hash{1}, Score: new(0.5)}})}} {
		if seen[version(c)] = true; len(seen) != i+1 {
			t.Fatalf("configuration %d has an earlier one's version", i)
		}
	}
	if !seen[version(audit.Config{Bank: bankOf(t, slices.Concat(b, a))})] {
		t.Error("the order of a bank changes the version")
	}
}

func TestListsOfHashes(t *testing.T) {
	hash := strings.Repeat("0f", 32)
	for text, want := range map[string]string{
		"\uFEFF# ours\r\n\r\nHASH\r\n,,\r\n": "list//1",
		"HASH,scam,\"a, b\"":                 "scam/a, b/1",
		"HASH，scam":                          "scam//1",
		"HASH scam the red poster":           "scam/the red poster/1",
		"HASH  pictures/a.jpg":               "list/pictures/a.jpg/1",
		"HASH # seen twice":                  "list/seen twice/1",
		"HASH,7":                             "list/7/1",
		"a.jpg\tHASH":                        "list/a.jpg/1",
		"pdq HASH":                           "list//1",
		"HASH,100,a.jpg\nHASH,49,b.jpg":      "list/a.jpg/1",
		"hash=HASH,norm=128,quality=90,filename=a.jpg":                  "list/a.jpg/1",
		"Blocked in May\n\nLabel;PDQ;Score;Category\nred;HASH;0,6;gore": "gore/red/0.6",
		"label;hash;quality\na, b;HASH;90.0":                            "list/a, b/1",
		"\"a, b\";HASH":                                                 "list/a, b/1",
		"sep=,\nHASH,1E+02,a.jpg,\nHASH,49,b.jpg,":                      "list/a.jpg/1",
		"HASH,\"a":            "line 1: a quote",
		"HASH\nHASH0":         "line 2",
		"HASH0\nHASH":         "line 1",
		"pdq HASH0\npdq HASH": "line 1",
		"hash,score\nHASH,60": "line 2",
	} {
		path := filepath.Join(t.TempDir(), "list.txt")
		if err := os.WriteFile(path, []byte(strings.ReplaceAll(text, "HASH", hash)), 0o600); err != nil {
			t.Fatal(err)
		}
		source, err := audit.ReadBankSource(t.Context(), path, "")
		got := ""
		for _, p := range source.Pictures {
			if p.Score == nil {
				p.Score = new(1.0)
			}
			got += fmt.Sprintf("%s/%s/%v", p.Category, p.Label, *p.Score)
		}
		if err == nil && got != want || err != nil && !strings.Contains(err.Error(), "list.txt: "+want) {
			t.Errorf("%q: got %q, %v; want %q", text, got, err, want)
		}
	}
}

func TestFolderOfPictures(t *testing.T) {
	folder := filepath.Join(t.TempDir(), "scam")
	if err := os.MkdirAll(filepath.Join(folder, "may"), 0o700); err != nil {
		t.Fatal(err)
	}
	for name, data := range map[string][]byte{
		"may/poster": asJPEG(t, clouds(1)), "blank.jpg": asJPEG(t, imaging.New(99, 99, color.White)), ".DS_Store": {0},
	} {
		if err := os.WriteFile(filepath.Join(folder, name), data, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	source, err := audit.ReadBankSource(t.Context(), folder, "")
	if err != nil || len(source.Pictures) != 1 || len(source.TooPlain) != 1 {
		t.Fatalf("got %+v, %v", source, err)
	}
	r := glanceAt(t, audit.Config{Bank: bankOf(t, source.Pictures)}, "", clouds(1))
	if len(r.Findings) != 1 || r.Findings[0].Category != "scam" || r.Findings[0].Text != "poster" {
		t.Errorf("got %+v", r.Findings)
	}
}
