// Package onnx rewrites PP-OCR's models so that ONNX Runtime runs them faster.
//
// As published, nearly every convolution is followed by eight element-wise
// operations: a learnt scale and shift, hard swish spelt out in four steps, and
// another scale and shift. Each is a pass over memory, and each takes the data
// out of the blocked layout that the runtime's convolutions work in. The
// rewritten model computes the same function with two or three passes, all in
// that layout.
package onnx

import "slices"

// Streamline returns a faster equivalent of one of PP-OCRv4's models, which it overwrites.
// It relies on the shapes of their operations, so check the file's checksum first.
func Streamline(model []byte) []byte {
	m := parse(model)
	g := parseGraph(m.first(modelGraph))
	g.shortenHardSwish()
	g.foldScaleAndShift()
	return append(m.without(modelGraph), nestedField(modelGraph, g.message())).encode()
}

// shortenHardSwish turns x * clip(x + 3, 0, 6) / 6 into x * HardSigmoid(x).
func (g *graph) shortenHardSwish() {
	for i := 0; i < len(g.nodes); i++ {
		steps := g.nodes[i:]
		if !g.startsChain(steps, "Add", "Clip", "Mul", "Div") {
			continue
		}
		shift, x, _ := g.scalar(steps[0])
		if divisor, _, _ := g.scalar(steps[3]); shift != 3 || divisor != 6 {
			continue
		}
		gate := steps[1].outputs
		g.nodes = slices.Replace(g.nodes, i, i+4,
			node{"HardSigmoid", []string{x}, gate, [][]byte{floatAttribute("alpha", 1.0/6), floatAttribute("beta", 0.5)}},
			node{"Mul", []string{x, gate[0]}, steps[3].outputs, nil})
	}
}

// foldScaleAndShift moves each x*scale + shift into the weights of a
// neighbouring convolution, or failing that makes it a convolution of its own.
func (g *graph) foldScaleAndShift() {
	var done []node
	channels := 0 // of the last convolution, and so of x
	for i := 0; i < len(g.nodes); i++ {
		steps := g.nodes[i:]
		if steps[0].operator == "Conv" {
			channels = g.constants[steps[0].inputs[1]].dims[0]
		}
		x, scale, shift, ok := g.scaleAndShift(steps)
		if !ok {
			done = append(done, steps[0])
			continue
		}
		i++
		y := steps[1].outputs[0]
		switch before := &done[len(done)-1]; {
		case before.operator == "Conv" && g.feeds(*before, steps[0]):
			g.constants[before.inputs[1]].adjust(scale, 0)
			g.constants[before.inputs[2]].adjust(scale, shift)
			before.outputs[0] = y
		// A wider kernel would see padding, which the shift does not reach.
		case g.startsChain(steps[1:], "Add", "Conv") && slices.Equal(g.constants[steps[2].inputs[1]].dims[2:], []int{1, 1}):
			weights, bias := g.constants[steps[2].inputs[1]], g.constants[steps[2].inputs[2]]
			for c := range bias.len() {
				var sum float32
				for j := range weights.dims[1] {
					sum += weights.at(c*weights.dims[1] + j)
				}
				bias.set(c, bias.at(c)+sum*shift)
			}
			weights.adjust(scale, 0)
			steps[2].inputs[0] = x
		default:
			weights, bias := y+".weights", y+".bias"
			g.constants[weights], g.constants[bias] = filled(scale, channels, 1, 1, 1), filled(shift, channels)
			done = append(done, node{"Conv", []string{x, weights, bias}, []string{y}, [][]byte{intAttribute("group", channels)}})
		}
	}
	g.nodes = done
}

func (g *graph) scaleAndShift(steps []node) (x string, scale, shift float32, ok bool) {
	if !g.startsChain(steps, "Mul", "Add") {
		return "", 0, 0, false
	}
	scale, x, scaled := g.scalar(steps[0])
	shift, _, shifted := g.scalar(steps[1])
	return x, scale, shift, scaled && shifted
}
