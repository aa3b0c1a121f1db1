//go:build !cgo || !unix

package ocr

import (
	"errors"
	"os/exec"
	"runtime"
)

func workerCommand() (*exec.Cmd, error) {
	if runtime.GOOS == "windows" {
		return nil, errors.New("ocr: pictures and video cannot be read on Windows; use Linux, WSL or macOS")
	}
	return nil, errors.New("ocr: this program was built without cgo, so it cannot read pictures or video; " +
		"install Tesseract (apt install g++ libtesseract-dev libleptonica-dev tesseract-ocr-chi-sim tesseract-ocr-chi-tra tesseract-ocr-eng) " +
		"and build it again with CGO_ENABLED=1")
}
