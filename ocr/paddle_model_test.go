//go:build cgo && unix

package ocr

import (
	"errors"
	"image"
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/disintegration/imaging"
	ort "github.com/yalue/onnxruntime_go"
)

func TestStreamlinedModelsComputeWhatThePublishedOnesDo(t *testing.T) {
	folder := newPaddle(t).setup.Folder
	t.Setenv("ORT_DISABLE_TELEMETRY", "1")
	if _, err := loadPaddle(folder); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = ort.DestroyEnvironment() })
	advert, err := imaging.Open(filepath.Join("..", "testdata", "samples", "advert.png"))
	if err != nil {
		t.Fatal(err)
	}
	characters, err := os.ReadFile(filepath.Join(folder, charactersFile))
	if err != nil {
		t.Fatal(err)
	}
	classes := int64(len([]rune(string(characters)))+1)/2 + 2
	for _, c := range []struct {
		file, output string
		size         image.Point
		shape        []int64
	}{
		{detectorFile, detectorOutput, image.Pt(320, 160), []int64{1, 1, 160, 320}},
		{recogniserFile, recogniserOutput, image.Pt(160, 48), []int64{1, 20, classes}},
	} {
		var planes []float32
		for pixel := range slices.Chunk(imaging.Resize(advert, c.size.X, c.size.Y, imaging.Box).Pix, 4) {
			planes = append(planes, float32(pixel[1])/128-1)
		}
		planes = slices.Repeat(planes, 3)
		path := filepath.Join(folder, c.file)
		published := network(func() (*ort.DynamicAdvancedSession, error) {
			return ort.NewDynamicAdvancedSession(path, []string{"x"}, []string{c.output}, nil)
		})
		want := make([]float32, ort.Shape(c.shape).FlattenedSize())
		got := slices.Clone(want)
		if err := errors.Join(published.Run(planes, c.size, want, c.shape...), newNetwork(path, c.output).Run(planes, c.size, got, c.shape...)); err != nil {
			t.Fatal(err)
		}
		var worst float64
		for i := range want {
			worst = max(worst, math.Abs(float64(got[i]-want[i])))
		}
		if worst > 0.001 || slices.Max(want) < 0.5 {
			t.Errorf("%s: outputs of up to %v differ by %v", c.file, slices.Max(want), worst)
		}
	}
}
