package api

import (
	"cmp"
	"context"
	"mime"
	"net/http"
	"slices"

	"github.com/moderation/moderation/audit/rulebook"
	"github.com/moderation/moderation/internal/auth"
	"github.com/moderation/moderation/internal/config"
	"github.com/moderation/moderation/pipeline"
	"github.com/moderation/moderation/pipeline/policy"
)

func (s *server) policyRoutes() {
	op := section{"Policy", "/v1/policy"}.operation
	const get, post = http.MethodGet, http.MethodPost
	route(s, auth.ReadPolicy, op("get-policy", get, "", "Get the settings, and the names and sizes of the lists"), s.policyOutline)
	route(s, auth.ReadPolicy, op("export-policy", get, "/export", "Get the whole policy"), s.exportPolicy)
	route(s, auth.ReadPolicy, op("export-settings", get, "/settings.toml", "Get the settings as a configuration file"), s.exportSettings)
	route(s, auth.ReadPolicy, op("search-list", get, "/lists/{kind}/{name}", "Search a list"), s.searchList)
	route(s, auth.ReadPolicy, op("export-list", get, "/lists/{kind}/{name}/export", "Get a list as CSV"), s.exportList)
	route(s, auth.ReadPolicy, op("list-versions", get, "/versions", "List the versions, newest first"), s.policyVersions)
	route(s, auth.ReadPolicy, op("get-version", get, "/versions/{version}", "Get a version's author and difference"), s.policyVersion)
	route(s, auth.EditPolicy, op("roll-back-policy", post, "/versions/{version}/rollback", "Put an earlier version in force again"), s.rollBackPolicy)
	route(s, auth.AmendLists, op("allow-phrase", post, "/allow", "Allow a harmless phrase at once"), s.allowPhrase)
	route(s, auth.AmendLists, op("block-picture", post, "/block-picture", "Block an uploaded picture and its copies at once"), s.blockPicture)
	s.draftRoutes()
}

// An EditionQuery chooses what a call reads. It is exported for huma's reflection.
type EditionQuery struct {
	Version string `query:"version" doc:"draft, a number, or a result's policy_version. The version in force if left out"`
}

// A ListPath names a list. It is exported for huma's reflection.
type ListPath struct {
	Kind rulebook.Kind `path:"kind" enum:"words,allow,pictures,blocked-domains,allowed-domains"`
	Name string        `path:"name"`
}

func (s *server) policyOutline(ctx context.Context, in *EditionQuery) (*reply[rulebook.Book], error) {
	book, err := s.Policy.Edition(ctx, in.Version)
	return answer(book.Outline(func(rulebook.List) bool { return true }), err)
}

func (s *server) exportPolicy(ctx context.Context, in *struct {
	EditionQuery
	Have []string `query:"have" doc:"Digests of lists whose entries to leave out"`
}) (*reply[rulebook.Book], error) {
	book, err := s.Policy.Edition(ctx, in.Version)
	return answer(book.Outline(func(l rulebook.List) bool { return slices.Contains(in.Have, l.Digest) }), err)
}

type policyFile struct {
	Type        string `header:"Content-Type"`
	Disposition string `header:"Content-Disposition"`
	Body        []byte
}

func newPolicyFile(name, contentType string, body []byte) *policyFile {
	return &policyFile{contentType + "; charset=utf-8", mime.FormatMediaType("attachment", map[string]string{"filename": name}), body}
}

func (s *server) exportSettings(ctx context.Context, in *EditionQuery) (*policyFile, error) {
	book, err := s.Policy.Edition(ctx, in.Version)
	if err != nil {
		return nil, err
	}
	text, err := config.FormatSettings(book.Settings)
	return newPolicyFile("settings.toml", "application/toml", text), err
}

type entryPage struct {
	Entries []rulebook.Entry `json:"entries"`
	Total   int              `json:"total"`
}

func (s *server) searchList(ctx context.Context, in *struct {
	EditionQuery
	ListPath
	Query  string `query:"q"`
	Offset int    `query:"offset" minimum:"0"`
	Limit  int    `query:"limit" minimum:"1" maximum:"1000" default:"100"`
}) (*reply[entryPage], error) {
	list, err := s.Policy.List(ctx, in.Version, in.Kind, in.Name)
	entries, total := list.Search(in.Query, in.Offset, in.Limit)
	return answer(entryPage{entries, total}, err)
}

func (s *server) exportList(ctx context.Context, in *struct {
	EditionQuery
	ListPath
}) (*policyFile, error) {
	list, err := s.Policy.List(ctx, in.Version, in.Kind, in.Name)
	return newPolicyFile(list.Name+".csv", "text/csv", list.CSV()), err
}

type versionPage struct {
	Versions []policy.Version `json:"versions"`
}

func (s *server) policyVersions(ctx context.Context, in *struct {
	Before int `query:"before" doc:"The number of the last version on the page before"`
	Limit  int `query:"limit" minimum:"1" maximum:"200" default:"50"`
}) (*reply[versionPage], error) {
	versions, err := s.Policy.Versions(ctx, in.Before, in.Limit)
	return answer(versionPage{versions}, err)
}

func (s *server) policyVersion(ctx context.Context, in *struct {
	Version string `path:"version" doc:"A number, or a result's policy_version"`
}) (*reply[policy.Version], error) {
	number, err := policy.Number(in.Version)
	if err != nil {
		return nil, err
	}
	return answer(s.Policy.Version(ctx, number))
}

type versionInForce struct {
	Version int `json:"version"`
}

type rollBackNote struct {
	Note string `json:"note,omitempty"`
}

func (s *server) rollBackPolicy(ctx context.Context, in *struct {
	Version int `path:"version"`
	Body    *rollBackNote
}) (*reply[versionInForce], error) {
	state, err := s.Policy.RollBack(ctx, in.Version, actor(ctx), cmp.Or(in.Body, &rollBackNote{}).Note)
	return answer(versionInForce{state.Live.Version}, err)
}

type phraseToAllow struct {
	Phrase string `json:"phrase"`
}

func (s *server) allowPhrase(ctx context.Context, in *struct{ Body phraseToAllow }) (*reply[versionInForce], error) {
	version, err := s.Policy.Allow(ctx, actor(ctx), in.Body.Phrase)
	return answer(versionInForce{version}, err)
}

type pictureToBlock struct {
	Media    pipeline.ID `json:"media"`
	Category string      `json:"category,omitempty" doc:"blocked if left out"`
	Label    string      `json:"label,omitempty"`
}

func (s *server) blockPicture(ctx context.Context, in *struct{ Body pictureToBlock }) (*reply[versionInForce], error) {
	version, err := s.BlockUpload(ctx, in.Body.Media, in.Body.Category, in.Body.Label)
	return answer(versionInForce{version}, err)
}

// BlockUpload is [policy.Store.BlockPicture] for a picture that the pipeline holds.
func (s *Services) BlockUpload(ctx context.Context, media pipeline.ID, category, label string) (version int, err error) {
	file, err := s.Pipeline.OpenMedia(ctx, media)
	if err != nil {
		return 0, err
	}
	defer file.Close()
	picture, err := policy.ReadPicture(file)
	if err != nil {
		return 0, err
	}
	return s.Policy.BlockPicture(ctx, actor(ctx), picture, category, label)
}
