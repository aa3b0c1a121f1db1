package scrub

import (
	"bytes"
	"encoding/binary"
	"iter"
	"slices"

	"github.com/moderation/moderation/internal/chunk"
	"github.com/moderation/moderation/internal/exif"
)

var pictures = map[string]func([]byte) ([]byte, error){
	"image/jpeg": jpeg,
	"image/png":  png,
	"image/apng": png,
	"image/webp": webp,
	"image/gif":  gif,
	"image/bmp":  func(data []byte) ([]byte, error) { return data, nil }, // it has no metadata
}

// rewrite joins a file's head and what replace gives for each of its chunks.
func rewrite(data []byte, split func([]byte) iter.Seq2[chunk.Chunk, error], replace func(chunk.Chunk) []byte) ([]byte, error) {
	out := make([]byte, 0, len(data))
	for c, err := range split(data) {
		if err != nil {
			return nil, err
		}
		if c.Name != chunk.Head {
			c.Whole = replace(c)
		}
		out = append(out, c.Whole...)
	}
	return out, nil
}

func keepIf(needed bool, c chunk.Chunk) []byte {
	if needed {
		return c.Whole
	}
	return nil
}

// jpegMetadata gives the beginning of each segment of metadata that is needed.
var jpegMetadata = map[string]string{
	chunk.JPEGApp0:  "JFIF\x00",
	chunk.JPEGApp2:  "ICC_PROFILE\x00",
	chunk.JPEGApp14: "Adobe", // says how colours are coded
}

func jpeg(data []byte) ([]byte, error) {
	out, err := rewrite(data, chunk.JPEG, func(c chunk.Chunk) []byte {
		prefix, known := jpegMetadata[c.Name]
		return keepIf(c.Name < chunk.JPEGApp0 || known && bytes.HasPrefix(c.Body, []byte(prefix)), c)
	})
	block := exif.OnlyOrientation(exif.InJPEG(data))
	if err != nil || block == nil {
		return out, err
	}
	header := binary.BigEndian.AppendUint16([]byte("\xFF"+chunk.JPEGApp1), uint16(2+len(exif.Prefix)+len(block)))
	return slices.Concat(out[:2], header, []byte(exif.Prefix), block, out[2:]), nil
}

var pngChunks = []string{"IHDR", "PLTE", "IDAT", "IEND", "tRNS", "gAMA", "cHRM", "sRGB", "iCCP", "cICP", "sBIT", "pHYs", "acTL", "fcTL", "fdAT"}

func png(data []byte) ([]byte, error) {
	block := exif.OnlyOrientation(exif.InPNG(data))
	return rewrite(data, chunk.PNG, func(c chunk.Chunk) []byte {
		if c.Name == "eXIf" && block != nil {
			c.Whole, block = chunk.NewPNG(c.Name, block), nil
			return c.Whole
		}
		return keepIf(slices.Contains(pngChunks, c.Name), c)
	})
}

var webpChunks = []string{"VP8 ", "VP8L", "VP8X", "ALPH", "ANIM", "ANMF", "ICCP"}

func webp(data []byte) ([]byte, error) {
	const first, flags, hasEXIF, hasXMP = 12, 20, 0x08, 0x04
	out, err := rewrite(data, chunk.WebP, func(c chunk.Chunk) []byte { return keepIf(slices.Contains(webpChunks, c.Name), c) })
	if err != nil {
		return nil, err
	}
	out = append(out, make([]byte, len(out)%2)...) // the last chunk may lack its padding
	if len(out) > flags && string(out[first:first+4]) == "VP8X" && out[first+4] > 0 {
		out[flags] &^= hasEXIF | hasXMP
		if block := exif.OnlyOrientation(exif.InWebP(data)); block != nil {
			out[flags] |= hasEXIF
			out = append(out, chunk.NewRIFF("EXIF", block)...)
		}
	}
	binary.LittleEndian.PutUint32(out[4:], uint32(len(out)-8))
	return out, nil
}

func gif(data []byte) ([]byte, error) {
	out, err := rewrite(data, chunk.GIF, func(c chunk.Chunk) []byte {
		loops := c.Name == chunk.GIFApplication && bytes.HasPrefix(c.Body, []byte("\x0bNETSCAPE2.0"))
		return keepIf(c.Name == chunk.GIFPicture || c.Name == chunk.GIFControl || loops, c)
	})
	if err != nil {
		return nil, err
	}
	return append(out, chunk.GIFEnd...), nil
}
