package onnx

import (
	"encoding/binary"
	"math"
	"slices"

	"google.golang.org/protobuf/encoding/protowire"
)

// Field numbers and enumerations of onnx.proto.
const (
	modelGraph = 7

	graphNode, graphInitializer = 1, 5

	nodeInput, nodeOutput, nodeOperator, nodeAttribute = 1, 2, 4, 5

	attributeName, attributeFloat, attributeInt, attributeTensor, attributeType = 1, 2, 3, 5, 20
	attributeIsFloat, attributeIsInt                                            = 1, 2

	tensorDims, tensorType, tensorName, tensorData = 1, 2, 8, 9
	tensorIsFloat                                  = 1
)

// A message is a protocol buffer, taken apart only as far as its own fields.
type message []field

type field struct {
	number protowire.Number
	kind   protowire.Type
	value  []byte  // without its length, if it has one
	nested message // in place of value
}

// parse stops at a malformed field. Models are checksummed before they get here.
func parse(data []byte) (m message) {
	for {
		number, kind, size := protowire.ConsumeField(data)
		if size < 0 {
			return m
		}
		_, _, tagSize := protowire.ConsumeTag(data)
		value := data[tagSize:size]
		if kind == protowire.BytesType {
			value, _ = protowire.ConsumeBytes(value)
		}
		m, data = append(m, field{number, kind, value, nil}), data[size:]
	}
}

// encode copies each value once, however deep it lies.
func (m message) encode() []byte { return m.appendTo(make([]byte, 0, m.size())) }

func (m message) size() (size int) {
	for _, f := range m {
		n := len(f.value) + f.nested.size()
		if f.kind == protowire.BytesType {
			n = protowire.SizeBytes(n)
		}
		size += protowire.SizeTag(f.number) + n
	}
	return size
}

func (m message) appendTo(data []byte) []byte {
	for _, f := range m {
		data = protowire.AppendTag(data, f.number, f.kind)
		if f.kind == protowire.BytesType {
			data = protowire.AppendVarint(data, uint64(len(f.value)+f.nested.size()))
		}
		data = f.nested.appendTo(append(data, f.value...))
	}
	return data
}

func (m message) all(number protowire.Number) (values [][]byte) {
	for _, f := range m {
		if f.number == number {
			values = append(values, f.value)
		}
	}
	return values
}

func (m message) first(number protowire.Number) []byte {
	if values := m.all(number); len(values) > 0 {
		return values[0]
	}
	return nil
}

func (m message) without(number protowire.Number) message {
	return slices.DeleteFunc(slices.Clone(m), func(f field) bool { return f.number == number })
}

func bytesField[T string | []byte](number protowire.Number, value T) field {
	return field{number, protowire.BytesType, []byte(value), nil}
}

func nestedField(number protowire.Number, m message) field {
	return field{number, protowire.BytesType, nil, m}
}

func intField(number protowire.Number, value int) field {
	return field{number, protowire.VarintType, protowire.AppendVarint(nil, uint64(value)), nil}
}

func floatAttribute(name string, value float32) []byte {
	bits := protowire.AppendFixed32(nil, math.Float32bits(value))
	return message{bytesField(attributeName, name), {attributeFloat, protowire.Fixed32Type, bits, nil}, intField(attributeType, attributeIsFloat)}.encode()
}

func intAttribute(name string, value int) []byte {
	return message{bytesField(attributeName, name), intField(attributeInt, value), intField(attributeType, attributeIsInt)}.encode()
}

// A tensor is a constant. Its data is little-endian.
type tensor struct {
	kind int
	dims []int
	data []byte
}

func parseTensor(data []byte) tensor {
	m := parse(data)
	kind, _ := protowire.ConsumeVarint(m.first(tensorType))
	t := tensor{kind: int(kind), data: m.first(tensorData)}
	for _, dim := range m.all(tensorDims) {
		n, _ := protowire.ConsumeVarint(dim)
		t.dims = append(t.dims, int(n))
	}
	return t
}

func (t tensor) message(name string) message {
	m := message{intField(tensorType, t.kind), bytesField(tensorName, name), bytesField(tensorData, t.data)}
	for _, dim := range t.dims {
		m = append(m, intField(tensorDims, dim))
	}
	return m
}

func (t tensor) len() int { return len(t.data) / 4 }
func (t tensor) at(i int) float32 {
	return math.Float32frombits(binary.LittleEndian.Uint32(t.data[4*i:]))
}

func (t tensor) set(i int, value float32) {
	binary.LittleEndian.PutUint32(t.data[4*i:], math.Float32bits(value))
}

// adjust replaces each element x by x*scale + shift.
func (t tensor) adjust(scale, shift float32) {
	for i := range t.len() {
		t.set(i, t.at(i)*scale+shift)
	}
}

// filled returns a tensor of equal floats, whose dimensions after the first are 1.
func filled(value float32, dims ...int) tensor {
	t := tensor{tensorIsFloat, dims, make([]byte, 4*dims[0])}
	t.adjust(0, value)
	return t
}
