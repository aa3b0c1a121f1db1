package classifier

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"slices"
)

// A model file is, with numbers as 32 bits in little-endian order:
//
//	magic, formatVersion, the number of categories, the number of features
//	each category's name, after its length
//	the biases, the features, the table
//	the SHA-256 of all that
const (
	magic         = "auditd model\n"
	formatVersion = 1
	maxFileBytes  = 64 << 20 // above maxFeatures rows of MaxCategories
)

// Errors of [Read].
var (
	ErrNotModel = errors.New("not a model; make one with auditd train")
	ErrDamaged  = errors.New("the model is damaged or cut short; copy or train it again")
	ErrVersion  = errors.New("the model needs a newer release")
)

var order = binary.LittleEndian

// WriteTo writes m as a model file.
func (m *Model) WriteTo(w io.Writer) (int64, error) {
	n, err := w.Write(m.encode())
	return int64(n), err
}

func (m *Model) encode() []byte {
	b := []byte(magic)
	for _, n := range []int{formatVersion, len(m.categories), len(m.features)} {
		b = order.AppendUint32(b, uint32(n))
	}
	for _, name := range m.categories {
		b = append(order.AppendUint32(b, uint32(len(name))), name...)
	}
	b = appendFloats(b, m.bias)
	for _, f := range m.features {
		b = order.AppendUint32(b, uint32(f))
	}
	b = appendFloats(b, m.table)
	sum := sha256.Sum256(b)
	return append(b, sum[:]...)
}

func appendFloats(b []byte, floats []float32) []byte {
	for _, x := range floats {
		b = order.AppendUint32(b, math.Float32bits(x))
	}
	return b
}

func digestOf(file []byte) string { return hex.EncodeToString(file[len(file)-sha256.Size:]) }

// ReadFile reads the model at path.
func ReadFile(path string) (*Model, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	m, err := Read(f)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return m, nil
}

// Read reads what [Model.WriteTo] wrote, and refuses anything else.
func Read(r io.Reader) (*Model, error) {
	file, err := io.ReadAll(io.LimitReader(r, maxFileBytes))
	if err != nil {
		return nil, err
	}
	if !bytes.HasPrefix(file, []byte(magic)) {
		return nil, ErrNotModel
	}
	end := len(file) - sha256.Size
	if end < len(magic) || sha256.Sum256(file[:end]) != [sha256.Size]byte(file[end:]) {
		return nil, ErrDamaged
	}
	d := decoder{rest: file[len(magic):end]}
	if version := d.number(); version != formatVersion {
		return nil, fmt.Errorf("%w: its format is version %d, and this one reads version %d", ErrVersion, version, formatVersion)
	}
	categories, features := d.number(), d.number()
	if categories == 0 || categories > MaxCategories || features > maxFeatures {
		return nil, ErrDamaged
	}
	m := &Model{digest: digestOf(file)}
	for range categories {
		m.categories = append(m.categories, string(d.take(d.number())))
	}
	m.bias = d.floats(categories)
	for range features {
		m.features = append(m.features, feature(d.number()))
	}
	m.table = d.floats(features * (1 + categories))
	for square := range slices.Chunk(m.table, int(1+categories)) {
		d.damaged = d.damaged || square[0] < 0
	}
	if d.damaged || len(d.rest) > 0 {
		return nil, ErrDamaged
	}
	m.vocabulary = newVocabulary(m.features)
	return m, nil
}

// A decoder takes a file apart. Past the end it gives zeros.
type decoder struct {
	rest    []byte
	damaged bool
}

func (d *decoder) take(n uint32) (b []byte) {
	if uint64(n) > uint64(len(d.rest)) {
		d.damaged = true
		return make([]byte, 4)
	}
	b, d.rest = d.rest[:n], d.rest[n:]
	return b
}

func (d *decoder) number() uint32 { return order.Uint32(d.take(4)) }

// floats refuses values that could add up to NaN, which would slip under every threshold.
func (d *decoder) floats(n uint32) []float32 {
	const limit = 1e9
	floats := make([]float32, 0, min(int(n), len(d.rest)/4))
	for ; n > 0 && !d.damaged; n-- {
		x := math.Float32frombits(d.number())
		floats = append(floats, x)
		d.damaged = d.damaged || !(-limit < x && x < limit)
	}
	return floats
}
