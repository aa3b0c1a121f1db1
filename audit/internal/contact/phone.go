package contact

import (
	"regexp"
	"slices"
	"strings"
)

// A figure is one digit of a number.
type figure struct {
	glyph
	start, end int
	gap        glyph // what parts it from the one before: a symbol, else a space, else 0
}

// A number is digits with little between them. It may hold several phone numbers, or none.
type number []figure

const (
	minPhone  = 7
	maxPhone  = 15
	maxNumber = 48 // digits that are looked at together
)

func (s *scanner) number(n number, i int) number {
	const maxGap = 3
	var gap glyph
	for width := 0; width <= maxGap && len(n) < maxNumber; {
		g, next := s.glyph(i)
		switch {
		case g&numeral != 0:
			n = append(n, figure{g, i, next, gap})
			gap, width = 0, 0
		case g.rune() == 'o' && width == 0 && len(n) >= 3 && s.span(i, letter)-i <= 3 && s.onlyZeros(i):
			n = append(n, figure{'0' | digit, i, next, 0})
		case !g.isFiller() || g.in(":;!?%。¥$"):
			return n
		default:
			if width++; gap == 0 || gap == ' ' {
				gap = glyph(g.rune())
			}
		}
		i = next
	}
	return n
}

// onlyZeros reports whether the letters at i are all an O.
func (s *scanner) onlyZeros(i int) bool {
	return strings.Trim(s.text[i:s.span(i, letter)], "oO") == ""
}

func (n number) digits() string {
	b := make([]byte, len(n))
	for i, f := range n {
		b[i] = byte(f.rune())
	}
	return string(b)
}

// layout writes n with its gaps, as in "138-0013-8000".
func (n number) layout() string {
	var b strings.Builder
	for i, f := range n {
		if i > 0 && f.gap != 0 {
			b.WriteRune(f.gap.rune())
		}
		b.WriteRune(f.rune())
	}
	return b.String()
}

// partsAt reports whether one number may end before the digit at i, and another begin.
func (n number) partsAt(i int) bool {
	if i == 0 || i == len(n) || (n[i].glyph^n[i-1].glyph)&spelled != 0 {
		return true
	}
	return n[i].gap != 0 && !n[i].gap.in("-._")
}

// isDisguised reports whether n has digits that nobody uses for an amount.
func (n number) isDisguised() bool {
	return slices.ContainsFunc(n, func(f figure) bool { return f.end-f.start > 1 })
}

var (
	mobileLayout = regexp.MustCompile(`^(?:(?:00)?86\D?)?(?:\d{3}[^\d.,]?\d{4}[^\d.,]?\d{4}|\d{3}\D\d{4}\D\d{4}|\d{4}[ -]\d{3}[ -]\d{4}|\d{4}[ -]\d{4}[ -]\d{3}|\d{3}[ -]\d{3}[ -]\d{5}|(?:\d\D){10}\d)$`)
	otherLayout  = regexp.MustCompile(`^(?:` +
		`(?:1[ (.-])?[2-9]\d\d(?:[-)]\d{3}[ -]|\.\d{3}\.)\d{4}` + // North America, and China's 400 numbers
		`|[48]00-\d{4}-\d{3}|400[ -]?\d{3}[ -]\d{4}` +
		`|0(?:10|2\d|[3-9]\d\d)[ )-][2-9]\d{2,3}[ -]?\d{4}` + // a Chinese landline
		`|07\d{3} \d{3} ?\d{3}|09\d\d[ -]\d{3}[ -]?\d{3}` + // a mobile in Britain or Taiwan
		`|00[1-9]\d{0,2}[ -][\d -]{8,14})$`)
	dateOrAmount = regexp.MustCompile(`^(?:(?:19|20)\d\d\D(?:\d\d?\D\d\d?(?:\D|$)|(?:19|20)\d\d(?:\D|$))|\d\d?\D\d\d?\D(?:19|20)\d\d(?:\D|$)|\d+\.\d+$|\d{1,3}(?:,\d{3})+(?:\.\d+)?$)`)
)

// isPhone reports whether n is a phone number by its look alone.
func (n number) isPhone() bool {
	if n.isChineseMobile() {
		layout := n.layout()
		if len(layout) == len(n) { // no gaps
			return true
		}
		isList := strings.ContainsAny(layout, " .,/、~()") && !n.isDisguised() && !mobileLayout.MatchString(layout)
		return !isList && !dateOrAmount.MatchString(layout)
	}
	gaps := 0
	for _, f := range n[1:] {
		if f.gap != 0 {
			gaps++
		}
	}
	return 0 < gaps && gaps <= 4 && otherLayout.MatchString(n.layout())
}

func (n number) isChineseMobile() bool {
	const size = 11
	country := len(n) - size
	if country < 0 || n[country].rune() != '1' || n[country+1].rune() < '3' {
		return false
	}
	return slices.Contains([]string{"", "86", "0086"}, n[:country].digits())
}

