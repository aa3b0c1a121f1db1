package markup

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"golang.org/x/net/html"
)

func addSeeds(f *testing.F) {
	f.Add("*\x80", true)
	f.Add(`<p hidden>a&amp;<b style="display:none">赌</b><table>b<td><a href="/%E8?x" title=t>c</a><script>d</script><img src="media:1" alt=e>`, false)
	f.Add(`<svg><text>a</text></svg><iframe srcdoc="<b>b"></iframe><img src="data:image/png;base64,YQ=="><textarea>c`, false)
	f.Add("# a\r\n> **注意：**b `c` <i>d\n\n|e|f|\n|-|-|\n|![g](media:2 'h')|[i]|\n\n[i]: /j\n```\nk\n```\nwww.site.test", true)
}

// Every stretch of what is read has its place in the source.
func FuzzRead(f *testing.F) {
	addSeeds(f)
	f.Fuzz(func(t *testing.T, source string, isMarkdown bool) {
		read := ReadHTML
		if isMarkdown {
			read = ReadMarkdown
		}
		r, err := read(source)
		if errors.Is(err, errCrashed) {
			t.Fatal(err)
		} else if err != nil {
			return
		}
		var spans []Span
		for _, e := range r.Embedded {
			spans = append(spans, e.Span)
		}
		for _, text := range []*Text{&r.Shown, &r.Styled, &r.Links, &r.Labels, &r.Code} {
			for at, n := 0, len(text.String()); at < n; at++ {
				spans = append(spans, text.Locate(at, at+1), text.Locate(at, n))
			}
		}
		for _, s := range spans {
			if s.Start < 0 || s.Start > s.End || s.End > len(source) {
				t.Fatalf("%+v is not in %d bytes", s, len(source))
			}
		}
	})
}

// A page runs nothing, hides nothing, and loads only our own files.
func FuzzRender(f *testing.F) {
	addSeeds(f)
	allowed := strings.Fields("href rel title src alt start colspan rowspan align controls preload")
	f.Fuzz(func(t *testing.T, source string, isMarkdown bool) {
		render := HTML
		if isMarkdown {
			render = Markdown
		}
		doc, err := render(source, files)
		if errors.Is(err, errCrashed) {
			t.Fatal(err)
		} else if err != nil {
			return
		}
		for z := html.NewTokenizer(strings.NewReader(doc.HTML)); z.Next() != html.ErrorToken; {
			token := z.Token()
			if token.Type != html.TextToken && slices.Contains(strings.Fields("script style iframe object embed form svg math base meta link"), token.Data) {
				t.Fatalf("%q has %v", doc.HTML, token)
			}
			for _, a := range token.Attr {
				if !slices.Contains(allowed, a.Key) || a.Key == "src" && a.Val != "a.png" && a.Val != "b.mp4" ||
					a.Key == "href" && strings.HasPrefix(strings.ToLower(strings.TrimSpace(lineEnds.Replace(a.Val))), "javascript:") {
					t.Fatalf("%q has %v", doc.HTML, a)
				}
			}
		}
	})
}
