//go:build cgo && unix

package ocr_test

import (
	"context"
	"fmt"
	"log"

	"github.com/disintegration/imaging"

	"github.com/moderation/moderation/audit"
	"github.com/moderation/moderation/ocr"
)

// A pool is all the set-up there is: it starts its workers when they are needed.
func Example() {
	pool, err := ocr.New(ocr.Config{})
	if err != nil {
		log.Panic(err)
	}
	defer pool.Close()
	moderator, err := audit.New(audit.Config{OCR: pool})
	if err != nil {
		log.Panic(err)
	}

	result, err := moderator.AuditImage(context.Background(), "article", audit.File("../testdata/samples/advert.png"))
	if err != nil {
		log.Panic(err)
	}
	fmt.Println(result.Verdict, result.Findings[0].Entry)
	// Output: block 代开发票
}

func Example_video() {
	pool, err := ocr.New(ocr.Config{Engine: ocr.Tesseract})
	if err != nil {
		log.Panic(err)
	}
	defer pool.Close()
	moderator, err := audit.New(audit.Config{OCR: pool})
	if err != nil {
		log.Panic(err)
	}

	result, err := moderator.AuditVideo(context.Background(), "article", audit.File("../testdata/samples/clip.mp4"))
	if err != nil {
		log.Panic(err)
	}
	f := result.Findings[0]
	fmt.Printf("%v: %s from %.1f s to %.1f s\n", result.Verdict, f.Entry, f.From, f.To)
	// Output: block: 代开发票 from 2.0 s to 4.0 s
}

func ExamplePool_Read() {
	pool, err := ocr.New(ocr.Config{Engine: ocr.Tesseract, Languages: []string{"eng"}})
	if err != nil {
		log.Panic(err)
	}
	defer pool.Close()
	picture, err := imaging.Open("../testdata/samples/advert.png")
	if err != nil {
		log.Panic(err)
	}

	lines, err := pool.Read(context.Background(), picture)
	if err != nil {
		log.Panic(err)
	}
	for _, word := range lines[len(lines)-1].Words {
		fmt.Println(word.Text)
	}
	// Output:
	// Visit
	// our
	// online
	// casino
	// today
}