// phones reports the phone numbers in the number at start.
func (s *scanner) phones(start int) (end int, found bool) {
	const shortest = 10
	var room [maxNumber]figure
	n := s.number(room[:0], start)
	s.numberEnd = n[len(n)-1].end
	if len(n) == maxNumber { // the last digits are looked at again, with what follows
		for i := maxNumber - maxPhone; i < maxNumber; i++ {
			if n.partsAt(i) {
				s.numberEnd = n[i].start
				break
			}
		}
	}
	if len(n) < shortest || s.isLabelled(start) {
		return 0, false
	}
	sign, signAt := s.before(start)
	if g, at := s.before(signAt); sign == '(' && g == '+' {
		sign, signAt = g, at
	}
	beforeSign, _ := s.before(signAt)
	international := sign == '+' && beforeSign&digit == 0 && n[0].rune() != '0'
	for i := 0; i+shortest <= len(n); i++ {
		if !n.partsAt(i) {
			continue
		}
		size := s.phoneAt(n[i:], international && i == 0)
		if size == 0 {
			continue
		}
		m := Match{Type: Phone, Start: n[i].start, End: n[i+size-1].end, Value: n[i : i+size].digits()}
		if g, at := s.before(m.Start); g == '(' && slices.ContainsFunc(n[i+1:i+size], func(f figure) bool { return f.gap == ')' }) {
			m.Start = at
		}
		if international && i == 0 && (size != 11 || !n[:size].isChineseMobile() || beforeSign&han == 0) { // 微信+138… means "add"
			m.Start, m.Value = signAt, "+"+m.Value
		}
		s.report(m)
		end, found, i = m.End, true, i+size-1
	}
	return end, found
}

// phoneAt returns how many digits at the start of n are a phone number, or 0.
func (s *scanner) phoneAt(n number, international bool) (longest int) {
	for size := 10; size <= min(len(n), maxPhone); size++ {
		runsOn := size < len(n) && len(n) <= size+2 && n[size].glyph&spelled != 0 // into a word such as 一起
		isPhone := (n.partsAt(size) || runsOn) && n[:size].isPhone()
		if !isPhone && !international || s.isAmount(n[size-1].end) {
			continue
		}
		if isPhone {
			return size
		}
		if n.partsAt(size) && !dateOrAmount.MatchString(n[:size].layout()) && (longest == 0 || n[size-1].gap|n[size-2].gap == 0 && size <= 13) {
			longest = size
		}
	}
	return longest
}

// accountNumber reads the number after a cue, which needs no particular layout.
func (s *scanner) accountNumber(start int, t Type) (Match, bool) {
	var room [maxNumber]figure
	n := s.number(room[:0], start)
	least, most := 5, 11
	if t == Phone {
		least, most = minPhone, 12
	}
	if len(n) < least {
		return Match{}, false
	}
	if before, _ := s.before(start); t == Phone && (before.in("+(") || s.phoneAt(n, false) > 0) {
		return Match{}, false // it speaks for itself
	}
	size := 0
	for i := least; i <= min(len(n), most); i++ {
		if n.partsAt(i) {
			size = i
			if i < len(n) && n[i].gap != 0 && len(n[:i].layout()) == i && i >= minPhone { // a whole number, and then another
				break
			}
		}
	}
	if size == 0 || t != Phone && n[0].rune() == '0' {
		return Match{}, false
	}
	n = n[:size]
	layout := n.layout()
	if dateOrAmount.MatchString(layout) || s.isAmount(n[size-1].end) || size < 10 && strings.ContainsAny(layout, ".,/~、") {
		return Match{}, false
	}
	return Match{Type: t, Start: start, End: n[size-1].end, Value: n.digits()}, true
}

var units = strings.Fields("元 块 万 亿 美元 欧元 日元 港币 人民币 积分 公里 千米 平方 吨 字节 % rmb usd yuan dollars bytes")

// isAmount reports whether a unit follows i, or the rest of a code or a file name.
func (s *scanner) isAmount(i int) bool {
	after, next := s.glyph(i)
	if after == ' ' {
		i = next
	} else if after&digit != 0 || after&letter != 0 && s.span(i, alnum) > s.span(i, letter) {
		return true
	}
	_, unit := s.match(i, units...)
	_, file := s.match(i, ".jpg", ".jpeg", ".png", ".gif", ".mp4", ".pdf", ".txt", ".zip", ".doc", ".xls", ".csv", ".log", ".htm")
	return unit || file
}

var label = regexp.MustCompile(`(?i)(?:(?:单号?|编号|编码|货号|卡号|证号|流水号|序列号|条码|金额|总价|价格|版本号?)[是为]?` +
	`|\b(?:order|invoice|tracking|serial|isbn|sku|ref|version|build|timestamp)(?: (?:number|no|id))?(?: is)?|[¥￥$€£]|\d[a-z]+$|\d\.$)[\s:：#.]*$`)

// isLabelled reports whether what stands before i makes a number something other than a phone's.
func (s *scanner) isLabelled(i int) bool {
	return label.MatchString(s.text[max(i-24, 0):i])
}
