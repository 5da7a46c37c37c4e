package web

// An access says who may use a route.
type access int

const (
	anyone access = iota + 1
	member
	admin
	operator // an admin of the home household
	sitter   // of a session that has not ended
)

// A route's pattern may name a {pet}, a {checkIn} or a {care}: see [visit.resolve].
type route struct {
	pattern string
	access  access
	serve   func(*visit) error
}

func routes() []route {
	return []route{
		{"/", anyone, (*visit).notFound},
		{"GET /{$}", anyone, (*visit).start},
		{"GET /static/{version}/{file}", anyone, (*visit).asset},
		{"GET /sw.js", anyone, (*visit).serviceWorker},
		{"GET /manifest.webmanifest", anyone, (*visit).manifest},
		{"GET /offline", anyone, (*visit).offline},
		{"POST /language", anyone, (*visit).setLanguage},
		{"GET /sign-in", anyone, (*visit).signInPage},
		{"POST /sign-in", anyone, (*visit).signIn},
		{"POST /demo", anyone, (*visit).enterDemo},
		{"GET /join/{token}", anyone, (*visit).joinPage},
		{"POST /join/{token}", anyone, (*visit).join},
		{"GET /c", anyone, (*visit).pinPage},
		{"GET /c/{code}", anyone, (*visit).pinPage},
		{"POST /c", anyone, (*visit).admitSitter},
		{"POST /sign-out", anyone, (*visit).signOut},
		{"POST /sit/sign-out", anyone, (*visit).signOutSitter},

		{"GET /new-pet", member, (*visit).newPet},
		{"POST /new-pet", member, (*visit).savePet},
		{"GET /pets/{pet}", member, (*visit).today},
		{"POST /pets/{pet}/check-ins", member, (*visit).submit},
		{"GET /pets/{pet}/timeline", member, (*visit).timeline},
		{"GET /pets/{pet}/days/{date}", member, (*visit).day},
		{"GET /pets/{pet}/health", member, (*visit).health},
		{"GET /pets/{pet}/skills", member, (*visit).skillTree},
		{"GET /pets/{pet}/report", member, (*visit).report},
		{"GET /pets/{pet}/check-ins.csv", member, (*visit).spreadsheet},
		{"GET /pets/{pet}/profile", member, (*visit).profile},
		{"POST /pets/{pet}/profile", member, (*visit).savePet},
		{"GET /pets/{pet}/leave", admin, (*visit).leavePage},
		{"GET /pets/{pet}/export", admin, (*visit).export},
		{"GET /import", admin, (*visit).importPage},
		{"POST /import", admin, (*visit).importPet},
		{"POST /pets/{pet}/delete", admin, (*visit).deletePet},

		{"GET /check-ins/{checkIn}", member, (*visit).checkInPage},
		{"GET /check-ins/{checkIn}/photo", member, (*visit).photo},
		{"GET /check-ins/{checkIn}/thumb", member, (*visit).thumb},
		{"POST /check-ins/{checkIn}/message", member, (*visit).editMessage},
		{"POST /check-ins/{checkIn}/labels", member, (*visit).label},
		{"POST /check-ins/{checkIn}/dismiss", member, (*visit).dismiss},
		{"POST /check-ins/{checkIn}/retract", member, (*visit).retract},
		{"POST /check-ins/{checkIn}/reanalyse", member, (*visit).reanalyse},
		{"POST /check-ins/{checkIn}/delete", member, (*visit).deleteCheckIn},
		{"GET /alerts", member, (*visit).alerts},

		{"GET /care", member, (*visit).cares},
		{"GET /new-care", member, (*visit).newCare},
		{"POST /new-care", member, (*visit).startCare},
		{"GET /care/{care}", member, (*visit).carePage},
		{"GET /care/{care}/handbook", member, (*visit).handbook},
		{"GET /care/{care}/plan", member, (*visit).planPage},
		{"POST /care/{care}/plan", member, (*visit).changeCare},
		{"POST /care/{care}/pin", member, (*visit).resetPIN},
		{"POST /care/{care}/end", member, (*visit).endCare},

		{"GET /settings", member, (*visit).settings},
		{"POST /settings", admin, (*visit).rename},
		{"GET /settings/password", member, (*visit).passwordPage},
		{"POST /settings/password", member, (*visit).changePassword},
		{"GET /settings/notifications", member, (*visit).notifications},
		{"POST /settings/phones", member, (*visit).subscribe},
		{"POST /settings/phones/{id}/test", member, (*visit).testPhone},
		{"POST /settings/phones/{id}/remove", member, (*visit).removePhone},
		{"POST /settings/channels", admin, (*visit).addChannel},
		{"POST /settings/channels/{id}/test", admin, (*visit).testChannel},
		{"POST /settings/channels/{id}/remove", admin, (*visit).removeChannel},
		{"GET /settings/model", admin, (*visit).modelPage},
		{"POST /settings/model", admin, (*visit).saveModel},
		{"GET /settings/family", member, (*visit).family},
		{"POST /settings/family", admin, (*visit).invite},
		{"POST /settings/family/{id}/remove", admin, (*visit).removeMember},
		{"POST /settings/invitations/{id}/revoke", admin, (*visit).revokeInvitation},
		{"GET /settings/tokens", admin, (*visit).tokens},
		{"POST /settings/tokens", admin, (*visit).issueToken},
		{"POST /settings/tokens/{id}/revoke", admin, (*visit).revokeToken},
		{"GET /settings/hermes", operator, (*visit).hermes},

		{"GET /sit", sitter, (*visit).sit},
		{"GET /sit/pets/{pet}", sitter, (*visit).sit},
		{"GET /sit/handbook", sitter, (*visit).handbook},
		{"POST /sit/pets/{pet}/check-ins", sitter, (*visit).submit},
		{"GET /sit/check-ins/{checkIn}", sitter, (*visit).checkInPage},
		{"GET /sit/check-ins/{checkIn}/photo", sitter, (*visit).photo},
		{"GET /sit/check-ins/{checkIn}/thumb", sitter, (*visit).thumb},
		{"POST /sit/check-ins/{checkIn}/retract", sitter, (*visit).retract},
		{"POST /sit/phones", sitter, (*visit).subscribe},
	}
}
