package graph

import (
	"maps"
	"mime"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
)

const (
	plainJSON     = "application/json"
	versionedJSON = "application/vnd.redhat.cincinnati.v1+json"

	emptyGraph = `{"version":1,"nodes":[],"edges":[],"conditionalEdges":[]}`
)

// ServeHTTP answers as Cincinnati does. To that, a channel that it does not
// know is an empty one.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.Header().Set("Cache-Control", "no-cache")
	query, mediaType := r.URL.Query(), acceptable(r.Header.Values("Accept"))
	channel := query.Get("channel")
	switch {
	case r.URL.Path != Path:
		refuse(w, http.StatusNotFound, "not_found", "the graph is at "+Path)
	case r.Method != http.MethodGet && r.Method != http.MethodHead:
		w.Header().Set("Allow", "GET, HEAD")
		refuse(w, http.StatusMethodNotAllowed, "invalid_method", "the graph can only be read")
	case mediaType == "":
		refuse(w, http.StatusNotAcceptable, "invalid_content_type", "invalid Content-Type requested")
	case !query.Has("channel"):
		refuse(w, http.StatusBadRequest, "missing_params", "mandatory client parameters missing: channel")
	case checkChannel(channel) != nil:
		refuse(w, http.StatusBadRequest, "invalid_params", "invalid client parameters: "+checkChannel(channel).Error())
	default:
		s.serveChannel(w, channel, mediaType)
	}
}

func (s *Server) serveChannel(w http.ResponseWriter, channel, mediaType string) {
	all := s.replies.Load()
	answer, known := all.byChannel[channel]
	if !known {
		answer = s.reply(channel, []byte(emptyGraph), all.issued, all.expires)
	}
	if answer == nil {
		refuse(w, http.StatusServiceUnavailable, "failed_upstream_fetch", "no scan of this channel has succeeded yet; see the service's log")
		return
	}
	maps.Copy(w.Header(), answer.header)
	w.Header().Set("Content-Type", mediaType)
	w.Header().Set("Content-Length", strconv.Itoa(len(answer.body)))
	_, _ = w.Write(answer.body) // The client knows what it missed.
}

// acceptable returns the media type to answer in, or "" if the client takes none of ours.
func acceptable(accept []string) string {
	all := strings.Join(accept, ",")
	if all == "" {
		return plainJSON
	}
	for item := range strings.SplitSeq(all, ",") {
		mediaType, parameters, _ := mime.ParseMediaType(item)
		switch quality, err := strconv.ParseFloat(parameters["q"], 64); {
		case err == nil && quality == 0:
		case mediaType == versionedJSON:
			return versionedJSON
		case slices.Contains([]string{plainJSON, "application/*", "*/*"}, mediaType):
			return plainJSON
		}
	}
	return ""
}

func refuse(w http.ResponseWriter, status int, kind, value string) {
	w.Header().Set("Content-Type", plainJSON)
	w.WriteHeader(status)
	_ = json.MarshalWrite(w, errorReply{Kind: kind, Value: value}) // The status says enough.
}
