package classifier_test

import (
	"fmt"
	"log"

	"github.com/moderation/moderation/audit/classifier"
)

func ExampleTrain() {
	model, err := classifier.Train([]classifier.Example{
		{Label: "ok", Text: "Thanks, this recipe is lovely"},
		{Label: "ok", Text: "The parcel came on time"},
		{Label: "spam", Text: "Claim your free prize now"},
		{Label: "spam", Text: "Free pills, order now"},
	})
	if err != nil {
		log.Fatal(err)
	}
	text := "The recipe was lovely, thanks.\nOrder your free prize now!"
	for _, p := range model.Classify(text) {
		fmt.Printf("%s: %s\n", p.Category, text[p.Start:p.End])
	}
	// Output: spam: Order your free prize now!
}
