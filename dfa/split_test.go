package dfa_test

import (
	"strings"
	"testing"

	"github.com/moderation/moderation/dfa"
)

func TestSplit(t *testing.T) {
	m, err := dfa.Compile([]string{"ass", "sex", "cock", "cunt", "porn", "anal", "viagra", "casino"})
	if err != nil {
		t.Fatal(err)
	}
	for run, want := range map[string]string{
		"BUYVIAGRANOW": "BUY VIAGRA NOW", "freeporn": "free porn", "kissmyass": "kiss my ass",
		"casino888": "casino 888", "VisitZxqvCasinoToday": "Visit Zxqv Casino Today", "EASYMONEY": "EASY MONEY",
		"firstclassticket": "first class ticket", "dataanalysis": "data analysis",
		"class": "", "assassin": "", "viagra": "", "Middlesex": "", "MIDDLESEX": "", "Cockburn": "", "Scunthorpe": "",
		"Assange": "", "wildlifeofessexshire": "", "1234567": "", "": "",
	} {
		if got := strings.Join(m.Split(run), " "); got != want {
			t.Errorf("Split(%q) = %q; want %q", run, got, want)
		}
	}
}
