package contact

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"
)

// A cue is a word that announces a contact.
type cue struct {
	word   string
	second rune // of word, or 0
	leads  Type
	unsure bool // it has other meanings, and needs "加" before it or a colon after it
}

// cues are by first character, the longest first.
var cues = func() map[rune][]cue {
	all := map[rune][]cue{}
	add := func(leads Type, unsure bool, words string) {
		for word := range strings.FieldsSeq(words) {
			chars := append([]rune(word), 0)
			all[chars[0]] = append(all[chars[0]], cue{word, chars[1], leads, unsure})
		}
	}
	for _, wei := range strings.Fields("微 薇 威 维 围 唯 卫 徽 溦 嶶 v w wei") {
		for _, xin := range strings.Fields("信 芯 心 新 欣 辛 伈 訫 x xin ❤ ♥") {
			add(WeChat, false, wei+xin)
		}
		add(WeChat, true, wei+" "+wei+"星")
	}
	add(WeChat, false, "wechat 微号 薇号 v号 公众号 绿泡泡")
	add(QQ, false, "qq 扣扣 抠抠 叩叩 蔻蔻 寇寇 q扣 扣q q号 q群 扣群 企鹅号 企鹅群 koukou")
	add(QQ, true, "q 扣 企鹅 秋秋 球球 🐧")
	add(Telegram, false, "telegram 纸飞机 飞机号")
	add(Telegram, true, "tg 电报")
	add(Handle, false, "请加 加我 加好友 加群")
	add(Phone, false, "电话 手机 热线 致电 拨打 座机 传真 联系 详询 tel telephone phone mobile call cell fax whatsapp")
	for _, list := range all {
		slices.SortStableFunc(list, func(a, b cue) int { return cmp.Compare(len(b.word), len(a.word)) })
	}
	return all
}()

// Between a cue and its handle may stand words that promise one, and words that are only glue.
var (
	promises = []string{":", "号码", "号", "账号", "帐号", "id", "@", "搜索", "搜"}
	glue     = []string{"是", "为", "群", "我", "同号", "同步", "联系", "咨询", "客服", "添加", "加", "请", "方式", "is", "me", "us", "at", "on", "number"}
)

// maxNoise bounds the symbols between two characters of a cue.
const maxNoise = 3

// handle reads a cue at start, and the contact after it.
func (s *scanner) handle(start int) (int, bool) {
	first, second := s.glyph(start)
	next, at := s.glyph(second)
	for noise := 0; next.isFiller() && next&cueRest == 0 && noise < maxNoise; noise++ {
		next, at = s.glyph(at)
	}
	for _, c := range cues[first.rune()] {
		if c.second != 0 && c.second != next.rune() && !next.isFiller() {
			continue
		}
		end, ok := s.restOfCue(second, c.word)
		if !ok {
			continue
		}
		from, promised := s.pastGlue(end)
		if g, _ := s.glyph(from); g&(alnum|spelled) == 0 {
			continue
		}
		if promised = promised || s.invites(start); c.unsure && !promised {
			continue
		}
		if m, ok := s.account(from, c.leads, promised); ok {
			s.report(m)
			return m.End, true
		}
	}
	return 0, false
}

// restOfCue matches word after its first character, through a little noise.
func (s *scanner) restOfCue(i int, word string) (int, bool) {
	last, size := utf8.DecodeRuneInString(word)
	for _, last = range word[size:] {
		g, next := s.glyph(i)
		for noise := 0; g.rune() != last && g.isFiller() && noise < maxNoise; noise++ {
			g, next = s.glyph(next)
		}
		if g.rune() != last {
			return 0, false
		}
		i = next
	}
	after, _ := s.glyph(i)
	return i, s.lookUp(last)&after&letter == 0
}

func (s *scanner) pastGlue(i int) (_ int, promised bool) {
	const maxGlue = 8
	for range maxGlue {
		end, promise := s.match(i, promises...)
		if !promise {
			end, _ = s.match(i, glue...)
		}
		g, next := s.glyph(i)
		after, _ := s.glyph(end)
		switch {
		case end > i && (g&letter == 0 || after&alnum == 0 && after != '_'):
			i, promised = end, promised || promise
		case g.isFiller() && !g.in("。!?;"):
			i = next
		default:
			return i, promised
		}
	}
	return i, promised
}

// invites reports whether "加", "加我" or the like stands before i.
func (s *scanner) invites(i int) bool {
	for range 4 {
		var g glyph
		if g, i = s.before(i); !g.in("我的个下 ") {
			return g.in("加+")
		}
	}
	return false
}

// account reads the name or the number of an account at start.
func (s *scanner) account(start int, t Type, promised bool) (Match, bool) {
	first, _ := s.glyph(start)
	end := s.label(start, false)
	if after, next := s.glyph(end); after == '@' || after == '.' && s.host(next, false).end > next && first&letter != 0 {
		return Match{}, false // an address, or a file
	}
	if first&numeral != 0 {
		return s.accountNumber(start, t)
	}
	if end-start > 128 {
		return Match{}, false
	}
	name := s.plain(start, end)
	if after, _ := s.glyph(end); len(name) < 5 || len(name) > 32 || after.in("版") || strings.HasPrefix(name, "http") {
		return Match{}, false
	}
	isWord := !strings.ContainsAny(name, "0123456789_")
	ok := t != QQ && !isProduct(name) && (!isWord || s.standsAlone(start, end))
	if t == Handle || t == Phone { // which say little about a name
		letters := s.plain(start, s.span(start, letter))
		isCue := slices.ContainsFunc(cues[first.rune()], func(c cue) bool { return c.word == letters })
		ok = ok && !isCue && !isWord && len(name) >= 6 && (t == Handle || strings.Contains(name, "_"))
		t = Handle
	} else if promised {
		ok = !isWord || !s.inSentence(end) || !isCapitalised(s.text[start:end]) // not "WeChat: Tencent says"
	}
	return Match{Type: t, Start: start, End: end, Value: name}, ok
}

// standsAlone reports whether a word without digits is likelier a handle than
// part of the sentence: in lower case, and set in Chinese.
func (s *scanner) standsAlone(start, end int) bool {
	before, at := s.before(start)
	if before == ' ' {
		before, _ = s.before(at)
	}
	word := s.text[start:end]
	return before&han != 0 && len(word) >= 6 && word == strings.ToLower(word) && !s.inSentence(end)
}

// inSentence reports whether another word follows i.
func (s *scanner) inSentence(i int) bool {
	next, ok := s.match(i, " ")
	g, _ := s.glyph(next)
	return ok && g&letter != 0
}

var products = strings.Fields("iphone ipad android windows macos ios web html emoji")

func isProduct(name string) bool {
	return slices.ContainsFunc(products, func(p string) bool { return strings.HasPrefix(name, p) && len(name) <= len(p)+5 })
}
