// Package classifier learns from labelled texts to recognise what no word list
// catches, such as abuse in ordinary words.
//
// A [Model] is a logistic regression over runs of characters and words, each
// weighted by how unevenly it falls between the labels. It takes time linear in
// the text. docs/classifier.md explains the method and the file format.
package classifier

import (
	"cmp"
	"math"
	"slices"
	"sync"
)

// Harmless is the label of a text that belongs to no category.
const Harmless = "ok"

// Threshold is the probability from which a text is held to be harmful.
const Threshold = 0.5

// MaxCategories is the most categories that a model can have.
const MaxCategories = 32

// A Model is a trained classifier. It never changes, and is safe for concurrent use.
type Model struct {
	categories []string
	features   []feature // by row
	vocabulary vocabulary
	bias       []float32 // by category
	table      []float32 // for each row, the square of its salience and then its weight in each category
	digest     string
}

// A Prediction is a model's opinion of a passage of a text.
type Prediction struct {
	Category    string  // the likeliest one
	Probability float64 // that the passage is harmful, in whichever category
	Start, End  int     // bytes in the text
}

// Categories lists the labels that m was trained on, except [Harmless].
func (m *Model) Categories() []string { return slices.Clone(m.categories) }

// Digest identifies m by its content.
func (m *Model) Digest() string { return m.digest }

var readers = sync.Pool{New: func() any { return new(reader) }}

// Classify judges each paragraph of text, and a long one in overlapping pieces.
// It returns the worst passage of each category that reaches [Threshold], the
// worst first. It allocates nothing if there is none.
func (m *Model) Classify(text string) []Prediction {
	r := readers.Get().(*reader)
	defer readers.Put(r)
	var worst []Prediction
	for start, end := range passages(text) {
		category, probability := m.judge(r.read(m.vocabulary, text[start:end]))
		if probability < Threshold {
			continue
		}
		p := Prediction{m.categories[category], probability, start, end}
		if i := slices.IndexFunc(worst, func(q Prediction) bool { return q.Category == p.Category }); i < 0 {
			worst = append(worst, p)
		} else if p.Probability > worst[i].Probability {
			worst[i] = p
		}
	}
	slices.SortStableFunc(worst, func(a, b Prediction) int { return cmp.Compare(b.Probability, a.Probability) })
	return worst
}

// judge returns the likeliest category of a passage, and the probability that it is in any.
func (m *Model) judge(rows []uint32) (category int, probability float64) {
	if len(rows) == 0 {
		return 0, 0 // the model knows nothing about it
	}
	var buffer [1 + MaxCategories]float32
	sums := buffer[:1+len(m.categories)]
	for _, row := range rows {
		for i, x := range m.table[int(row)*len(sums):][:len(sums)] {
			sums[i] += x
		}
	}
	scores, norm := sums[1:], length(sums[0])
	for i := range scores {
		if scores[i] = scores[i]/norm + m.bias[i]; scores[i] > scores[category] {
			category = i
		}
	}
	return category, 1 - softmax(scores)
}

// length is what a text's weights are divided by, given the sum of its squared saliences.
// The constant keeps a word or two from counting as much as a sentence.
func length(squares float32) float32 { return float32(math.Sqrt(float64(squares) + 8)) }

// softmax turns the scores of the categories into their probabilities, and
// returns that of [Harmless], whose score is 0.
func softmax(scores []float32) (harmless float64) {
	top := max(0, slices.Max(scores))
	harmless = math.Exp(float64(-top))
	total := harmless
	for i, score := range scores {
		scores[i] = float32(math.Exp(float64(score - top)))
		total += float64(scores[i])
	}
	for i := range scores {
		scores[i] /= float32(total)
	}
	return harmless / total
}
