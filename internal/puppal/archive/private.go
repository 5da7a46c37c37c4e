package archive

import (
	"context"
	"errors"
	"strings"

	"satchel/internal/puppal"
	"satchel/internal/puppal/rules"
	"satchel/internal/puppal/secret"
	"satchel/internal/puppal/skills"
)

// newRedactor learns the people and the secrets of a household.
func newRedactor(ctx context.Context, home skills.Home, settings puppal.Household, pet puppal.Pet) (*redactor, error) {
	pets, errPets := home.Pets(ctx)
	users, errUsers := home.Users(ctx)
	cares, errCares := home.Cares(ctx, "")
	invitations, errInvitations := home.Credentials(ctx, puppal.Invitation)
	channels, errChannels := home.Channels(ctx)
	if err := errors.Join(errPets, errUsers, errCares, errInvitations, errChannels); err != nil {
		return nil, err
	}
	r := redactorFor(pet.Profile)
	for _, pet := range pets {
		r.contact(pet.EmergencyContact)
	}
	for _, user := range users {
		r.person(user.Name)
		r.word(user.Login)
		r.hide(user.ID)
	}
	for _, care := range cares {
		r.person(care.Sitter)
		r.hide(care.Code)
	}
	for _, invitation := range invitations {
		r.person(invitation.Name)
	}
	for _, channel := range channels {
		r.hide(channel.URL)
	}
	r.hide(settings.Model.URL)
	r.hide(settings.Model.Key)
	if r.petID = pet.ID; r.text(pet.ID) != pet.ID { // a client may have named it after its owner
		r.petID = secret.ID()
	}
	return r, nil
}

func (r *redactor) texts(texts ...*string) {
	for _, text := range texts {
		*text = r.text(*text)
	}
}

func (r *redactor) pet(p *puppal.Pet) {
	p.ID, p.EmergencyContact, p.Scheduled = r.petID, puppal.Contact{}, nil
	r.texts(&p.Name, &p.Breed, &p.Age, &p.Behavior, &p.Vet.Name, &p.Vet.Phone, &p.Vet.Address, &p.Personality.Tone, &p.Personality.AgeVoice)
	for i := range p.Feeding {
		r.texts(&p.Feeding[i].Food, &p.Feeding[i].Amount, &p.Feeding[i].Notes)
	}
	for i := range p.Medications {
		r.texts(&p.Medications[i].Name, &p.Medications[i].Dosage, &p.Medications[i].Notes)
	}
	for _, list := range [][]string{p.Allergies, p.Personality.Traits} {
		for i := range list {
			r.texts(&list[i])
		}
	}
}

func (r *redactor) checkIn(c *puppal.CheckIn) {
	c.PetID = r.petID
	r.texts(&c.Note, &c.Result.Inputs.Note, &c.EditedMessage, &c.Message, &c.Model)
	for i := range c.Activities {
		r.texts(&c.Activities[i].Medication)
	}
	// A quote may end in the middle of a name or a number, where no rule would know it.
	note := string(fold(c.Note))
	requote := func(words *string) {
		if *words = r.text(*words); !strings.Contains(note, string(fold(*words))) {
			*words = ""
		}
	}
	for _, quotes := range [][]rules.Quote{c.Inferred, c.Result.Inputs.Inferred} {
		for i := range quotes {
			requote(&quotes[i].Words)
		}
	}
	for _, findings := range [][]rules.Finding{c.Result.Findings, c.Result.SetAside} {
		for i := range findings {
			requote(&findings[i].Words)
		}
	}
}

func (r *redactor) review(review *puppal.Review) {
	review.PetID, review.Message = r.petID, r.text(review.Message)
}

func (r *redactor) voice(v *puppal.Voice) { v.PetID, v.Text = r.petID, r.text(v.Text) }
