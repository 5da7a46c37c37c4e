package imaging

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"satchel/internal/imaging/codec"
	"satchel/internal/tool"
)

// verify opens the bytes that were read back, and proves that they are the
// planned file and hold nothing that was to be removed.
func (j *job) verify(ctx context.Context, written *source, p *plan) error {
	err := written.open()
	if err == nil {
		err = errors.Join(sameFrames(written.Frames, p.Frames), j.verifyRemoval(written))
	}
	if err == nil {
		err = decodeAll(ctx, written)
		if err != nil && p.recipes == nil { // a copy is as sound as its source
			return j.copyUnreadable(err)
		}
	}
	if err != nil {
		return tool.Problemf("the %s that was written failed its check, and was discarded: %v", j.target.Name, err).
			Fixf("try another format, or strip_metadata=true; if that fails too, report it")
	}
	return nil
}

// copyUnreadable forgives a format that cannot be decoded here, since copying
// it needs no decoder.
func (j *job) copyUnreadable(err error) error {
	if _, unsupported := errors.AsType[*codec.UnsupportedError](err); unsupported {
		j.notef("the pixels were copied without being checked: %v", err)
		return nil
	}
	return j.source.unreadable(err)
}

func sameFrames(got, want []codec.Frame) error {
	if len(got) != len(want) {
		return fmt.Errorf("it has %d frames instead of %d", len(got), len(want))
	}
	for i := range got {
		if got[i].Size != want[i].Size || got[i].Orientation != want[i].Orientation {
			return fmt.Errorf("frame %d is %s with orientation %d instead of %s with %d",
				i+1, sides(got[i].Size), got[i].Orientation, sides(want[i].Size), want[i].Orientation)
		}
	}
	return nil
}

func (j *job) verifyRemoval(written *source) error {
	if left := blocksOf(written.Meta); j.stripMetadata && len(left) > 0 {
		return fmt.Errorf("it still holds %s", strings.Join(left, ", "))
	}
	if !j.stripLocation {
		return nil
	}
	located, err := written.hasLocation()
	if located {
		return errors.New("it may still hold a location")
	}
	return err
}

// decodeAll reads all the coded data, at the smallest scale that does so.
func decodeAll(ctx context.Context, s *source) (err error) {
	defer catch(&err)
	for _, err := range s.Decode(ctx, max(1, s.MaxShrink)) {
		if err != nil {
			return err
		}
	}
	return nil
}
