package skills

import (
	"cmp"
	"context"

	"satchel/internal/puppal"
	"satchel/internal/puppal/lang"
	"satchel/internal/puppal/model"
	"satchel/internal/puppal/secret"
)

// AddHousehold adds a household, unless its ID is taken. With no ID it gets one.
func (s *Service) AddHousehold(ctx context.Context, household puppal.Household) (Home, error) {
	var check puppal.Checker
	household.ID, household.CreatedAt = cmp.Or(household.ID, secret.ID()), s.now()
	check.ID("id", &household.ID)
	check.Line("name", &household.Name, puppal.MaxName)
	if household.Language = cleanLanguage(&check, household.Language); check.Err != nil {
		return Home{}, check.Err
	}
	return s.Home(household.ID), s.Store.AddHousehold(ctx, household)
}

// Rename sets the household's name, and the language of its messages from now on.
func (h Home) Rename(ctx context.Context, name string, language lang.Language) error {
	var check puppal.Checker
	check.Line("name", &name, puppal.MaxName)
	if language = cleanLanguage(&check, language); check.Err != nil {
		return check.Err
	}
	return h.change(ctx, func(ch change) error {
		ch.Settings.Name, ch.Settings.Language = name, language
		return ch.PutSettings(ctx)
	})
}

var errNoModel = puppal.Conflict.Refuse("model", "No model is connected. Add one in the settings, or pick the labels yourself.", "还没有连接模型。请在设置里添加，或自己选择标签。")

// CleanModel returns a model's settings tidied, or a refusal. No URL and no name is no model.
func CleanModel(m puppal.Model) (puppal.Model, error) {
	var check puppal.Checker
	check.Line("url", &m.URL, puppal.MaxLine)
	check.Line("name", &m.Name, puppal.MaxLine)
	check.Line("key", &m.Key, puppal.MaxText)
	if m.URL == "" && m.Name == "" {
		return puppal.Model{}, check.Err
	}
	url, err := model.CheckURL(m.URL)
	check.Fail(err)
	if m.URL = url; m.Name == "" {
		check.Fail(puppal.Invalid.Refuse("name", "Give the model’s name, as its provider writes it.", "请填写模型名称（与服务商的写法一致）。"))
	}
	return m, check.Err
}

// SetModel sets the household's model, which then looks at the week's unanalysed photos.
func (h Home) SetModel(ctx context.Context, m puppal.Model) error {
	m, err := CleanModel(m)
	if err != nil {
		return err
	}
	return h.change(ctx, func(ch change) error {
		ch.Settings.Model = m
		tasks, err := ch.s.unfinished(ctx, ch.Records, ch.Settings)
		if err != nil {
			return err
		}
		for _, task := range tasks {
			if task.Round = ch.now.UnixMilli(); task.Kind == puppal.ObservePhoto { // now, not after the old model's back-off
				ch.Enqueue(task)
			}
		}
		return ch.PutSettings(ctx)
	})
}

// TestModel tries a model without saving it. With none, it tries the server's.
func (h Home) TestModel(ctx context.Context, m puppal.Model) error {
	m, err := CleanModel(m)
	if err != nil {
		return err
	}
	if client := h.s.model(puppal.Household{ID: h.HouseholdID, Model: m}); client != nil {
		return client.Test(ctx)
	}
	return errNoModel
}

// HasModel reports whether the household has a model, its own or the server's.
func (h Home) HasModel(ctx context.Context) (bool, error) {
	household, err := h.Household(ctx)
	return h.s.hasModel(household), err
}

func (s *Service) hasModel(household puppal.Household) bool {
	return cmp.Or(household.Model, s.Model).URL != ""
}

// model returns a household's model, or nil. Only the operator may name a private address.
func (s *Service) model(household puppal.Household) *model.Client {
	if !s.hasModel(household) {
		return nil
	}
	config := model.Config{Model: cmp.Or(household.Model, s.Model), Timeout: s.ModelTimeout}
	if household.Model.URL != "" && household.ID != puppal.HomeID {
		config.Transport = s.Guarded
	}
	return model.New(config)
}

func (h Home) petAndModel(ctx context.Context, petID string) (puppal.Pet, *model.Client, error) {
	household, err := h.Household(ctx)
	if err != nil {
		return puppal.Pet{}, nil, err
	}
	pet, err := h.Pet(ctx, petID)
	return pet, h.s.model(household), err
}
