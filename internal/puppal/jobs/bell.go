package jobs

import (
	"context"
	"fmt"

	"github.com/riverqueue/river/riverdriver"
	"github.com/riverqueue/river/riverdriver/riversqlite"
)

// A belledDriver is River's driver for SQLite, told of new tasks within the process.
// River's own way is to query a table twenty times a second, which keeps an idle
// machine awake. The tasks that another process adds are found by the slow poll.
type belledDriver struct {
	*riversqlite.Driver
	bell bell
}

func (d belledDriver) GetListener(*riverdriver.GetListenenerParams) riverdriver.Listener {
	return d.bell
}

func (belledDriver) SupportsListenNotify() bool { return false }

// A bell holds the names of queues that have new tasks.
type bell chan string

// ring may be called before the commit: the fetch has to wait for the only connection.
func (b bell) ring(queue string) {
	select {
	case b <- queue:
	default: // nothing is running, or there is no bell
	}
}

func (b bell) WaitForNotification(ctx context.Context) (*riverdriver.Notification, error) {
	select {
	case queue := <-b:
		return &riverdriver.Notification{Topic: "river_insert", Payload: fmt.Sprintf(`{"queue": %q}`, queue)}, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (bell) Connect(context.Context) error          { return nil }
func (bell) Close(context.Context) error            { return nil }
func (bell) Ping(context.Context) error             { return nil }
func (bell) Listen(context.Context, string) error   { return nil }
func (bell) Unlisten(context.Context, string) error { return nil }
func (bell) Schema() string                         { return "" }
func (bell) SetAfterConnectExec(string)             {}
