package cli_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"image"
	"image/png"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// says makes a call, and fails unless its answer or refusal has each wanted text.
func (p *process) says(call, body string, wanted ...string) string {
	p.t.Helper()
	method, path, _ := strings.Cut(call, " ")
	answer, err := p.send(method, path, body, "")
	if err != nil {
		answer = []byte(err.Error())
	}
	for _, want := range wanted {
		if !strings.Contains(string(answer), want) {
			p.t.Fatalf("%s: no %s in %s", call, want, answer)
		}
	}
	return string(answer)
}

func TestRestartsKeepEditsAndTakeInChangedFiles(t *testing.T) {
	folder := t.TempDir()
	start := func(words, config string) *process {
		for name, content := range map[string]string{"pets.txt": words, "auditd.toml": "words = [\"pets.txt\"]\n" + config} {
			if err := os.WriteFile(filepath.Join(folder, name), []byte(content), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		return launch(t, folder, "AUDITD_ADMIN_TOKEN=test-token-long-enough", "AUDITD_CONFIG=auditd.toml")
	}
	const shadow = "contacts = true\n[scene.article]\nmode = \"shadow\"\n"
	p := start("ant\nbee\n", shadow).ready()
	p.says("PATCH /v1/policy/draft/lists/words/pets", `{"add":[{"text":"cat"}],"remove":[{"text":"ant"}]}`, `"revision":2`)
	p.says("PUT /v1/policy/draft/scenes/article?revision=2", `{"mode":"shadow","review":0.2}`, `"revision":3`)
	p.says("POST /v1/policy/draft/publish", `{"revision":3}`, `"version":2`)
	p.kill()

	p = start("bee\r\nant\r\n", shadow).ready()
	p.says("POST /v1/audit/text", `{"text":"cat"}`, `"verdict":"block"`, `"action":"pass"`, `"contacts"`, `"policy_version":"2-`)
	p.kill()

	p = start("ant\n\xff\n", shadow)
	p.await(`(pets.txt: line 2)`)
	p.kill()

	p = start("ant\ndog\n", "").ready()
	p.says("GET /v1/policy", "", `"version":3,"settings":{"scene":{"article":{"review":0.2}}}`)
	p.says("GET /v1/policy/lists/words/pets", "", `[{"text":"cat","category":"pets"},{"text":"dog","category":"pets"}]`)
	p.says("GET /v1/policy/versions/3", "", `"origin":"start"`, `"before":{"text":"bee"`)
}

func TestThePolicyGoesInAndOutAsFiles(t *testing.T) {
	p := launch(t, t.TempDir(), "AUDITD_ADMIN_TOKEN=test-token-long-enough").ready()
	const list = "/lists/words/%E8%AF%8D%20100%25"
	p.says("POST /v1/policy/draft"+list+"/import?encoding=gb18030", "\xb6\xc4\xb2\xa9\r\n=cat\r\n", `"added":2`)
	table := p.says("GET /v1/policy"+list+"/export?version=draft", "", "\n赌博,词 100%,1", "\n'=cat,")
	p.says("GET /v1/policy"+list, "", "404")
	p.says("POST /v1/policy/draft"+list+"/import?replace=true", "dog", "422", "revision")
	p.says("POST /v1/policy/draft"+list+"/import?replace=true&revision=2", table+"dog\n", `"added":3`)
	p.says("PUT /v1/policy/draft/settings.toml?revision=3", "[scene.shop]\nblock = 50\n", "422", "line 2")
	p.says("PUT /v1/policy/draft/settings.toml?revision=3", "[scene.shop]\nblock = 2\n", `"key":"scene.shop.block"`)
	p.says("GET /v1/policy/settings.toml?version=draft", "", "[scene.shop]\nblock = 2")
	p.says("POST /v1/policy/draft/try", `{"text":"dog","scene":"shop"}`, `{"draft":{"verdict":"review"`)

	whole := p.says("GET /v1/policy/export?version=draft", "")
	p.says("DELETE /v1/policy/draft?revision=4", "", `"settings":[],"lists":[]`)
	p.says("PUT /v1/policy/draft?revision=4", whole, "409")
	p.says("PUT /v1/policy/draft?revision=5", whole, `"added":3`, "scene.shop")
	p.says("DELETE /v1/policy/draft/scenes/shop?revision=6", "", `"settings":[]`)
	p.says("DELETE /v1/policy/draft"+list+"?revision=7", "", `"lists":[]`)

	picture, shades := image.NewGray(image.Rect(0, 0, 256, 256)), rand.New(rand.NewPCG(1, 2)).Perm(256)
	for i := range picture.Pix {
		picture.Pix[i] = byte(shades[i/256/16*16+i%256/16])
	}
	var file bytes.Buffer
	var upload struct{ ID string }
	if err := png.Encode(&file, picture); err != nil {
		t.Fatal(err)
	}
	if err := json.Unmarshal([]byte(p.says("POST /v1/media", file.String())), &upload); err != nil {
		t.Fatal(err)
	}
	p.says("POST /v1/policy/block-picture", fmt.Sprintf(`{"media":%q,"label":"tiles"}`, upload.ID), `"version":2`)
	p.says("POST /v1/policy/draft/try-picture", file.String(), `"live":{"verdict":"block"`, `"text":"tiles"`)
	p.says("POST /v1/policy/draft/try-picture", "no picture", "422")
}
