package contact

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"
)

var noDomains = new(Domains)

// marked returns text with each match as «type:text».
func marked(text string, d *Domains) string {
	var b strings.Builder
	at := 0
	for m := range Find(text, d) {
		fmt.Fprintf(&b, "%s«%s:%s»", text[at:m.Start], m.Type, text[m.Start:m.End])
		at = m.End
	}
	return b.String() + text[at:]
}

var unmark = strings.NewReplacer("«phone:", "", "«email:", "", "«link:", "", "«wechat:", "", "«qq:", "", "«handle:", "", "«telegram:", "", "»", "")

func TestContacts(t *testing.T) {
	for want := range strings.Lines(`打«phone:15912345678»找我
«phone:159 1234 5678»，«phone:159.1234.5678»或«phone:159-1234-5678»
«phone:15912345678» «phone:18687654321»/«phone:17711112222»
«phone:１５９１２３４５６７８»
«phone:①⑤⑨①②③④⑤⑥⑦⑧»
«phone:1️⃣5️⃣9️⃣12345678»
«phone:1591234567️⃣8️⃣»
«phone:一五九一二三四五六七八»一起玩
«phone:幺伍玖 1234 伍陆柒捌»
找我«phone:15912345678»一起玩
有一«phone:15912345678»
«phone:1 5 9 1 2 3 4 5 6 7 8»
«phone:159*123*456*78»
«phone:159🌹1234🌹5678»
«phone:159，1234，5678»
«phone:159oo12567O»
tel«phone:15912345678»
Call «phone:+86 159 1234 5678».
«phone:+44 20 7946 0958» or «phone:+1 (202) 555-0143»
«phone:+6591234567» 24 hours
«phone:(202) 555-0143», «phone:202-555-0143», «phone:1-800-555-0143»
«phone:07700 900123»
座机«phone:010-62345678»，«phone:400-123-4567»
电话：«phone:62345678»
Call me at «phone:2025550143»
Mail «email:ann.lee+x@mail.example.org».
邮箱«email:12345678@qq.com»谢谢
«email:qq12345678@163.com»
«email:ann (at) example (dot) com»
«email:ann at example dot com»
«email:ann#example.com»
«email:ａｎｎ＠ｅｘａｍｐｌｅ．ｃｏｍ»
Look at «link:example.com», or (see «link:https://example.org/a_(b)?c=1»).
请看«link:http://example.cn:8080/a»，谢谢
«link:www.example.comabc»
gohttp and go«link:HTTPS://EXAMPLE.COM»
«link:example点com»和«link:www。example。cn»
«link:example[.]com» «link:t.me/lucky» «link:bit.ly/3x» «link:88bet.cc» «link:lucky.top»
«link:example.com».Then
«link:www.example.com»。abc
«link:http://10.1.2.3/a» «link:10.1.2.3:81»
«link:https://例子.com/a»
«link:https://example.com/15912345678?to=a@b.com»
加微信«wechat:lucky_cat»
薇信：«wechat:Lucky88» 详聊
加v «wechat:luckycat»
V❤ «wechat:lucky88»
v.x:«wechat:lucky-88»
微 信 号 是 «wechat:luckycat»
加我威信«wechat:lucky88»
VX«wechat:15912345678»
My WeChat ID is «wechat:luckycat».
add me on wechat «wechat:lucky88»
微信«wechat:isabel88»
QQ：«qq:87654321»
扣扣群«qq:876 543 21»
加q«qq:八七六五四三二一»
企鹅号 «qq:87654321»
Telegram @«telegram:lucky_cat»
订单号15912345678，快递单号：15912345678
Order #15912345678 and tracking number 159 1234 5678
2025010215912345678001
110105199003071234
6222 1591 2345 6789 012
a3f15912345678bc9
2024-03-15 13:45:10, 15.03.2024, 1998-2001 100
15912345678元，¥15912345678，15,912,345,678，1591234.5678，3.15912345678
155 160 165 42
v1.15.9, 10.0.19045.3693, 192.168.1.1
1591234567812 and 1591234567
IMG_15912345678.jpg
main.go README.md setup.py run.sh a.zip lib.so main.cc archive.tar.gz
java.net.URL System.IO ASP.NET logger.info(x) com.example.app.Main
It ended.It was late.Me too, e.g. U.S. and/or 1.app
react@18.2.0, logo@2x.png, me @ home
微信支付很方便，微信 Windows 版，微信iPhone6，微信8.0.32
WeChat payments grew. WeChat: Tencent says so
QQ2008很好，QQ 10000积分，Q3 20000 units, v 123456
微星B450M主板，维生素B12345
联系 2024-03-15，手机1299元
一九九八年十二月三十一日，一二三四五六七八九
显示1799（1999-200），Gwalia (SGW.AU)
8点«link:example.com»，ok。«link:lucky.top»
«phone:(159) 1234-5678»
加微 «wechat:lucky88»，维信«wechat:lucky88»，加薇是«wechat:lucky88»
需要请加«handle:lucky88»，加我vx«wechat:15912345678»，加我wechat：«wechat:luckycat»，加群«handle:87654321»
请加10000元，请加win10，手机mate40pro
1+1234567890`) {
		if got := marked(unmark.Replace(want), noDomains); got != want {
			t.Errorf("got  %swant %s", got, want)
		}
	}
}

