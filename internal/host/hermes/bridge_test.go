package hermes

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"strings"
	"testing"

	"satchel/internal/datasaver"
	"satchel/internal/tool"
)

func TestASlowCallHoldsUpNothingAndCanBeCancelled(t *testing.T) {
	slow := tool.New(tool.Spec{Name: "slow"}, func(ctx context.Context, _ tool.Call, _ struct{}) (*tool.Notes, error) {
		<-ctx.Done()
		return nil, ctx.Err()
	})
	in, requests := io.Pipe()
	replies, out := io.Pipe()
	served := make(chan error)
	go func() { served <- Serve(in, out, []*tool.Tool{slow}, &datasaver.Saver{}) }()
	lines := bufio.NewScanner(replies)
	expect := func(want string) {
		t.Helper()
		if lines.Scan(); !strings.HasPrefix(lines.Text(), want) {
			t.Errorf("got %s, want %s", lines.Text(), want)
		}
	}

	fmt.Fprintln(requests, `{"id": 1, "method": "call", "params": {"tool": "slow", "args": {}}}`)
	fmt.Fprintln(requests, `{"id": 2, "method": "call", "params": {"tool": "slow"}}`)
	for _, exchange := range [][2]string{
		{`{"id": 3, "method": "hello", "params": {"protocol": 2}}`, `{"id":3,"result":{"version":"`},
		{`{"id": 4, "method": "hello", "params": {"protocol": 1}}`, `{"id":4,"result":null,"error":{"error":"the plugin does not match`},
		{`{"id": 5, "method": "context", "params": {"message": "hi", "limit": 99}}`, `{"id":5,"result":""}`},
		{`{"id": 1, "method": "cancel"}`, `{"id":1,"result":"{\"error\":\"the call was cancelled`},
	} {
		fmt.Fprintln(requests, exchange[0])
		expect(exchange[1])
	}
	requests.Close()
	expect(`{"id":2,"result":"{\"error\":\"the call was cancelled`)
	if err := <-served; err != nil {
		t.Error(err)
	}
}
