package notify

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"unicode/utf16"

	"github.com/nicholas-fedor/shoutrrr/pkg/services/chat/telegram"
)

// sendTelegram sends text, which starts with title, to every chat. It stands in
// for shoutrrr's service, which reports success when Telegram cannot be reached.
// See https://core.telegram.org/bots/api#sendmessage.
func sendTelegram(ctx context.Context, config *telegram.Config, text, title string) error {
	type object = map[string]any
	var failures []error
	for _, chat := range config.Chats {
		id, topic, _ := strings.Cut(strings.TrimSpace(chat), ":")
		request := object{
			"chat_id": id, "text": text, "disable_notification": !config.Notification,
			"link_preview_options": object{"is_disabled": !config.Preview},
		}
		if thread, err := strconv.Atoi(topic); err == nil {
			request["message_thread_id"] = thread
		}
		if title != "" {
			request["entities"] = []object{{"type": "bold", "offset": 0, "length": len(utf16.Encode([]rune(title)))}}
		}
		failures = append(failures, callTelegram(ctx, config.Token, request))
	}
	return errors.Join(failures...)
}

func callTelegram(ctx context.Context, token string, request any) error {
	body, err := json.Marshal(request)
	if err != nil {
		return err
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, "https://api.telegram.org/bot"+token+"/sendMessage", bytes.NewReader(body))
	if err != nil {
		return err
	}
	req.Header.Set("Content-Type", "application/json")
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	var answer struct {
		OK          bool
		Description string
	}
	if json.NewDecoder(io.LimitReader(resp.Body, 1<<20)).Decode(&answer) != nil || !answer.OK {
		return fmt.Errorf("it answered %d: %s", resp.StatusCode, cmp.Or(answer.Description, "not in Telegram's words"))
	}
	return nil
}
