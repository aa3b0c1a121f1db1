package main

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Pairs of a character that ordinary Chinese does not use, and the one that it passes for. Model-labelled.
const lookAlikes = "氺水 愽博 幵开 囯国 徴征 亇个 叧另 曱甲 圡土 丅下 丄上 坔地 朩木 兯介 芣不 莪我 伱你 妳你 茬在 嘚得 淂得 " +
	"カ力 ロ口 ニ二 エ工 タ夕 ト卜 ハ八 ㄧ一 ㄚ丫"

// The forms that characters take as half of another stay apart from those characters, or 人也 would be a split 他.
const sideForms = "亻氵扌讠忄犭艹刂钅纟衤礻阝辶冫攵彡覀"

// steps leads from each character that has a simpler form to that form.
type steps map[rune]rune

func (s steps) simplest(r rune) rune {
	for s[r] != 0 {
		r = s[r]
	}
	return r
}

// add keeps an earlier step from the same character, and makes no cycle.
func (s steps) add(from, to rune) {
	if s[from] == 0 && s.simplest(to) != from {
		s[from] = to
	}
}

// simplifications covers traditional characters, their regional variants, and look-alikes.
func simplifications(s sources) (steps, error) {
	standard, err := s.unihan("OtherMappings", "kTGH")
	if err != nil {
		return nil, err
	}
	simpler := steps{'著': '着'}
	rows, err := s.openCC("TSCharacters")
	if err != nil {
		return nil, err
	}
	for _, row := range rows {
		simpler.add(row[0], row[1])
	}
	// A variant that is a simplified character in its own right, such as 核, stays itself.
	addVariant := func(variant, of rune) {
		if standard[variant] == "" && !strings.ContainsRune(sideForms, variant) {
			simpler.add(variant, of)
		}
	}

	for pair := range strings.FieldsSeq(lookAlikes) {
		addVariant([]rune(pair)[0], []rune(pair)[1])
	}
	for _, name := range []string{"TWVariants", "HKVariants", "JPVariants"} {
		rows, err := s.openCC(name)
		if err != nil {
			return nil, err
		}
		for _, row := range rows {
			for _, variant := range row[1:] {
				addVariant(variant, row[0])
			}
		}
	}
	for _, field := range []string{"kZVariant", "kSpoofingVariant", "kSemanticVariant"} {
		variants, err := s.unihan("Variants", field)
		if err != nil {
			return nil, err
		}
		for _, r := range slices.Sorted(maps.Keys(variants)) {
			for variant := range strings.FieldsSeq(variants[r]) {
				var of rune
				if _, err := fmt.Sscanf(variant, "U+%X", &of); err != nil {
					return nil, fmt.Errorf("%s of %c: %w", field, r, err)
				}
				if standard[simpler.simplest(of)] != "" {
					addVariant(r, of)
				}
			}
		}
	}
	radicals, err := s.radicals()
	for radical, ideograph := range radicals {
		addVariant(radical, ideograph)
	}
	return simpler, err
}
