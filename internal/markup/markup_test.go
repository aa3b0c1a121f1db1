package markup

import (
	"strings"
	"testing"
)

var files = Files{"media:1": {URL: "a.png"}, "media:2": {URL: "b.mp4", Video: true}}

func TestHTML(t *testing.T) {
	for _, test := range []struct {
		source, html, text string
		foreign            int
	}{
		{"赌<b>博</b>", "赌<b>博</b>", "赌博", 0},
		{"a<!-- x -->b<script>x</script>c<blink>d", "abcd", "abcd", 0},
		{"&#36172;&amp;lt;", "赌&amp;lt;", "赌&lt;", 0},
		{"<p>a \n b</p><p>c<br>d", "<p>a \n b</p><p>c<br/>d</p>", "a b\nc\nd", 0},
		{"<pre>a\nb</pre>", "<pre>a\nb</pre>", "a\nb", 0},
		{"a<table><tr><td>c<td>d</tr>b</table>", "ab<table><tbody><tr><td>c</td><td>d</td></tr></tbody></table>", "ab\nc d", 0},
		{`a<b style="display:none" hidden dir=rtl onclick="x()">x</b></div></article>`, "a<b>x</b>", "ax", 0},
		{`<a href=" JaVaScRiPt:x()">a</a>`, "a", "a", 0},
		{`<img src="media:1" alt="x" onerror="x()">`, `<img src="a.png" alt="x"/>`, "", 0},
		{`<img src="media:2">`, `<video src="b.mp4" controls="" preload="metadata"></video>`, "", 0},
		{`<img src="media:1" srcset="//site.test/a 2x">`, `<img src="a.png"/>`, "", 1},
		{`<img src="media:3"><img src="/a.png"><img src="data:image/png;base64,AA=="><image src="//site.test/a">`, "", "", 4},
		{`<video poster="//site.test/a"><source src="//site.test/b"></video><iframe src="//site.test/c"></iframe>`, "", "", 3},
	} {
		doc, err := HTML(test.source, files)
		if err != nil || doc.HTML != test.html || doc.Text != test.text || len(doc.Foreign) != test.foreign {
			t.Errorf("%s: got %#v, %v", test.source, doc, err)
		}
	}
}

func TestMarkdown(t *testing.T) {
	for source, want := range map[string]string{
		"**注意：**正文":          "<p><strong>注意：</strong>正文</p>\n",
		"他说**“好”**就走":        "<p>他说<strong>“好”</strong>就走</p>\n",
		"**一**和**二**，2 * 3":  "<p><strong>一</strong>和<strong>二</strong>，2 * 3</p>\n",
		"\ufeff# A\r\n\r\nb": "<h1>A</h1>\n<p>b</p>\n",
		"[a](javascript:x)":  "<p>a</p>\n",
	} {
		if doc, err := Markdown(source, nil); err != nil || doc.HTML != want {
			t.Errorf("%q: got %q, %v", source, doc.HTML, err)
		}
	}
}

func TestTextHTML(t *testing.T) {
	if got := TextHTML("a<\r\nb\r\n \r\n\r\nc  d\r"); got != "<p>a&lt;<br>\nb</p>\n<p>c\u00a0 d</p>\n" {
		t.Errorf("got %q", got)
	}
}

func TestComplexityIsBounded(t *testing.T) {
	for _, unit := range []string{">", "- ", "1. ", "[a](", "*a_ ", "<b>", "<br>", "[a]: b\n"} {
		if _, err := Markdown(strings.Repeat(unit, 100_000)+"x", nil); err == nil {
			t.Errorf("100,000 times %q was rendered", unit)
		}
	}
	long := strings.Repeat("x", 300_000)
	for name, source := range map[string]string{
		"padded table":  strings.Repeat("|a", 50_000) + "\n" + strings.Repeat("|-", 50_000) + strings.Repeat("\nb", 50_000),
		"repeated link": "[a]: " + long + strings.Repeat("\n\n[a]", 40_000),
		"unclosed link": `<p><a href="` + long + `">` + strings.Repeat("<p>b", 40_000),
	} {
		if _, err := Markdown(source, nil); err == nil {
			t.Errorf("the %s was rendered", name)
		}
	}
	if _, err := Markdown("|a|b|c|\n|-|-|-|"+strings.Repeat("\n|1|2|3|", 5000), nil); err != nil {
		t.Errorf("a long table: %v", err)
	}
	if _, err := Markdown(strings.Repeat("- **a** [b](c) _d_\n  > e\n", 5000), nil); err != nil {
		t.Errorf("a long list: %v", err)
	}
}
