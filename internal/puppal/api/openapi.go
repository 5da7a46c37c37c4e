package api

import (
	"satchel/internal/puppal"
	"satchel/internal/puppal/api/intake"
	"satchel/internal/puppal/api/rest"
	"satchel/internal/puppal/lang"
	"satchel/internal/puppal/rules"
	"satchel/internal/puppal/webhook"
	"satchel/internal/version"
)

const about = `A photo is a check-in, and sharing is care. PupPal never diagnoses, and its weights are not clinically validated.

Scores run from 0 to 1, and one that was not measured is null. Keys match in any case, with or without underscores, and numbers may be sent as text. An answer lists under "ignored" the keys of its request that meant nothing. Errors are in Chinese if Accept-Language starts with zh.`

// document returns the OpenAPI description of the API and the webhooks.
func document() []byte {
	enums := []any{
		rules.AllSpecies, rules.Postures, rules.Expressions, rules.Environments, rules.Qualities,
		rules.CodesFrom(rules.Visible, rules.Label, rules.Told, rules.Derived), puppal.ActivityKinds, intake.Sources,
		[]rules.Severity{rules.None, rules.Low, rules.Medium, rules.High, rules.Critical},
		[]rules.Direction{rules.Rising, rules.Steady, rules.Declining, rules.Unknown},
		[]rules.Verdict{rules.NoData, rules.Normal, rules.NeedsAttention, rules.UrgentDay},
		[]puppal.Status{puppal.Logged, puppal.Pending, puppal.Analysed, puppal.NotAnalysed, puppal.Unusable},
		[]puppal.CareStatus{puppal.CarePlanned, puppal.CareActive, puppal.CareEnded},
		[]puppal.EndReason{puppal.Manual, puppal.Expired},
		[]puppal.Author{puppal.ByModel, puppal.ByTemplate},
		[]lang.Language{lang.English, lang.Chinese},
	}
	text, err := rest.OpenAPI(rest.Object{"title": "PupPal", "version": version.Number, "description": about}, enums,
		rest.Section{
			Name: "api", Operations: rest.Descriptions(operations()),
			Security: rest.Object{"type": "http", "scheme": "bearer", "description": "A household's API token."},
		},
		rest.Section{
			Name: "webhooks", Operations: webhook.Descriptions(),
			Security: rest.Object{"type": "apiKey", "in": "header", "name": webhook.Header, "description": "WORKER_WEBHOOK_SECRET, or a household's API token."},
		})
	if err != nil {
		panic(err) // it is made of constants, and tested
	}
	return text
}
