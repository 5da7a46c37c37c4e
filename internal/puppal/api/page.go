package api

import "satchel/internal/puppal/store"

type page struct {
	Limit  int    `key:"limit" default:"50" min:"1" max:"200"`
	Cursor string `key:"cursor" doc:"The next_cursor of the page before."`
}

type more struct {
	Next string `json:"next_cursor,omitempty" doc:"Set if there is another page."`
}

// paged returns one page of the records that read gives. position says where one stands among them.
func paged[T any](p page, read func(after store.Cursor, limit int) ([]T, error), position func(T) store.Cursor) ([]T, more, error) {
	after, err := store.ParseCursor(p.Cursor)
	if err != nil {
		return nil, more{}, err
	}
	records, err := read(after, p.Limit+1)
	if len(records) <= p.Limit {
		return records, more{}, err
	}
	return records[:p.Limit], more{position(records[p.Limit-1]).String()}, err
}
