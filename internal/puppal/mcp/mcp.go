// Package mcp declares the tools through which an agent uses PupPal.
//
// They call the running service's API and never open its database, so every number
// is the service's, and revoking the token ends the agent's access.
package mcp

import (
	"fmt"

	"satchel/internal/puppal/rules"
	"satchel/internal/tool"
)

const claimAdvice = " For scheduled jobs only: to claim is to promise to deliver." +
	" If deliver is true, send text to the owner exactly as it is. If it is false, send nothing."

// Tools returns the agent's tools. The zero client will do for listing them.
func Tools(c Client) []*tool.Tool {
	reads := func(name, description string) tool.Spec {
		return tool.Spec{Name: name, Toolset: "puppal", Description: description}
	}
	writes := func(name, description string) tool.Spec {
		spec := reads(name, description)
		spec.Destructive = true
		return spec
	}
	return []*tool.Tool{
		tool.New(reads("list_pets", "List the pets, and how each is doing now. "+
			"Scores run from 0 to 1. One that is null or missing was not measured: never estimate it."), c.listPets),
		tool.New(writes("save_pet", "Add a pet, or change its profile. "+
			"What is left out stays as it is. Copy the owner's words, amounts and doses exactly, and give no time that they did not state."), c.savePet),
		tool.New(writes("check_in", "Check a pet in with a photo, a note or what was done, and get the result. "+
			"PupPal analyses the photo itself: report its message, and add no findings of your own. "+
			"A status of pending or not_analysed means that nothing is known of the photo yet."), c.checkIn),
		tool.New(reads("memory", "Read one of a pet's stored records, such as dog:{dog_id}:state. "+
			"Lists run newest first. A number that is null or missing was not measured."), c.memory),
		tool.New(reads("review", "Get a day's review: health score, comparison with the baseline, feeding, activity and alerts. "+
			"Unless final is true it is the day so far."), c.review),
		tool.New(reads("trend", fmt.Sprintf("Find whether a pet's health, happiness and energy are rising, steady or declining. "+
			"A direction is unknown with fewer than %d days of data: say so, and do not guess.", rules.TrendMinDays)), c.trend),
		tool.New(reads("voice", "Read what a pet said on a morning. It sends nothing."), c.voice),
		tool.New(writes("claim_voice", "Take over delivering this morning's voice."+claimAdvice), c.claimVoice),
		tool.New(writes("claim_review", "Take over delivering the evening's review, which is silent on a normal day."+claimAdvice), c.claimReview),
		tool.New(reads("handbook", "Get the handbook that a sitter follows. "+
			"Pass its text on unchanged: the amounts, doses and contacts in it are the owner's."), c.handbook),
		tool.New(writes("start_care", "Start care by a sitter, and get the code and the PIN for the owner to give them. "+
			"The PIN is shown only this once."), c.startCare),
		tool.New(writes("end_care", "End care by a sitter. Their code stops working at once."), c.endCare),
	}
}
