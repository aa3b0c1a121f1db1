package main

import (
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

func sounds(s sources) ([]string, error) {
	readings, err := s.unihan("Readings", "kMandarin")
	if err != nil {
		return nil, err
	}
	characters := map[string][]rune{}
	for _, r := range slices.Sorted(maps.Keys(readings)) {
		syllable := toneless(strings.Fields(readings[r])[0])
		characters[syllable] = append(characters[syllable], r)
	}
	var lines []string
	for _, syllable := range slices.Sorted(maps.Keys(characters)) {
		lines = append(lines, syllable+" "+string(characters[syllable]))
	}
	return lines, nil
}

// readings puts in brackets those that a character is not known to have one time in twenty.
func readings(s sources) ([]string, error) {
	var fields [3]map[rune]string
	for i, name := range []string{"kMandarin", "kHanyuPinlu", "kTGHZ2013"} {
		var err error
		if fields[i], err = s.unihan("Readings", name); err != nil {
			return nil, err
		}
	}
	usual, counted, standard := fields[0], fields[1], fields[2]
	syllable, withCount := regexp.MustCompile(`\pL+`), regexp.MustCompile(`(\pL+)\((\d+)\)`)
	var lines []string
	for _, r := range slices.Sorted(maps.Keys(usual)) {
		counts, total := map[string]int{}, 0
		for _, m := range withCount.FindAllStringSubmatch(toneless(counted[r]), -1) {
			count, _ := strconv.Atoi(m[2])
			counts[m[1]], total = counts[m[1]]+count, total+count
		}
		all := syllable.FindAllString(toneless(usual[r]+" "+counted[r]+" "+standard[r]), -1)
		line := string(r)
		for _, other := range slices.Compact(slices.Sorted(slices.Values(all))) {
			switch {
			case other == all[0]:
			case 20*counts[other] > total:
				line += " " + other
			default:
				line += " (" + other + ")"
			}
		}
		if line != string(r) {
			lines = append(lines, line)
		}
	}
	return lines, nil
}

// Everyday words that are newer than jieba's dictionary. Model-labelled.
const newWords = "微博 微信 彩蛋 读博 读研 网购 催单 下单 订单 晒单 退单 包邮 好评 中评 差评 客服 点赞 网红 主播 扫码 外卖 快递 充电宝 " +
	"淘宝 京东 天猫 抖音 支付宝 公众号 小程序 卖家 买家 店家 商家 退货 换货 发货 到货 收货 正品 自营 颜值 吐槽 给力 靠谱 宅男 " +
	"闺蜜 自拍 网友 博主 楼主 粉丝 弹幕 评论区 截图 群聊 私信 转发 蓝牙 耳机 触屏 内存 性价比 高铁 网约车 电商 秒杀 打卡"

// chinese keeps every character, and the words of up to four that are not very rare.
func chinese(s sources) ([]string, error) {
	const leastCount, wordsALine = 20, 40
	counts, err := s.jieba()
	if err != nil {
		return nil, err
	}
	for word := range strings.FieldsSeq(newWords) {
		counts[word] = max(counts[word], 1000)
	}
	total := 0
	for _, count := range counts {
		total += count
	}
	short := regexp.MustCompile(`^[\x{3400}-\x{9FFF}]{1,4}$`)
	byBits := map[int][]string{}
	for _, word := range slices.Sorted(maps.Keys(counts)) {
		if short.MatchString(word) && (counts[word] >= leastCount || utf8.RuneCountInString(word) == 1) {
			bits := int(math.Round(math.Log2(float64(total) / float64(counts[word]))))
			byBits[bits] = append(byBits[bits], word)
		}
	}
	var lines []string
	for _, bits := range slices.Sorted(maps.Keys(byBits)) {
		for words := range slices.Chunk(byBits[bits], wordsALine) {
			lines = append(lines, fmt.Sprint(bits, " ", strings.Join(words, " ")))
		}
	}
	return lines, nil
}

// toneless spells a syllable as it is typed: lǜ is lv.
func toneless(pinyin string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsMark(r) {
			return -1
		}
		return r
	}, strings.ReplaceAll(norm.NFD.String(pinyin), "u\u0308", "v"))
}

func english(s sources) ([]string, error) {
	listed, err := s.scowl(
		"english-words.10", "english-words.20", "english-words.35",
		"american-words.10", "american-words.20", "american-words.35",
		"english-upper.10", "english-upper.35", "english-upper.40",
	)
	if err != nil {
		return nil, err
	}
	words := strings.Fields("a i al de dr el eu ex jr la le mr mrs ms ok pc pm st tv uk un vs")
	word := regexp.MustCompile(`^([a-z]{2}|[A-Za-z]{3,})$`)
	for _, w := range listed {
		if word.MatchString(w) && !coarse.MatchString(w) {
			words = append(words, strings.ToLower(w))
		}
	}
	slices.Sort(words)
	return slices.Compact(words), nil
}

// coarse matches the words of the dictionary that are no innocent home for a listed root.
var coarse = regexp.MustCompile(`fuck|^(bull|horse|chicken|dip|ape|bat|gob)?shit([^at]|t[^a]|$)|^(jack|dumb|smart|bad|half|fat)(ass|arse)(es)?$|^(ass|arse)hole|` +
	`bitch|^goddam|^damn(ed|ing|s)|cocksuck|^dickhead|whore[^h]|^slut|^piss|^wank|^s[cp]amm|^faggot|^nigg[ae][rsz]?s?$`)

func rarer(s sources) ([]string, error) {
	common, err := english(s)
	if err != nil {
		return nil, err
	}
	listed, err := s.scowl(
		"english-words.40", "english-words.50", "english-words.55", "english-words.60", "american-words.40", "american-words.50",
		"english-upper.50", "english-upper.60", "english-upper.70", "english-proper-names.50", "english-proper-names.70",
		"british-words.10", "british-words.20", "british-words.35", "british-words.40", "british-words.50",
		"variant_1-words.35", "variant_1-words.40", "variant_1-words.50", "variant_2-words.35", "variant_2-words.50",
		"english-abbreviations.35", "english-abbreviations.40", "english-abbreviations.50",
	)
	if err != nil {
		return nil, err
	}
	var words []string
	word := regexp.MustCompile(`^[a-z]{3,}$`)
	for _, w := range listed {
		w = strings.ToLower(w)
		if _, isCommon := slices.BinarySearch(common, w); !isCommon && word.MatchString(w) && !coarse.MatchString(w) {
			words = append(words, w)
		}
	}
	slices.Sort(words)
	return slices.Compact(words), nil
}
