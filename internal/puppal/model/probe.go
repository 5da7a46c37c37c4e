package model

import (
	"bytes"
	"context"
	"image"
	"image/color"
	"image/draw"
	"image/jpeg"
	"slices"
)

var colours = []string{"red", "blue", "green", "purple", "yellow", "brown"}

// Test checks that the server answers, takes the key and the name, and shows the
// model a picture. Some drop pictures in silence, so the model has to describe one.
func (c *Client) Test(ctx context.Context) error {
	card, err := testCard()
	if err != nil {
		return err
	}
	type description struct{ Square, Background string }
	seen, err := Ask(ctx, c, Question{
		Name: "colours", Instructions: "You name the colours in a picture.", JPEG: card,
		Data:   "What colour is the square, and what colour is the background?",
		Schema: Object(Field{"square", oneOf(colours)}, Field{"background", oneOf(colours)}),
	}, func(*description) error { return nil })
	if err != nil {
		return err
	}
	for _, colour := range []string{"yellow", "green"} {
		if !slices.ContainsFunc([]string{seen.Square, seen.Background}, func(said string) bool { return spells(said, colour) }) {
			return errBlind
		}
	}
	return nil
}

// testCard returns a yellow square on green, which a guess is unlikely to hit.
func testCard() ([]byte, error) {
	card := image.NewRGBA(image.Rect(0, 0, 256, 256))
	draw.Draw(card, card.Rect, image.NewUniform(color.RGBA{0, 150, 0, 255}), image.Point{}, draw.Src)
	draw.Draw(card, card.Rect.Inset(64), image.NewUniform(color.RGBA{255, 240, 0, 255}), image.Point{}, draw.Src)
	var file bytes.Buffer
	err := jpeg.Encode(&file, card, nil)
	return file.Bytes(), err
}
