package audit_test

import (
	"context"
	"fmt"
	"log"
	"strings"

	"github.com/moderation/moderation/audit"
)

func Example() {
	m, err := audit.New(audit.Config{}) // the starter list and the default policy
	if err != nil {
		log.Fatal(err)
	}
	r, err := m.AuditText(context.Background(), "comment", "长期代*开*發*票")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(r.Verdict)
	for _, f := range r.Findings {
		fmt.Println(f.Category, f.Entry, f.Text, f.Start, f.End)
	}
	// Output:
	// block
	// fraud 代开发票 代*开*發*票 6 21
}

func ExampleModerator_Audit() {
	m, err := audit.New(audit.Config{})
	if err != nil {
		log.Fatal(err)
	}
	r, err := m.Audit(context.Background(), audit.Post{Title: "My weekend", Body: "Claim your free spins"})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(r.Verdict, r.FailedParts)
	// Output: review [body]
}

func ExampleModerator_Replace() {
	m, err := audit.New(audit.Config{})
	if err != nil {
		log.Fatal(err)
	}
	words, err := audit.ReadWords(strings.NewReader("cheap watches, 高仿手表"), "adverts.txt", "")
	if err != nil {
		log.Fatal(err)
	}
	if err := m.Replace(audit.Config{Lexicon: audit.Lexicon{Words: words}}); err != nil {
		log.Fatal(err)
	}
	r, err := m.AuditText(context.Background(), "", "cheap watches here")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(r.Verdict, r.Findings[0].Category)
	// Output: block adverts
}

func ExamplePolicy() {
	m, err := audit.New(audit.Config{Policy: audit.Policy{
		"nickname": {Thresholds: audit.Thresholds{Block: new(0.5)}},
		"comment":  {Mode: audit.Shadow},
	}})
	if err != nil {
		log.Fatal(err)
	}
	for _, scene := range []string{"article", "nickname", "comment"} {
		r, err := m.AuditText(context.Background(), scene, "casino king")
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("%s: verdict %s, action %s\n", scene, r.Verdict, r.Action)
	}
	// Output:
	// article: verdict review, action review
	// nickname: verdict block, action block
	// comment: verdict review, action pass
}

// An auditor of your own reports findings, and the policy judges them.
func ExampleFunc() {
	shouting := audit.Func[string, audit.Report](func(_ context.Context, text string) (audit.Report, error) {
		report := audit.Report{Checks: []string{"shouting"}}
		if i := strings.Index(text, "!!!"); i >= 0 {
			report.Findings = []audit.Finding{{Kind: "style", Category: "shouting", Start: i, End: i + 3, Score: 0.6}}
		}
		return report, nil
	})
	m, err := audit.New(audit.Config{TextAuditors: []audit.Auditor[string, audit.Report]{shouting}})
	if err != nil {
		log.Fatal(err)
	}
	r, err := m.AuditText(context.Background(), "", "Read this!!!")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(r.Verdict, r.Checks)
	// Output: review [words homophones shouting]
}
