package lane

import (
	"context"
	"net/http"
	"path"
	"strings"

	"github.com/sovereignty-go/protocol/internal/strictjson"
)

func remoteModel(name string) error {
	return ErrRemoteModel.errorf("Ollama runs the model %q on another machine, so private text would leave this one; choose a local model", name)
}

// hasCloudTag knows Ollama's "name:cloud" and "name:size-cloud".
func hasCloudTag(model string) bool {
	name := shortName(model)
	return strings.HasSuffix(name, ":cloud") || strings.Contains(name, ":") && strings.HasSuffix(name, "-cloud")
}

// shortName drops what Ollama lets a name have or lack. Two models may share
// the result, which errs towards refusing.
func shortName(model string) string {
	name := strings.ToLower(strings.Join(strings.Fields(path.Base(model)), ""))
	return strings.TrimSuffix(strings.TrimSuffix(name, ":local"), ":latest")
}

// refuseRemoteModel looks in Ollama's list of models, because a remote one can
// be copied to any name. Other servers have no such list.
func (c *Client) refuseRemoteModel(ctx context.Context) error {
	status, body, err := c.send(ctx, http.MethodGet, c.base.JoinPath("../api/tags"), nil)
	if err != nil {
		return err
	} else if status >= http.StatusInternalServerError {
		return statusError(status)
	}
	list, _ := strictjson.Parse(body, strictjson.Limits{}) // what does not parse is not Ollama's
	for model := range list.Get("models").Children() {
		if shortName(model.Get("name").Str()) == shortName(c.server.Model) && model.Get("remote_host").Str()+model.Get("remote_model").Str() != "" {
			return remoteModel(c.server.Model)
		}
	}
	return nil
}
