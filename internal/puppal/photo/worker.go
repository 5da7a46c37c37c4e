package photo

import (
	"context"
	"errors"
	"io"
	"os"

	"satchel/internal/imaging"
	"satchel/internal/tool"
	"satchel/internal/worker"
)

// WorkerCommand is the hidden command that leads to [ServeWorker].
const WorkerCommand = "worker"

const (
	photoQuality = 85
	thumbQuality = 80
)

// ServeWorker is the whole life of a worker process.
func ServeWorker(in io.Reader, out io.Writer) { worker.Serve(in, out, []*tool.Tool{developTool()}) }

type order struct {
	Tray string `arg:"tray,required" help:"The file that holds the upload."`
}

// A receipt says what was appended to the tray, or why nothing can be.
type receipt struct {
	PhotoBytes, ThumbBytes int
	Width, Height          int
	Bad                    *BadError
	tool.Notes
}

func developTool() *tool.Tool { return tool.New(tool.Spec{Name: "develop"}, develop) }

func develop(ctx context.Context, call tool.Call, args order) (*receipt, error) {
	call.Supervisor.Scratch(args.Tray)
	data, err := os.ReadFile(args.Tray)
	if err != nil {
		return nil, err
	}
	still, bad := open(data)
	if bad != nil {
		return &receipt{Bad: bad}, nil
	}
	if err := call.Supervisor.Reserve(ctx, still.Memory()); err != nil {
		return nil, err
	}
	photo, thumb, err := still.Prints(ctx, imaging.PrintSize{Side: PhotoSide, Quality: photoQuality}, imaging.PrintSize{Side: ThumbSide, Quality: thumbQuality})
	if err != nil {
		return &receipt{Bad: unreadable(err)}, nil
	}
	tray, err := os.OpenFile(args.Tray, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return nil, err
	}
	_, photoErr := tray.Write(photo.JPEG)
	_, thumbErr := tray.Write(thumb.JPEG)
	done := &receipt{PhotoBytes: len(photo.JPEG), ThumbBytes: len(thumb.JPEG), Width: photo.Size.X, Height: photo.Size.Y}
	return done, errors.Join(photoErr, thumbErr, tray.Close())
}
