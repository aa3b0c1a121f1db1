package classifier

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

var phrases = map[string][]string{
	Harmless: {"今天天气很好", "我们去公园散步", "这本书写得不错", "快递已经收到", "the weather is lovely", "thanks for the recipe"},
	"abuse":  {"你这个蠢货", "滚出去吧废物", "脑子进水了", "you worthless idiot", "shut up loser"},
	"spam":   {"加我领取红包", "限时优惠点击", "日赚千元兼职", "claim your free prize", "cheap pills online"},
}

func examples(n int) []Example {
	random := rand.New(rand.NewPCG(3, 4))
	pick := func(label string) string { return phrases[label][random.IntN(len(phrases[label]))] }
	var all []Example
	for i := range n {
		label := []string{Harmless, "abuse", "spam"}[i%3]
		all = append(all, Example{label, pick(label) + "，" + pick(label)})
	}
	return all
}

func train(tb testing.TB, examples []Example) *Model {
	tb.Helper()
	m, err := Train(examples)
	if err != nil {
		tb.Fatal(err)
	}
	return m
}

func TestClassify(t *testing.T) {
	m := train(t, examples(90))
	filler := strings.Repeat("今天天气很好，我们去公园散步。", 200)
	for _, tt := range []struct{ name, text, want string }{
		{"empty", "", ""},
		{"harmless", "快递收到，天气不错", ""},
		{"unknown script", "Привет мир", ""},
		{"abuse", "真是蠢货，滚出去", "abuse"},
		{"spam", "点击领取红包", "spam"},
		{"traditional", "點擊領取紅包", "spam"},
		{"symbols", "你*这*个*蠢*货", "abuse"},
		{"inflected, in capitals", "WORTHLESS IDIOTS", "abuse"},
		{"a character a line", "滚\n出\n去\n吧\n废\n物", "abuse"},
		{"one paragraph of many", filler + "\r\n你这个蠢货\r\n" + filler, "abuse"},
		{"two categories", "你这个蠢货\n" + filler + "\n加我领取红包", "abuse spam"},
		{"a long harmless text", filler, ""},
	} {
		var got []string
		for _, p := range m.Classify(tt.text) {
			got = append(got, p.Category)
			if passage := tt.text[p.Start:p.End]; strings.Contains(passage, "天气") || p.Probability < Threshold || p.Probability > 1 {
				t.Errorf("%s: %q has the probability %v", tt.name, passage, p.Probability)
			}
		}
		if slices.Sort(got); strings.Join(got, " ") != tt.want {
			t.Errorf("%s: got %q, want %q", tt.name, got, tt.want)
		}
	}
}

func TestTextOfTwoCategoriesIsNotSplitBelowTheThreshold(t *testing.T) {
	all := examples(90)
	for i := range 30 {
		all = append(all, Example{[]string{"abuse", "spam", "fraud"}[i%3], "谁也说不清"})
	}
	if got := train(t, all).Classify("谁也说不清"); len(got) != 1 || got[0].Probability < 0.8 {
		t.Errorf("got %v", got)
	}
}

