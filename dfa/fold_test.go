package dfa_test

import (
	"fmt"

	"github.com/moderation/moderation/dfa"
)

func ExampleAppendFold() {
	var folded []byte
	for _, r := range "Ｃafe\u0301 ﬁ 電\u200b腦" {
		folded = dfa.AppendFold(folded, r)
	}
	fmt.Println(string(folded))
	// Output: cafe fi 电脑
}
