package api

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net/http"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"github.com/moderation/moderation/audit"
	"github.com/moderation/moderation/audit/rulebook"
	"github.com/moderation/moderation/internal/auth"
	"github.com/moderation/moderation/internal/config"
	"github.com/moderation/moderation/pipeline"
	"github.com/moderation/moderation/pipeline/policy"
)

func (s *server) draftRoutes() {
	op := section{"Policy", "/v1/policy"}.operation
	const post, put, remove = http.MethodPost, http.MethodPut, http.MethodDelete
	const list, scene = "/draft/lists/{kind}/{name}", "/draft/scenes/{name}"
	route(s, auth.ReadPolicy, op("get-draft", http.MethodGet, "/draft", "Get the draft's revision, and what it would change"), s.draft)
	fileRoute(s, op("import-policy", put, "/draft", "Replace the draft with an exported policy"), s.importPolicy)
	route(s, auth.EditPolicy, op("discard-draft", remove, "/draft", "Drop the edits that wait"), s.discardDraft)
	route(s, auth.EditPolicy, op("edit-list", http.MethodPatch, list, "Add and remove entries, and make the list if need be"), s.editList)
	fileRoute(s, op("import-list", post, list+"/import", "Read a file into a list"), s.importList)
	route(s, auth.EditPolicy, op("delete-list", remove, list, "Delete a list"), s.deleteList)
	route(s, auth.EditPolicy, op("set-scene", put, scene, "Replace a scene's rules, or add the scene"), s.setScene)
	route(s, auth.EditPolicy, op("delete-scene", remove, scene, "Remove a scene, or give a built-in one its defaults"), s.deleteScene)
	fileRoute(s, op("import-settings", put, "/draft/settings.toml", "Replace all settings with those of a TOML file"), s.importSettings)
	route(s, auth.EditPolicy, op("try-text", post, "/draft/try", "Get the verdict on a text, now and under the draft"), s.tryText)
	fileRoute(s, op("try-picture", post, "/draft/try-picture", "Get the verdict on a picture, now and under the draft"), s.tryPicture)
	route(s, auth.EditPolicy, op("publish-policy", post, "/draft/publish", "Put the draft in force"), s.publishDraft)
}

// fileRoute registers an edit whose body is a file.
func fileRoute[In, Out any](s *server, op huma.Operation, handler func(context.Context, *In) (*Out, error)) {
	route(s, auth.EditPolicy, op, handler)
	path := s.api.OpenAPI().Paths[op.Path]
	described := path.Post
	if op.Method == http.MethodPut {
		described = path.Put
	}
	// Described afterwards, or huma would read the body itself.
	described.RequestBody = &huma.RequestBody{Required: true, Content: map[string]*huma.MediaType{
		"application/octet-stream": {Schema: &huma.Schema{Type: "string", Format: "binary"}},
	}}
}

// A FileBody is the body of a request, unread. It is exported for huma's reflection.
type FileBody struct{ content io.Reader }

// Resolve is called by huma.
func (f *FileBody) Resolve(ctx huma.Context) []error {
	f.content = steadily(humago.Unwrap(ctx))
	return nil
}

// A SeenRevision guards against a lost update. It is exported for huma's reflection.
type SeenRevision struct {
	Revision int `query:"revision" required:"true" doc:"The draft's revision as the caller saw it; a later one is a conflict"`
}

type draftStatus struct {
	Version    int                 `json:"version" doc:"In force"`
	Revision   int                 `json:"revision" doc:"Of the draft"`
	Difference rulebook.Difference `json:"difference" doc:"What publishing would change"`
}

func draftAnswer(state policy.State, err error) (*reply[draftStatus], error) {
	return answer(draftStatus{state.Live.Version, state.Revision, state.Pending()}, err)
}

func (s *server) draft(ctx context.Context, _ *struct{}) (*reply[draftStatus], error) {
	return draftAnswer(s.Policy.State(ctx))
}

type guardedFile struct {
	SeenRevision
	FileBody
}

