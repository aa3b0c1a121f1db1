package policy

import (
	"bytes"
	"context"
	"crypto/sha256"
	"database/sql"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"iter"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/moderation/moderation/audit/rulebook"
	"github.com/moderation/moderation/pipeline/schema"
)

// A list is stored in chunks that are named by their content, and that end
// where an entry's own text says. A change to one entry so makes one new
// chunk, and shares the others with every earlier version.
const (
	usualChunkEntries = 512
	maxChunkText      = 256 << 10
	maxInsertBytes    = 2 << 20 // far below MySQL's packet size, and holds up no other writer for long
)

// A manifest is a book as it is stored.
type manifest struct {
	Settings rulebook.Settings `json:"settings"`
	Lists    []listManifest    `json:"lists"`
}

type listManifest struct {
	Kind   rulebook.Kind `json:"kind"`
	Name   string        `json:"name"`
	Chunks []string      `json:"chunks"`
}

// A shelf stores and loads books, and remembers the lists that are in use.
type shelf struct {
	db *sql.DB

	mutex sync.Mutex
	lists map[string]*storedList // by digest
	clock int
}

type storedList struct {
	chunks  []string
	entries []rulebook.Entry
	used    int
}

func digestOf(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:16])
}

func listDigest(chunks []string) string { return digestOf([]byte(strings.Join(chunks, ""))) }

// save stores the lists that are new, and returns the book's manifest.
func (s *shelf) save(ctx context.Context, book rulebook.Book) ([]byte, error) {
	m := manifest{Settings: book.Settings}
	for _, l := range book.Lists {
		stored := s.recall(l.Digest)
		if stored == nil {
			chunks, err := s.saveEntries(ctx, l.Entries)
			if err != nil {
				return nil, err
			}
			stored = &storedList{chunks: chunks, entries: l.Entries}
			s.remember(stored)
		}
		m.Lists = append(m.Lists, listManifest{l.Kind, l.Name, stored.chunks})
	}
	return json.Marshal(m)
}

func (s *shelf) saveEntries(ctx context.Context, entries []rulebook.Entry) (chunks []string, err error) {
	var values []any
	var size int
	for chunk := range chunksOf(entries) {
		data, err := json.Marshal(chunk)
		if err != nil {
			return nil, err
		}
		digest := digestOf(data)
		chunks = append(chunks, digest)
		var stored bool
		if err := s.db.QueryRowContext(ctx, "SELECT COUNT(*) FROM policy_chunks WHERE digest = ?", digest).Scan(&stored); err != nil {
			return nil, err
		}
		if !stored {
			values, size = append(values, digest, data), size+len(data)
		}
		if size > maxInsertBytes {
			if err := s.insert(ctx, values); err != nil {
				return nil, err
			}
			values, size = nil, 0
		}
	}
	return chunks, s.insert(ctx, values)
}

// insert takes digests and chunks in turn. Another node may be storing the same.
func (s *shelf) insert(ctx context.Context, values []any) error {
	if len(values) == 0 {
		return nil
	}
	insert := "INSERT OR IGNORE"
	if schema.DialectOf(s.db) == schema.MySQL {
		insert = "INSERT IGNORE"
	}
	_, err := s.db.ExecContext(ctx, insert+" INTO policy_chunks (digest, entries) VALUES (?, ?)"+strings.Repeat(", (?, ?)", len(values)/2-1), values...)
	return err
}

func chunksOf(entries []rulebook.Entry) iter.Seq[[]rulebook.Entry] {
	return func(yield func([]rulebook.Entry) bool) {
		var start, size int
		for i, e := range entries {
			size += len(e.Text) + len(e.Category) + len(e.Near) + len(e.Unless) + len(e.Label)
			if i == len(entries)-1 || size > maxChunkText || crc32.ChecksumIEEE([]byte(e.Text))%usualChunkEntries == 0 {
				if !yield(entries[start : i+1]) {
					return
				}
				start, size = i+1, 0
			}
		}
	}
}

// load is the reverse of save.
func (s *shelf) load(ctx context.Context, data []byte) (rulebook.Book, error) {
	var m manifest
	if err := json.Unmarshal(data, &m); err != nil {
		return rulebook.Book{}, err
	}
	book := rulebook.Book{Settings: m.Settings, Lists: make([]rulebook.List, len(m.Lists))}
	for i, l := range m.Lists {
		digest := listDigest(l.Chunks)
		stored := s.recall(digest)
		if stored == nil {
			entries, err := s.loadEntries(ctx, l.Chunks)
			if err != nil {
				return rulebook.Book{}, fmt.Errorf("loading the list %q: %w", l.Name, err)
			}
			stored = &storedList{chunks: l.Chunks, entries: entries}
			s.remember(stored)
		}
		book.Lists[i] = rulebook.List{Kind: l.Kind, Name: l.Name, Size: len(stored.entries), Digest: digest, Entries: stored.entries}
	}
	return book, nil
}

func (s *shelf) loadEntries(ctx context.Context, chunks []string) ([]rulebook.Entry, error) {
	parts, size := make([][]byte, len(chunks)), 0
	for i, digest := range chunks {
		if err := s.db.QueryRowContext(ctx, "SELECT entries FROM policy_chunks WHERE digest = ?", digest).Scan(&parts[i]); err != nil {
			return nil, err
		}
		size += bytes.Count(parts[i], []byte(`{"`))
	}
	entries := slices.Grow([]rulebook.Entry(nil), size)
	for _, data := range parts {
		part := entries[len(entries):] // decoded in place, as entries are far larger than their JSON
		if err := json.Unmarshal(data, &part); err != nil {
			return nil, err
		}
		entries = append(entries, part...)
	}
	return entries, nil
}

func (s *shelf) recall(digest string) *storedList {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	list := s.lists[digest]
	if s.clock++; list != nil {
		list.used = s.clock
	}
	return list
}

func (s *shelf) remember(list *storedList) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	list.used = s.clock
	s.lists[listDigest(list.chunks)] = list
}

// keep forgets all lists but those of the books, and a few that were used last.
func (s *shelf) keep(books ...rulebook.Book) {
	const spare = 4
	s.mutex.Lock()
	defer s.mutex.Unlock()
	others := maps.Clone(s.lists)
	for _, book := range books {
		for _, l := range book.Lists {
			delete(others, l.Digest)
		}
	}
	newestFirst := slices.SortedFunc(maps.Keys(others), func(a, b string) int { return others[b].used - others[a].used })
	for _, digest := range newestFirst[min(spare, len(others)):] {
		delete(s.lists, digest)
	}
}
