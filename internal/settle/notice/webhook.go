package notice

import (
	"context"
	"errors"
	"fmt"
	"mime"
	"net/http"
	"net/url"
	"strings"

	"github.com/tidwall/gjson"
)

func (m message) post(ctx context.Context, address, format string) error {
	body, header := m.forNtfy()
	if format == "slack" {
		body, header = m.forSlack()
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address, strings.NewReader(body))
	if err != nil {
		return errors.New("its address is malformed")
	}
	request.Header = header
	// A redirect would take the message to a place that the user did not choose.
	client := http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	response, err := client.Do(request)
	if failure, ok := errors.AsType[*url.Error](err); ok {
		return failure.Err // without the address, which is the webhook's secret
	} else if err != nil {
		return err
	}
	defer response.Body.Close() //nolint:errcheck // only the status is read
	if response.StatusCode/100 != 2 {
		return fmt.Errorf("it answered with status %d", response.StatusCode)
	}
	return nil
}

func (m message) forNtfy() (string, http.Header) {
	header := http.Header{"Content-Type": {"text/plain; charset=utf-8"}, "Title": {mime.BEncoding.Encode("utf-8", m.title)}}
	if m.urgent {
		header.Set("Priority", "high")
	}
	return m.body, header
}

// forSlack turns previews off, or Slack would fetch the addresses in a call that nobody has approved.
func (m message) forSlack() (string, http.Header) {
	text := gjson.AppendJSONString(nil, escapeMarkup(m.title+"\n"+m.body))
	return `{"text":` + string(text) + `,"mrkdwn":false,"unfurl_links":false,"unfurl_media":false}`,
		http.Header{"Content-Type": {"application/json"}}
}
