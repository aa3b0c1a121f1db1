# Runs before each shell example, and sets up what its page takes for granted.
set -euo pipefail
export AUDITD_ADMIN_TOKEN=a-token-for-the-examples TOKEN=a-token-for-the-examples

auditd() {
	case "$*" in
	serve*) # goes on to the next line, as if in another terminal
		command auditd "$@" &
		until command curl -fs -o /dev/null "$AUDITD_SERVER/readyz"; do
			kill -0 $!
			sleep 0.05
		done
		;;
	scan* | diff*) command auditd "$@" || (($? == 1)) ;; # something was flagged
	"jobs retry "[0-9]*) command auditd jobs retry --all ;; # no job is dead
	*) command auditd "$@" ;;
	esac
}
curl() { command curl --fail-with-body --no-progress-meter "$@"; }
api() { curl -H "Authorization: Bearer $TOKEN" "$AUDITD_SERVER$1" "${@:2}"; }
submit() { api '/v1/items?wait=1m' -d "$1"; }

mkdir testdata scam-posters uploads
cp -r "$ROOT/testdata/samples" testdata/
cp testdata/samples/clip.mp4 .
for copy in photo.jpg cover.jpg uploads/a.jpg; do cp "$ROOT/internal/demo/samples/hills.jpg" $copy; done
cp "$ROOT/internal/demo/samples/poster.jpg" scam-posters/
for ((i = 0; i < 1000; i++)); do echo "第${i}天，天气很好"; done >harmless.txt
if [[ $EXAMPLE == *abuse.model* ]]; then
	auditd train --out abuse.model labelled.tsv >/dev/null
fi
[[ ! -d $PAGE ]] || cp "$PAGE"/* .

if [[ $EXAMPLE != *"auditd serve"* && $EXAMPLE =~ $AUDITD_LISTEN|auditd\ (jobs|users|reindex|backup) ]]; then
	if [[ $PAGE == docs/events.md ]]; then
		export AUDITD_WEBHOOK=$AUDITD_SERVER/nobody AUDITD_WEBHOOK_SECRET=whsec_$(openssl rand -base64 32)
		for ((i = 0; i < 15; i++)); do bodies+=("第${i}天"); done
	fi
	auditd serve
	for body in 北京的天气很好 "${bodies[@]}"; do submit '{"author": "writer", "body": "'$body'"}' >/dev/null; done

	# Three doubtful comments: two that a person has decided, and one that waits.
	for decision in approve reject ""; do
		ITEM=$(submit '{"author": "bo", "scene": "comment", "body": "the casino '$decision'"}' | jq -r .id)
		[[ -z $decision ]] || api "/v1/items/$ITEM/$decision" -d '{"reason": "an example"}' >/dev/null
	done
	CASE=$(api /v1/cases | jq -r '.cases[0].id')
fi
set -x
