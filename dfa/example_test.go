package dfa_test

import (
	"fmt"
	"log"

	"github.com/moderation/moderation/dfa"
)

func Example() {
	matcher, err := dfa.Compile([]string{"代开发票", "casino"}, dfa.Homophones(), dfa.Allow("Casino Royale"))
	if err != nil {
		log.Fatal(err)
	}
	text := "代*開*发*飘, c@sino, and Casino Royale"
	matches := matcher.Append(nil, text)
	for _, m := range matches {
		fmt.Println(text[m.Start:m.End], m.Disguise.Names())
	}
	fmt.Println(dfa.Mask(text, matches, '#'))
	// Output:
	// 代*開*发*飘 [folded noise homophone]
	// c@sino [leet]
	// #######, ######, and Casino Royale
}