func TestDomains(t *testing.T) {
	d, err := NewDomains([]string{"Good.com", "safe.evil.com"}, []string{"https://evil.com/", "*.bad.good.com", "坏.cn", "evil.zip"})
	if err != nil {
		t.Fatal(err)
	}
	for text, want := range map[string]string{
		"good.com https://WWW.good.com./a safe.evil.com": "",
		"https://good.com/15912345678":                   "",
		"https://evil.com@good.com":                      "",
		"notgood.com":                                    "notgood.com ",
		"https://göod.com":                               "göod.com ",
		"https://gооd.com":                               "gооd.com ",
		"https://good.com.other.org":                     "good.com.other.org ",
		"https://good.com。other.org":                     "good.com.other.org ",
		"notevil.com":                                    "notevil.com ",
		"ann@good.com":                                   "ann@good.com ",
		"good.com.evil.com":                              "good.com.evil.com evil.com",
		"good.com@evil.com":                              "good.com@evil.com evil.com",
		"https://good.com:x@y@evil.com/":                 "evil.com evil.com",
		`https://evil.com\@good.com`:                     "evil.com evil.com",
		"https://evil.com#@good.com":                     "evil.com evil.com",
		"https://evil%2Ecom":                             "evil%2ecom evil.com",
		"https://good.com/?to=https://evil.com":          "evil.com evil.com",
		"ＥＶＩＬ.c\u200bom":                                 "evil.com evil.com",
		"x.bad.good.com":                                 "x.bad.good.com bad.good.com",
		"http://坏.cn":                                    "坏.cn xn--7es.cn",
		"evil.zip":                                       "evil.zip evil.zip",
	} {
		got := ""
		for m := range Find(text, d) {
			got += m.Value + " " + m.Blocked
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", text, got, want)
		}
	}
	for _, bad := range []string{"", "a b.com", "a.com/path", "a.com:80", "evil.com"} {
		if _, err := NewDomains([]string{bad}, []string{"evil.com"}); err == nil {
			t.Errorf("%q was accepted", bad)
		}
	}
}

func randomText(t *rapid.T) string {
	pieces := append(strings.Split("159|1234|5678|8|八|o|a|v|x|qq|微信|电话|加|.|com|www|Then|@|http://|/|:|+|(|)|-| | at |。|\u200b|\u0301|❤|ａ|%|[", "|"), "\n")
	return strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 60).Draw(t, "text"), "")
}

// checkText wants spans that are in order and whole, and skipping that only saves time.
func checkText(t interface{ Fatalf(string, ...any) }, text string) {
	found, end := slices.Collect(Find(text, noDomains)), 0
	for _, m := range found {
		if m.Start < end || m.End <= m.Start || utf8.ValidString(text) && !utf8.ValidString(text[m.Start:m.End]) {
			t.Fatalf("%+v after %d", m, end)
		}
		end = m.End
	}
	s := scanner{text: text, table: table(), domains: noDomains}
	for i := 0; i < len(text); {
		i = s.read(i)
	}
	if !slices.Equal(found, s.found) {
		t.Fatalf("%q: got %v, want %v", text, found, s.found)
	}
}

func TestRandomText(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) { checkText(t, randomText(t)) })
}

func FuzzFind(f *testing.F) {
	f.Add("Fine. At site dot com")
	f.Add("加微信 abc_123，电话 +86 159-1234-五六七8️⃣ a.b at site dot com http://u@www.site.com:80/a?b qq:12345678 t.me/abcde")
	f.Fuzz(func(t *testing.T, text string) { checkText(t, text) })
}

// The cost of a byte must be alike at both sizes.
func BenchmarkFind(b *testing.B) {
	for _, unit := range []string{
		"这家店的东西很好，第一次买了2件，物流也快。", "We walked to the quiet harbour, and it was worth it. ",
		"a.", "1 ", "1", "a1", "a-", "a@", "http://", "http://a:", "微信", "v-", "v1", "qq1 ", "a。", "a\u200b", "八", "111o",
	} {
		for _, size := range []int{10_000, 100_000} {
			text := strings.Repeat(unit, size/len(unit))
			b.Run(fmt.Sprintf("%.6s/%d", unit, size), func(b *testing.B) {
				b.SetBytes(int64(len(text)))
				for b.Loop() {
					Find(text, noDomains)
				}
			})
		}
	}
}
