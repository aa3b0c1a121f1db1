package audit

import (
	"context"
	"errors"
	"fmt"
	"image"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/moderation/moderation/audit/pdq"
)

// A PictureHash is the PDQ hash of a picture, with its quality from 0 to 100.
type PictureHash struct {
	Hash    pdq.Hash
	Quality int
}

// HashPicture hashes a picture as an audit sees it: upright, in each frame of
// an animation, and on white and on black if it has transparency. An ordinary
// picture has one hash. One below [pdq.MinQuality] is of no use in a [Bank].
func HashPicture(ctx context.Context, picture Media) ([]PictureHash, error) {
	var hashes []PictureHash
	hash := Func[image.Image, Report](func(ctx context.Context, view image.Image) (Report, error) {
		var h PictureHash
		if h.Hash, h.Quality = pdq.Of(view); !slices.Contains(hashes, h) {
			hashes = append(hashes, h)
		}
		return Report{}, ctx.Err()
	})
	if _, err := (&Image{viewers: panel[image.Image]{hash}}).Audit(ctx, picture); err != nil {
		return nil, err
	}
	return hashes, nil
}

// A BankSource is what [ReadBankSource] found.
type BankSource struct {
	Pictures []BlockedPicture
	TooPlain []string // the files and lines left out for a quality below [pdq.MinQuality]
}

// ReadBankSource reads a picture, a list of hashes, or a folder of either to
// any depth, less its hidden files. Pictures in a folder take its name as their
// category, and the entries of a list take the list's.
//
// A list has a hash on each line, which a category and a label may follow. What
// Meta's tools print is a list, and so is a table with a column named hash or
// pdq. Its encoding is as for [ReadWords].
func ReadBankSource(ctx context.Context, path, encoding string) (BankSource, error) {
	files, err := filesUnder(path, nil)
	if err != nil {
		return BankSource{}, err
	}
	if len(files) == 1 && files[0] == path {
		return readBankFile(ctx, path, "", encoding)
	}
	folder, err := filepath.Abs(path)
	if err != nil {
		return BankSource{}, err
	}
	sources := make([]BankSource, len(files))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, file := range files {
		group.Go(func() (err error) {
			sources[i], err = readBankFile(ctx, file, filepath.Base(folder), encoding)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return BankSource{}, err
	}
	var all BankSource
	for _, s := range sources {
		all.Pictures, all.TooPlain = append(all.Pictures, s.Pictures...), append(all.TooPlain, s.TooPlain...)
	}
	return all, nil
}

// filesUnder follows links, except to the folders that path is within.
func filesUnder(path string, within []fs.FileInfo) ([]string, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, err
	case !info.IsDir():
		return []string{path}, nil
	case slices.ContainsFunc(within, func(above fs.FileInfo) bool { return os.SameFile(above, info) }):
		return nil, nil
	}
	entries, err := os.ReadDir(path)
	if err != nil {
		return nil, err
	}
	var files []string
	for _, entry := range entries {
		if name := strings.ToLower(entry.Name()); name[0] == '.' || name == "thumbs.db" || name == "desktop.ini" {
			continue
		}
		below, err := filesUnder(filepath.Join(path, entry.Name()), append(within, info))
		if err != nil {
			return nil, err
		}
		files = append(files, below...)
	}
	return files, nil
}

func readBankFile(ctx context.Context, path, category, encoding string) (s BankSource, err error) {
	if err := ctx.Err(); err != nil {
		return s, err
	}
	file, err := os.Open(path)
	if err != nil {
		return s, err
	}
	defer file.Close()
	head := make([]byte, SniffLen)
	n, err := io.ReadFull(file, head)
	if err != nil && !errors.Is(err, io.EOF) && !errors.Is(err, io.ErrUnexpectedEOF) {
		return s, err
	}
	if mime := Sniff(head[:n]).MIME; !strings.HasPrefix(mime, "image/") && !strings.HasPrefix(mime, "video/") {
		return ReadHashes(io.MultiReader(strings.NewReader(string(head[:n])), file), path, encoding)
	}
	hashes, err := HashPicture(ctx, File(path))
	if err != nil {
		return s, fmt.Errorf("%s: %w", path, err)
	}
	for _, h := range hashes {
		if h.Quality >= pdq.MinQuality {
			s.Pictures = append(s.Pictures, BlockedPicture{Hash: h.Hash, Category: category, Label: filepath.Base(path)})
		}
	}
	if len(s.Pictures) == 0 {
		s.TooPlain = []string{path}
	}
	return s, nil
}
