package onnx

import (
	"bytes"
	"reflect"
	"testing"
)

func FuzzAGraphIsWrittenAsItWasRead(f *testing.F) {
	weights := message{nestedField(attributeTensor, filled(2, 3, 1, 1, 1).message("w"))}
	f.Add(message{
		nestedField(graphNode, message{bytesField(nodeOperator, "Constant"), bytesField(nodeOutput, "w"), nestedField(nodeAttribute, weights)}),
		nestedField(graphNode, message{bytesField(nodeOperator, "Conv"), bytesField(nodeInput, "x"), bytesField(nodeInput, "w"),
			bytesField(nodeOutput, "y"), bytesField(nodeAttribute, intAttribute("group", 3))}),
	}.encode())
	f.Add(message{nestedField(graphNode, message{bytesField(nodeOperator, "Constant")})}.encode())
	f.Add([]byte{0x90, 0x00, 0x01}) // a tag in more bytes than it needs
	f.Fuzz(func(t *testing.T, data []byte) {
		fields := parse(data)
		if again := parse(fields.encode()); !reflect.DeepEqual(again, fields) {
			t.Fatalf("the fields %v came back as %v", fields, again)
		}
		g := parseGraph(data)
		written := g.message().encode()
		again := parseGraph(written)
		if !reflect.DeepEqual(again.nodes, g.nodes) {
			t.Fatalf("the nodes %v came back as %v", g.nodes, again.nodes)
		}
		for name, want := range g.constants {
			if g.readers[name] > 0 && !bytes.Contains(written, want.message(name).encode()) {
				t.Fatalf("the constant %q is lost", name)
			}
		}
	})
}
