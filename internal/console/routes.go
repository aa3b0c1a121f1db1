package console

import (
	"fmt"

	"github.com/moderation/moderation/internal/auth"
	"github.com/moderation/moderation/pipeline"
)

// routes lists every page and action, with the permission that it needs.
func (c *console) routes() {
	c.mux.HandleFunc("GET /console/static/{name}", c.assets.serve)
	c.handle("GET /console/language/{tag}", auth.Anyone, chooseLanguage)
	c.handle(Path, auth.Anyone, func(*request) error { return fmt.Errorf("%w: there is no such page", pipeline.ErrNotFound) })

	c.handle("GET /console/sign-in", auth.Anyone, c.showSignIn)
	c.handle("POST /console/sign-in", auth.Anyone, selfLogged(c.signIn))
	c.handle("POST /console/first-user", auth.Anyone, selfLogged(c.addFirstUser))
	c.handle("POST /console/sign-out", auth.Anyone, selfLogged(c.signOut))
	c.handle("GET /console/account", auth.SignedIn, func(r *request) error { return r.render("account", nil) })
	c.handle("POST /console/account", auth.SignedIn, selfLogged(c.changePassword))

	c.handle("GET /console/{$}", auth.SignedIn, c.showQueue)
	c.handle("POST /console/next", auth.Review, c.takeNext)

	c.handle("GET /console/items/{id}", auth.ReadItems, c.showItem)
	c.handle("GET /console/items/{id}/evidence/{frame}", auth.ReadItems, c.showEvidence)
	c.handle("GET /console/media/{id}", auth.ReadItems, c.showMedia)

	c.handle("POST /console/items/{id}/claim", auth.Review, c.onItem("claim-item", c.claimItem))
	c.handle("POST /console/items/{id}/release", auth.Review, c.onItem("release-item", c.releaseItem))
	c.handle("POST /console/items/{id}/approve", auth.Review, c.onItem("approve-item", c.approveItem))
	c.handle("POST /console/items/{id}/reject", auth.Review, c.onItem("reject-item", c.rejectItem))
	c.handle("POST /console/items/{id}/skip", auth.Review, c.onItem("skip-item", c.skipItem))
	c.handle("POST /console/items/{id}/escalate", auth.Review, c.onItem("escalate-item", c.escalateItem))
	c.handle("POST /console/items/{id}/takedown", auth.Takedown, c.onItem("take-down-item", c.takeDownItem))
	c.handle("POST /console/items/{id}/restore", auth.BulkTakedown, c.onItem("restore-item", c.restoreItem))
	c.handle("POST /console/items/{id}/reopen", auth.BulkTakedown, c.onItem("reopen-item", c.reopenItem))
	c.handle("POST /console/items/{id}/allow", auth.AmendLists, c.onItem("allow-phrase", c.allowHit))
	c.handle("POST /console/items/{id}/block", auth.AmendLists, c.onItem("block-picture", c.blockUpload))

	c.handle("GET /console/live", auth.Takedown, c.showLive)
	c.handle("GET /console/takedowns", auth.BulkTakedown, c.showBulks)
	c.handle("POST /console/takedowns", auth.BulkTakedown, c.previewBulk)
	c.handle("GET /console/takedowns/{id}", auth.BulkTakedown, c.showBulk)
	c.handle("POST /console/takedowns/{id}/items", auth.BulkTakedown, c.selectInBulk)
	c.handle("POST /console/takedowns/{id}/confirm", auth.BulkTakedown, c.confirmBulk)
	c.handle("POST /console/takedowns/{id}/undo", auth.BulkTakedown, c.undoBulk)
	c.handle("POST /console/takedowns/{id}/discard", auth.BulkTakedown, c.discardBulk)

	c.handle("GET /console/overview", auth.Overview, c.showOverview)
	c.handle("POST /console/jobs/{id}/retry", auth.Operate, c.retryJob)

	c.handle("GET /console/policy", auth.ReadPolicy, c.showLists)
	c.handle("GET /console/policy/list", auth.ReadPolicy, c.showList)
	c.handle("GET /console/policy/scenes", auth.ReadPolicy, c.showScenes)
	c.handle("GET /console/policy/scene", auth.ReadPolicy, c.showScene)
	c.handle("GET /console/policy/publish", auth.ReadPolicy, c.showPending)
	c.handle("GET /console/policy/versions", auth.ReadPolicy, c.showVersions)
	c.handle("GET /console/policy/versions/{version}", auth.ReadPolicy, c.showVersion)
	c.handle("GET /console/policy/export", auth.ReadPolicy, c.exportPolicy)
	c.handle("GET /console/policy/try", auth.EditPolicy, c.showTrial)

	c.handle("POST /console/policy/list/add", auth.EditPolicy, c.addEntries)
	c.handle("POST /console/policy/list/remove", auth.EditPolicy, c.removeEntry)
	c.handle("POST /console/policy/list/import", auth.EditPolicy, c.importList)
	c.handle("POST /console/policy/list/delete", auth.EditPolicy, c.deleteList)
	c.handle("POST /console/policy/scene", auth.EditPolicy, c.saveScene)
	c.handle("POST /console/policy/scene/delete", auth.EditPolicy, c.deleteScene)
	c.handle("POST /console/policy/defaults", auth.EditPolicy, c.saveDefaults)
	c.handle("POST /console/policy/settings", auth.EditPolicy, c.importSettings)
	c.handle("POST /console/policy/import", auth.EditPolicy, c.importPolicy)
	c.handle("POST /console/policy/try", auth.EditPolicy, c.trySample)
	c.handle("POST /console/policy/publish", auth.EditPolicy, c.publishDraft)
	c.handle("POST /console/policy/discard", auth.EditPolicy, c.discardDraft)
	c.handle("POST /console/policy/versions/{version}/rollback", auth.EditPolicy, c.rollBack)

	c.handle("GET /console/backtests", auth.EditPolicy, c.showBacktests)
	c.handle("POST /console/backtests", auth.EditPolicy, c.startBacktest)
	c.handle("GET /console/backtests/{id}", auth.EditPolicy, c.showBacktest)
	c.handle("POST /console/backtests/{id}/stop", auth.EditPolicy, c.stopBacktest)
	c.handle("GET /console/decisions.csv", auth.EditPolicy, c.exportDecisions)
	c.handle("GET /console/rescans", auth.EditPolicy, c.showRescans)
	c.handle("GET /console/rescans/{version}", auth.EditPolicy, c.showRescan)
	c.handle("POST /console/rescans/{version}/stop", auth.EditPolicy, alterRescan("stop-rescan", "rescan.stopped", c.Pipeline.StopRescan))
	c.handle("POST /console/rescans/{version}/repeat", auth.EditPolicy, alterRescan("repeat-rescan", "rescan.repeated", c.Pipeline.RepeatRescan))
	c.handle("POST /console/rescans/{version}/undo", auth.EditPolicy, alterRescan("undo-rescan", "rescan.undoing", c.Pipeline.UndoRescan))
	c.handle("POST /console/takedown-cap", auth.EditPolicy, alterCap("set-takedown-cap", "daily", c.Pipeline.SetTakedownCap))
	c.handle("POST /console/takedown-cap/lift", auth.EditPolicy, alterCap("lift-takedown-cap", "more", c.Pipeline.LiftTakedownCap))

	c.handle("GET /console/users", auth.ManagePeople, c.showUsers)
	c.handle("POST /console/users", auth.ManagePeople, selfLogged(c.addUser))
	c.handle("POST /console/users/change", auth.ManagePeople, selfLogged(c.changeUser))

	c.handle("GET /console/roles", auth.ManagePeople, c.showRoles)
	c.handle("POST /console/roles", auth.ManagePeople, selfLogged(c.setRole))
	c.handle("POST /console/roles/delete", auth.ManagePeople, selfLogged(c.deleteRole))

	c.handle("GET /console/tokens", auth.ManagePeople, c.showTokens)
	c.handle("POST /console/tokens", auth.ManagePeople, selfLogged(c.addToken))
	c.handle("POST /console/tokens/revoke", auth.ManagePeople, selfLogged(c.revokeToken))

	c.handle("GET /console/log", auth.ReadLog, c.showLog)
	c.handle("GET /console/log.csv", auth.ReadLog, c.exportLog)
}
