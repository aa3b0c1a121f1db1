package labelled

import (
	"hash/crc32"

	"github.com/moderation/moderation/audit/classifier"
)

// HoldOut measures models on examples that they were not trained on. It holds
// out a fifth at a time, until enough have been for a steady figure.
// Equal texts are held out together, since recognising a copy proves nothing.
func HoldOut(examples []classifier.Example) *Scorecard {
	const folds, enough = 5, 2000
	card := new(Scorecard)
	for fold := uint32(0); fold < folds && card.Items() < enough; fold++ {
		var known, unseen []classifier.Example
		for _, e := range examples {
			if crc32.ChecksumIEEE([]byte(e.Text))%folds == fold {
				unseen = append(unseen, e)
			} else {
				known = append(known, e)
			}
		}
		model, err := classifier.Train(known)
		if err != nil {
			return new(Scorecard) // so few examples that one fifth holds a whole side
		}
		for _, e := range unseen {
			var flagged []string
			for _, p := range model.Classify(e.Text) {
				flagged = append(flagged, p.Category)
			}
			card.Add(e.Label, flagged)
		}
	}
	return card
}
