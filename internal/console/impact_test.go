package console_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/moderation/moderation/pipeline"
	"github.com/moderation/moderation/pipeline/backtest"
)

func TestALeadBacktestsADraftAndUndoesItsRescan(t *testing.T) {
	s := startSite(t, "--words", file(t, "spam.csv", "word,score\n加微信,0.6\n"))
	post := func(body string) pipeline.Item {
		return s.submit(pipeline.Submission{Author: "author-1", Scene: "comment", Body: body})
	}
	var fakes []pipeline.Item
	for i := range 4 {
		post(fmt.Sprint("周末去公园散步，第 ", i, " 次看到那只猫。"))
		fakes = append(fakes, post(fmt.Sprint("厂家直销高*仿*手*表，第 ", i, " 批现货，假一赔十")))
	}
	post("look: " + hostile)
	call[pipeline.Item](s, "POST /v1/items/"+post("我朋友买到过高仿手表，别随便加微信").ID.String()+"/approve", nil)
	call[pipeline.Item](s, "POST /v1/items/"+post("兼职日结，加微信详聊").ID.String()+"/reject", nil)
	draft := call[struct{ Version, Revision int }](s, "PATCH /v1/policy/draft/lists/words/fraud",
		fmt.Appendf(nil, `{"add": [{"text": "高仿手表"}, {"text": %s, "score": 0.6, "mode": "exact"}]}`, must(json.Marshal(hostile))))

	b := s.signIn("lead-1", "lead")
	b.open("/console/backtests")
	b.follow("#start button")
	b.sees("Done", "高*仿*手*表", "A reviewer approved", "<script>")
	b.inspect("backtest")
	if r := call[backtest.Backtest](s, "GET /v1/backtests/1", nil); r.Items != 11 || r.Flipped != 6 || r.Actor != "lead-1" {
		t.Errorf("got %+v", r)
	}
	call[backtest.Backtest](s, "POST /v1/backtests", nil)
	b.open("/console/backtests")
	b.until(`!document.querySelector("[data-live]")`)
	b.inspect("backtests")

	must(s.database().Exec("UPDATE takedown_cap SET day = ?", time.Now().Unix()/86400+1)) // so that midnight does not reset it
	b.open("/console/rescans")
	b.fill("#set-cap input", "1")
	b.follow("#set-cap button")
	call[struct{}](s, "POST /v1/policy/draft/publish", fmt.Appendf(nil, `{"revision": %d}`, draft.Revision))
	rescan := fmt.Sprint("/rescans/", draft.Version+1)
	awaitRescan := func(what string, done func(pipeline.Rescan) bool) {
		s.await(what, func() bool {
			all := call[struct{ Rescans []pipeline.Rescan }](s, "GET /v1/rescans", nil).Rescans
			return len(all) > 0 && all[0].Policy == draft.Version+1 && done(all[0])
		})
	}
	awaitRescan("the cap", func(r pipeline.Rescan) bool { return r.TakenDown == 1 && r.Capped == 3 && r.InReview == 2 })
	b.inspect("rescans")
	b.fill("#lift-cap input", "2")
	b.follow("#lift-cap button")
	awaitRescan("the lift", func(r pipeline.Rescan) bool { return r.TakenDown == 3 && r.Capped == 1 })

	b.open("/console" + rescan)
	b.sees("The daily cap sent 1 item", "<script>")
	b.inspect("rescan")
	b.follow("#undo")
	awaitRescan("the undo", func(r pipeline.Rescan) bool { return r.Undone == 6 })
	for _, item := range fakes {
		if state := s.item(item.ID).State; state != pipeline.Approved {
			t.Errorf("after the undo, an item is %s", state)
		}
	}
}

func TestExportedDecisionsTrainAClassifier(t *testing.T) {
	s := startSite(t, "--words", file(t, "spam.csv", "word,score\n微信,0.6\n"))
	for i := range 12 {
		for decision, body := range map[string]string{"approve": "我妈妈刚学会用微信发照片，\"真好\"; \n第%d天", "reject": "=兼职刷单,日结高薪，加微信%d"} {
			item := s.submit(pipeline.Submission{Author: "author-1", Scene: "comment", Body: fmt.Sprintf(body, i)})
			call[pipeline.Item](s, "POST /v1/items/"+item.ID.String()+"/"+decision, nil)
		}
	}
	request := must(http.NewRequestWithContext(t.Context(), http.MethodGet, s.url+"/v1/decisions.csv", nil))
	request.Header.Set("Authorization", "Bearer "+adminToken)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	decisions, model := file(t, "decisions.csv", string(must(io.ReadAll(response.Body)))), filepath.Join(t.TempDir(), "model")

	auditd := func(args ...string) string {
		command := exec.CommandContext(t.Context(), os.Args[0], args...)
		command.Env = append(os.Environ(), asDaemon+"=1")
		output, _ := command.CombinedOutput() // scan's status says that it flagged something
		return string(output)
	}
	if output := auditd("train", "--out", model, decisions); !strings.Contains(output, "Learned from 24 examples") {
		t.Fatal(output)
	}
	output := auditd("scan", "--model", model, "--words", file(t, "none.txt", "unrelated"), "--lines", file(t, "new.txt", "妈妈学会发照片\n高薪兼职刷单日结\n"))
	if !strings.Contains(output, "new.txt:2: review [spam") || !strings.Contains(output, "1 passed") {
		t.Error(output)
	}
}
