package api

import (
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"github.com/moderation/moderation/internal/auth"
	"github.com/moderation/moderation/pipeline"
)

func (s *server) refusedRoutes() {
	tags := []string{"Refused tasks"}
	route(s, auth.Operate, huma.Operation{
		OperationID: "list-refused-tasks", Method: http.MethodGet, Path: "/v1/refused-tasks", Tags: tags,
		Summary: "List the tasks from the queue that could not be accepted, oldest first",
	}, s.refusedTasks)
	route(s, auth.Operate, huma.Operation{
		OperationID: "get-refused-task", Method: http.MethodGet, Path: "/v1/refused-tasks/{id}", Tags: tags,
		Summary: "Get a refused task's payload, as it was sent",
	}, s.refusedPayload)
	route(s, auth.Operate, huma.Operation{
		OperationID: "delete-refused-task", Method: http.MethodDelete, Path: "/v1/refused-tasks/{id}", Tags: tags,
		Summary: "Forget a refused task",
	}, func(ctx context.Context, in *idInput) (*struct{}, error) {
		return nil, s.Pipeline.DeleteRefusedTask(ctx, in.ID.value())
	})
}

type refusedTasksInput struct {
	After string `query:"after" default:"0" doc:"The previous page's next."`
	Limit int    `query:"limit" minimum:"1" maximum:"500" default:"50"`
}

type refusedTaskPage struct {
	Tasks []pipeline.RefusedTask `json:"tasks"`
	Next  pipeline.ID            `json:"next,omitempty"`
}

func (s *server) refusedTasks(ctx context.Context, in *refusedTasksInput) (*reply[refusedTaskPage], error) {
	var after pipeline.ID
	if err := after.UnmarshalText([]byte(in.After)); err != nil {
		return nil, err
	}
	tasks, err := s.Pipeline.RefusedTasks(ctx, after, in.Limit+1)
	page := refusedTaskPage{Tasks: tasks}
	if len(tasks) > in.Limit {
		page = refusedTaskPage{tasks[:in.Limit], tasks[in.Limit-1].ID}
	}
	return answer(page, err)
}

type rawPayload struct {
	ContentType string `header:"Content-Type"`
	Sniffing    string `header:"X-Content-Type-Options"`
	Body        []byte
}

func (s *server) refusedPayload(ctx context.Context, in *idInput) (*rawPayload, error) {
	payload, err := s.Pipeline.RefusedPayload(ctx, in.ID.value())
	return &rawPayload{"application/octet-stream", "nosniff", payload}, err
}
