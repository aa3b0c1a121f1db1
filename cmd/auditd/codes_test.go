package main

import (
	"image"
	"math/rand/v2"
	"path/filepath"
	"testing"

	"github.com/disintegration/imaging"
	"github.com/makiuchi-d/gozxing"
	"github.com/makiuchi-d/gozxing/qrcode"
	"github.com/rogpeppe/go-internal/testscript"
)

func TestCodesAndBlockedPictures(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:   "testdata/codes",
		Cmds:  map[string]func(*testscript.TestScript, bool, []string){"exits": exits},
		Setup: drawPictures,
	})
}

func drawPictures(env *testscript.Env) error {
	code, err := qrcode.NewQRCodeWriter().Encode("加群代开发票", gozxing.BarcodeFormat_QR_CODE, 150, 150, nil)
	if err != nil {
		return err
	}
	noise := image.NewGray(image.Rect(0, 0, 24, 24))
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise.Pix)
	poster := imaging.Resize(noise, 400, 300, imaging.Linear)
	for name, picture := range map[string]image.Image{
		"code.png": code, "poster.png": poster, "=blank.png": image.NewGray(poster.Rect),
		"copy.jpg": imaging.Rotate90(imaging.Resize(poster, 200, 0, imaging.Linear)),
	} {
		if err := imaging.Save(picture, filepath.Join(env.WorkDir, name)); err != nil {
			return err
		}
	}
	return nil
}