func (s *server) importPolicy(ctx context.Context, in *guardedFile) (*reply[draftStatus], error) {
	return draftAnswer(s.Policy.ImportDocument(ctx, in.Revision, in.content))
}

func (s *server) importSettings(ctx context.Context, in *guardedFile) (*reply[draftStatus], error) {
	settings, err := config.ReadSettings(in.content, "settings.toml")
	if err != nil {
		return nil, fmt.Errorf("%w: %w", pipeline.ErrInvalid, err)
	}
	return draftAnswer(s.Policy.SetSettings(ctx, in.Revision, settings))
}

func (s *server) discardDraft(ctx context.Context, in *SeenRevision) (*reply[draftStatus], error) {
	return draftAnswer(s.Policy.Discard(ctx, in.Revision))
}

type listEdit struct {
	Add    []rulebook.Entry `json:"add,omitempty"`
	Remove []rulebook.Entry `json:"remove,omitempty"`
}

func (s *server) editList(ctx context.Context, in *struct {
	ListPath
	Body listEdit
}) (*reply[draftStatus], error) {
	return draftAnswer(s.Policy.EditList(ctx, in.Kind, in.Name, in.Body.Add, in.Body.Remove))
}

func (s *server) importList(ctx context.Context, in *struct {
	ListPath
	FileBody
	File     string `query:"file" doc:"The file's name, which tells its format and its entries' default category. NAME.txt if left out"`
	Encoding string `query:"encoding" doc:"Such as gb18030; UTF-8 if left out"`
	Replace  bool   `query:"replace" doc:"Drop the entries that the file lacks"`
	Revision int    `query:"revision" doc:"Needed to replace"`
}) (*reply[draftStatus], error) {
	return draftAnswer(s.Policy.Import(ctx, policy.Import{
		Kind: in.Kind, Name: in.Name, Content: in.content, File: cmp.Or(in.File, in.Name+".txt"),
		Encoding: in.Encoding, Replace: in.Replace, Revision: in.Revision,
	}))
}

func (s *server) deleteList(ctx context.Context, in *struct {
	ListPath
	SeenRevision
}) (*reply[draftStatus], error) {
	return draftAnswer(s.Policy.DeleteList(ctx, in.Revision, in.Kind, in.Name))
}

func (s *server) setScene(ctx context.Context, in *struct {
	SeenRevision
	Name string `path:"name"`
	Body audit.Rules
}) (*reply[draftStatus], error) {
	return draftAnswer(s.Policy.SetScene(ctx, in.Revision, in.Name, &in.Body))
}

func (s *server) deleteScene(ctx context.Context, in *struct {
	SeenRevision
	Name string `path:"name"`
}) (*reply[draftStatus], error) {
	return draftAnswer(s.Policy.SetScene(ctx, in.Revision, in.Name, nil))
}

func (s *server) tryText(ctx context.Context, in *struct{ Body textToAudit }) (*reply[policy.Trial], error) {
	return answer(s.Policy.Try(ctx, audit.Post{Scene: in.Body.Scene, Body: in.Body.Text, Format: in.Body.Format}))
}

func (s *server) tryPicture(ctx context.Context, in *struct {
	FileBody
	Scene string `query:"scene"`
}) (*reply[policy.Trial], error) {
	picture, err := policy.ReadPicture(in.content)
	if err != nil {
		return nil, err
	}
	return answer(s.Policy.Try(ctx, audit.Post{Scene: in.Scene, Pictures: []audit.Media{picture}}))
}

type draftToPublish struct {
	Revision int    `json:"revision" doc:"The draft's revision as the caller saw it; a later one is a conflict"`
	Note     string `json:"note,omitempty"`
}

func (s *server) publishDraft(ctx context.Context, in *struct{ Body draftToPublish }) (*reply[draftStatus], error) {
	return draftAnswer(s.Policy.Publish(ctx, in.Body.Revision, actor(ctx), in.Body.Note))
}
