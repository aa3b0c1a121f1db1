// Package footage gets the frames of a video that are worth reading, through ffmpeg.
package footage

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"regexp"
	"runtime"
	"strings"
)

// A Fault is an error that lies in the file, not in the machine.
type Fault string

func (f Fault) Error() string { return string(f) }

func faultf(format string, args ...any) error { return Fault(fmt.Sprintf(format, args...)) }

// input returns the arguments that open path and nothing else. The "file:"
// prefix keeps a name from being taken for an option or a URL, and none of
// these demuxers follows references, as playlists and concat scripts do.
func input(path string, maxPixels int) []string {
	return []string{
		"-loglevel", "error",
		"-protocol_whitelist", "file",
		"-format_whitelist", "mov,matroska,avi,flv,asf,mpeg,mpegts,ogg",
		"-max_pixels", fmt.Sprint(maxPixels),
		"-i", "file:" + path,
	}
}

// run gives a program's output to consume. ffmpeg conceals damage and carries
// on, often to exit status 0, so whatever it logs as an error is a Fault.
func run(ctx context.Context, program string, args []string, consume func(*bufio.Reader) error) error {
	// The signal for a parent's death comes when the thread that started the
	// child ends. Holding the thread keeps other goroutines from ending it.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()

	running, stop := context.WithCancel(ctx)
	defer stop()
	log := complaint{stop: stop}
	cmd := exec.CommandContext(running, program, args...)
	cmd.SysProcAttr = dieWithParent()
	cmd.Stderr = &log
	stdout, err := cmd.StdoutPipe()
	if err != nil {
		return err
	}
	if err := cmd.Start(); errors.Is(err, exec.ErrNotFound) {
		return fmt.Errorf("video needs %s, which is not on PATH; install it (apt install ffmpeg)", program)
	} else if err != nil {
		return err
	}
	consumeErr := consume(bufio.NewReader(stdout))
	ended := errors.Is(consumeErr, io.EOF) || errors.Is(consumeErr, io.ErrUnexpectedEOF)
	if consumeErr != nil && !ended {
		stop()
	}
	waitErr := cmd.Wait()
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case strings.Contains(log.String(), "not on whitelist"):
		return Fault("not a supported video; use MP4, MOV, WebM, MKV, AVI, FLV, WMV, MPEG or Ogg")
	case len(log.text) > 0:
		return faultf("the video is broken or unsupported; %s says %q", program, log.String())
	case waitErr != nil && (consumeErr == nil || ended):
		return fmt.Errorf("%s: %w", program, waitErr)
	}
	return consumeErr
}

// A complaint keeps the first line that a program logs, and then stops it.
type complaint struct {
	text []byte
	stop func()
}

const maxComplaint = 4096

func (c *complaint) Write(p []byte) (int, error) {
	c.text = append(c.text, p[:min(len(p), maxComplaint-len(c.text))]...)
	if strings.Contains(string(c.text), "\n") {
		c.stop()
	}
	return len(p), nil
}

// logPrefix matches what ffmpeg puts before a message: an address, or the path.
var logPrefix = regexp.MustCompile(`^(\[[^\]]* @ \w+\] *|file:.*: )+`)

func (c *complaint) String() string {
	line, _, _ := strings.Cut(string(c.text), "\n")
	return strings.TrimSpace(logPrefix.ReplaceAllString(line, ""))
}
