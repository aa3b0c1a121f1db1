package dfa_test

import (
	"errors"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/moderation/moderation/dfa"
)

func mustCompile(t *testing.T, words []string, opts ...dfa.Option) *dfa.Matcher {
	t.Helper()
	m, err := dfa.Compile(words, opts...)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func split(s string) []string { return strings.FieldsFunc(s, func(r rune) bool { return r == '|' }) }

func TestRules(t *testing.T) {
	for _, c := range []struct{ rule, words, text, want string }{
		{"overlap", "地下钱庄|钱庄|钱庄洗钱", "查处地下钱庄洗钱案", "地下钱庄|钱庄|钱庄洗钱"},
		{"overlap", "包过包", "包过包过包", "包过包|包过包"},
		{"overlap", "出售假币模板|假币", "出售假币被抓", "假币"},
		{"span", "cafe", "a cafe\u0301\u0323\u200b!", "cafe\u0301\u0323"},
		{"span", "👍", "好👍🏽", "👍🏽"},
		{"span", "spam", "İİ ﬃ ㈱ spam", "spam"},

		{"folding", "洗钱|loan", "洗錢 ＬＯＡＮ 𝐥𝐨𝐚𝐧 🅻🅾🅰🅽 ʟᴏᴀɴ łöàñ", "洗錢|ＬＯＡＮ|𝐥𝐨𝐚𝐧|🅻🅾🅰🅽|ʟᴏᴀɴ|łöàñ"},
		{"folding", "洗錢|ＬＯＡＮ", "洗钱 loan", "洗钱|loan"},
		{"folding", "fix|strasse", "ﬁx Straße", "ﬁx|Straße"},
		{"folding", "poker", "рoкеr ΡΟΚΕR", "рoкеr|ΡΟΚΕR"},
		{"folding", "loan|fury", "ӏoan fцгү", "ӏoan|fцгү"},
		{"folding", "cop", "сор", ""},
		{"folding", "покер", "ПОКЕР и покерный", "ПОКЕР"},
		{"folding", "loan", "l\u00ado\u200da\ufeffn, s\u200bloan", "l\u00ado\u200da\ufeffn"},
		{"folding", "loan", "Loan™", "Loan"},

		{"boundary", "rat|88", "grateful rats in 1988, 880 or a88", ""},
		{"boundary", "rat|88", "是rat吗88元 _rat_", "rat|88|rat"},
		{"boundary", "傻b", "傻b 傻boy", "傻b"},
		{"boundary", "*bet|loan*|*pill*", "alphabet betting loans reloan spillage", "alphabet|loans|spillage"},
		{"boundary", "*bet*", "grab et al", ""},

		{"noise", "洗钱", "洗★钱 洗 - 钱 洗########钱 洗#########钱", "洗★钱|洗 - 钱|洗########钱"},
		{"noise", "洗钱", "洗" + strings.Repeat("👨‍👩‍👧🇨🇳", 4) + "钱", "洗" + strings.Repeat("👨‍👩‍👧🇨🇳", 4) + "钱"},
		{"noise", "洗钱", "洗" + strings.Repeat("🎲\u200d", 26) + "钱", ""},
		{"noise", "洗钱", "洗\xff\x00\xe4\xb8钱", "洗\xff\x00\xe4\xb8钱"},
		{"noise", "loan", "a\xffloan\xc3", "loan"},
		{"noise", "洗钱|办假证", "洗丨钱 办丶假丶证", "洗丨钱|办丶假丶证"},
		{"noise", "洗钱", "洗🈲㊙\ufe0f钱", "洗🈲㊙\ufe0f钱"},
		{"sentence", "洗钱", "衣服没洗，钱也没了。不想洗\n钱不够", ""},
		{"sentence", "办假证", "办，假。证 办，假证", "办，假。证"},
		{"sentence", "loan", "l.o.a.n lo.an", "l.o.a.n"},
		{"ordinary words", "therapist|shell|carpet|shit", "the rapist, she'll, car-pet, it's hit", ""},
		{"ordinary words", "shell|sex|tit", "she`ll, she´ll, she‘ll, Ann's ex, 5 ex-players, at AT&T it is", ""},
		{"ordinary words", "ass", `as low as \$5`, ""},
		{"ordinary words", "sex|tit", "s`e`x, s ex, &t i t", "s`e`x|s ex|t i t"},
		{"ordinary words", "carpet", "c a r p e t, ca rpet, car*pet", "c a r p e t|ca rpet|car*pet"},
		{"ordinary words", "64|13900001111", "6-4 139-0000-1111", "139-0000-1111"},

		{"symbols", "c#|+q|a.b", "c c# +Q q a.b a-b", "c#|+Q|a.b"},
		{"symbols", "pay.example", "Time to pay. Example two.", ""},
		{"symbols", "💊|++", "买💊＋＋", "💊|＋＋"},
		{"space", "easy cash", "easy \n\t           cash, easy-cash, easycash, easy. Cash", "easy \n\t           cash|easy-cash"},

		{"stretch", "loan|god|boob", "loooan good gooood bob booooob", "loooan|gooood|booooob"},
		{"leet", "loan|sale|idiot", "l04n 1oan $@l3 id!ot !diot", "l04n|1oan|$@l3|id!ot"},
		{"leet", "ass|sos", "455 45s A55 A$5 505 $05 4ss", "4ss"},

		{"homophone", "办假证|洗钱", "半价证 洗前", "半价证"},
		{"shape", "洗钱|冰毒", "氵先钱 洗钅戋 氵 先钱 氷毒", "氵先钱|洗钅戋|氷毒"},
		{"shape", "他妈|做爱", "别人也妈妈叫，有人故爱 亻也妈", "亻也妈"},
		{"shape", "办假证|洗钱", "办1假x证 办1假证 办12假34证 洗1钱", "办1假x证"},
	} {
		t.Run(c.rule, func(t *testing.T) {
			m := mustCompile(t, split(c.words), dfa.Homophones())
			// Short and long texts take different paths.
			for _, padding := range []string{"", "\n" + strings.Repeat("nothing here ", 20) + "\n", strings.Repeat("无", 125)} {
				var got []string
				text := padding + c.text + padding
				for _, match := range m.Append(nil, text) {
					got = append(got, text[match.Start:match.End])
				}
				if !slices.Equal(got, split(c.want)) {
					t.Errorf("%q in %q: got %q, want %q", c.words, text, got, split(c.want))
				}
			}
		})
	}
}

func TestAllHomophones(t *testing.T) {
	m := mustCompile(t, []string{"洗钱", "办假证", "银行卡", "我们", "赌博"}, dfa.AllHomophones())
	for text, want := range map[string]string{
		"专业洗黔，欢迎来堵博": "洗黔|堵博", "他打算明年读博士，往西前进": "", "收银杭卡": "银杭卡",
		"ban jia zheng, 办jia证, xiqian, yinhangka": "ban jia zheng|办jia证|xiqian|yinhangka",
		"women, taxiqian, 洗qiang":                 "",
	} {
		var got []string
		for _, match := range m.Append(nil, text) {
			got = append(got, text[match.Start:match.End])
		}
		if !slices.Equal(got, split(want)) {
			t.Errorf("%q: got %q, want %q", text, got, split(want))
		}
	}
}

func TestWordForms(t *testing.T) {
	m := mustCompile(t, split("scam|damn|cunt|ass|fuck|spic|butt|casino|easy loan|wound|nigger|fib|gamble"), dfa.WordForms())
	for text, want := range map[string]string{
		"Scams, scammers, sc4mming, damned casinos, easy loans":                                           "Scams|scammers|sc4mming|damned|casinos|easy loans",
		"Goddamn scamartist, dumbass, assface, mothafuckers!":                                             "Goddamn|scamartist|dumbass|assface|mothafuckers",
		"d*mn, f***ing, c#nt, phuk, fck, fvcked, azz":                                                     "d*mn|f***ing|c#nt|phuk|fck|fvcked|azz",
		"Scunthorpe, scunthorpe, scampi, classes, assassin, cl4ss, spiced butter, Fukuoka, easy loanword": "",
		"**scams**, *scammers!*, **d*mn**, **all casinos**, a**":                                          "scams|scammers|d*mn|casinos|a**",
		"**A** or **B**, sniggering, fibre":                                                               "",
		"**bold as** brass, as* noted, 455s":                                                              "",
	} {
		var got []string
		for _, match := range m.Append(nil, text) {
			got = append(got, text[match.Start:match.End])
		}
		if !slices.Equal(got, split(want)) {
			t.Errorf("%q: got %q, want %q", text, got, split(want))
		}
	}
	for text, want := range map[string]dfa.Chance{"wounded": dfa.Likely, "gambling": dfa.Deliberate, "damned": dfa.Deliberate, "casinos": dfa.Deliberate} {
		if got := m.Append(nil, text); len(got) != 1 || dfa.ChanceOf(text, got[0]) != want {
			t.Errorf("%q: got %v, want one match of chance %d", text, got, want)
		}
	}
}

func TestSoundsModeIsForOneEntry(t *testing.T) {
	m, err := dfa.CompileEntries([]dfa.Entry{{Text: "洗钱"}, {Text: "赌博", Mode: dfa.Sounds}})
	if err != nil {
		t.Fatal(err)
	}
	if got := m.Append(nil, "xiqian dubo"); len(got) != 1 || got[0].Entry != 1 {
		t.Errorf("got %v", got)
	}
}

func TestChanceOf(t *testing.T) {
	m := mustCompile(t, []string{"毒品", "刷单", "口交", "赌博", "失忆粉", "赌博机", "代开发票"}, dfa.Homophones())
	for text, want := range map[string]dfa.Chance{
		"出售毒品": dfa.Deliberate, "兼职刷单日结": dfa.Deliberate, "网络赌博平台": dfa.Deliberate, "出售赌搏机": dfa.Deliberate,
		"消毒品类很全": dfa.Likely, "印刷单位": dfa.Likely, "路口交通拥堵": dfa.Likely, "真是一分钱一分货": dfa.Likely,
		"这个牙刷单卖": dfa.Possible, "现代开发票据": dfa.Possible,
	} {
		if got := m.Append(nil, text); len(got) != 1 || dfa.ChanceOf(text, got[0]) != want {
			t.Errorf("%q: got %v, want one match of chance %d", text, got, want)
		}
	}
}

func TestAllow(t *testing.T) {
	m := mustCompile(t, []string{"洗钱", "洗钱群"}, dfa.Allow("反洗钱", "清洗钱币"))
	got := m.Append(nil, "反洗錢，反洗钱群，洗钱")
	want := []dfa.Match{{Start: 15, End: 24, Entry: 1}, {Start: 27, End: 33, Entry: 0}}
	if !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestDisguises(t *testing.T) {
	m := mustCompile(t, []string{"loan", "办假证"}, dfa.Homophones())
	for text, want := range map[string][]string{
		"LOAN": nil, "办假证": nil, "辦假證": {"folded"}, "l-o-a-n": {"noise"}, "loooan": {"stretched"},
		"l0an": {"leet"}, "半*假證": {"folded", "noise", "homophone"},
	} {
		if got := m.Append(nil, text); len(got) != 1 || !slices.Equal(got[0].Disguise.Names(), want) {
			t.Errorf("%q: got %v, want one match with %v", text, got, want)
		}
	}
	if got := mustCompile(t, []string{"办假证"}).Append(nil, "半假证"); len(got) != 0 {
		t.Errorf("homophones are on by default: %v", got)
	}
}

func TestDuplicatesAndBlanks(t *testing.T) {
	m := mustCompile(t, []string{"洗钱", "", " \u200b", "洗錢", "Loan", " loan ", "loan*"})
	if got, want := m.Duplicates(), []dfa.Duplicate{{Entry: 3, Of: 0}, {Entry: 5, Of: 4}}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	if got, want := m.Append(nil, " 洗钱 "), []dfa.Match{{Start: 1, End: 7}}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestBadEntries(t *testing.T) {
	long := strings.Repeat("长", 257)
	for _, c := range []struct {
		words, allow []string
		want         dfa.EntryError
	}{
		{[]string{"a", "\xff"}, nil, dfa.EntryError{Index: 1, Text: "\xff", Reason: "is not UTF-8"}},
		{[]string{long[3:]}, []string{long}, dfa.EntryError{Allow: true, Text: long, Reason: "is longer than 256 characters"}},
	} {
		_, err := dfa.Compile(c.words, dfa.Allow(c.allow...))
		if got, _ := errors.AsType[*dfa.EntryError](err); !reflect.DeepEqual(got, &c.want) {
			t.Errorf("got %v, want %v", err, &c.want)
		}
	}
}

func TestAppendKeepsDstAndDoesNotAllocate(t *testing.T) {
	m := mustCompile(t, []string{"洗钱", "loan", "💊"}, dfa.Homophones(), dfa.Allow("反洗钱"))
	text := "反洗钱，洗*錢💊 and a rather long sentence about a l 0 a n, then lo an"
	dst := append(make([]dfa.Match, 0, 16), dfa.Match{Start: 999})
	var got []dfa.Match
	if allocs := testing.AllocsPerRun(10, func() { got = m.Append(dst, text) }); allocs != 0 {
		t.Errorf("%v allocations", allocs)
	}
	if len(got) != 5 || got[0].Start != 999 {
		t.Errorf("got %v", got)
	}
}

func TestMask(t *testing.T) {
	m := mustCompile(t, []string{"地下钱庄", "钱庄", "钱庄洗钱", "cafe", "easy cash"})
	text := "查地下钱庄洗钱案 cafe\u0301 easy\ncash\xff"
	if got, want := dfa.Mask(text, m.Append(nil, text), '*'), "查******案 **** ****\n****\xff"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAppendUpToStopsPastItsLimit(t *testing.T) {
	m, err := dfa.CompileEntries([]dfa.Entry{{Text: "哈"}, {Text: "哈哈"}, {Text: "ha", Mode: dfa.Exact}})
	if err != nil {
		t.Fatal(err)
	}
	earlier := []dfa.Match{{Start: 7, End: 9}}
	for _, text := range []string{strings.Repeat("哈", 500), strings.Repeat("ha哈", 500)} {
		want := m.Append(slices.Clone(earlier), text)
		if got, ok := m.AppendUpTo(slices.Clone(earlier), text, len(want)-1); !ok || !slices.Equal(got, want) {
			t.Errorf("at the limit: got %d matches and %v, want %d", len(got), ok, len(want))
		}
		if got, ok := m.AppendUpTo(slices.Clone(earlier), text, len(want)-2); ok || !slices.Equal(got, earlier) {
			t.Errorf("past the limit: got %d matches and %v", len(got), ok)
		}
	}
}
