package markup

import (
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestSpansAreInTheSource(t *testing.T) {
	shown := func(r *Reading) *Text { return &r.Shown }
	styled := func(r *Reading) *Text { return &r.Styled }
	links := func(r *Reading) *Text { return &r.Links }
	labels := func(r *Reading) *Text { return &r.Labels }
	code := func(r *Reading) *Text { return &r.Code }
	for _, test := range []struct {
		read   func(string) (*Reading, error)
		in     func(*Reading) *Text
		source string // with the source of 赌博 in «»
	}{
		{ReadHTML, shown, "<p>a \r\n b «赌<b>博»</b>c"},
		{ReadHTML, shown, "&amp;lt; &nbsp;&copy «&#36172;<!-- x -->&#x535a;»&lt;"},
		{ReadHTML, shown, "«赌</div><td><script>x</script>\x00博»"},
		{ReadHTML, shown, "<table>«赌<tr><td>x</td></tr>博»</table>"},
		{ReadHTML, shown, "<textarea>«赌博»</textarea>"},
		{ReadHTML, shown, "<select><option>«赌博»</select>"},
		{ReadHTML, shown, "<svg><text>«赌<tspan>博»</tspan></text></svg>"},
		{ReadHTML, shown, "<p hidden>«赌博»"},
		{ReadHTML, styled, `«赌<span style="DISPLAY: none">x<b>y</b></span><i hidden>z</i>博»`},
		{ReadHTML, styled, `<div style="display:inline">«赌</div>博»`},
		{ReadHTML, styled, `<ruby>«赌<rt>du</rt></ruby>博»`},
		{ReadHTML, code, `<script>a</script><script>b("«赌博»")</script>`},
		{ReadHTML, code, `<noscript>«赌<b>博»</b></noscript>`},
		{ReadHTML, code, `<title>«赌博»</title>`},
		{ReadHTML, links, `<a id='赌博' HREF = "/?a&amp;b=«%E8%B5%8C&#21338;»">`},
		{ReadHTML, labels, `<img src=a alt=«赌博»>`},
		{ReadMarkdown, shown, "\ufeff# a\r\n\r\n> b \\* & \"c\"\r\n> «赌**博»**"},
		{ReadMarkdown, shown, "- «&#36172;<i>`博»`"},
		{ReadMarkdown, shown, "|a|b|\n|-|-|\n|c|«赌~~博»~~|"},
		{ReadMarkdown, shown, "```go\na < b\n«赌博»\n```"},
		{ReadMarkdown, shown, "> <div>\n> «赌<b>博»"},
		{ReadMarkdown, shown, "«赌[博»](a)"},
		{ReadMarkdown, links, "[赌博](/a?b&c=«赌博» 't')"},
		{ReadMarkdown, links, "[a]\n\n[a]: /«%E8%B5%8C博»"},
		{ReadMarkdown, links, "www.site.com/«%E8%B5%8C%E5%8D%9A»"},
		{ReadMarkdown, labels, "![a «赌*博»*](a)"},
		{ReadMarkdown, labels, `[a](b "«赌博»")`},
	} {
		source := strings.NewReplacer("«", "", "»", "").Replace(test.source)
		r, err := test.read(source)
		if err != nil {
			t.Fatal(err)
		}
		text := test.in(r)
		at := strings.Index(text.String(), "赌博")
		s := text.Locate(at, at+len("赌博"))
		if got := source[:s.Start] + "«" + source[s.Start:s.End] + "»" + source[s.End:]; at < 0 || got != test.source {
			t.Errorf("got %q in %q, want %q", got, text, test.source)
		}
	}
}

func TestBlocksStayApart(t *testing.T) {
	r, err := ReadHTML("a<p>b</p>c<br>d<nav>e</nav><li>f<li>g</p>h<!-- i --><style>j</style>")
	if err != nil || r.Shown.String() != "a\nb\nc\nd\ne\nf\ng\nh" {
		t.Errorf("got %q, %v", &r.Shown, err)
	}
}

func TestEmbeddedFiles(t *testing.T) {
	const source = `![](data:image/png;base64,YWJj) <img src="DATA:image/svg+xml,%3Csvg%3E"><b style="background:url(data:image/gif;base64,YQ==)"><img src="data:;base64,!">`
	r, err := ReadMarkdown(source)
	if err != nil || len(r.Embedded) != 4 {
		t.Fatalf("got %+v, %v", r, err)
	}
	for i, want := range []string{"abc", "<svg>", "a", ""} {
		if e := r.Embedded[i]; string(e.Data) != want || e.Markup != (i == 1) || !strings.Contains(strings.ToLower(source[e.Start:e.End]), "data:") {
			t.Errorf("file %d is %+v", i, e)
		}
	}
}

// Whatever the tags, each letter is read, and is traced to itself.
func TestNoTextIsLost(t *testing.T) {
	pieces := strings.Split("Ж,Ж,Ж, ,\n,\n\n,*,`,> ,- ,&amp;,&,\\,%,<b>,</b>,<p>,</p>,<table>,<td>,<col>,</table>,<svg>,<select>,<template>,"+
		"<script>,</script>,<noscript>,<textarea>,</textarea>,<i hidden>,<frameset>,<a href=x>,<wbr run=9>,[,](x),\t", ",")
	rapid.Check(t, func(t *rapid.T) {
		source := strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 30).Draw(t, "source"), "")
		for _, read := range []func(string) (*Reading, error){ReadHTML, ReadMarkdown} {
			r, err := read(source)
			if err != nil {
				t.Fatal(err)
			}
			seen := 0
			for _, text := range []*Text{&r.Shown, &r.Code} {
				for at, c := range text.String() {
					if s := text.Locate(at, at+len(string(c))); c == 'Ж' && source[s.Start:s.End] == "Ж" {
						seen++
					}
				}
			}
			if want := strings.Count(source, "Ж"); seen != want {
				t.Fatalf("%d of %d letters in %q and %q", seen, want, &r.Shown, &r.Code)
			}
		}
	})
}

func TestReadingIsBounded(t *testing.T) {
	for _, source := range []string{strings.Repeat("<div>", 1000), strings.Repeat("<p>", 200_000), strings.Repeat("a", maxSource+1),
		"<p><b hidden><i hidden><u hidden>" + strings.Repeat("<p>a", 90_000)} {
		if _, err := ReadHTML(source); err == nil {
			t.Errorf("%.20s… was read", source)
		}
	}
}

func BenchmarkRead(b *testing.B) {
	const paragraph = "这家店的东西很好，第一次买了两件，**物流**也很快，包装完整，下次还会再来，详见[这里](https://site.test/a)。\n\n"
	for name, read := range map[string]func(string) (*Reading, error){"markdown": ReadMarkdown, "html": ReadHTML} {
		source := strings.Repeat(paragraph, 1000)
		if name == "html" {
			page, _ := Markdown(source, nil)
			source = page.HTML
		}
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(source)))
			for b.Loop() {
				if _, err := read(source); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
