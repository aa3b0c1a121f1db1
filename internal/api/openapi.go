package api

import (
	"slices"

	"github.com/danielgtaylor/huma/v2"
)

func description() huma.Config {
	c := huma.DefaultConfig("auditd", "1")
	c.Info.Description = "Content moderation for text, pictures and video, and the publishing that follows it."
	c.DocsPath = ""                        // that page loads script from a CDN
	c.SchemasPath, c.CreateHooks = "", nil // no $schema in answers
	c.Components.SecuritySchemes = map[string]*huma.SecurityScheme{"token": {Type: "http", Scheme: "bearer"}}
	c.Security = []map[string][]string{{"token": {}}}

	format := huma.Format{Marshal: huma.DefaultJSONFormat.Marshal, Unmarshal: unmarshal}
	c.Formats = map[string]huma.Format{"application/json": format, "json": format}
	c.Transformers = append(c.Transformers, shortenProblem)
	return c
}

// correctSchemas says what reflection cannot see.
func correctSchemas(spec *huma.OpenAPI) {
	schemas := spec.Components.Schemas.Map()
	delete(schemas["ErrorDetail"].Properties, "value")
	finding := schemas["Finding"]
	finding.Required = slices.DeleteFunc(finding.Required, func(name string) bool { return name == "from" || name == "to" })
	for _, schema := range []string{"Item", "Result"} {
		schemas[schema].Properties["verdict"].Enum = []any{"pass", "review", "block"}
	}
}
