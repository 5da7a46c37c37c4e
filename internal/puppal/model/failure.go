package model

import (
	"crypto/tls"
	"errors"
	"net"
	"net/http"
	"slices"
	"strings"
	"time"

	"satchel/internal/puppal"
	"satchel/internal/safehttp"
)

// No refusal takes an argument, so none can carry a key or anything that a server said.
var (
	errURL = puppal.Invalid.Refuse("url",
		"That is not a web address. Enter one like https://openrouter.ai/api/v1 or http://localhost:11434/v1.",
		"这不是有效的网址。请填写类似 https://openrouter.ai/api/v1 或 http://localhost:11434/v1 的地址。")
	errURLSecret = puppal.Invalid.Refuse("url",
		"The model's address may not hold a password or a ? part. Remove it, and enter any key as the key.",
		"模型地址中不能包含密码或 ? 参数。请将其删除，密钥请填在密钥一栏。")
	errPrivate = puppal.Invalid.Refuse("url",
		"The model's address is on a private network, which this household may not use. Enter a public address.",
		"模型地址位于内网，本家庭不能使用。请填写公网地址。")
	errNoHost = puppal.Invalid.Refuse("url",
		"The host in the model's address was not found. Check its spelling.",
		"找不到模型地址中的主机。请检查拼写。")
	errTLS = puppal.Invalid.Refuse("url",
		"There is no secure connection to the model's server. Check its certificate, or use http:// for a server on your own network.",
		"无法与模型服务器建立安全连接。请检查它的证书；如果服务器在你自己的网络里，请改用 http://。")
	errMoved = puppal.Invalid.Refuse("url",
		"The model's address leads on to another. Enter the final address, which may begin with https://.",
		"模型地址会跳转到别处。请填写最终地址，它可能以 https:// 开头。")
	errNotAPI = puppal.Invalid.Refuse("url",
		"There is no OpenAI-compatible API at the model's address. Check the address, which usually ends in /v1.",
		"模型地址上没有兼容 OpenAI 的接口。请检查地址，它通常以 /v1 结尾。")
	errKey = puppal.Invalid.Refuse("key",
		"The model's server did not accept the key. Copy it again from your provider.",
		"模型服务器不接受这个密钥。请从服务商那里重新复制。")
	errForbidden = puppal.Invalid.Refuse("key",
		"The model's server forbade the request. Check that the key may use this model, and your provider's content and region rules.",
		"模型服务器禁止了这次请求。请确认密钥有权使用该模型，并查看服务商的内容和地区限制。")
	errCredit = puppal.Invalid.Refuse("key",
		"The model's account is out of credit. Add some with your provider.",
		"模型账户余额不足。请到服务商处充值。")
	errName = puppal.Invalid.Refuse("name",
		"The server has no model of that name. Copy the name from its list of models; with Ollama, pull the model first.",
		"服务器上没有这个名称的模型。请从它的模型列表中复制名称；使用 Ollama 时请先拉取模型。")
	errBlind = puppal.Invalid.Refuse("name",
		"The model cannot see pictures. Choose a vision model; with llama.cpp, start the server with --mmproj.",
		"这个模型看不了图片。请选择视觉模型；使用 llama.cpp 时请加上 --mmproj 启动。")
	errTooLarge = puppal.Invalid.Refuse("name",
		"The request is too large for the model's server. Give the model a context of at least 8192 tokens, and let any proxy pass 10 MB.",
		"请求超出了模型服务器的容量。请把模型的上下文设为至少 8192 个 token，并让代理允许 10 MB 的请求。")
	errRejected = puppal.Invalid.Refuse("name",
		"The model's server rejected the request. Check the model's name, and look in the server's log for the reason.",
		"模型服务器拒绝了请求。请检查模型名称，并在服务器日志中查看原因。")

	errUnreachable = puppal.TooMany.Refuse("",
		"The model's server cannot be reached. Check that it is running, and that its address and port are right.",
		"连不上模型服务器。请确认它正在运行，并且地址和端口正确。")
	errBusy = puppal.TooMany.Refuse("",
		"The model's server is getting too many requests. Wait a little, or raise your limit with the provider.",
		"模型服务器收到的请求太多。请稍等，或向服务商申请提高限额。")
	errDown = puppal.TooMany.Refuse("",
		"The model's server failed or is still starting. Wait a little; if it goes on, look at its log or status page.",
		"模型服务器出错或仍在启动。请稍等；如果一直如此，请查看它的日志或状态页。")
	errSlow = puppal.TooMany.Refuse("",
		"The model did not answer in time. Try again, or choose a smaller or faster model.",
		"模型没有及时回答。请重试，或换一个更小、更快的模型。")

	errEndless = puppal.Conflict.Refuse("",
		"The model's answer was over 1 MB, so it was not used. If this goes on, choose another model.",
		"模型的回答超过 1 MB，因此没有采用。如果一直如此，请换一个模型。")
	errNonsense = puppal.Conflict.Refuse("",
		"The model's answers did not pass PupPal's checks, so they were not used. If this goes on, choose a more capable model.",
		"模型的回答没有通过 PupPal 的检查，因此没有采用。如果一直如此，请换一个更强的模型。")
)

// A failure is a request that brought no answer.
type failure struct {
	refusal    *puppal.Error
	said       string // by the server, in lower case; only ever searched
	retryAfter time.Duration
}

func (f *failure) mentions(words ...string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(f.said, word) })
}

// refused explains an error response. Servers disagree on statuses (a missing
// projector is llama.cpp's 500 and OpenRouter's 404), so their words count too.
func refused(status int, body []byte) *failure {
	f := &failure{said: strings.ToLower(string(body))}
	badRequest := status >= 400 && status < 500
	switch {
	case status >= 300 && status < 400:
		f.refusal = errMoved
	case status == http.StatusUnauthorized || f.mentions("api key not valid", "valid api key"):
		f.refusal = errKey
	case status == http.StatusPaymentRequired || f.mentions("insufficient_quota", "credit balance"):
		f.refusal = errCredit
	case status == http.StatusForbidden:
		f.refusal = errForbidden
	case status == http.StatusTooManyRequests:
		f.refusal = errBusy
	case status == http.StatusRequestEntityTooLarge || f.mentions("context size", "context length", "context_length") && !f.mentions("max_tokens"):
		f.refusal = errTooLarge
	case f.mentions("image input", "image_url is only supported", "variant `image_url`", "not support image", "not a multimodal"):
		f.refusal = errBlind
	case f.mentions("response_format", "json_schema", "structured output", "grammar", "requested parameters"):
		f.refusal = errRejected
	case status == http.StatusNotFound && f.mentions("model", "no endpoints") && !f.mentions("<html"),
		badRequest && f.mentions("valid model", "model is required", "model not", "model_not_found", "unknown model"):
		f.refusal = errName
	case status == http.StatusRequestTimeout || status >= 500:
		f.refusal = errDown
	case status == http.StatusBadRequest || status == http.StatusUnprocessableEntity:
		f.refusal = errRejected
	default:
		f.refusal = errNotAPI
	}
	return f
}

// unreached explains a request that got no response.
func unreached(err error) *failure {
	refusal := errUnreachable
	if _, ok := errors.AsType[*safehttp.PrivateError](err); ok {
		refusal = errPrivate
	} else if lookup, ok := errors.AsType[*net.DNSError](err); ok && lookup.IsNotFound {
		refusal = errNoHost
	} else if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok || errors.Is(err, http.ErrSchemeMismatch) {
		refusal = errTLS
	}
	return &failure{refusal: refusal}
}
