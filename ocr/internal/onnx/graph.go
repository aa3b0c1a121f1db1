package onnx

import "slices"

// A node is an operation of a graph.
type node struct {
	operator        string
	inputs, outputs []string
	attributes      [][]byte
}

// A graph is a model's operations, in the order in which they run.
type graph struct {
	nodes     []node
	constants map[string]tensor
	readers   map[string]int // of each value, as parsed
	rest      message
}

func parseGraph(data []byte) *graph {
	m := parse(data)
	g := &graph{constants: map[string]tensor{}, readers: map[string]int{}, rest: m.without(graphNode)}
	for _, data := range m.all(graphNode) {
		m := parse(data)
		n := node{string(m.first(nodeOperator)), names(m.all(nodeInput)), names(m.all(nodeOutput)), m.all(nodeAttribute)}
		if n.operator == "Constant" && len(n.outputs) == 1 && len(n.attributes) == 1 {
			g.constants[n.outputs[0]] = parseTensor(parse(n.attributes[0]).first(attributeTensor))
			continue
		}
		for _, input := range n.inputs {
			g.readers[input]++
		}
		g.nodes = append(g.nodes, n)
	}
	return g
}

func names(values [][]byte) (names []string) {
	for _, value := range values {
		names = append(names, string(value))
	}
	return names
}

// message leaves out the constants that are no longer read.
func (g *graph) message() message {
	out := slices.Clone(g.rest)
	written := map[string]bool{}
	for _, n := range g.nodes {
		m := message{bytesField(nodeOperator, n.operator)}
		for _, input := range n.inputs {
			m = append(m, bytesField(nodeInput, input))
			if t, ok := g.constants[input]; ok && !written[input] {
				out, written[input] = append(out, nestedField(graphInitializer, t.message(input))), true
			}
		}
		for _, output := range n.outputs {
			m = append(m, bytesField(nodeOutput, output))
		}
		for _, attribute := range n.attributes {
			m = append(m, bytesField(nodeAttribute, attribute))
		}
		out = append(out, nestedField(graphNode, m))
	}
	return out
}

// startsChain reports whether nodes start with the given operators, each the only reader of the last.
func (g *graph) startsChain(nodes []node, operators ...string) bool {
	for i, operator := range operators {
		if i == len(nodes) || nodes[i].operator != operator || i > 0 && !g.feeds(nodes[i-1], nodes[i]) {
			return false
		}
	}
	return true
}

// feeds reports whether b, and nothing else, reads a.
func (g *graph) feeds(a, b node) bool {
	return g.readers[a.outputs[0]] == 1 && slices.Contains(b.inputs, a.outputs[0])
}

// scalar returns the constant number among the two inputs of n, and the other input.
func (g *graph) scalar(n node) (number float32, other string, ok bool) {
	for i, input := range n.inputs {
		if t := g.constants[input]; t.kind == tensorIsFloat && t.len() == 1 {
			return t.at(0), n.inputs[1-i], true
		}
	}
	return 0, "", false
}
