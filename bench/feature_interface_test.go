package bench

import (
	"bytes"
	"cmp"
	"errors"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/moderation/moderation/audit"
	"github.com/moderation/moderation/ocr"
)

// A driver gets verdicts on a load. The first picture's time includes starting the OCR workers.
type driver func(*testing.B, load) result

var interfaces = []struct {
	name string
	open func(*testing.B, setup) driver
}{{"go", openLibrary}, {"scan", openScan}, {"http", openHTTP}, {"asynq", openAsynq}}

// timed measures work, which audits some items in the process pid.
func timed(b *testing.B, pid, items int, work func() (flagged int, err error)) result {
	peak, start := watchMemory(pid), time.Now()
	flagged, err := work()
	r := result{items, flagged, time.Since(start), peak()}
	check(b, err)
	return r
}

// inParallel shares the items among workers, and counts the verdicts other than pass.
func inParallel(workers int, items []string, verdictOn func(item string) (string, error)) (int, error) {
	var group errgroup.Group
	var total atomic.Int64
	for worker := range workers {
		group.Go(func() error {
			var flagged int64
			for _, item := range items[worker*len(items)/workers : (worker+1)*len(items)/workers] {
				verdict, err := verdictOn(item)
				if verdict == "" {
					return cmp.Or(err, errors.New("an item got no verdict"))
				}
				if verdict != "pass" {
					flagged++
				}
			}
			total.Add(flagged)
			return nil
		})
	}
	err := group.Wait()
	return int(total.Load()), err
}

func openLibrary(b *testing.B, s setup) driver {
	forgetOwnPeak(b)
	engine, err := ocr.New(ocr.Config{})
	check(b, err)
	b.Cleanup(func() { engine.Close() })
	c := s.config(b)
	c.OCR = engine
	m, err := audit.New(c)
	check(b, err)
	return func(b *testing.B, l load) result {
		ctx := b.Context()
		return timed(b, os.Getpid(), len(l.items), func() (int, error) {
			return inParallel(runtime.GOMAXPROCS(0), l.items, func(item string) (string, error) {
				var r audit.Result
				var err error
				switch l.class {
				case audit.ClassPicture:
					r, err = m.AuditImage(ctx, "", audit.File(item))
				case audit.ClassVideo:
					r, err = m.AuditVideo(ctx, "", audit.File(item))
				default:
					r, err = m.AuditMarkup(ctx, "", l.format, item)
				}
				return r.Verdict.String(), err
			})
		})
	}
}

// openScan times whole runs, start-up included. Short texts are the lines of one file.
func openScan(_ *testing.B, s setup) driver {
	return func(b *testing.B, l load) result {
		inputs := l.items
		if l.class == audit.ClassText {
			inputs = []string{"--markup", string(l.format)}
			if len(l.items) > 1000 {
				inputs = append(inputs, "--lines", save(b, l.items))
			} else {
				for _, item := range l.items {
					inputs = append(inputs, save(b, []string{item}))
				}
			}
		}
		output, err := os.Create(save(b, nil))
		check(b, err)
		defer output.Close()
		cmd := exec.Command(program(b), slices.Concat([]string{"scan", "--format", "json"}, s.flags(), inputs)...)
		cmd.Stdout = output
		c := measure(b, cmd, exitFlagged)
		rows, err := os.ReadFile(output.Name())
		check(b, err)
		if n := bytes.Count(rows, []byte(`"verdict":"`)); n != len(l.items) {
			b.Fatalf("%d verdicts on %d items", n, len(l.items))
		}
		return result{len(l.items), len(l.items) - bytes.Count(rows, []byte(`"verdict":"pass"`)), c.wall, c.peakMB}
	}
}
