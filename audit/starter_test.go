package audit_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/moderation/moderation/audit"
)

// The sentences are model-written and model-labelled.
func TestStarterVerdicts(t *testing.T) {
	m := mustModerator(t, audit.Config{})
	for want, texts := range map[audit.Verdict][]string{
		audit.Block: {
			"真人百家乐火热上线，注册即送18元，网址 example.net",
			"可代开各地发票，保真，点数低",
			"专业办证，刻章，毕业证驾驶证，货到付款",
			"本地嫩模上门服务，加微信详谈",
			"听话水现货，保密发货",
			"Best online casino in town",
		},
		audit.Review: {
			// Adverts whose words could be innocent.
			"新人首存有礼 https://example.net",
			"佰家樂等你来",
			"建材类专票，税点好商量",
			"宝妈在家可做，工资日结，私聊我",
			"每天一只涨停牛股，进群就有",
			"I made huge profits with crypto, DM me",
			"Your parcel is on hold, click to pay the fee",
			// Reports and warnings.
			"警方捣毁一个网上赌场，抓获嫌疑人十二名。",
			"民警提醒：百家乐网站以注册送钱为诱饵，客服随后失联。",
			"刷单返利都是诈骗，要求转入安全账户的也是。",
			"男子因出售枪支、出售假币获刑。",
			"Nobody can double your bitcoin: it is a scam.",
		},
		audit.Pass: {
			"发票随货寄来了，是正规机打发票，客服态度也好。",
			"小规模纳税人可以到税务局申请代开普通发票。",
			"师傅上门服务很及时，电话联系后半小时就到了。",
			"没收到发票，致电客服说要加税点。",
			"前台美女很热情，洗漱用品是全套的。",
			"存款利率下调，政策红利还在释放。",
			"前台小姐很热情，酒店的桑拿也不错。",
			"办理驾驶证要带身份证和体检证明。",
			"周末和家人打麻将、斗地主，晚上看世界杯。",
			"游戏的注册页面在 www.example.com，欢迎试用。",
			"为了防止被流水冲走，幼虫会附在石头上。",
			"买了菠菜和鸡蛋，喝了一杯水。",
			"The police escort left at noon, and Bitcoin fell again.",
			"I work from home two days a week.",
		},
	} {
		for _, text := range texts {
			if r, err := m.AuditText(t.Context(), "", text); err != nil || r.Verdict != want {
				t.Errorf("%s: got %v, want %v; %+v, %v", text, r.Verdict, want, r.Findings, err)
			}
		}
	}
}

// A word that cannot match, or that its own row's exceptions cancel, would be dead weight.
func TestEveryStarterAlternativeIsFound(t *testing.T) {
	m := mustModerator(t, audit.Config{})
	for _, entry := range audit.StarterWords() {
		for _, text := range sentencesOf(entry) {
			r, err := m.AuditText(t.Context(), "", text)
			if err != nil || !slices.ContainsFunc(r.Findings, func(f audit.Finding) bool {
				return f.Entry == entry.String() && f.Score == *entry.Score
			}) {
				t.Errorf("%s is not found at its score in %q: %+v, %v", entry.Text, text, r.Findings, err)
			}
		}
	}
}

// sentencesOf puts each alternative of an entry beside the first of its other groups.
func sentencesOf(entry audit.Entry) (sentences []string) {
	groups := []string{entry.Text}
	if entry.Combination != nil && entry.Combination.Near != "" {
		groups = append(groups, strings.Split(entry.Combination.Near, " & ")...)
	}
	firsts := make([]string, len(groups))
	for i, group := range groups {
		firsts[i], _, _ = strings.Cut(group, "|")
	}
	for i, group := range groups {
		for alternative := range strings.SplitSeq(group, "|") {
			words := slices.Clone(firsts)
			words[i] = alternative
			sentences = append(sentences, strings.ReplaceAll(strings.Join(words, "，"), "*", ""))
		}
	}
	return sentences
}
