package classifier

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
)

// An Example is a text with its label: [Harmless], or a category.
type Example struct{ Label, Text string }

// Train learns a model. It needs harmless examples and those of at least one
// category. The same examples in the same order give the same model.
func Train(examples []Example) (*Model, error) {
	categories, err := categoriesOf(examples)
	if err != nil {
		return nil, err
	}
	m := &Model{categories: categories, features: commonFeatures(examples)}
	m.vocabulary = newVocabulary(m.features)
	samples := m.samples(examples)
	m.fit(samples, m.saliences(samples))
	m.digest = digestOf(m.encode())
	return m, nil
}

func categoriesOf(examples []Example) ([]string, error) {
	var categories []string
	harmless := false
	for _, e := range examples {
		switch {
		case e.Label == Harmless:
			harmless = true
		case e.Label == "":
			return nil, errors.New("an example has no label")
		case slices.Contains(categories, e.Label):
		case len(categories) == MaxCategories:
			return nil, fmt.Errorf("there are more than %d categories, such as %.40q", MaxCategories, e.Label)
		default:
			categories = append(categories, e.Label)
		}
	}
	slices.Sort(categories)
	switch {
	case !harmless:
		return nil, fmt.Errorf("no example has the label %q, which marks harmless text; the labels are %.40q", Harmless, categories)
	case len(categories) == 0:
		return nil, fmt.Errorf("every example has the label %q; add some of a category, such as abuse or spam", Harmless)
	}
	return categories, nil
}

// maxFeatures bounds the size of a model, and keeps most of it in the processor's cache.
const maxFeatures = 1<<18 - 1

// commonFeatures returns the most frequent features, and those first.
func commonFeatures(examples []Example) []feature {
	var e extractor
	var all []feature
	for _, example := range examples {
		features := e.extract(example.Text)
		slices.Sort(features)
		all = append(all, slices.Compact(features)...)
	}
	slices.Sort(all)
	type counted struct {
		feature feature
		texts   int32
	}
	var counts []counted
	for i, f := range all {
		if i == 0 || f != all[i-1] {
			counts = append(counts, counted{feature: f})
		}
		counts[len(counts)-1].texts++
	}
	slices.SortFunc(counts, func(a, b counted) int {
		return cmp.Or(cmp.Compare(b.texts, a.texts), cmp.Compare(a.feature, b.feature))
	})
	var features []feature
	for _, c := range counts {
		if len(counts) > maxFeatures && c.texts <= counts[maxFeatures].texts {
			break
		}
		features = append(features, c.feature)
	}
	return features
}

// A sample is a text as the model reads it.
type sample struct {
	category int // or harmless
	rows     []uint32
}

const harmless = -1

// samples reads the examples. Each passage of a harmless text is harmless too,
// and will be judged alone; of a harmful text it is not known which passage is to blame.
func (m *Model) samples(examples []Example) []sample {
	var r reader
	var samples []sample
	add := func(category int, text string) {
		if rows := r.read(m.vocabulary, text); len(rows) > 0 {
			samples = append(samples, sample{category, slices.Clone(rows)})
		}
	}
	for _, e := range examples {
		if e.Label != Harmless {
			add(slices.Index(m.categories, e.Label), e.Text)
			continue
		}
		for start, end := range passages(e.Text) {
			add(harmless, e.Text[start:end])
		}
	}
	return samples
}

// The settings of training.
const (
	smoothing     = 2    // occurrences added to each feature, shared among the labels
	leastSalience = 0.15 // a feature that is as common on both sides may still correct others

	leastEpochs, mostEpochs = 15, 100
	leastSteps              = 20_000 // so that a small table is learned as thoroughly as a large one
	firstRate               = 0.5    // it falls in a line to nothing
	penalty                 = 0.1

	// A harmless example counts this many times. Tables hold a far larger share
	// of harmful text than a site does, and each false flag is a person's time.
	caution = 1.5
)

// saliences weighs each feature by naive Bayes: by the logarithm of how much
// more, or less, common it is in some category than in harmless text.
func (m *Model) saliences(samples []sample) []float32 {
	labels := 1 + len(m.categories)
	counts, totals := make([]float32, len(m.features)*labels), make([]float64, labels)
	for _, s := range samples {
		for _, row := range s.rows {
			counts[int(row)*labels+1+s.category]++
		}
		totals[1+s.category] += float64(len(s.rows))
	}
	var total float64
	for i := range totals {
		totals[i]++
		total += totals[i]
	}
	// Each label is smoothed in proportion to its size, so that a feature's absence from a small one says little.
	prior := smoothing / total
	saliences := make([]float32, len(m.features))
	for row := range saliences {
		rate := func(label int) float64 { return float64(counts[row*labels+label])/totals[label] + prior }
		var ratio float64
		for label := 1; label < labels; label++ {
			ratio = max(ratio, math.Abs(math.Log(rate(label)/rate(0))))
		}
		saliences[row] = float32(leastSalience + ratio)
	}
	return saliences
}

// fit finds the weights by stochastic gradient descent on the logistic loss, with an L2 penalty.
func (m *Model) fit(samples []sample, saliences []float32) {
	n := len(m.categories)
	m.bias = make([]float32, n)
	weights, scores := make([]float32, len(saliences)*n), make([]float32, n)
	random := rand.New(rand.NewPCG(1, 2))
	epochs := min(max(leastEpochs, leastSteps/(len(samples)+1)), mostEpochs)
	for epoch := range epochs {
		rate := firstRate * float32(epochs-epoch) / float32(epochs)
		random.Shuffle(len(samples), func(i, j int) { samples[i], samples[j] = samples[j], samples[i] })
		for _, s := range samples {
			clear(scores)
			var squares float32
			for _, row := range s.rows {
				x := saliences[row]
				squares += x * x
				for i, w := range weights[int(row)*n:][:n] {
					scores[i] += w * x
				}
			}
			norm := length(squares)
			for i := range scores {
				scores[i] = scores[i]/norm + m.bias[i]
			}
			softmax(scores)
			step := rate
			if s.category == harmless {
				step *= caution
			} else {
				scores[s.category]--
			}
			for i, gradient := range scores {
				m.bias[i] -= step * gradient / 32 // every sample has the bias, so it needs smaller steps
				scores[i] = step * gradient / norm
			}
			for _, row := range s.rows {
				for i, change := range scores {
					weights[int(row)*n+i] -= change * saliences[row]
				}
			}
		}
		for i := range weights {
			weights[i] *= 1 - rate*penalty
		}
	}
	m.table = make([]float32, 0, len(saliences)*(1+n))
	for row, x := range saliences {
		m.table = append(m.table, x*x)
		for _, w := range weights[row*n:][:n] {
			m.table = append(m.table, w*x)
		}
	}
}