func TestTrainRefuses(t *testing.T) {
	many := []Example{{Harmless, "a"}}
	for i := range MaxCategories + 1 {
		many = append(many, Example{fmt.Sprint(i), "b"})
	}
	for want, examples := range map[string][]Example{
		`the labels are ["0" "1"]`: {{"0", "a"}, {"1", "b"}},
		"every example":            {{Harmless, "a"}},
		"no label":                 {{"", "a"}},
		"more than 32":             many,
	} {
		if _, err := Train(examples); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestPassagesCoverTheTextInWholeCharacters(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	alphabets := [][]string{{"好"}, {"a", "好", "😀"}, {"好", "好", "word ", "。", "，"}, {"好好好好", "abc", "\n", "\r\n"}}
	for i := range 400 {
		var b strings.Builder
		for alphabet := alphabets[i%len(alphabets)]; b.Len() < 7*i; {
			b.WriteString(alphabet[random.IntN(len(alphabet))])
		}
		text, read := b.String(), 0
		left := []byte(text)
		for start, end := range passages(text) {
			if end-start > passageBytes || !utf8.ValidString(text[start:end]) {
				t.Fatalf("%q has the passage %q", text, text[start:end])
			}
			copy(left[start:end], strings.Repeat("\n", end-start))
			read += end - start
		}
		if len(bytes.Trim(left, "\r\n")) > 0 || read > 6*len(text) {
			t.Fatalf("%q: read %d bytes, and left %q", text, read, left)
		}
	}
}

func TestAModelSurvivesItsFile(t *testing.T) {
	m := train(t, examples(30))
	var file bytes.Buffer
	if _, err := m.WriteTo(&file); err != nil {
		t.Fatal(err)
	}
	read, err := Read(&file)
	if err != nil {
		t.Fatal(err)
	}
	if got, want := read.Classify("你这个蠢货"), m.Classify("你这个蠢货"); len(want) == 0 || !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	if read.Digest() != train(t, examples(30)).Digest() || read.Digest() == train(t, examples(33)).Digest() {
		t.Error("the digest does not follow the examples")
	}
}

// Users keep their models, so this one must go on meaning what it did.
func TestVersion1StillReads(t *testing.T) {
	m, err := ReadFile("testdata/version1.model")
	if err != nil {
		t.Fatal(err)
	}
	got := m.Classify("點擊*領取紅包，Cheap pill 4u")
	if len(got) != 1 || got[0].Category != "spam" || math.Abs(got[0].Probability-0.88476) > 1e-4 {
		t.Errorf("got %v", got)
	}
}

func resealed(file []byte, at int, with uint32) []byte {
	body := slices.Clone(file[:len(file)-sha256.Size])
	order.PutUint32(body[at:], with)
	sum := sha256.Sum256(body)
	return append(body, sum[:]...)
}

func TestReadRefuses(t *testing.T) {
	file := train(t, examples(6)).encode()
	for _, tt := range []struct {
		name string
		file []byte
		want error
	}{
		{"empty", nil, ErrNotModel},
		{"a table", []byte("label\ttext\n"), ErrNotModel},
		{"only the magic", []byte(magic), ErrDamaged},
		{"appended to", append(slices.Clone(file), '\n'), ErrDamaged},
		{"newer", resealed(file, len(magic), formatVersion+1), ErrVersion},
		{"too many features", resealed(file, len(magic)+8, math.MaxUint32), ErrDamaged},
		{"a long name", resealed(file, len(magic)+12, math.MaxUint32), ErrDamaged},
		{"NaN", resealed(file, len(file)-sha256.Size-4, math.Float32bits(float32(math.NaN()))), ErrDamaged},
	} {
		if _, err := Read(bytes.NewReader(tt.file)); !errors.Is(err, tt.want) {
			t.Errorf("%s: got %v, want %v", tt.name, err, tt.want)
		}
	}
	for i := range file {
		flipped := slices.Clone(file)
		flipped[i] ^= 1
		for _, damaged := range [][]byte{file[:i], flipped} {
			if _, err := Read(bytes.NewReader(damaged)); err == nil {
				t.Fatalf("damage at byte %d was not noticed", i)
			}
		}
	}
}

func BenchmarkClassify(b *testing.B) {
	m := train(b, examples(90))
	text := strings.Repeat("今天天气很好，我们去公园散步。", 3)
	b.SetBytes(int64(len(text)))
	b.ReportAllocs()
	for b.Loop() {
		m.Classify(text)
	}
}

// A file that is read is the file of its model, which gives probabilities.
func FuzzRead(f *testing.F) {
	file := train(f, []Example{{Harmless, "好"}, {Harmless, "好"}, {"spam", "红包"}, {"spam", "红包"}}).encode()
	f.Add(file[:len(file)-sha256.Size], "红包，好")
	f.Fuzz(func(t *testing.T, body []byte, text string) {
		sum := sha256.Sum256(body)
		file := slices.Concat(body, sum[:])
		m, err := Read(bytes.NewReader(file))
		if err != nil {
			return
		}
		if !bytes.Equal(m.encode(), file) {
			t.Error("the model is written as another file")
		}
		for _, p := range m.Classify(text) {
			if inRange := p.Probability >= 0 && p.Probability <= 1; !inRange || p.Start < 0 || p.End > len(text) {
				t.Errorf("got %+v", p)
			}
		}
	})
}
