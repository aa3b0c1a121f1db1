//go:build hyperscan

package bench

/*
#cgo LDFLAGS: -lhs
#include <stdlib.h>
#include <hs/hs.h>

// Texts are passed end to end, with their lengths.
static hs_error_t compile(const char *words, const size_t *lengths, unsigned n, hs_database_t **db, hs_compile_error_t **err) {
	const char **starts = malloc(n * sizeof *starts);
	unsigned *ids = malloc(n * sizeof *ids), *flags = calloc(n, sizeof *flags);
	for (unsigned i = 0; i < n; words += lengths[i++]) {
		starts[i] = words;
		ids[i] = i;
	}
	hs_error_t status = hs_compile_lit_multi(starts, flags, ids, lengths, n, HS_MODE_BLOCK, NULL, db, err);
	free(starts);
	free(ids);
	free(flags);
	return status;
}

static int count(unsigned id, unsigned long long from, unsigned long long to, unsigned flags, void *matches) {
	++*(long *)matches;
	return 0;
}

static long scan(const hs_database_t *db, hs_scratch_t *scratch, const char *items, const size_t *lengths, size_t n) {
	long matches = 0;
	for (size_t i = 0; i < n; items += lengths[i++]) {
		if (hs_scan(db, items, lengths[i], 0, scratch, count, &matches) != HS_SUCCESS) {
			return -1;
		}
	}
	return matches;
}
*/
import "C"

import (
	"errors"
	"strings"
	"unsafe"
)

// A hyperscan is a list at Hyperscan's fastest: exact literals, block mode, and only the ends of matches.
type hyperscan struct {
	db      *C.hs_database_t
	scratch *C.hs_scratch_t
}

func newHyperscan(words []string) (*hyperscan, error) {
	var h hyperscan
	var failure *C.hs_compile_error_t
	text, lengths := endToEnd(words)
	if C.compile(text, &lengths[0], C.unsigned(len(words)), &h.db, &failure) != C.HS_SUCCESS {
		defer C.hs_free_compile_error(failure)
		return nil, errors.New("hyperscan: " + C.GoString(failure.message))
	}
	if C.hs_alloc_scratch(h.db, &h.scratch) != C.HS_SUCCESS {
		h.close()
		return nil, errors.New("hyperscan: no scratch space")
	}
	return &h, nil
}

func (h *hyperscan) close() {
	C.hs_free_scratch(h.scratch)
	C.hs_free_database(h.db)
}

// counter returns a function that counts the matches in the items, or gives -1
// on failure. It loops in C, so Hyperscan is not charged a cgo call for each item.
func (h *hyperscan) counter(items []string) func() int {
	text, lengths := endToEnd(items)
	return func() int { return int(C.scan(h.db, h.scratch, text, &lengths[0], C.size_t(len(lengths)))) }
}

func endToEnd(texts []string) (*C.char, []C.size_t) {
	lengths := make([]C.size_t, len(texts))
	for i, text := range texts {
		lengths[i] = C.size_t(len(text))
	}
	return (*C.char)(unsafe.Pointer(unsafe.StringData(strings.Join(texts, "")))), lengths
}
