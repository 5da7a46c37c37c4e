// Package mcp serves tools to any Model Context Protocol client.
package mcp

import (
	"context"
	"errors"
	"io"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"satchel/internal/tool"
	"satchel/internal/version"
)

// Serve speaks MCP as the named server, on standard input and output, until the client leaves or ctx ends.
func Serve(ctx context.Context, name string, tools []*tool.Tool) error {
	server := sdk.NewServer(&sdk.Implementation{Name: name, Version: version.Number}, nil)
	for _, t := range tools {
		// Not the generic AddTool, which would reject "800" and stray arguments.
		server.AddTool(&sdk.Tool{
			Name:        t.Name,
			Description: t.Description,
			InputSchema: t.Params,
			Annotations: &sdk.ToolAnnotations{
				Title:           t.Summary(),
				ReadOnlyHint:    !t.Destructive,
				DestructiveHint: &t.Destructive,
				IdempotentHint:  !t.Destructive,
				OpenWorldHint:   &t.OpenWorld,
			},
		}, handler(ctx, t))
	}
	err := server.Run(ctx, &sdk.StdioTransport{})
	if errors.Is(err, io.EOF) || ctx.Err() != nil {
		return nil
	}
	return err
}

// handler returns a refusal as a tool's error, which the model sees, and never
// as a protocol error, which it may not. A call ends when serving does.
func handler(serving context.Context, t *tool.Tool) sdk.ToolHandler {
	return func(ctx context.Context, request *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		defer context.AfterFunc(serving, cancel)()

		var result tool.Result
		if args, err := tool.ParseArgs(request.Params.Arguments); err != nil {
			result = tool.Refuse(err)
		} else {
			result = t.Run(ctx, tool.Call{Args: args, Progress: progress(ctx, request)})
		}
		return &sdk.CallToolResult{
			Content:           []sdk.Content{&sdk.TextContent{Text: string(result.JSON)}},
			StructuredContent: result.JSON,
			IsError:           result.Refused,
		}, nil
	}
}

// progress returns a reporter if the client asked for one.
func progress(ctx context.Context, request *sdk.CallToolRequest) func(done, total int) {
	token := request.Params.GetProgressToken()
	if token == nil {
		return nil
	}
	return func(done, total int) {
		_ = request.Session.NotifyProgress(ctx, &sdk.ProgressNotificationParams{
			ProgressToken: token, Progress: float64(done), Total: float64(total),
		})
	}
}
